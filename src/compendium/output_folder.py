"""An output folder that remembers which files are ours, and touches no others."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from compendium.errors import InputError, examples
from compendium.files import replacing, sha256_of, writing_to

# For each file of ours, the hashes that its content may have.
Hashes = dict[str, list[str]]


class OutputFolder:
    """Use through `locked`, so that two builds into one folder take turns."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.private = path / ".compendium"
        self._list = self.private / "made.json"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the folder for the length of a build."""
        with writing_to(self.path):
            self.private.mkdir(parents=True, exist_ok=True)
        with FileLock(self.private / "lock"):
            yield

    def taken(self, names: Iterable[str]) -> list[str]:
        """List the names of files that we did not make, or that were edited since."""
        made = self._made()
        return [name for name in names if self._is_foreign(name, made)]

    def check_free(self, names: Iterable[str]) -> None:
        """Refuse names that are taken."""
        made, taken = self._made(), self.taken(names)
        if new := [name for name in taken if name not in made]:
            raise InputError(
                f"{self.path} already holds {examples(new, 3)}, which compendium did not make. "
                "Choose another folder with --out."
            )
        if taken:
            raise InputError(
                f"{self.path} holds changes to {examples(taken, 3)}, which would be lost. "
                "Move or delete what was changed, or choose another folder with --out."
            )

    def write(self, files: Mapping[str, bytes], replaces: str | None = None) -> None:
        """Write each file whole, then remove our other files whose names start with `replaces`."""
        self.check_free(files)
        made = self._made()
        new = {name: [_hash(content)] for name, content in files.items()}
        # Both versions are listed first, so that an interrupted build still knows its own files.
        self._record(made | {name: made.get(name, []) + new[name] for name in new})
        for name, content in files.items():
            with replacing(self.path / name) as scratch:
                scratch.write_bytes(content)
        for name in [name for name in made if replaces and name.startswith(replaces)]:
            if name not in files and not self._is_foreign(name, made):
                (self.path / name).unlink(missing_ok=True)
            del made[name]
        self._record(made | new)

    def is_whole(self, prefix: str) -> bool:
        """Whether all the files that we made under `prefix` are still there."""
        return all((self.path / name).exists() for name in self._made() if name.startswith(prefix))

    def _is_foreign(self, name: str, made: Hashes) -> bool:
        path = self.path / name
        if not path.is_file():
            return path.exists()
        return name not in made or sha256_of(path) not in made[name]

    def _made(self) -> Hashes:
        return dict(json.loads(self._list.read_bytes())) if self._list.exists() else {}

    def _record(self, made: Hashes) -> None:
        with replacing(self._list) as scratch:
            scratch.write_text(json.dumps(made))


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
