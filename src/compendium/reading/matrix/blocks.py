"""A table of methylation values, streamed as blocks of fractions."""

from collections import Counter, deque
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from compendium.errors import InputError, examples
from compendium.reading.formats.table import LEADING_SITES, Chunk, Table, Wanted, WantedRows
from compendium.reading.matrix import scale as scales
from compendium.reading.matrix.cuts import SampleRows, SiteRows
from compendium.reading.matrix.gap_codes import mask_gap_codes
from compendium.reading.matrix.layout import Layout, find_layout
from compendium.reading.matrix.values import ValueReader, value_reader
from compendium.reading.matrix.zeros import mask_zeros
from compendium.reading.notes import Kind, Note
from compendium.reading.options import Options
from compendium.reading.probe_ids import site_name

# With samples in rows, the scale is decided from the rows that hold this many values.
_DECIDING_VALUES = 100_000
# While one chunk is in numpy or Python, another can be in polars.
_THREADS = 2


class Block(NamedTuple):
    """Fractions, as samples × CpGs, of the samples from position `first` on.

    A CpG may come twice. `facts` holds, as text, what these rows say of the samples, and `changes`
    counts what was done to them.
    """

    first: int
    samples: list[str]
    sites: list[str]
    values: np.ndarray
    facts: pd.DataFrame
    changes: Counter[Note]


@dataclass(frozen=True)
class Matrix:
    """A table, and what was decided about it. `leading` holds its first CpGs, as fractions."""

    table: Table
    layout: Layout
    reader: ValueReader
    scale: str
    leading: pd.DataFrame
    options: Options

    def blocks(self, wanted: Wanted = None) -> Iterator[Block]:
        """Yield the wanted CpGs, or all of them."""
        layout, first = self.layout, 0
        cutter = (SiteRows if layout.cpgs_in_rows else SampleRows)(self.table, layout, wanted)
        rows = None
        if layout.cpgs_in_rows and wanted is not None:
            rows = WantedRows(layout.label or 0, wanted)
        for block in _map_ahead(partial(self._block, cutter), self.table.chunks(rows)):
            yield block._replace(first=first)
            first += 0 if layout.cpgs_in_rows else len(block.samples)

    def notes(self) -> list[Note]:
        """Say what was decided."""
        way = "rows" if self.layout.cpgs_in_rows else "columns"
        if self.reader.offset is None:
            values = scales.WORDS[self.scale]
        elif self.reader.offset == 0 and self.options.signal_offset is None:
            values = "read counts, as methylated / both"
        else:
            values = f"signals, as methylated / (both + {self.reader.offset:g})"
        notes = [Note(Kind.READ_AS, f"Read CpGs in {way}, and the values as {values}.")]
        if self.layout.cpgs_in_rows and self.layout.other:
            unused = examples(self.table.header[at] for at in self.layout.other)
            notes.append(Note(Kind.LEFT_OUT, f"Left out columns that are not samples: {unused}."))
        return [*notes, *self.table.notes]

    def _block(self, cutter: SiteRows | SampleRows, chunk: Chunk) -> Block:
        options, name = self.options, self.table.name
        if self.reader.decimal is None:
            chunk = chunk.expecting_numbers(self.layout.measured.used())
        cut = cutter.cut(chunk)
        values, changes = self.reader.read(chunk, cut.rows, cut.measured)
        if self.layout.cpgs_in_rows:
            values = values.T
        elif options.scale is None:
            scales.check_one_scale(pd.DataFrame(values, cut.samples), self.scale, name)
        values = scales.to_fractions(values, self.scale)
        leading = cache(partial(self._leading_of, chunk, cut.rows))
        if self.reader.offset is None and options.zeros != "keep":
            changes += mask_gap_codes(values, cut.sites, leading, self.scale)
        # A zero that comes from signals, counts or M-values was measured.
        if options.zeros or (self.reader.offset is None and self.scale not in scales.LOGARITHMIC):
            changes += mask_zeros(values, cut.sites, leading, self.scale, options.zeros)
        values, clipped = scales.into_range(
            values, cut.samples, cut.sites, self.scale, options.out_of_range, name
        )
        return Block(0, cut.samples, cut.sites, values, cut.facts, cut.left_out + changes + clipped)

    def _leading_of(self, chunk: Chunk, rows: np.ndarray) -> pd.DataFrame:
        """Give the fractions at the file's first CpGs, for the samples in these rows."""
        if self.layout.cpgs_in_rows:
            return self.leading
        measured = self.layout.measured.select(range(self.leading.shape[1]))
        values, _ = self.reader.read(chunk, rows, measured)
        return pd.DataFrame(scales.to_fractions(values, self.scale), columns=self.leading.columns)


def open_matrix(table: Table, options: Options, sites: Wanted, ids: Collection[str]) -> Matrix:
    """Decide how to read a table. The `sites` wanted and the `ids` in a sheet help to orient it."""
    layout = find_layout(table, options, sites or (), ids)
    reader = value_reader(table, layout, options)
    leading = (_leading_rows if layout.cpgs_in_rows else _leading_columns)(table, layout, reader)
    if not np.isfinite(leading.to_numpy()).any():
        raise InputError(f"{table.name} holds no methylation values.")
    if reader.offset is not None:
        scale = "fraction"
    elif options.scale is not None:
        scale = options.scale
    else:
        named_percent = all("%" in name for name in layout.measured.names)
        # A spreadsheet keeps a fraction behind a cell that it shows in per cent.
        percent = _has_percent_signs(table, layout) or (
            named_percent and leading.gt(1).any(axis=None)
        )
        scale = scales.find_scale(leading, table.name, percent)
        scales.refuse_unclear_base(scale, " of ".join(filter(None, [options.part, table.name])))
        scales.check_one_scale(leading, scale, table.name)
    fractions = scales.to_fractions(leading.to_numpy(), scale)
    leading = pd.DataFrame(fractions, leading.index, leading.columns)
    return Matrix(table, layout, reader, scale, leading, options)


def _leading_rows(table: Table, layout: Layout, reader: ValueReader) -> pd.DataFrame:
    """Read the first CpGs of a table with CpGs in rows, from the first that has a value."""
    cutter, lacking = SiteRows(table, layout, None), LEADING_SITES
    frames: list[pd.DataFrame] = []
    for chunk in table.chunks():
        cut = cutter.cut(chunk)
        values, _ = reader.read(chunk, cut.rows[:lacking], cut.measured)
        if frames or np.isfinite(values).any():
            frames.append(pd.DataFrame(values.T, cut.samples, cut.sites[:lacking]))
            lacking -= len(values)
        if not lacking:
            break
    return pd.concat(frames, axis=1) if frames else pd.DataFrame(dtype=float)


def _leading_columns(table: Table, layout: Layout, reader: ValueReader) -> pd.DataFrame:
    """Read the first CpGs of the first samples of a table with samples in rows."""
    cutter, frames, count = SampleRows(table, layout, ()), [], 0
    measured = layout.measured.select(range(min(LEADING_SITES, len(layout.measured.names))))
    sites = [site_name(name) for name in measured.names]
    for chunk in table.chunks():
        cut = cutter.cut(chunk)
        values, _ = reader.read(chunk, cut.rows, measured)
        frames.append(pd.DataFrame(values, cut.samples, sites))
        samples_with_values = np.isfinite(values).any(axis=1).sum()
        count += samples_with_values * len(layout.measured.names)
        if count >= _DECIDING_VALUES:
            break
    return pd.concat(frames) if frames else pd.DataFrame(dtype=float)


def _has_percent_signs(table: Table, layout: Layout) -> bool:
    columns = layout.measured.used()[:50]
    return any(row[at].endswith("%") for row in table.head for at in columns)


def _map_ahead(function: Callable[[Chunk], Block], chunks: Iterable[Chunk]) -> Iterator[Block]:
    """Map in order on a few threads. `Executor.map` would first read the whole file."""
    with ThreadPoolExecutor(_THREADS) as pool:
        running: deque[Future[Block]] = deque()
        for chunk in chunks:
            running.append(pool.submit(function, chunk))
            if len(running) > _THREADS:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
