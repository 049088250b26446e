"""The bytes of a file, taken out of gzip, bzip2, xz or zip."""

import bz2
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO, Any

from isal import igzip, igzip_threaded, isal_zlib

from compendium.errors import InputError, check_choice, examples
from compendium.reading.options import spelled

MAX_FILE = 50_000_000_000
MAX_IN_MEMORY = 8_000_000_000
# Unpacking takes most of the time, so a second core does it where that repays starting a thread.
THREADED_ABOVE = 50_000_000
DAMAGED: tuple[Any, ...] = (EOFError, igzip.BadGzipFile, isal_zlib.error, lzma.LZMAError)
ZIP = b"PK\3\4"
_UNREADABLE: tuple[Any, ...] = (*DAMAGED, zipfile.BadZipFile, zlib.error, OSError)
_MOST_LAYERS = 3


@dataclass(frozen=True)
class File:
    """A file on disk, and the functions that take off each layer of its packing."""

    path: Path
    layers: tuple[Callable[[IO[bytes]], Any], ...] = ()

    @property
    def name(self) -> str:
        return self.path.name

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        try:
            with ExitStack() as stack:
                stream: IO[bytes] = stack.enter_context(self.path.open("rb"))
                for layer in self.layers:
                    stream = stack.enter_context(layer(stream))
                yield stream
        except _UNREADABLE as error:
            raise self.damaged(error) from None

    def start(self, size: int) -> bytes:
        """Give the first bytes."""
        with self.open() as stream:
            return stream.read(size)

    def content(self) -> bytes:
        """Give all the bytes, for a format that cannot be streamed."""
        pieces, size = [], 0
        with self.open() as stream:
            while piece := stream.read(1 << 24):
                pieces.append(piece)
                if (size := size + len(piece)) > MAX_IN_MEMORY:
                    raise InputError(
                        f"{self.name} unpacks to over {MAX_IN_MEMORY:,} bytes. Save it as CSV."
                    )
        return b"".join(pieces)

    def seekable(self) -> Path | IO[bytes]:
        """Give what a library needs that jumps about in a file."""
        return io.BytesIO(self.content()) if self.layers else self.path

    def damaged(self, error: Exception) -> InputError:
        return InputError(f"{self.name} is cut off or damaged ({error}). Copy it again.")


def unpacked(path: Path, part: str | None, option: str) -> File:
    """Open a file, known by its content. `part`, which `option` sets, chooses within a zip."""
    size = _readable_size(path)
    gzip = partial(igzip_threaded.open, threads=1) if size > THREADED_ABOVE else igzip.open
    packings: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
    file = File(path)
    for _ in range(_MOST_LAYERS):
        start = file.start(8)
        layer = next((packings[mark] for mark in packings if start.startswith(mark)), None)
        if start.startswith(ZIP) and (member := _zip_member(file, part, option)):
            layer = partial(_open_member, member)
        if layer is None:
            break
        file = replace(file, layers=(*file.layers, layer))
    return file


def _readable_size(path: Path) -> int:
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is a folder or a pipe. Name a file.")
        path.open("rb").close()
        size = path.stat().st_size
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if size > MAX_FILE:
        raise InputError(f"{path.name} has {size:,} bytes; the limit is {MAX_FILE:,}.")
    return size


def _zip_member(file: File, part: str | None, option: str) -> str | None:
    """Name the file to take out of a zip archive. An office document is a zip, but has none."""
    with file.open() as stream, zipfile.ZipFile(stream) as archive:
        members = {one.filename: one for one in archive.infolist() if not one.is_dir()}
    if {"[Content_Types].xml", "mimetype"} & set(members):
        return None
    names = [name for name in members if not Path(name).name.startswith(".")]
    if part is not None and len(names) > 1:
        check_choice(f"file in {file.name}", part, names)
        names = [part]
    if len(names) != 1:
        raise InputError(
            f"{file.name} holds {len(names):,} files ({examples(names)}). Unpack it and give the "
            f"folder, or choose one with {spelled(option)}."
        )
    member = members[names[0]]
    encrypted = member.flag_bits & 1
    if encrypted or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError(f"{file.name} has a password or an unusual packing. Unpack it first.")
    return names[0]


@contextmanager
def _open_member(name: str, stream: IO[bytes]) -> Iterator[IO[bytes]]:
    with zipfile.ZipFile(stream) as archive, archive.open(name) as member:
        yield member
