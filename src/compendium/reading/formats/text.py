"""The lines of a file, be it plain, compressed or a workbook."""

import bz2
import csv
import io
import lzma
import zipfile
from collections.abc import Generator
from functools import partial
from pathlib import Path
from typing import Any

from isal import igzip, igzip_threaded, isal_zlib

from compendium.errors import InputError, check_choice, examples
from compendium.reading.formats.cells import as_text
from compendium.reading.options import Options, spelled

MAX_LINE = 64_000_000
MAX_WORKBOOK = 1_000_000_000
# Unpacking takes most of the time, so a second core does it where that repays starting a thread.
THREADED_ABOVE = 50_000_000
DAMAGED: tuple[Any, ...] = (
    EOFError,
    igzip.BadGzipFile,
    isal_zlib.error,
    lzma.LZMAError,
)
_UNREADABLE: tuple[Any, ...] = (*DAMAGED, OSError)
_OPENERS: dict[bytes, Any] = {b"\x1f\x8b": igzip.open, b"BZh9": bz2.open, b"\xfd7zXZ": lzma.open}


def text_lines(
    path: Path, start: bytes, encoding: str, option: str | None
) -> Generator[str, None, None]:
    """Yield the lines of a file that begins with the bytes `start`.

    `option` is the one that names this file's encoding. GEO's files have none, as the user cannot
    correct them: a stray byte in an address must not stop the reading.
    """
    opener: Any = next(
        (opener for mark, opener in _OPENERS.items() if start.startswith(mark)), open
    )
    if opener is igzip.open and path.stat().st_size > THREADED_ABOVE:
        opener = partial(igzip_threaded.open, threads=1)
    try:
        with opener(
            path, "rt", encoding=encoding, errors="strict" if option else "replace"
        ) as stream:
            stream._CHUNK_SIZE = 1 << 18  # The default of 8 kB makes reading a quarter slower.
            while line := stream.readline(MAX_LINE):
                if len(line) == MAX_LINE:
                    raise InputError(f"{path.name} has a line of {MAX_LINE:,} characters or more.")
                yield line
    except UnicodeError:
        raise InputError(
            f"{path.name} is not {encoding.removesuffix('-sig')} text. Save it as CSV UTF-8, or "
            f"name its encoding (cp1252 and utf-16 are common) with {spelled(str(option))}."
        ) from None
    except LookupError:
        raise InputError(f"Unknown encoding {encoding!r}. Try cp1252 or utf-16.") from None
    except _UNREADABLE as error:
        raise InputError(f"{path.name} is cut off or damaged ({error}). Copy it again.") from None


def workbook_text(path: Path, options: Options, option: str) -> str:
    """Write out, with tabs, the worksheet that `option` names, or the only one with a table."""
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_WORKBOOK:
                raise InputError(f"{path.name} unpacks to over {MAX_WORKBOOK:,} bytes. Use CSV.")
        with path.open("rb") as stream:
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
            return _worksheet_text(book[_choose_worksheet(book, path.name, options, option)])
    except (zipfile.BadZipFile, KeyError, OSError, SyntaxError):
        raise InputError(
            f"{path.name} is a zip archive but no readable workbook. Unpack it, or save as CSV."
        ) from None


def _choose_worksheet(book: Any, name: str, options: Options, option: str) -> str:
    if option in options:
        check_choice("worksheet", options[option], book.sheetnames)
        return options[option]
    tables = [
        sheet.title
        for sheet in book.worksheets
        if sheet.sheet_state == "visible"
        and any(sum(c is not None for c in row) > 1 for row in sheet.iter_rows(1, 50, 1, 50, True))
    ]
    if len(tables) > 1:
        raise InputError(
            f"{name} has tables on {len(tables)} worksheets: {examples(tables, 10)}. "
            f"Choose with {spelled(option)}."
        )
    return (tables or book.sheetnames)[0]


def _worksheet_text(sheet: Any) -> str:
    # Some programs record a wrong size, which would cut the table short.
    sheet.reset_dimensions()
    rows = [[as_text(cell) for cell in row] for row in sheet.values]
    width, text = max(map(len, rows), default=0), io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerows(row + [""] * (width - len(row)) for row in rows)
    return text.getvalue()
