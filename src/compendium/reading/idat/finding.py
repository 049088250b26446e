"""Finding the pairs of IDAT files in a folder or an archive, without unpacking anything."""

import os
import re
import tarfile
import zipfile
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from isal import igzip

from compendium.errors import InputError, examples
from compendium.reading.formats.packed import DAMAGED

_IDAT = re.compile(r".*\.idat(\.gz)?", re.IGNORECASE)
_HALF = re.compile(r"(?P<stem>.+)_(?P<colour>Grn|Red)\.idat(\.gz)?", re.IGNORECASE)
_GZIP_MAGIC = b"\x1f\x8b"


@dataclass(frozen=True)
class Entry:
    """A file in a folder or an archive. Its `name` is its path from there.

    `home` is the file on disk that holds it: itself, or the archive.
    """

    name: str
    home: Path
    stored: Callable[[], AbstractContextManager[IO[bytes]]]

    @classmethod
    def of(cls, path: Path, name: str | None = None) -> "Entry":
        """Make the entry of a file on disk."""
        return cls(name or path.name, path, lambda: path.open("rb"))

    @property
    def file_name(self) -> str:
        """The name without its folders."""
        return PurePosixPath(self.name).name

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Yield the file's bytes, out of gzip if they are in it."""
        try:
            with self.stored() as stream:
                packed = stream.read(2) == _GZIP_MAGIC
                stream.seek(0)
                yield igzip.open(stream) if packed else stream
        except (*DAMAGED, tarfile.TarError, zipfile.BadZipFile):
            raise self.damaged() from None
        except OSError as error:
            raise InputError(f"Cannot read {self.name}: {error.strerror}.") from None

    def read(self, limit: int) -> bytes:
        """Return the whole file, which may have up to `limit` bytes."""
        with self.open() as stream:
            data = stream.read(limit + 1)
        if len(data) > limit:
            raise InputError(f"{self.name} is over the limit of {limit:,} bytes for such a file.")
        return data

    def damaged(self) -> InputError:
        """Return the error for a file that is not whole."""
        return InputError(f"{self.name} is cut off or damaged. Copy or download it again.")


class Pair(NamedTuple):
    """The two files of a sample, and what their names share."""

    stem: str
    green: Entry
    red: Entry


def holds_idat(path: Path) -> bool:
    """Whether this is an IDAT file, or a folder, tar or zip archive with one in it."""
    if path.is_dir() or (path.is_file() and path.suffix.lower() in (".tar", ".zip")):
        return any(_IDAT.fullmatch(entry.name) for entry in entries(path))
    return is_idat_file(path)


def is_idat_file(path: Path) -> bool:
    """Whether this is one IDAT file, plain or gzipped."""
    return _IDAT.fullmatch(path.name) is not None and path.is_file()


def entries(path: Path) -> Iterator[Entry]:
    """List the files of a folder or an archive, at any depth."""
    found = _in_folder(path) if path.is_dir() else _in_archive(path)
    # macOS leaves a hidden twin of each file in archives and on shared disks.
    return (entry for entry in found if not entry.file_name.startswith("."))


def both_colours(files: Collection[Path], root: Path) -> list[Entry]:
    """List some IDAT files, and the other colour of each, by their paths from `root`."""
    samples = set(map(_sample, files))
    beside = (file for folder in {file.parent for file in files} for file in folder.iterdir())
    found = (file for file in beside if _sample(file) in samples)
    return [Entry.of(file, file.relative_to(root).as_posix()) for file in found]


def find_pairs(files: list[Entry]) -> list[Pair]:
    """Pair the IDAT files by name, in the order of their names."""
    halves: dict[str, dict[str, Entry]] = {}
    for file in sorted(files, key=lambda file: file.name):
        if not _IDAT.fullmatch(file.name):
            continue
        if not (half := _HALF.fullmatch(file.file_name)):
            raise InputError(f"The name of {file.name} must end in _Grn.idat or _Red.idat.")
        first = halves.setdefault(half["stem"], {}).setdefault(half["colour"].title(), file)
        # An unpacked copy beside its gzip is the same file.
        if first.name != file.name.removesuffix(".gz") and first is not file:
            raise InputError(f"{first.name} and {file.name} have the same name. Keep one of them.")
    for colour, other in ("Grn", "Red"), ("Red", "Grn"):
        if alone := [pair[colour].name for pair in halves.values() if other not in pair]:
            raise InputError(
                f"A sample needs both colours, but there is no _{other}.idat for {examples(alone)}."
            )
    return [Pair(stem, pair["Grn"], pair["Red"]) for stem, pair in sorted(halves.items())]


def _sample(file: Path) -> tuple[Path, str | None]:
    return (file.parent, half["stem"]) if (half := _HALF.fullmatch(file.name)) else (file, None)


def _in_folder(root: Path) -> Iterator[Entry]:
    seen = set()
    for folder, folders, names in os.walk(root, followlinks=True):
        # Links may lead to a folder twice, or in a circle.
        if (real := Path(folder).resolve()) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in names:
            path = Path(folder, name)
            yield Entry.of(path, path.relative_to(root).as_posix())


def _in_archive(path: Path) -> Iterator[Entry]:
    try:
        if path.suffix.lower() == ".zip":
            with zipfile.ZipFile(path) as zipped:
                names = [member.filename for member in zipped.infolist() if not member.is_dir()]
            return (Entry(name, path, partial(_zip_member, path, name)) for name in names)
        with tarfile.open(path) as tar:
            members = [member for member in tar if member.isfile()]
        return (Entry(member.name, path, partial(_tar_member, path, member)) for member in members)
    except (*DAMAGED, tarfile.TarError, zipfile.BadZipFile):
        raise Entry.of(path).damaged() from None


@contextmanager
def _zip_member(path: Path, name: str) -> Iterator[IO[bytes]]:
    with zipfile.ZipFile(path) as zipped, zipped.open(name) as stream:
        yield stream


@contextmanager
def _tar_member(path: Path, member: tarfile.TarInfo) -> Iterator[IO[bytes]]:
    with tarfile.open(path) as tar:
        stream = tar.extractfile(member)
        assert stream is not None
        yield stream
