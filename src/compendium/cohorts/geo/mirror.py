"""Getting files from GEO, or from a mirror of it, into the user's cache."""

import io
import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TypeVar

from isal import igzip

from compendium.errors import InputError
from compendium.files import cache_folder, replacing
from compendium.reading.formats.opening import MAX_FILE
from compendium.reading.formats.series_matrix import header_lines
from compendium.reading.formats.text import DAMAGED

GEO = "https://ftp.ncbi.nlm.nih.gov/geo/"
SILENCE_SECONDS = 30.0
PAUSES = (1.0, 4.0)
Result = TypeVar("Result")


class Unavailable(InputError):
    """A file could not be had."""


class NotFound(Unavailable):
    """The mirror says that it has no such file."""


class _Faulty(Exception):
    """What came was not the whole file; another try may help."""


def _root() -> str:
    return os.environ.get("COMPENDIUM_GEO") or GEO


def _folder() -> Path | None:
    root = _root()
    remote = re.match("https?://", root, re.IGNORECASE)
    return None if remote else Path(root.removeprefix("file://")).expanduser()


def _cached(path: str) -> Path:
    return cache_folder("geo") / path


def at_hand(path: str) -> Path | None:
    """Return the file in a mirror folder or in the cache, if it is in either."""
    folder = _folder()
    if folder and (folder / path).is_file():
        return folder / path
    return _cached(path) if _cached(path).is_file() else None


def get(path: str) -> Path:
    """Return a local copy of a file. One in a mirror folder is read where it lies."""
    return at_hand(path) or download(path)


def download(path: str) -> Path:
    """Put a file into the cache, whole and verified, unless it is there."""
    from filelock import FileLock

    target = _cached(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{target}.lock"):
        if not target.is_file():
            _retrying(path, lambda: _save(path, target))
    return target


def header(path: str, keep: bool = False) -> list[str]:
    """Return the header of a series matrix, hanging up before its table."""

    def fetch() -> list[str]:
        with (
            _opened(path) as (stream, _),
            igzip.open(stream, "rt", encoding="utf-8", errors="replace") as lines,
        ):
            return header_lines(lines, Path(path).name)

    saved, whole = _cached(f"{path}.header"), at_hand(path)
    if saved.is_file() and not whole:
        return list(io.StringIO(saved.read_text("utf-8")))
    lines = _retrying(path, fetch)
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
    if at_hand(path):
        return 0
    try:
        with _opened(path, "HEAD") as (_, length):
            return length
    except (Unavailable, _Faulty):
        return None


def _keep(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, "utf-8")


def _listing(folder: str) -> str:
    def fetch() -> str:
        with _opened(f"{folder}/") as (stream, _):
            return stream.read(1_000_000).decode("latin-1")

    if local := _folder():
        return " ".join(path.name for path in (local / folder).glob("*"))
    try:
        return _retrying(folder, fetch)
    except NotFound:
        return ""


def _shown() -> str:
    """Name the mirror without any password in its address."""
    return re.sub(r"//[^/]*@", "//", _root())


@contextmanager
def _opened(path: str, method: str = "GET") -> Iterator[tuple[IO[bytes], int | None]]:
    """Yield a file's bytes and their number. Faults that may pass become `_Faulty`."""
    absent = NotFound(f"{_shown()} has no {path}. Check the accession, and COMPENDIUM_GEO.")
    if local := at_hand(path):
        with local.open("rb") as stream:
            yield stream, local.stat().st_size
        return
    if _folder():
        raise absent
    import requests
    from urllib3.exceptions import HTTPError, ReadTimeoutError

    url, as_stored = f"{_root().rstrip('/')}/{path}", {"Accept-Encoding": "identity"}
    try:
        with requests.request(
            method, url, headers=as_stored, stream=True, timeout=SILENCE_SECONDS
        ) as reply:
            if reply.status_code in (404, 410):
                raise absent
            if reply.status_code != 200:
                raise _Faulty(f"the server answered {reply.status_code} {reply.reason}")
            reply.raw.auto_close = False
            stream, length = io.BufferedReader(reply.raw), reply.headers.get("Content-Length", "")
            if not path.endswith("/") and stream.peek(64).lstrip().startswith(b"<"):
                raise _Faulty("the server sent an HTML page instead")
            yield stream, int(length) if length.isdigit() else None
    except (requests.Timeout, ReadTimeoutError):
        raise _Faulty(f"the server was silent for {SILENCE_SECONDS:g} seconds") from None
    except requests.RequestException:
        raise _Faulty("the server could not be reached") from None
    except HTTPError:
        raise _Faulty("the download was cut off") from None


def _retrying(path: str, attempt: Callable[[], Result]) -> Result:
    for pause in [*(() if _folder() else PAUSES), None]:
        try:
            return attempt()
        except _Faulty as error:
            reason = str(error)
        except DAMAGED:
            reason = "the file is cut off or damaged"
        except OSError as error:
            raise Unavailable(f"Could not save {Path(path).name}: {error}.") from None
        if pause is not None:
            time.sleep(pause)
    raise Unavailable(
        f"Could not get {Path(path).name} from {_shown()}: {reason}. Nothing was kept. "
        "Try again, or set COMPENDIUM_GEO to a mirror."
    )


def _save(path: str, target: Path) -> None:
    from tqdm import tqdm

    with _opened(path) as (stream, length), replacing(target) as scratch:
        if not sys.stderr.isatty():
            print(f"Downloading {target.name}", file=sys.stderr)
        bar = tqdm(desc=target.name, total=length, unit="B", unit_scale=True, disable=None)
        with bar, scratch.open("wb") as file:
            while data := stream.read(1 << 18):
                bar.update(file.write(data))
                if max(length or 0, file.tell()) > MAX_FILE:
                    raise Unavailable(f"{target.name} is over the limit of {MAX_FILE:,} bytes.")
        if scratch.stat().st_size == 0:
            raise _Faulty("the file is empty")
        if target.suffix == ".gz":
            # GEO publishes no checksums, but gzip carries its own, and the length.
            with igzip.open(scratch) as unpacked:
                while unpacked.read(1 << 22):
                    pass
