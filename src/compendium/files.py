"""Where things are on disk, and how to write them safely."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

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


def packaged_file(package: str, path: str) -> Path:
    """Find a file of an installed distribution without importing it."""
    return Path(str(distribution(package).locate_file(path)))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` only if the block succeeds."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{uuid.uuid4().hex}.part")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)
