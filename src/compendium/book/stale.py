"""Which stored results a fresh build on the real studies no longer gives.

``python -m compendium.book.stale BUILD`` lists them.
"""

import csv
import json
import math
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from compendium.book.stored import STORED, results_of

# Results are shown to three digits, and another processor can move the last.
_TOLERANCE = 0.011
_NUMBER = re.compile(r"(\d+(?:,\d{3})*(?:\.\d+)?(?:e[-−+]?\d+)?)")


def stale_results(build: Path, stored: Path = STORED) -> list[str]:
    """Describe each stored claim, table row or sentence that differs from the build's."""
    found = []
    for chapter, files in results_of(build).items():
        kept = {path.name: path.read_bytes() for path in (stored / chapter).glob("*")}
        for name in sorted(files.keys() | kept.keys()):
            found += [f"{chapter}/{name}: {how}" for how in _changes(name, kept, files)]
    return found


def _changes(name: str, kept: dict[str, bytes], fresh: dict[str, bytes]) -> Iterator[str]:
    if name not in kept or name not in fresh:
        yield "is no longer made" if name in kept else "is not stored yet"
        return
    before, after = _passages(name, kept[name]), _passages(name, fresh[name])
    for key in before | after:
        was, now = before.get(key, "nothing"), after.get(key, "nothing")
        if not _alike(was, now):
            yield f"{key} was {was}, and is now {now}"


def _passages(name: str, content: bytes) -> dict[str, str]:
    """Split a file into the parts to compare. A picture's numbers are in its chapter's tables."""
    if name.endswith(".png"):
        return {}
    text = content.decode()
    if name.endswith(".json"):
        return {"the text": json.loads(text)["caption"]}
    if name == "claims.csv":
        rows = csv.DictReader(text.splitlines())
        return {row["id"]: f"{row['value']} ({row['verdict']})" for row in rows}
    rows_of_cells = csv.reader(text.splitlines())
    return {f"row {at}": " | ".join(cells) for at, cells in enumerate(rows_of_cells)}


def _alike(first: str, second: str) -> bool:
    """Whether two texts have the same words, and nearly the same numbers."""
    ours, theirs = _NUMBER.split(first), _NUMBER.split(second)
    if ours[::2] != theirs[::2]:
        return False
    pairs = zip(map(_value, ours[1::2]), map(_value, theirs[1::2]), strict=True)
    return all(math.isclose(a, b, rel_tol=_TOLERANCE) for a, b in pairs)


def _value(text: str) -> float:
    return float(text.replace(",", "").replace("−", "-"))


if __name__ == "__main__":
    if stale := stale_results(Path(sys.argv[1])):
        print(*stale, "These stored results are stale. `make stored` refreshes them.", sep="\n")
    else:
        print("The stored results agree with this build.")
