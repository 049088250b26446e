"""Getting files from GEO, or from a mirror of it, into the user's cache."""

import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from isal import igzip

from compendium import download as downloads
from compendium.download import NotFound, Unavailable
from compendium.files import cache_folder, replacing
from compendium.reading.formats.series_matrix import header_lines

GEO = "https://ftp.ncbi.nlm.nih.gov/geo/"


def at_hand(path: str) -> Path | None:
    """Return the file in a mirror folder or in the cache, if it is in either."""
    places = [_in_mirror_folder(path), _cached(path)]
    return next((place for place in places if place and place.is_file()), None)


def get(path: str) -> Path:
    """Return a local copy of a file. One in a mirror folder is read where it lies."""
    return at_hand(path) or download(path)


def download(path: str) -> Path:
    """Put a file into the cache, whole and verified, unless it is there."""
    with _advising():
        return downloads.download(_url(path), _cached(path))


def header(path: str, keep: bool = False) -> list[str]:
    """Return the header of a series matrix, hanging up before its table."""
    saved, whole = _cached(f"{path}.header"), at_hand(path)
    if saved.is_file() and not whole:
        return list(io.StringIO(saved.read_text("utf-8")))
    url = str(whole) if whole else _url(path)

    def fetch() -> list[str]:
        with (
            downloads.opened(url) as reply,
            igzip.open(reply.stream, "rt", encoding="utf-8", errors="replace") as lines,
        ):
            return header_lines(lines, Path(path).name)

    with _advising():
        lines = downloads.retrying(url, fetch)
    if keep or not whole:
        _keep(saved, "".join(lines))
    return lines


def matrix_names(folder: str, accession: str) -> list[str]:
    """List a series' matrices: one, or one for each platform."""
    single, saved = f"{accession}_series_matrix.txt.gz", _cached(f"{folder}/names.txt")
    if saved.is_file() and not at_hand(f"{folder}/{single}"):
        return saved.read_text("utf-8").split()
    try:
        header(f"{folder}/{single}")
    except NotFound:
        pattern = rf"{accession}-GPL\d+_series_matrix\.txt\.gz"
        if not (found := sorted(set(re.findall(pattern, _listing(folder))))):
            raise
        _keep(saved, "\n".join(found))
        return found
    return [single]


def size(path: str) -> int | None:
    """Return the bytes still to download for a file, or None if the mirror does not say."""
    return 0 if at_hand(path) else downloads.size(_url(path))


def _url(path: str) -> str:
    root = os.environ.get("COMPENDIUM_GEO") or GEO
    return f"{root.rstrip('/')}/{path}"


def _in_mirror_folder(path: str) -> Path | None:
    return None if downloads.is_remote(url := _url(path)) else downloads.local_path(url)


def _cached(path: str) -> Path:
    return cache_folder("geo") / path


def _keep(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, "utf-8")


def _listing(folder: str) -> str:
    if local := _in_mirror_folder(folder):
        return " ".join(path.name for path in local.glob("*"))
    url = _url(f"{folder}/")

    def fetch() -> str:
        with downloads.opened(url) as reply:
            return reply.stream.read(1_000_000).decode("latin-1")

    try:
        with _advising():
            return downloads.retrying(url, fetch)
    except NotFound:
        return ""


@contextmanager
def _advising() -> Iterator[None]:
    """Add to a failed download what a user of GEO can do about it."""
    try:
        yield
    except NotFound as error:
        raise NotFound(f"{error} Check the accession, and COMPENDIUM_GEO.") from None
    except Unavailable as error:
        raise Unavailable(f"{error} Try again, or set COMPENDIUM_GEO to a mirror.") from None
