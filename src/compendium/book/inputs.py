"""The files and GEO series that a chapter's parameters name."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from compendium.cohorts.geo import is_series
from compendium.files import stamp


def series_in(parameters: Mapping[str, Any]) -> list[str]:
    """List the cohorts that come from GEO."""
    return [text for text in _texts_in(parameters) if is_series(text)]


def input_stamps(parameters: Mapping[str, Any]) -> list[object]:
    """Note the size and time of each file that the parameters may name, a GEO mirror's too."""
    # One text may list several clocks, and any of them may be a file.
    texts = {part for text in _texts_in(parameters) for part in (text, *text.split(","))}
    files = [file for text in texts for file in _files_at(text.strip())]
    mirror = os.environ.get("COMPENDIUM_GEO", "") if series_in(parameters) else ""
    if mirror:
        files += Path(mirror).glob("series/*/*/*/*")
    return [mirror, *sorted(map(stamp, files))]


def _files_at(text: str) -> list[Path]:
    """Return the file of that name, or all the files in that folder, or none."""
    # Unlike pathlib, these functions never raise on text that is no path at all.
    path = os.path.expanduser(text)  # noqa: PTH111
    if os.path.isdir(path):  # noqa: PTH112
        return [file for file in Path(path).rglob("*") if file.is_file()]
    return [Path(path)] if os.path.isfile(path) else []  # noqa: PTH113


def _texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _texts_in(item)
