"""Lines of text into cells."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc

from compendium.errors import InputError
from compendium.reading.formats.cells import Cells
from compendium.reading.names import tidy

# A comment holds no separator, though a header may start with #.
NOT_A_ROW = re.compile(r'[\s,;"]*$|sep=.$|#[^\t,;]*[\s,;]*$')


@dataclass(frozen=True)
class Splitter:
    """Splits the lines of one file.

    `place` says where a line is in the file, for a message. A `ragged` table's rows may stop early.
    """

    separator: str
    place: Callable[[str], str]
    ragged: bool

    def rows(self, lines: Iterable[str]) -> Iterator[tuple[str, list[str]]]:
        """Yield the first line and the cells of each row, and read no further than that row."""
        rest = iter(lines)
        for line in rest:
            if NOT_A_ROW.match(line):
                continue
            if self._is_simple(line):
                yield line, self._unquoted(line).split(self.separator)
            else:
                yield line, self._quoted_cells(line, rest)

    def cells(self, text: str, header: list[str]) -> Cells:
        """Split whole lines into as many cells as the header has."""
        width = len(header)
        lines = [line for line in text.split("\n") if not NOT_A_ROW.match(line)]
        if lines and all(map(self._is_simple, lines)):
            unquoted = pa.array(map(self._unquoted, lines), pa.string())
            split = pc.split_pattern(unquoted, self.separator)
            if (pc.list_value_length(split).to_numpy() == width).all():
                return Cells(split.flatten(), width)
        rows = (self._fitted(*row, header) for row in self.rows(io.StringIO(text)))
        return Cells(pa.array(chain.from_iterable(rows), pa.string()), width)

    def _is_simple(self, line: str) -> bool:
        """Whether every separator ends a cell, and at most the first cell is quoted, as R does."""
        if self.separator == " ":
            return False
        first_end = max(line.find(self.separator), 0)
        return line.find('"', first_end) < 0 and line.count('"', 0, first_end) in (0, 2)

    def _unquoted(self, line: str) -> str:
        line = line.rstrip("\n")
        return line.replace('"', "", 2) if line.startswith('"') else line

    def _quoted_cells(self, line: str, rest: Iterator[str]) -> list[str]:
        def first_row(lines: Iterable[str]) -> list[str]:
            reader = csv.reader(lines, strict=True, delimiter=self.separator, skipinitialspace=True)
            return next(reader)

        trimmed = line.rstrip(" \n") + "\n"
        if '\\"' in line:
            # R's write.table escapes a quote so. A Windows path that ends a cell fails this.
            with suppress(csv.Error):
                return first_row([trimmed.replace('\\"', '""')])
        try:
            return first_row(chain([trimmed], rest))
        except csv.Error:
            raise InputError(f"{self.place(line)} has an unmatched quote.") from None

    def _fitted(self, line: str, cells: list[str], header: list[str]) -> list[str]:
        width = len(header)
        unnamed_at_end = next((at for at, name in enumerate(reversed(header)) if name), 0)
        # A sheet's rows may stop early, but one that stops with the file may be half a row.
        may_be_short = self.ragged and line.endswith("\n")
        too_short = len(cells) < width - unnamed_at_end and not may_be_short
        if too_short or any(map(tidy, cells[width:])):
            raise InputError(
                f"{self.place(line)} ({cells[0][:40]}) has {len(cells):,} cells, but the header "
                f"has {width:,}. Look for a cut-off file, a stray line break or carriage return, "
                "or a separator or decimal comma inside a cell."
            )
        return (cells + [""] * width)[:width]
