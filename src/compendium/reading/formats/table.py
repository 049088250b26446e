"""What every format is turned into: a header, and rows that come a chunk at a time."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from compendium.reading.notes import Note

# A file is judged by its first CpGs, so that no decision depends on which CpGs are wanted.
LEADING_SITES = 1000
HEAD_ROWS = 1000
HEAD_CELLS = 40_000

# The CpGs to keep, or None for all.
Wanted = Collection[str] | None


class WantedRows(NamedTuple):
    """Allows a table to pass over the rows whose cell in `column` names another probe."""

    column: int
    sites: Collection[str]


class NotANumber(Exception):
    """Holds the row, the column and the text of a cell."""


class Chunk(ABC):
    """Some rows of a table."""

    @abstractmethod
    def column(self, column: int) -> list[str]:
        """Give one column as text."""

    @abstractmethod
    def row(self, row: int) -> list[str]:
        """Give one row as text."""

    @abstractmethod
    def numbers(self, rows: np.ndarray, columns: np.ndarray, decimal: str | None) -> np.ndarray:
        """Give these rows and columns as a new array, with NaN for gaps, or raise `NotANumber`."""

    def expecting_numbers(self, columns: np.ndarray) -> "Chunk":
        """Give the same rows, in a form that may be quicker if these columns hold numbers."""
        return self


class Table(ABC):
    """A table, with its first rows as text in `head`.

    `preamble` holds the header lines of a series matrix, and `samples` the table of samples that
    an R object or an AnnData file has beside its values.
    """

    name: str
    header: list[str]
    head: list[list[str]]
    preamble: Sequence[str] = ()
    samples: pd.DataFrame | None = None
    notes: Sequence[Note] = ()

    @abstractmethod
    def chunks(self, wanted: WantedRows | None = None) -> Iterator[Chunk]:
        """Go through the rows from the first."""


def head_length(width: int) -> int:
    """Say how many rows of a table this wide are enough to lay it out."""
    return max(4, min(HEAD_ROWS, HEAD_CELLS // max(1, width)))
