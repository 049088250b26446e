"""Where things are on disk, and how to write them safely."""

import hashlib
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

# The name on a package index. `compendium` there is somebody else's package.
DISTRIBUTION = "epigenetic-compendium"
PACKAGE = Path(__file__).parent
# A wheel carries the book's sources inside the package; a checkout has them at its root.
SOURCES = PACKAGE / "_sources" if (PACKAGE / "_sources").is_dir() else PACKAGE.parents[1]
DATA = SOURCES / "data"


def cache_folder(purpose: str) -> Path:
    """Return a folder of the user's cache, which only its owner can read."""
    folder = Path(os.environ.get("COMPENDIUM_CACHE") or user_cache_path("compendium")) / purpose
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def read_yaml(source: Path | str) -> Any:
    """Parse a file or text as YAML 1.2, where `no` is a word and a repeated key an error."""
    from ruamel.yaml import YAML

    return YAML(typ="safe", pure=True).load(source)


def stamp(path: Path) -> tuple[str, int, int]:
    """Return what changes when a file does: its place, size and time."""
    return str(path.resolve()), path.stat().st_size, path.stat().st_mtime_ns


def sha256_of(path: Path) -> str:
    """Return a file's SHA-256, without holding the file in memory."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def packaged_file(package: str, path: str) -> Path:
    """Find a file of an installed distribution without importing it."""
    return Path(str(distribution(package).locate_file(path)))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` only if the block succeeds."""
    target = path.resolve()
    scratch = target.with_name(f".{uuid.uuid4().hex}.part")
    with writing_to(path):
        target.parent.mkdir(parents=True, exist_ok=True)
        scratch.touch()
    try:
        yield scratch
        with writing_to(path):
            scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    """Make a failure name the path that the user gave, and not a hidden file of ours."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, f"Cannot write {path}: {error.strerror}") from None
