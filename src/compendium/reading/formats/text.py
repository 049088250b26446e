"""A file's bytes as text."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from bs4.dammit import UnicodeDammit

from compendium.errors import InputError
from compendium.reading.formats.packed import File
from compendium.reading.options import spelled

MAX_LINE = 64_000_000
# Small enough to stay in the processor's cache.
BLOCK_CHARACTERS = 1 << 17
# A byte order mark comes first. To guess from letter frequencies would misread short sheets.
_ENCODINGS = ["utf-8", "windows-1252"]
# Only a matrix's header is likely to hold names, but any row of a sheet may.
_BYTES_OF_MATRIX, _BYTES_OF_SHEET = 1 << 20, 1 << 26


def find_encoding(file: File, option: str, sheet: bool) -> str:
    """Name a file's encoding, or else the `option` that would."""
    start = file.start(size := _BYTES_OF_SHEET if sheet else _BYTES_OF_MATRIX)
    if len(start) == size:
        start = start.rstrip(bytes(range(128, 256)))  # The cut may have split a character.
    if not start.removeprefix(codecs.BOM_UTF8):
        raise InputError(f"{file.name} is empty.")
    decoded = UnicodeDammit(start, user_encodings=_ENCODINGS)
    # A database may leave a few NULs in text, but other data is full of them.
    if 10 * (decoded.unicode_markup or "").count("\0") > len(start):
        raise InputError(
            f"{file.name} is not plain text. If it is a table, save it as CSV UTF-8, or name its "
            f"encoding, such as utf-16-le, with {spelled(option)}."
        )
    return decoded.original_encoding or _ENCODINGS[0]


@contextmanager
def open_text(file: File, encoding: str) -> Iterator[TextIO]:
    """Open a file as text. A stray byte becomes a mark that no number or probe id holds."""
    with file.open() as stream:
        try:
            text = io.TextIOWrapper(stream, encoding, errors="replace")
        except LookupError:
            raise InputError(f"Unknown encoding {encoding!r}. Try cp1252 or utf-16.") from None
        try:
            yield text
        except UnicodeError:
            raise InputError(f"{file.name} is not {encoding} text.") from None


def lines(stream: TextIO, name: str) -> Iterator[str]:
    """Yield a line at a time, and read no further."""
    while line := stream.readline(MAX_LINE):
        if len(line) == MAX_LINE:
            raise InputError(f"{name} has a line of {MAX_LINE:,} characters or more.")
        yield line.removeprefix("\ufeff")


def blocks(stream: TextIO, name: str) -> Iterator[str]:
    """Yield many whole lines at a time."""
    while block := stream.read(BLOCK_CHARACTERS):
        yield block if block.endswith("\n") else block + next(lines(stream, name), "")
