"""The options that override what the reader would decide, for Python and the command line."""

from collections.abc import Mapping, Sequence
from typing import Any

from compendium.errors import InputError, check_choice
from compendium.reading.names import plain


def spelled(name: str, value: str = "NAME") -> str:
    """Name an option as both the command line and Python spell it."""
    return f'--{name.replace("_", "-")} {value} (in Python, {name}="{value}")'


class Options(dict[str, str]):
    """The options of one reading, checked, and without those that are None."""

    def __init__(self, given: Mapping[str, Any]) -> None:
        super().__init__(given)
        self._offered: dict[str, list[str]] = {}

    def listed(self, name: str) -> list[str]:
        """Split an option at its commas."""
        return [item.strip() for item in self.get(name, "").split(",") if item.strip()]

    def number(self, name: str, default: float, most: float) -> float:
        """Read an option as a number from zero to `most`."""
        try:
            if 0 <= (value := float(self.get(name, default))) <= most:
                return value
        except ValueError:
            pass
        raise InputError(f"Give {spelled(name, 'N')} from 0 to {most:g}, not {self[name]!r}.")

    def column(self, name: str, columns: Sequence[str]) -> str | None:
        """Find the column that an option names. Another table of the reading may be its home."""
        self._offered.setdefault(name, []).extend(columns)
        same = [column for column in columns if plain(column) == plain(self[name])]
        return self[name] if self[name] in same else next(iter(same), None)

    def check_columns(self) -> None:
        """Refuse an option that names a column which no table had."""
        for name in ("id_column", "age_column", "sex_column", "group_column"):
            offered = dict.fromkeys(self._offered.get(name, []))
            if name in self and plain(self[name]) not in {"none", *map(plain, offered)}:
                check_choice(name.replace("_", " "), self[name], offered)
