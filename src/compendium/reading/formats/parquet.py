"""Parquet files. A tall one is read by rows, and a wide one by the columns that are needed."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import compress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from compendium.reading.formats.frames import CHUNK_CELLS, FrameTable, frame_table, needed_names
from compendium.reading.formats.packed import File
from compendium.reading.formats.table import Wanted

# Each column that is open takes some 10 kB, and a whole array has nearly a million.
COLUMNS_AT_ONCE = 20_000
# The list of a whole array's columns is past pyarrow's usual limits.
_LARGEST_FOOTER = 1_000_000_000


def parquet_table(file: File, sites: Wanted) -> FrameTable:
    """Open a parquet file, of which only `sites` will be asked."""
    with _opened(file) as parquet:
        if parquet.metadata.num_columns > max(parquet.metadata.num_rows, COLUMNS_AT_ONCE // 10):
            return frame_table(file.name, _by_columns(parquet, sites), None)
    return FrameTable(file.name, lambda: _by_rows(file))


@contextmanager
def _opened(file: File) -> Iterator[pq.ParquetFile]:
    try:
        with pq.ParquetFile(
            file.seekable(),
            buffer_size=1 << 16,
            pre_buffer=False,
            thrift_string_size_limit=_LARGEST_FOOTER,
            thrift_container_size_limit=_LARGEST_FOOTER // 100,
        ) as parquet:
            yield parquet
    except (pa.ArrowException, OSError) as error:
        raise file.damaged(error) from None


def _by_rows(file: File) -> Iterator[pd.DataFrame]:
    with _opened(file) as parquet:
        done, metadata = 0, parquet.metadata
        for batch in parquet.iter_batches(max(64, CHUNK_CELLS // max(1, metadata.num_columns))):
            frame = batch.to_pandas()
            if isinstance(frame.index, pd.RangeIndex) and len(frame) < metadata.num_rows:
                frame.index = pd.RangeIndex(done, done + len(frame))
            done += len(frame)
            yield frame


def _by_columns(parquet: pq.ParquetFile, sites: Wanted) -> pd.DataFrame:
    """Read the needed columns. Handing pandas a column at a time would take 20 times as long."""
    names = [path[0] for path in parquet.reader.column_paths]
    names = list(compress(names, needed_names(names, sites)))
    numbers: dict[str, np.ndarray] = {}
    others: dict[str, pd.Series] = {}
    for at in range(0, len(names), COLUMNS_AT_ONCE):
        table = parquet.read(names[at : at + COLUMNS_AT_ONCE], use_threads=False)
        for name, column in zip(table.column_names, table.columns, strict=True):
            if pa.types.is_floating(column.type):
                numbers[name] = column.to_numpy()
            else:
                others[name] = column.to_pandas()
    values = np.array(list(numbers.values())).reshape(len(numbers), parquet.metadata.num_rows)
    floats = pd.DataFrame(values.T, columns=list(numbers), copy=False)
    return _with_index(pd.concat([pd.DataFrame(others), floats], axis=1, copy=False), parquet)


def _with_index(frame: pd.DataFrame, parquet: pq.ParquetFile) -> pd.DataFrame:
    """Restore the index that pandas stored."""
    stored = (parquet.metadata.metadata or {}).get(b"pandas", b"")
    # To parse all of it would make a dictionary for each of an array's columns.
    found = re.search(rb'"index_columns": ?(\[.*?\])\s*(, ?"|}$)', stored)
    levels = json.loads(found[1]) if found else []
    if len(levels) != 1:
        return frame
    if isinstance(level := levels[0], dict):
        frame.index = pd.RangeIndex(
            level["start"], level["stop"], level["step"], name=level["name"]
        )
    elif level in frame:
        frame.index = pd.Index(frame.pop(level)).rename(None if level.startswith("__") else level)
    return frame
