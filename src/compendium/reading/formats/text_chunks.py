"""Lines of a text table as a chunk. Many regular lines go to polars, and others to `Splitter`."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from compendium.reading.formats.cells import USUAL_GAPS, Cells, as_text
from compendium.reading.formats.splitting import Splitter
from compendium.reading.formats.table import Chunk
from compendium.reading.names import tidy_all

if TYPE_CHECKING:
    import polars as pl

# Below these, importing polars and setting up its columns cost more than it saves.
POLARS_CHARACTERS = 4_000_000
POLARS_ROWS = 200


def count(data: bytes, mark: str) -> int:
    """Count one character, several times faster than `bytes.count` does."""
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord(mark)))


@dataclass
class TextChunk(Chunk):
    """Whole lines in UTF-8, which are split when first needed."""

    data: bytes
    header: list[str]
    splitter: Splitter

    @cached_property
    def _cells(self) -> Cells:
        return self.splitter.cells(self.data.decode(), self.header)

    def column(self, column: int) -> list[str]:
        return self._cells.column(column)

    def row(self, row: int) -> list[str]:
        return self._cells.row(row)

    def numbers(self, rows: np.ndarray, columns: np.ndarray, decimal: str | None) -> np.ndarray:
        return self._cells.numbers(rows, columns, decimal)

    def expecting_numbers(self, columns: np.ndarray) -> Chunk:
        if len(self.data) < max(POLARS_CHARACTERS, POLARS_ROWS * self.data.find(b"\n")):
            return self
        frame = self._regular_frame(set(columns.tolist()))
        return self if frame is None else _ParsedChunk(frame)

    def _regular_frame(self, numeric: set[int]) -> "pl.DataFrame | None":
        """Parse the lines, if each is a whole row with plain numbers in the `numeric` columns."""
        import polars as pl

        data, separator = self.data, self.splitter.separator
        # polars would take a comment for a row, and does not know R's escaped quotes.
        if b"#" in data or b"\\" in data:
            return None
        # Each word for a gap slows polars, and a search for one letter rules most of them out.
        gaps = [gap for gap in USUAL_GAPS if gap and gap[-1].encode() in data]
        width = len(self.header)
        try:
            frame = pl.read_csv(
                data,
                has_header=False,
                separator=separator,
                quote_char='"' if b'"' in data else None,
                schema={str(at): pl.Float64 if at in numeric else pl.String for at in range(width)},
                null_values=gaps or None,
                decimal_comma=separator != "," and b"," in data,
            )
        except pl.exceptions.PolarsError:
            return None
        # polars fills a short row with gaps, which may hide a cut-off file.
        may_be_short = frame.to_series(width - 1).has_nulls()
        if may_be_short and count(data, separator) != frame.height * (width - 1):
            return None
        return frame


@dataclass
class _ParsedChunk(Chunk):
    """A chunk that polars has parsed. In its numeric columns, a code such as 007 has become 7."""

    frame: "pl.DataFrame"

    def column(self, column: int) -> list[str]:
        return tidy_all(self.frame.to_series(column).fill_null("").to_list())

    def row(self, row: int) -> list[str]:
        return [as_text(cell) for cell in self.frame.row(row)]

    def numbers(self, rows: np.ndarray, columns: np.ndarray, decimal: str | None) -> np.ndarray:
        values = self.frame[:, columns.tolist()].to_numpy(writable=True)
        return values if len(rows) == len(values) else values[rows]
