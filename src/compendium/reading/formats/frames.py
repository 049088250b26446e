"""A table whose cells already have types: a DataFrame, or a file that is read into some."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from compendium.errors import InputError
from compendium.reading.formats.cells import Cells, as_text
from compendium.reading.formats.table import (
    LEADING_SITES,
    Chunk,
    NotANumber,
    Table,
    Wanted,
    WantedRows,
    head_length,
)
from compendium.reading.notes import Note
from compendium.reading.probe_ids import PROBE, are_plain_cpgs, site_name

CHUNK_CELLS = 1_000_000


@dataclass
class FrameChunk(Chunk):
    """Some rows of a DataFrame. Column 0 is its index."""

    frame: pd.DataFrame

    def column(self, column: int) -> list[str]:
        cells = self.frame.iloc[:, column - 1] if column else self.frame.index
        return [as_text(cell) for cell in cells]

    def row(self, row: int) -> list[str]:
        return _text_rows(self.frame.iloc[[row]])[0]

    def numbers(self, rows: np.ndarray, columns: np.ndarray, decimal: str | None) -> np.ndarray:
        part = self.frame.iloc[rows, columns - 1]
        try:
            return part.to_numpy(float, copy=True)
        except (TypeError, ValueError):
            text = pa.array([as_text(cell) for cell in part.to_numpy().ravel()], pa.string())
        try:
            cells = Cells(text, len(columns))
            return cells.numbers(np.arange(len(rows)), np.arange(len(columns)), decimal)
        except NotANumber as error:
            row, column, cell = error.args
            raise NotANumber(rows[row], columns[column], cell) from None


class FrameTable(Table):
    """A table that `frames` gives some rows at a time."""

    def __init__(
        self,
        name: str,
        frames: Callable[[], Iterator[pd.DataFrame]],
        samples: pd.DataFrame | None = None,
        notes: Sequence[Note] = (),
    ) -> None:
        self.name, self.samples, self.notes, self._frames = name, samples, notes, frames
        first = next(self.chunks(), None)
        if first is None or first.frame.empty:
            raise InputError(f"{name} is empty.")
        self.header = [as_text(first.frame.index.name), *map(as_text, first.frame.columns)]
        self.head = _text_rows(first.frame.iloc[: head_length(len(self.header))])

    def chunks(self, wanted: WantedRows | None = None) -> Iterator[FrameChunk]:
        for frame in self._frames():
            yield FrameChunk(frame.reset_index() if frame.index.nlevels > 1 else frame)


def frame_table(
    name: str,
    frame: pd.DataFrame,
    sites: Wanted,
    samples: pd.DataFrame | None = None,
    notes: Sequence[Note] = (),
) -> FrameTable:
    """Make a table of a whole DataFrame, of which only `sites` will be asked."""
    if not (needed := needed_names(frame.columns, sites)).all():
        frame = frame.loc[:, needed]
    step = max(4, CHUNK_CELLS // max(1, frame.shape[1]))

    def frames() -> Iterator[pd.DataFrame]:
        return (frame.iloc[at : at + step] for at in range(0, len(frame), step))

    return FrameTable(name, frames, samples, notes)


def needed_names(names: Sequence[object], sites: Wanted) -> np.ndarray:
    """Mark the names to read: all but the unwanted probes past those that a file is judged by."""
    needed = np.ones(len(names), bool)
    if sites is None:
        return needed
    labels = list(map(str, names))
    plain_ids, is_probe = labels.copy(), are_plain_cpgs(labels)
    for at in np.flatnonzero(~is_probe).tolist():
        plain_ids[at], is_probe[at] = site_name(labels[at]), bool(PROBE.fullmatch(labels[at]))
    later = np.flatnonzero(is_probe)[LEADING_SITES:]
    needed[later] = np.fromiter((site in sites for site in plain_ids), bool)[later]
    return needed


def as_text_frame(frame: pd.DataFrame) -> pd.DataFrame:
    """Write a frame's index, names and cells as a text file would have them."""
    rows = _text_rows(frame)
    index, columns = [row[0] for row in rows], [as_text(name) for name in frame.columns]
    return pd.DataFrame([row[1:] for row in rows], index, columns, object)


def _text_rows(frame: pd.DataFrame) -> list[list[str]]:
    rows = zip(frame.index, frame.to_numpy(object), strict=True)
    return [[as_text(label), *map(as_text, cells)] for label, cells in rows]
