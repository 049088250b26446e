"""A file's bytes as text."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from charset_normalizer import from_bytes

from compendium.errors import InputError
from compendium.reading.formats.packed import File
from compendium.reading.options import spelled

MAX_LINE = 64_000_000
# Small enough to stay in the processor's cache.
BLOCK_CHARACTERS = 1 << 17
# What Excel and R write. Offered every encoding, the library takes a short sheet's ö for Chinese.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "cp1252"]
_DECIDING_BYTES = 1 << 20


def find_encoding(file: File, option: str) -> str:
    """Name a file's encoding, or else the `option` that would."""
    start = file.start(_DECIDING_BYTES)
    if len(start) == _DECIDING_BYTES:
        start = start.rstrip(bytes(range(128, 256)))  # The cut may have split a character.
    if (best := from_bytes(start, cp_isolation=_ENCODINGS).best()) is None:
        raise InputError(
            f"{file.name} is not text in UTF-8, UTF-16 or Windows-1252. If it is a table, save it "
            f"as CSV UTF-8, or name its encoding with {spelled(option)}."
        )
    return best.encoding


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
