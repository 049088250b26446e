"""A file that has not yet arrived whole."""

import json
import shutil
import sys
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from pathlib import Path

from isal import igzip

from compendium.download.replies import DAMAGED_GZIP, Interrupted, Reply, Unavailable
from compendium.files import sha256_of

MAX_BYTES = 50_000_000_000
# Asks for the file with these headers.
Opener = Callable[[Mapping[str, str]], AbstractContextManager[Reply]]


class Part:
    """What has arrived of a file, with a record of which version of the file it is a part."""

    def __init__(self, target: Path) -> None:
        self.target = target
        self.folder = target.with_name(f".{target.name}.part")
        self.data, self.record = self.folder / "data", self.folder / "version.json"

    def size(self) -> int:
        """Count the bytes that have arrived."""
        return self.data.stat().st_size if self.data.is_file() else 0

    def complete(self, opener: Opener, sha256: str | None) -> None:
        """Fetch what is missing, verify the whole, and give it its name."""
        length, version = json.loads(self.record.read_text()) if self.size() else (None, None)
        if self.size() != length:
            self._fetch(opener, length, version)
        try:
            self._verify(sha256)
        except (Interrupted, *DAMAGED_GZIP):
            self._discard()
            raise
        self.data.replace(self.target)
        self._discard()

    def _fetch(self, opener: Opener, length: int | None, version: str | None) -> None:
        headers = {"Range": f"bytes={self.size()}-"} if self.size() and length else {}
        headers |= {"If-Range": version} if headers and version else {}
        with opener(headers) as reply:
            same_file = reply.length == length and reply.version in (version, None)
            if reply.start == 0:
                self._discard()
                self.folder.mkdir()
                self.record.write_text(json.dumps([reply.length, reply.version]))
            elif reply.start != self.size() or not same_file:
                self._discard()
                raise Interrupted("the file changed on the server")
            self._append(reply)
        if reply.length is not None and self.size() != reply.length:
            raise Interrupted("the download was cut off")

    def _append(self, reply: Reply) -> None:
        from tqdm import tqdm

        name = self.target.name
        if not sys.stderr.isatty():
            print(f"{'Resuming' if reply.start else 'Downloading'} {name}", file=sys.stderr)
        bar = tqdm(
            desc=name,
            initial=reply.start,
            total=reply.length,
            unit="B",
            unit_scale=True,
            disable=None,
        )
        with bar, self.data.open("ab") as file:
            while max(reply.length or 0, file.tell()) <= MAX_BYTES:
                if not (data := reply.stream.read1(1 << 18)):
                    return
                bar.update(file.write(data))
        self._discard()
        raise Unavailable(f"{name} is over the limit of {MAX_BYTES:,} bytes.")

    def _verify(self, sha256: str | None) -> None:
        if self.size() == 0:
            raise Interrupted("the file is empty")
        if sha256 and sha256_of(self.data) != sha256:
            raise Interrupted("the file does not have the expected checksum")
        if self.target.suffix == ".gz" and not sha256:
            # GEO publishes no checksums, but gzip carries its own.
            with igzip.open(self.data) as unpacked:
                while unpacked.read(1 << 22):
                    pass

    def _discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
