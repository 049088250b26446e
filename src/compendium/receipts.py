"""Replacing only those files that a command wrote, and that nobody has changed since."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from compendium.errors import InputError
from compendium.files import cache_folder, replacing, sha256_of


def check_replaceable(path: Path, command: str, inputs: Iterable[str] = ()) -> None:
    """Refuse a path that is an input, or holds anything but an untouched output of `command`."""
    _check_writable(path)
    if not path.exists():
        return
    if not path.is_file():
        raise InputError(f"{path} exists and is not a plain file. Give the name of a file.")
    check_not_input(path, inputs)
    if path.stat().st_size and not _receipt(path, command).exists():
        raise InputError(
            f"{path} exists, and is not a table that {command} wrote here and nobody has changed "
            "since. Choose another name, or delete it first."
        )


def check_not_input(path: Path, inputs: Iterable[str]) -> None:
    """Refuse an output that is one of the files being read."""
    sources = (Path(source).expanduser() for source in inputs)
    if path.exists() and any(source.exists() and source.samefile(path) for source in sources):
        raise InputError(f"{path} exists and is an input of this run. Choose another name.")


@contextmanager
def replacing_with_receipt(path: Path, command: str) -> Iterator[Path]:
    """Write like `replacing`, and remember the result so that a later run may replace it."""
    with replacing(path) as scratch:
        yield scratch
    # Without a receipt the next run only refuses, so a read-only cache is no failure.
    with suppress(OSError):
        _receipt(path, command).touch()


def _check_writable(path: Path) -> None:
    """Fail now, and not after a long read. A read-only file is one that its owner wants kept."""
    folder = next(parent for parent in path.resolve().parents if parent.exists())
    if not folder.is_dir():
        raise InputError(f"Cannot write {path}: {folder} is not a folder.")
    for place in (folder, path):
        if place.exists() and not os.access(place, os.W_OK):
            raise InputError(f"Cannot write {path}: {place} is read-only.")


def _receipt(path: Path, command: str) -> Path:
    """An empty file in the cache, named by the hash of the file's content."""
    return cache_folder("receipts") / f"{command}-{sha256_of(path)}"
