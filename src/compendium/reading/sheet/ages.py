"""Ages as people write them, in years."""

import re
import unicodedata
from collections.abc import Iterable

import pandas as pd

from compendium.errors import InputError, examples
from compendium.reading.formats.cells import NO_NUMBER, may_be_thousands
from compendium.reading.names import words
from compendium.reading.notes import Kind, Note
from compendium.reading.options import Options, spelled

OLDEST_PERSON = 125
# With the unit given, a whale may be 200. Fetal ages count back from birth.
_OLDEST_ANIMAL, _CONCEPTION = 500, -0.8
PER_YEAR = {"years": 1, "months": 12, "weeks": 365.25 / 7, "days": 365.25}
_SPELLINGS = {
    "years": "y yo yr yrs year years j jahr jahre jahren",
    "months": "m mo mos mth mths month months monat monate monaten",
    "weeks": "w wk wks week weeks woche wochen",
    "days": "d day days tag tage tagen",
}
_UNITS = {word: unit for unit, spellings in _SPELLINGS.items() for word in spellings.split()}
_AMOUNT = re.compile(r"(-?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?) ?([a-z]*)\.?")
_BETWEEN_AMOUNTS = re.compile(r"[ ,;+]*(and|und)?[ ]*")
_NEWBORN = {"newborn", "new born", "neonate", "birth", "at birth", "cord blood", "neugeboren"}
UNIT_OPTION = spelled("age_unit", "|".join(PER_YEAR))

_Amounts = list[tuple[str, str]]


def read_ages(cells: pd.Series, name: str, options: Options) -> tuple[pd.Series, list[Note]]:
    """Convert a column of ages. What is no exact age, such as ``>90``, becomes a gap."""
    column = str(cells.name)
    unit = options.age_unit or _unit_in_name(column)
    text = cells.map(lambda cell: unicodedata.normalize("NFKC", cell).lower().replace("−", "-"))
    amounts = {cell: _amounts(cell, unit) for cell in text.unique()}
    if options.decimal is None:
        _refuse_unclear_days(amounts.values(), name)
    years = text.map({cell: _years(amounts[cell], options.decimal) for cell in amounts})
    years = years.astype(float)
    if options.age_unit is None and _in_another_unit(years.dropna()):
        raise InputError(
            f"In {name}, {column!r} reaches {years.max():g}, but an age is a number of years up "
            f"to {OLDEST_PERSON}. For another unit, give {UNIT_OPTION}."
        )
    possible = years.between(_CONCEPTION, _OLDEST_ANIMAL if options.age_unit else OLDEST_PERSON)
    years = years.where(possible)
    notes = []
    if unit != "years":
        notes.append(Note(Kind.READ_AS, f"Converted {column!r} from {unit} into years."))
    if len(unread := cells[~possible & ~text.isin(NO_NUMBER)]):
        said = (
            f"In {name}, {column!r} holds {examples(map(repr, unread.unique()))}, so "
            f"{len(unread):,} samples have no age ({examples(unread.index)}). An age is one number "
            f"of years up to {OLDEST_PERSON}; for another unit, give {UNIT_OPTION}."
        )
        notes.append(Note(Kind.UNKNOWN, said))
    if len(too_old := years[years > OLDEST_PERSON]):
        said = (
            f"In {name}, {len(too_old):,} samples ({examples(too_old.index)}) are up to "
            f"{too_old.max():g} years old. No person is that old; if they are people, correct it."
        )
        notes.append(Note(Kind.DOUBT, said))
    return years, notes


def _in_another_unit(years: pd.Series) -> bool:
    """Whether too many ages are impossible for slips of the pen, or for a code such as 999."""
    too_old = years[years > OLDEST_PERSON]
    return len(too_old) > (0.2 if too_old.nunique() > 1 else 0.5) * len(years)


def _unit_in_name(column: str) -> str:
    """Find the unit in a name such as ``AgeDays``. In ``age at week 12`` there is none."""
    parts = [re.sub(r"^age(in)?(?=\w\w)", "", word) for word in words(column)]
    for before, word, after in zip(["", *parts], parts, [*parts[1:], ""], strict=False):
        names_a_visit = before.isdigit() or after.isdigit() or before in ("on", "at")
        # A lone m may as well be a mother's, and any other letter must follow "age".
        too_short = word == "m" or (len(word) == 1 and before not in ("age", "in"))
        if word in _UNITS and not (names_a_visit or too_short):
            return _UNITS[word]
    return "years"


def _amounts(cell: str, unit: str) -> _Amounts:
    """Split ``12y 3m`` into numbers and units. A cell that is no age gives none."""
    if cell in _NEWBORN:
        return [("0", unit)]
    cell = cell.strip().removesuffix(" old").replace("y.o", "y").replace("y/o", "y")
    found = _AMOUNT.findall(cell)
    between = _AMOUNT.sub("\n", cell).split("\n")
    if between[0] or between[-1] or not all(map(_BETWEEN_AMOUNTS.fullmatch, between)):
        return []
    if len(found) == 1 and not found[0][1]:
        return [(found[0][0], unit)]
    units = [_UNITS.get(word) for _, word in found]
    is_range = len(set(units)) < len(units) or "-" in cell[1:]
    if None in units or is_range:
        return []
    return [(number, _UNITS[word]) for number, word in found]


def _years(amounts: _Amounts, decimal: str | None) -> float:
    thousands_mark = {"point": ",", "comma": "."}.get(decimal or "", " ")
    parts = [
        float(number.replace(thousands_mark, "").replace(",", ".")) / PER_YEAR[unit]
        for number, unit in amounts
    ]
    return sum(parts) if parts else float("nan")


def _refuse_unclear_days(ages: Iterable[_Amounts], name: str) -> None:
    days = [number for amounts in ages for number, unit in amounts if unit == "days"]
    if unclear := may_be_thousands(days):
        raise InputError(
            f"In {name}, an age of {unclear} days could hold a decimal mark or a thousands mark. "
            f"Name the decimal mark with {spelled('decimal', 'point|comma')}."
        )
