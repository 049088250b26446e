"""One request to a web server, with urllib3's retries up to the reply's headers."""

import io
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import requests
from requests.adapters import HTTPAdapter
from urllib3.exceptions import HTTPError, ReadTimeoutError
from urllib3.util import Retry

from compendium.download.replies import (
    Interrupted,
    NotFound,
    Reply,
    Unavailable,
    shown,
    unavailable,
)

SILENCE_SECONDS = 30.0
LONGEST_WAIT_SECONDS = 900
_TRIES_FOR_AN_ABSENT_FILE = 4
# NCBI is reported to answer 403 and 404 under load, for files that exist.
_RETRIED_STATUSES = (403, 404, 408, 429, 500, 502, 503, 504)


@contextmanager
def request(url: str, method: str, headers: Mapping[str, str], pause: float) -> Iterator[Reply]:
    """Yield the server's reply. The pauses between tries start near `pause` seconds, and double."""
    patience = _Patience(
        total=5 if method == "GET" else 0,
        connect=2,
        read=2,
        status_forcelist=_RETRIED_STATUSES,
        backoff_factor=pause,
        raise_on_status=False,
    )
    as_stored = {"Accept-Encoding": "identity", **headers}
    try:
        with requests.Session() as session:
            for scheme in "http://", "https://":
                session.mount(scheme, HTTPAdapter(max_retries=patience))
            with session.request(
                method, url, headers=as_stored, stream=True, timeout=SILENCE_SECONDS
            ) as response:
                yield _reply(url, response)
    except requests.RequestException:
        raise unavailable(url, "the server could not be reached, or did not answer") from None
    except ReadTimeoutError:
        raise Interrupted(f"the server was silent for {SILENCE_SECONDS:g} seconds") from None
    except HTTPError:
        raise Interrupted("the download was cut off") from None


class _Patience(Retry):
    """urllib3's retries, with fewer for an absent file, and a word about a long wait."""

    def is_retry(self, method: str, status_code: int, has_retry_after: bool = False) -> bool:
        absent = sum(earlier.status == 404 for earlier in self.history) + (status_code == 404)
        return absent < _TRIES_FOR_AN_ABSENT_FILE and super().is_retry(
            method, status_code, has_retry_after
        )

    def get_retry_after(self, response: Any) -> float | None:
        if not (seconds := super().get_retry_after(response)):
            return None
        if seconds > LONGEST_WAIT_SECONDS:
            raise Unavailable(f"The server asks for a wait of {seconds / 60:.0f} minutes or more.")
        print(f"Waiting {seconds:.0f} s, as the server asks.", file=sys.stderr)
        return seconds


def _reply(url: str, response: requests.Response) -> Reply:
    status, headers = response.status_code, response.headers
    if status in (404, 410):
        raise NotFound(f"There is no file at {shown(url)}.")
    # 416 says that the file has shrunk since a part of it came.
    if status not in (200, 206, 416):
        raise unavailable(url, f"the server answered {status} {response.reason}")
    response.raw.auto_close = False
    stream = io.BufferedReader(response.raw)
    # A weak tag may not be used to resume.
    tag = headers.get("ETag", "W/")
    version = headers.get("Last-Modified") if tag.startswith("W/") else tag
    if status != 200:
        span = re.fullmatch(r"bytes (\d+)-\d+/(\d+)", headers.get("Content-Range", ""))
        start, length = (int(span[1]), int(span[2])) if span else (-1, None)
        return Reply(stream, start, length, version)
    if not url.endswith(("/", ".html", ".xml")) and stream.peek(64).lstrip().startswith(b"<"):
        raise Interrupted("the server sent an HTML page instead")
    stated = headers.get("Content-Length", "")
    return Reply(stream, 0, int(stated) if stated.isdigit() else None, version)
