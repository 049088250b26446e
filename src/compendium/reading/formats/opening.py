"""Any file or DataFrame as a header and a stream of rows, whatever those mean."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from compendium.errors import InputError, examples
from compendium.reading.formats.cells import FrameChunk, TextChunk, as_text
from compendium.reading.formats.header_row import find_header, find_separator
from compendium.reading.formats.series_matrix import (
    TABLE_END,
    has_table,
    header_lines,
    supplementary_files,
)
from compendium.reading.formats.text import text_lines, workbook_text
from compendium.reading.names import tidy
from compendium.reading.options import Options

MAX_FILE = 50_000_000_000
CHUNK_CHARACTERS = 2_000_000
CHUNK_CELLS = 1_000_000
_NOT_TABLES = {
    r"\.idat(\.gz)?$": "raw array data. Process it into beta values first, as with minfi or SeSAMe",
    r"\.(rds|rda|rdata)$": "in R's own format. Save the matrix with write.csv",
}
# In a GenomeStudio report, a table of control probes may follow the values.
_ENDS = (TABLE_END, "[Control Probe Profile]")
# A comment holds no separator, though a header may start with #.
_NOT_A_ROW = re.compile(r'[\s,;"]*$|sep=.$|#[^\t,;]*[\s,;]*$')

Skip = tuple[int, Callable[[str], bool]]
Row = str | list[str]


class TextTable:
    """A delimited table. `head` holds its first rows, and `preamble` a series matrix's header."""

    def __init__(
        self,
        name: str,
        lines: Callable[[], Iterator[str]],
        separator: str = "",
        ragged: bool = False,
    ) -> None:
        self.name, self._lines, self._ragged = name, lines, ragged
        first = next((line for line in lines() if line.strip()), "")
        if re.match(r"\s*<(!doctype|html|\?xml)", first, re.I):
            raise InputError(f"{name} is a web page, not a table. Download the file itself.")
        self.preamble = header_lines(lines(), name) if first.startswith(("!Se", "!Sa")) else []
        if self.preamble and not has_table(self.preamble):
            files = examples(supplementary_files(self.preamble), 30)
            raise InputError(f"{name} holds no values. They are in the series' files: {files}.")
        self._start, self._unended = len(self.preamble), 0
        top = _first_few((line for _, line in self._numbered()), len)
        if not top:
            raise InputError(f"{name} is empty.")
        self._separator = separator or find_separator(top)
        numbered = list(islice(self._rows(), len(top)))
        rows = [[tidy(cell) for cell in self._cells(row)] for _, row in numbered]
        at, self.header = find_header(rows, name)
        self._start, width = numbered[at][0] - 1, len(self.header)
        self.head = [(row + [""] * width)[:width] for row in rows[at + 1 :]]

    def chunks(self, skip: Skip | None = None) -> Iterator[TextChunk]:
        """Yield the rows, without splitting those whose cell in `skip`'s column fails its test."""
        batch, size = [], 0
        for number, row in islice(self._rows(skip), 1, None):
            batch.append((number, row))
            size += len(row) if isinstance(row, str) else 8 * len(row)
            if size > CHUNK_CHARACTERS:
                yield self._chunk(batch)
                batch, size = [], 0
        if batch:
            yield self._chunk(batch)

    def _numbered(self) -> Iterator[tuple[int, str]]:
        for number, line in enumerate(islice(self._lines(), self._start, None), self._start + 1):
            if line.startswith(_ENDS):
                return
            if not _NOT_A_ROW.match(line):
                yield number, line
        if self.preamble:
            raise InputError(f"{self.name} is cut off: it lacks {TABLE_END}. Download it again.")

    def _rows(self, skip: Skip | None = None) -> Iterator[tuple[int, Row]]:
        lines, separator, skipped = self._numbered(), self._separator, None
        for number, line in lines:
            if skip and skip[1](line[:200].split(separator, skip[0] + 1)[: skip[0] + 1][-1]):
                skipped = number, line
            else:
                skipped = None
                yield number, self._row(number, line, lines)
        # A file that was cut off shows it in its last line, wanted or not.
        if skipped:
            yield skipped[0], self._row(*skipped, lines)

    def _row(self, number: int, line: str, rest: Iterator[tuple[int, str]]) -> Row:
        """Leave a line whole if splitting it at every separator is right."""
        if line[-1] != "\n":
            self._unended = number
        first_end = line.find(self._separator)
        if self._separator != " " and line.find('"', max(first_end, 0)) < 0:
            return line.rstrip("\n")
        lines = chain([line.rstrip(" \n") + "\n"], (more for _, more in rest))
        try:
            return next(csv.reader(lines, strict=True, **self._dialect))
        except csv.Error:
            raise InputError(f"Line {number:,} of {self.name} has an unmatched quote.") from None

    @property
    def _dialect(self) -> dict:
        return {"delimiter": self._separator, "skipinitialspace": True}

    def _cells(self, row: Row) -> list[str]:
        if isinstance(row, list):
            return row
        first, *rest = row.split(self._separator)
        return [first.strip('"'), *rest]

    def _chunk(self, batch: list[tuple[int, Row]]) -> TextChunk:
        width, rows = len(self.header), [row for _, row in batch]
        if all(isinstance(row, str) for row in rows):
            split = pc.split_pattern(pa.array(rows, pa.string()), self._separator)
            if (pc.list_value_length(split).to_numpy() == width).all():
                return TextChunk(split.flatten(), width)
        cells = [cell for number, row in batch for cell in self._fitted(number, self._cells(row))]
        return TextChunk(pa.array(cells, pa.string()), width)

    def _fitted(self, number: int, cells: list[str]) -> list[str]:
        width = len(self.header)
        needed = width - next((at for at, name in enumerate(self.header[::-1]) if name), 0)
        # A sheet's rows may stop early, but one that stops with the file may be half a row.
        ragged = self._ragged and number != self._unended
        if (len(cells) < needed and not ragged) or any(map(tidy, cells[width:])):
            raise InputError(
                f"Line {number:,} of {self.name} ({cells[0][:40]}) has {len(cells):,} cells, but "
                f"the header has {width:,}. Look for a cut-off file, a stray line break or "
                "carriage return, or a separator or decimal comma inside a cell."
            )
        return (cells + [""] * width)[:width]


class FrameTable:
    """A table that is already typed. Its first column is the index."""

    def __init__(self, name: str, frames: Callable[[], Iterator[pd.DataFrame]]) -> None:
        self.name, self._frames = name, frames
        self.preamble: list[str] = []
        if (first := next(self.chunks(), None)) is None or first.frame.empty:
            raise InputError(f"{name} is empty.")
        self.header = [as_text(first.frame.index.name), *map(as_text, first.frame.columns)]
        self.head = _first_few(map(first.row, range(len(first.labels))), lambda row: 8 * len(row))

    def chunks(self, skip: Skip | None = None) -> Iterator[FrameChunk]:
        for frame in self._frames():
            if frame.index.nlevels > 1:
                frame = frame.reset_index()
            yield FrameChunk([as_text(label) for label in frame.index], frame)


Table = TextTable | FrameTable


def _first_few(rows: Iterator, size: Callable) -> list:
    few, total = [], 0
    for row in islice(rows, 1000):
        few.append(row)
        if (total := total + size(row)) > 300_000 and len(few) > 3:
            break
    return few


def open_table(source: object, options: Options | None, sheet: bool = False) -> Table:
    """Open a DataFrame, or a file by what it holds rather than by its extension.

    Without `options`, it is one of GEO's files.
    """
    if isinstance(source, pd.DataFrame):
        step = max(4, CHUNK_CELLS // max(1, source.shape[1]))
        starts = range(0, len(source), step)
        return FrameTable("the table", lambda: (source.iloc[at : at + step] for at in starts))
    if not isinstance(source, str | Path):
        raise InputError(f"Give a path or a DataFrame, not {type(source).__name__}.")
    path = Path(source).expanduser()
    start = _first_bytes(path)
    if start.startswith(b"PAR1"):
        return FrameTable(path.name, lambda: _parquet_frames(path))
    prefix, given = "samples_" if sheet else "", options or Options({})
    if start.startswith(b"PK\3\4"):
        text = workbook_text(path, given, f"{prefix}worksheet")
        return TextTable(path.name, lambda: io.StringIO(text), "\t", sheet)
    option = None if options is None else f"{prefix}encoding"
    encoding = given.get(f"{prefix}encoding") or given.get("encoding", "utf-8-sig")
    return TextTable(path.name, lambda: text_lines(path, start, encoding, option), ragged=sheet)


def _first_bytes(path: Path) -> bytes:
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is a folder or a pipe. Name a file.")
        if (size := path.stat().st_size) > MAX_FILE:
            raise InputError(f"{path.name} has {size:,} bytes; the limit is {MAX_FILE:,}.")
        with path.open("rb") as stream:
            start = stream.read(8)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{path.name} is an old or encrypted workbook. Save it as xlsx or CSV.")
    for ending, kind in _NOT_TABLES.items():
        if re.search(ending, path.name, re.I):
            raise InputError(f"{path.name} is {kind}.")
    return start


def _parquet_frames(path: Path) -> Iterator[pd.DataFrame]:
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(path, buffer_size=1 << 16, pre_buffer=False) as file:
            done = 0
            for batch in file.iter_batches(max(64, CHUNK_CELLS // file.metadata.num_columns)):
                frame = batch.to_pandas()
                if isinstance(frame.index, pd.RangeIndex) and len(frame) < file.metadata.num_rows:
                    frame.index = pd.RangeIndex(done, done + len(frame))
                done += len(frame)
                yield frame
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{path.name} is cut off or damaged ({error}).") from None
