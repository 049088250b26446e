"""Writing a cohort's betas as one clean matrix, with a row for each CpG."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from compendium.cohorts.cohort import Cohort
from compendium.errors import InputError
from compendium.spreadsheet import as_text

_BLOCK_CELLS = 5_000_000
# Finer than any array or sequencer measures.
_CSV_DECIMALS = 7


def matrix_format(path: Path) -> str:
    """Tell ``.parquet`` or ``.csv`` from a file's name."""
    if path.suffix.lower() not in (".parquet", ".csv"):
        raise InputError(f"End the name {path.name} in .parquet or .csv, to choose its format.")
    return path.suffix.lower()


def write_matrix(cohort: Cohort, path: Path, format: str) -> None:
    """Write fractions, with gaps left empty. The first column's name says if they are made up."""
    label = "cpg (simulated)" if cohort.simulated else "cpg"
    if label in cohort.betas.index:
        raise InputError(f"A sample is called {label}, like the column of CpGs. Rename it.")
    if format == ".parquet":
        _write_parquet(_blocks(cohort.betas, label), path)
    else:
        _write_csv(_blocks(cohort.betas, label), path)


def _blocks(betas: pd.DataFrame, label: str) -> Iterator[pd.DataFrame]:
    """Yield a few CpGs at a time, so that the matrix is never held twice."""
    step = max(1, _BLOCK_CELLS // len(betas))
    for start in range(0, max(1, betas.shape[1]), step):
        block = betas.iloc[:, start : start + step].T
        yield block.rename_axis(label, columns=None).rename(columns=str)


def _write_parquet(blocks: Iterator[pd.DataFrame], path: Path) -> None:
    tables = (pa.Table.from_pandas(block) for block in blocks)
    first = next(tables)
    with pq.ParquetWriter(path, first.schema, use_dictionary=False) as writer:
        writer.write_table(first)
        for table in tables:
            writer.write_table(table)


def _write_csv(blocks: Iterator[pd.DataFrame], path: Path) -> None:
    with path.open("wb") as file:
        for number, block in enumerate(blocks):
            columns: dict[object, object] = {block.index.name: list(map(as_text, block.index))}
            columns |= {as_text(sample): np.asarray(values) for sample, values in block.items()}
            table = pl.DataFrame(columns, nan_to_null=True)
            table.write_csv(file, include_header=number == 0, float_precision=_CSV_DECIMALS)
