"""Finding clocks by their names or their files."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from itertools import product
from pathlib import Path
from zipfile import is_zipfile

from compendium.clocks.catalogue import PUBLISHED
from compendium.clocks.published import PublishedClock
from compendium.clocks.saved import read_clock
from compendium.errors import InputError
from compendium.files import DATA
from compendium.models.base import Clock

SHIPPED = ("blood", "wkde")
NAMES = (*SHIPPED, *PUBLISHED)
BEST_KNOWN = (
    *("blood", "horvath", "hannum", "phenoage", "skin-blood"),
    *("grimage", "grimage2", "dunedinpace"),
)
ALL = "all"
# The other columns of a table of several clocks, and of a report's samples.
_RESERVED = ("sample", "age", "sex", "note", "check", "in_fits", "dna", "predicted_sex")

# What those tables put after a clock's name.
_ENDINGS = ("low", "high", "state", "residual", "cell_residual")


def load_clock(clock: str | Path) -> Clock:
    """Return a fitted clock: a shipped or published one by name, or the one saved in a file.

    Names are matched in any letter case, and with or without their hyphens. A `Path` is always
    a file. Text that is both a name and a saved clock in the current folder is refused.
    """
    name = clock_name(clock)
    if not name:
        return read_clock(_existing_file(clock))
    _refuse_namesake(str(clock))
    return _by_name(name)


def load_clocks(clocks: str | Path | Iterable[str | Path]) -> dict[str, Clock]:
    """Return several clocks by name, from text such as ``"blood,horvath"``, ``"all"`` or a list.

    A saved clock is named after its file, without the ending.
    """
    asked = [clocks] if isinstance(clocks, str | Path) else clocks
    sources: dict[str, str | Path] = {}
    for source in (source for entry in asked for source in _split(entry)):
        name = clock_name(source) or _name_of_file(_existing_file(source))
        earlier = sources.setdefault(name, source)
        if not clock_name(source) and not _path(earlier).samefile(_path(source)):
            raise InputError(f"{earlier} and {source} would both be called {name}. Rename one.")
    if not sources:
        raise InputError("No clock was named. `compendium clocks` lists them.")
    _refuse_shared_columns(sources)
    return {name: load_clock(source) for name, source in sources.items()}


def asks_for_all(clocks: Iterable[str]) -> bool:
    """Whether ``all`` is among the entries for `load_clocks`."""
    return any(word.strip().lower() == ALL for entry in clocks for word in entry.split(","))


def named_clocks() -> dict[str, Clock]:
    """Return every shipped and published clock."""
    return {name: _by_name(name) for name in NAMES}


def clock_name(clock: str | Path) -> str:
    """Return the entry of `NAMES` that this spells, or an empty string."""
    return _SPELLINGS.get(_plain(clock), "") if isinstance(clock, str) else ""


def _by_name(name: str) -> Clock:
    if name in PUBLISHED:
        return PublishedClock(name)
    shipped = read_clock(DATA / "clocks" / f"{name}.npz")
    shipped.training_ |= {"shipped": name, "tissue": "blood"}
    return shipped


def _split(entry: str | Path) -> list[str | Path]:
    """Turn one entry into single clocks. A file's own name may hold a comma."""
    if isinstance(entry, Path) or ("," in entry and _path(entry).is_file()):
        return [entry]
    sources: list[str | Path] = []
    for word in filter(None, map(str.strip, entry.split(","))):
        if word.lower() == ALL:
            _refuse_namesake(word)
            sources.extend(NAMES)
        else:
            sources.append(word)
    return sources


def _name_of_file(path: Path) -> str:
    """A file's column must not pass for that of a clock which the reader knows by name."""
    taken = clock_name(path.stem) or path.stem in _RESERVED
    return f"{path.stem}_saved" if taken else path.stem


def _refuse_shared_columns(sources: dict[str, str | Path]) -> None:
    for name, ending in product(sources, _ENDINGS):
        if (column := f"{name}_{ending}") in sources:
            raise InputError(
                f"{sources[column]} would be called {column}, like a column of the clock {name}. "
                "Rename the file."
            )


def _refuse_namesake(word: str) -> None:
    # Every saved clock is a zip archive, and a table or a folder that shares the name is not.
    if Path(word).is_file() and is_zipfile(word):
        raise InputError(
            f"{word!r} is both a clock's name and a file in this folder. "
            f"Write ./{word} for the file, or rename the file to use the name."
        )


def _existing_file(clock: str | Path) -> Path:
    if (path := _path(clock)).is_file():
        return path
    close = get_close_matches(_plain(str(clock)), _SPELLINGS, n=1)
    hint = f" Did you mean {_SPELLINGS[close[0]]!r}?" if close else ""
    raise InputError(
        f"{str(clock)!r} is neither a file nor a clock's name.{hint} The names: {', '.join(NAMES)}."
    )


def _path(clock: str | Path) -> Path:
    return Path(clock).expanduser()


def _plain(name: str) -> str:
    return re.sub(r"[-_& ]", "", name.lower())


_SPELLINGS = {_plain(name): name for name in NAMES} | {
    _plain(other): name for name, recipe in PUBLISHED.items() for other in recipe.also_called
}
