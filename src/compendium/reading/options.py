"""The options that override what the reader would decide, for Python and the command line."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from compendium.errors import InputError, check_choice
from compendium.reading.names import plain


class Option(NamedTuple):
    """An option's help text, and its values if they are few."""

    help: str
    choices: tuple[str, ...] = ()


OPTIONS = {
    "cpgs_in": Option("Whether the CpGs are the rows or the columns.", ("rows", "columns")),
    "scale": Option("The scale of the values.", ("fraction", "percent", "m-value")),
    "out_of_range": Option("What becomes of a value outside its scale.", ("refuse", "gap", "clip")),
    "detection_p": Option("Mask values whose detection P is above this (0.01; 1 masks none)."),
    "signal_offset": Option("The offset in methylated / (both signals + offset) (100)."),
    "replicates": Option("How EPICv2 replicates of a CpG are merged.", ("mean", "first")),
    "not_cpgs": Option("Rows or columns of the matrix that hold no methylation, as A,B."),
    "unmatched": Option("What becomes of samples the sheet lacks.", ("keep", "drop", "refuse")),
    "id_column": Option("The column that holds the sample ids."),
    "age_column": Option("The column, row or GEO key that holds age, or none."),
    "age_unit": Option("The unit of the ages.", ("years", "months", "weeks", "days")),
    "sex_column": Option("The column, row or GEO key that holds sex, or none."),
    "sex_codes": Option("What the codes for sex mean, such as 1=male,2=female."),
    "group_column": Option("The column or GEO key that tells cases from controls."),
    "control": Option("The values of the group that mark a control, as A,B."),
    "decimal": Option("The decimal mark, where 1,234 could be either.", ("point", "comma")),
    "encoding": Option("The encoding of text files (utf-8), such as cp1252 or utf-16."),
    "samples_encoding": Option("The encoding of the sample sheet, if it is another."),
    "worksheet": Option("The worksheet that holds the matrix, in a workbook with several."),
    "samples_worksheet": Option("The worksheet that holds the sample sheet."),
}


def spelled(name: str, value: str = "") -> str:
    """Name an option as both the command line and Python spell it."""
    value = value or "|".join(OPTIONS[name].choices) or "NAME"
    return f'--{name.replace("_", "-")} {value} (in Python, {name}="{value}")'


class Options(dict[str, str]):
    """The options of one reading, checked, and without those that are None."""

    def __init__(self, given: Mapping[str, Any]) -> None:
        super().__init__({name: str(value) for name, value in given.items() if value is not None})
        for name in given:
            check_choice("option", name, OPTIONS)
            if name in self and OPTIONS[name].choices:
                self[name] = self[name].lower()
                check_choice(name, self[name], OPTIONS[name].choices)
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
