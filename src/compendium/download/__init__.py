"""Downloads that resume, wait when the server asks, and are kept only when whole."""

import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TypeVar

from compendium.download.part import Part
from compendium.download.replies import (
    DAMAGED_GZIP,
    Interrupted,
    NotFound,
    Reply,
    Unavailable,
    unavailable,
)
from compendium.files import sha256_of

PAUSE_SECONDS = 1.0
_TRIES_WITHOUT_PROGRESS = 3
Result = TypeVar("Result")


def download(url: str, target: Path, sha256: str | None = None) -> Path:
    """Put the file at `url`, which may also be a local path, at `target` unless it is there.

    The file gets its name only after its length, `sha256` and gzip's own checksum have been
    verified. What arrived of an unfinished one is kept beside it, and the next call goes on there.
    """
    from filelock import FileLock

    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_name(f".{target.name}.lock")):
        if not target.is_file():
            part = Part(target)
            retrying(url, lambda: part.complete(partial(opened, url), sha256), progress=part.size)
        elif sha256 and sha256_of(target) != sha256:
            raise Unavailable(f"{target} does not have the expected checksum. Delete it and retry.")
    return target


def is_remote(url: str) -> bool:
    """Whether this is a web address, and not a path."""
    return re.match("https?://", url, re.IGNORECASE) is not None


def local_path(url: str) -> Path:
    """Return the path that a ``file://`` address or a plain path stands for."""
    return Path(url.removeprefix("file://")).expanduser()


def size(url: str) -> int | None:
    """Ask once for a file's length. None if the server does not say."""
    try:
        with opened(url, method="HEAD") as reply:
            return reply.length
    except (Unavailable, Interrupted):
        return None


def retrying(
    url: str, attempt: Callable[[], Result], progress: Callable[[], int] = lambda: 0
) -> Result:
    """Repeat an attempt that reads from `opened`, until it works or stops making `progress`.

    urllib3 retries a request up to its headers. Faults in the body are left to its caller.
    """
    failures, furthest = 0, progress()
    while True:
        try:
            return attempt()
        except Interrupted as error:
            reason = str(error)
        except DAMAGED_GZIP:
            reason = "the file is cut off or damaged"
        except OSError as error:
            raise unavailable(url, f"it could not be saved ({error})") from None
        failures = 0 if progress() > furthest else failures + 1
        furthest = max(furthest, progress())
        if failures == _TRIES_WITHOUT_PROGRESS or not is_remote(url):
            raise unavailable(url, reason)
        time.sleep(PAUSE_SECONDS * (2**failures - 1))


@contextmanager
def opened(
    url: str, headers: Mapping[str, str] | None = None, method: str = "GET"
) -> Iterator[Reply]:
    """Yield a file's bytes as they are stored. Call it within `retrying`."""
    if not is_remote(url):
        if not (path := local_path(url)).is_file():
            raise NotFound(f"There is no file at {path}.")
        with path.open("rb") as file:
            yield Reply(file, 0, path.stat().st_size, None)
        return
    # Most runs download nothing, and requests is slow to import.
    from compendium.download.web import request

    with request(url, method, headers or {}, PAUSE_SECONDS) as reply:
        yield reply
