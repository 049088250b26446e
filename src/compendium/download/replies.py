"""What asking for a file can give: its bytes, or a fault that may or may not pass."""

import io
import re
from typing import Any, NamedTuple

from isal import igzip, isal_zlib

from compendium.errors import InputError

DAMAGED_GZIP: tuple[Any, ...] = (EOFError, igzip.BadGzipFile, isal_zlib.error)


class Unavailable(InputError):
    """A file could not be had."""


class NotFound(Unavailable):
    """The server or the folder has no such file."""


class Interrupted(Exception):
    """What came was not the whole file. Another try may help."""


class Reply(NamedTuple):
    """The bytes of a file from `start` on, its whole `length`, and the server's tag for it."""

    stream: io.BufferedReader
    start: int
    length: int | None
    version: str | None


def shown(url: str) -> str:
    """Give an address without any password in it."""
    return re.sub(r"//[^/]*@", "//", url)


def unavailable(url: str, reason: str) -> Unavailable:
    """Return the error for a file that no try could get."""
    return Unavailable(f"Could not get {shown(url)}: {reason}.")
