"""Numbers and gaps as people write them. Arrow reads them, with no Python object for each."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from compendium.reading.formats.table import Chunk, NotANumber
from compendium.reading.names import tidy, tidy_all

# The gaps that programs write, and then those that people type.
USUAL_GAPS = ["", "NA", "null", "NULL"]
GAPS = {"", "na", "n/a", "n.a.", "nan", "null", "<na>", "#n/a", "-", "--", ".", "?"}
NOT_DETECTED = {"nd", "n.d."}
_EXCEL_ERRORS = {"#div/0!", "#value!", "#num!", "#ref!", "#nv", "#wert!", "#zahl!", "#bezug!"}
NO_NUMBER = GAPS | NOT_DETECTED | _EXCEL_ERRORS | {"none", "unknown", "missing"}
NUMBER = re.compile(
    r"<?\s*[-+−]?((\d[\d.,]*(\s\d{3}([.,]\d+)?)*|[.,][0-9]+)(e[-+]?[0-9]+)?|inf(inity)?)\s*%?", re.I
)
_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
# With a space, or with both marks, it is plain which of them sets off the thousands.
_GROUPED = re.compile(r"[1-9]\d{0,2}(,\d{3}\.\d+|\.\d{3},\d+|\s\d{3}([.,]\d+)?)")
_FLOAT = r"^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf(inity)?)$"


def filled(cells: Sequence[str]) -> list[str]:
    """Give the cells that are not gaps."""
    return [cell for cell in cells if cell.lower() not in NO_NUMBER]


def mostly_numbers(cells: Sequence[str]) -> bool:
    """Whether at least half of the first cells that hold anything are numbers."""
    first = filled(cells[:50])
    return 2 * sum(bool(NUMBER.fullmatch(cell)) for cell in first) >= len(first)


def may_be_thousands(cells: Sequence[str], marks: str = ".,") -> str | None:
    """Give a cell such as ``1,234``, if no other cell shows that its mark is a decimal mark."""
    marked = [cell for cell in cells if any(mark in cell for mark in marks)]
    return marked[0] if marked and all(map(_THOUSANDS.fullmatch, marked)) else None


def has_both_marks(cells: Sequence[str]) -> str | None:
    """Give a cell such as ``1,234.5``."""
    return next((c for c in cells if "," in c and "." in c and _GROUPED.fullmatch(c)), None)


def without_thousands_marks(cells: pd.Series) -> pd.Series:
    """Turn ``1,234.5`` into ``1234.5``, unless some cell such as ``1,234`` stays in doubt."""
    if cells.str.fullmatch(_THOUSANDS).any():
        return cells
    ungrouped = cells.str.replace(r"\D", "", n=1, regex=True)
    return cells.mask(cells.str.fullmatch(_GROUPED), ungrouped)


def as_text(cell: object) -> str:
    """Write a cell of a frame or a workbook as a text file would have it."""
    if cell is None or pd.isna(cell) is True:
        return ""
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else tidy(str(cell))


@dataclass
class Cells(Chunk):
    """Some rows as one flat array of text."""

    cells: pa.Array
    width: int

    def column(self, column: int) -> list[str]:
        cells = self.cells.take(np.arange(column, len(self.cells), self.width))
        return tidy_all(cells.to_pylist())

    def row(self, row: int) -> list[str]:
        return [tidy(cell) for cell in self.cells.slice(row * self.width, self.width).to_pylist()]

    def numbers(self, rows: np.ndarray, columns: np.ndarray, decimal: str | None) -> np.ndarray:
        places = (rows[:, None] * self.width + columns).ravel()
        cells = self._only(places)
        if decimal:
            cells = pc.replace_substring(cells, "," if decimal == "point" else ".", "")
        try:
            values = cells.cast(pa.float64())
        except pa.ArrowInvalid:
            values = self._as_typed(cells)
        return values.to_numpy(zero_copy_only=False)[places].reshape(len(rows), len(columns))

    def _only(self, places: np.ndarray) -> pa.Array:
        """Mark the usual gaps and all other cells as null, which a cast passes over."""
        if 20 * len(places) < len(self.cells):
            short = places
        else:
            short = np.flatnonzero(pc.binary_length(self.cells).to_numpy() <= len("null"))
        gaps = pc.is_in(self.cells.take(short), pa.array(USUAL_GAPS))
        valid = np.zeros(len(self.cells), bool)
        valid[places] = True
        valid[short[gaps.to_numpy(zero_copy_only=False)]] = False
        # A new validity bitmap over the same buffers copies no text.
        bitmap = pa.py_buffer(np.packbits(valid, bitorder="little"))
        return pa.Array.from_buffers(pa.string(), len(valid), [bitmap, *self.cells.buffers()[1:]])

    def _as_typed(self, cells: pa.Array) -> pa.Array:
        """Read numbers such as ``0,5``, ``12 %``, ``1 234`` and ``<1E-16``."""
        text = pc.utf8_lower(pc.utf8_trim(pc.utf8_normalize(cells, "NFKC"), ' \t"'))
        text = pc.if_else(pc.is_in(text, pa.array(NO_NUMBER)), None, text)
        text = pc.utf8_rtrim(pc.utf8_ltrim(text, "< "), "% ")
        text = pc.replace_substring_regex(text, r"^([1-9]\d{0,2}) (\d{3})", r"\1\2")
        text = pc.replace_substring(pc.replace_substring(text, ",", "."), "−", "-")
        if (bad := pc.index(pc.match_substring_regex(text, _FLOAT), False).as_py()) >= 0:
            raise NotANumber(*divmod(bad, self.width), cells[bad].as_py())
        return text.cast(pa.float64())
