"""Cells into numbers, by Arrow, so that no Python object is made for each."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from compendium.reading.names import tidy

GAPS = {"", "na", "n/a", "n.a.", "nan", "null", "<na>", "#n/a", "-", "--", ".", "?"}
_EXCEL_ERRORS = {"#div/0!", "#value!", "#num!", "#ref!", "#nv", "#wert!", "#zahl!", "#bezug!"}
NO_NUMBER = GAPS | _EXCEL_ERRORS | {"none", "unknown", "missing", "nd", "n.d."}
NUMBER = re.compile(
    r"<?\s*[-+−]?((\d[\d.,]*(\s\d{3})*|[.,][0-9]+)(e[-+]?[0-9]+)?|inf(inity)?)\s*%?", re.I
)
THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_FLOAT = r"^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf(inity)?)$"


class NotANumber(Exception):
    """Holds the row, the column and the text of a cell."""


def mostly_numbers(cells: Sequence[str]) -> bool:
    """Whether at least half of the first cells that hold anything are numbers."""
    filled = [cell for cell in cells[:50] if cell.lower() not in NO_NUMBER]
    return 2 * sum(bool(NUMBER.fullmatch(cell)) for cell in filled) >= len(filled)


def as_text(cell: object) -> str:
    """Write a cell of a frame or a workbook as a text file would have it."""
    if cell is None or pd.isna(cell) is True:
        return ""
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else tidy(str(cell))


@dataclass
class TextChunk:
    """Some rows of a text table, as one flat array of cells."""

    cells: pa.Array
    width: int

    def column(self, column: int) -> list[str]:
        cells = self.cells.take(np.arange(column, len(self.cells), self.width))
        return [tidy(cell).strip('"') for cell in cells.to_pylist()]

    def row(self, row: int) -> list[str]:
        return [tidy(cell) for cell in self.cells.slice(row * self.width, self.width).to_pylist()]

    def numbers(self, rows: np.ndarray, columns: np.ndarray, decimal: str | None) -> np.ndarray:
        """Parse the cells at these rows and columns."""
        wanted = np.zeros((len(self.cells) // self.width, self.width), bool)
        wanted[0, columns] = True
        wanted = wanted[0] & np.isin(np.arange(len(wanted)), rows)[:, None]
        values = self._parse(wanted.ravel(), decimal).to_numpy(zero_copy_only=False)
        values = values.reshape(wanted.shape)
        return (values if len(rows) == len(values) else values[rows]).take(columns, axis=1)

    def _parse(self, wanted: np.ndarray, decimal: str | None) -> pa.Array:
        short = np.flatnonzero(pc.binary_length(self.cells).to_numpy() <= 4)
        gaps = pc.is_in(self.cells.take(short), pa.array(["", "NA", "null", "NULL"]))
        wanted[short[gaps.to_numpy(zero_copy_only=False)]] = False
        # Marking the other cells as null, which a cast passes over, copies no text.
        valid = pa.py_buffer(np.packbits(wanted, bitorder="little"))
        cells = pa.Array.from_buffers(pa.string(), len(wanted), [valid, *self.cells.buffers()[1:]])
        if decimal:
            cells = pc.replace_substring(cells, "," if decimal == "point" else ".", "")
        try:
            return cells.cast(pa.float64())
        except pa.ArrowInvalid:
            return self._parse_as_typed(cells)

    def _parse_as_typed(self, cells: pa.Array) -> pa.Array:
        text = pc.utf8_lower(pc.utf8_trim(pc.utf8_normalize(cells, "NFKC"), ' \t"'))
        text = pc.if_else(pc.is_in(text, pa.array(NO_NUMBER)), None, text)
        text = pc.utf8_rtrim(pc.utf8_ltrim(text, "< "), "% ")
        text = pc.replace_substring_regex(text, r"^([1-9]\d{0,2}) (\d{3})", r"\1\2")
        text = pc.replace_substring(pc.replace_substring(text, ",", "."), "−", "-")
        if (bad := pc.index(pc.match_substring_regex(text, _FLOAT), False).as_py()) >= 0:
            raise NotANumber(*divmod(bad, self.width), cells[bad].as_py())
        return text.cast(pa.float64())


@dataclass
class FrameChunk:
    """Some rows of a DataFrame or a parquet file, with the same methods as a `TextChunk`."""

    labels: list[str]
    frame: pd.DataFrame

    def column(self, column: int) -> list[str]:
        return [as_text(cell) for cell in self.frame.iloc[:, column - 1]] if column else self.labels

    def row(self, row: int) -> list[str]:
        return [self.labels[row], *map(as_text, self.frame.iloc[row])]

    def numbers(self, rows: np.ndarray, columns: np.ndarray, decimal: str | None) -> np.ndarray:
        part = self.frame.iloc[rows, columns - 1]
        try:
            return part.to_numpy(float, copy=True)
        except (TypeError, ValueError):
            cells = pa.array([as_text(cell) for cell in part.to_numpy().ravel()], pa.string())
        try:
            text = TextChunk(cells, len(columns))
            return text.numbers(np.arange(len(rows)), np.arange(len(columns)), decimal)
        except NotANumber as error:
            row, column, cell = error.args
            raise NotANumber(rows[row], columns[column], cell) from None
