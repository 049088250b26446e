"""A table of text, with commas or another separator."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import islice
from typing import TextIO

from compendium.errors import InputError
from compendium.reading.formats import text
from compendium.reading.formats.header_row import find_header, find_separator
from compendium.reading.formats.series_matrix import TABLE_END
from compendium.reading.formats.splitting import NOT_A_ROW, Splitter
from compendium.reading.formats.table import HEAD_CELLS, HEAD_ROWS, Table, WantedRows
from compendium.reading.formats.text_chunks import TextChunk, count
from compendium.reading.names import tidy
from compendium.reading.notes import Note
from compendium.reading.probe_ids import USUAL_PROBE

CHUNK_CHARACTERS = 8_000_000
# In a GenomeStudio report, a table of control probes may follow the values.
_ENDS = (TABLE_END, "[Control Probe Profile]")
_CHARACTERS_PER_CELL = 8
# A cell may hold line breaks, but an odd quote must not draw the whole file into one chunk.
_MOST_BLOCKS_IN_A_CELL = 100


class TextTable(Table):
    """A delimited table, below the lines of its `preamble`. A sheet's rows may be `ragged`."""

    def __init__(
        self,
        name: str,
        open_text: Callable[[], AbstractContextManager[TextIO]],
        *,
        ragged: bool,
        separator: str = "",
        preamble: Sequence[str] = (),
        notes: Sequence[Note] = (),
    ) -> None:
        self.name, self.preamble, self.notes, self._open = name, preamble, notes, open_text
        with self._open() as stream:
            top = _first_few(line for line in self._lines(stream) if not NOT_A_ROW.match(line))
        if not top:
            raise InputError(f"{name} is empty.")
        self._splitter = Splitter(separator or find_separator(top), self._place, ragged)
        with self._open() as stream:
            first_rows = islice(self._splitter.rows(self._lines(stream)), len(top))
            rows = [[tidy(cell) for cell in cells] for _, cells in first_rows]
        self._rows_above, self.header = find_header(rows, name)
        width = len(self.header)
        self.head = [(row + [""] * width)[:width] for row in rows[self._rows_above :]]

    def chunks(self, wanted: WantedRows | None = None) -> Iterator[TextChunk]:
        blocks = self._blocks()
        if wanted is not None:
            blocks = _wanted_lines(blocks, wanted, self._splitter.separator)
        for batch in _batches(blocks):
            yield TextChunk(batch, self.header, self._splitter)

    def _lines(self, stream: TextIO) -> Iterator[str]:
        for line in islice(text.lines(stream, self.name), len(self.preamble), None):
            if line.startswith(_ENDS):
                return
            yield line

    def _blocks(self) -> Iterator[str]:
        """Yield the lines of data, many at a time."""
        with self._open() as stream:
            lines = self._lines(stream)
            for _ in islice(self._splitter.rows(lines), self._rows_above):
                pass
            for block in text.blocks(stream, self.name):
                # Looking for one character first is far quicker.
                ends = [block.find(end) for end in _ENDS if end[0] in block and end in block]
                yield block[: min(ends)] if ends else block
                if ends:
                    return
        if self.preamble:
            raise InputError(f"{self.name} is cut off: it lacks {TABLE_END}. Download it again.")

    def _place(self, line: str) -> str:
        """Find a faulty line again, which spares counting the lines of every sound file."""
        with self._open() as stream:
            numbered = enumerate(text.lines(stream, self.name), 1)
            number = next((number for number, other in numbered if other == line), 1)
        return f"Line {number:,} of {self.name}"


def _first_few(lines: Iterable[str]) -> list[str]:
    few, size = [], 0
    for line in islice(lines, HEAD_ROWS):
        few.append(line)
        size += len(line)
        if size > HEAD_CELLS * _CHARACTERS_PER_CELL and len(few) > 3:
            break
    return few


def _wanted_lines(blocks: Iterable[str], wanted: WantedRows, separator: str) -> Iterator[str]:
    """Drop the lines of unwanted probes without splitting them."""
    mark = re.escape(separator)
    probe = re.compile(rf'(?:[^{mark}\n]*{mark}){{{wanted.column}}}"?{USUAL_PROBE}"?[{mark}\n]')
    for block in blocks:
        kept, start = [], 0
        while end := block.find("\n", start) + 1:
            found = probe.match(block, start)
            if not found or found[1] in wanted.sites:
                kept.append(block[start:end])
            start = end
        # A file that was cut off shows it in a last line without an end, wanted or not.
        yield "".join([*kept, block[start:]])


def _batches(blocks: Iterable[str]) -> Iterator[bytes]:
    """Group blocks into chunks that end between rows.

    The chunks start small and double, so that a look at a file's first rows costs little.
    """
    batch: list[bytes] = []
    size, quotes, overdue = 0, 0, 0
    limit = min(2 * text.BLOCK_CHARACTERS, CHUNK_CHARACTERS)
    for block in map(str.encode, filter(None, blocks)):
        batch.append(block)
        size += len(block)
        quotes += count(block, '"') if b'"' in block else 0
        overdue += size >= limit
        if overdue and (quotes % 2 == 0 or overdue > _MOST_BLOCKS_IN_A_CELL):
            yield b"".join(batch)
            batch, size, quotes, overdue = [], 0, 0, 0
            limit = min(2 * limit, CHUNK_CHARACTERS)
    if batch:
        yield b"".join(batch)
