"""What people write about samples, turned into age in years, sex, group and the rest."""

import re
import unicodedata

import pandas as pd

from compendium.errors import InputError, examples
from compendium.reading import names, sex_words
from compendium.reading.formats.cells import GAPS, NO_NUMBER, THOUSANDS
from compendium.reading.formats.opening import Table
from compendium.reading.names import plain
from compendium.reading.options import Options, spelled

MAX_SHEET_CELLS = 20_000_000
_OLDEST = 125
_PER_YEAR = {"y": 1, "m": 12, "w": 365.25 / 7, "d": 365.25}
_AGE = re.compile(
    r"(-?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)?) ?"
    r"(y|yo|yrs?|years?|mos?|months?|w|wks?|weeks?|d|days?)?(?: old)?"
)
_NUMBER = r"-?((0|[1-9][0-9]*)([.,][0-9]+)?|[.,][0-9]+)([eE][-+]?[0-9]+)?"
_SEXES = sex_words._SEXES | dict.fromkeys(
    [*map(plain, NO_NUMBER), "u", "other", "not reported", "intersex"]
)
_KNOWN_COLUMNS = ("study", "group", "tissue", "cell_type", "smoker", "donor", "treatment")


def sheet_text(table: Table) -> pd.DataFrame:
    """Hold a whole sheet as text."""
    rows: list[list[str]] = []
    for chunk in table.chunks():
        rows += map(list, zip(*map(chunk.column, range(len(table.header))), strict=True))
        if len(rows) * len(table.header) > MAX_SHEET_CELLS:
            raise InputError(f"The sheet {table.name} has over {MAX_SHEET_CELLS:,} cells.")
    return pd.DataFrame(rows, columns=table.header, dtype=object)


def describe(
    text: pd.DataFrame, name: str, options: Options, notes: list[str], own: bool = True
) -> pd.DataFrame:
    """Type the columns of a sheet of text, and name and convert those that the package uses.

    An age or sex that cannot be read is refused if the sheet is the user's `own` to correct.
    Otherwise it becomes a gap, with a note.
    """
    text = text.loc[:, text.columns != ""]
    if repeated := [
        c for c in text.columns[text.columns.duplicated()] if text[c].nunique(1).max() > 1
    ]:
        raise InputError(f"{name} has different columns of the same name: {examples(repeated)}.")
    text = text.loc[:, ~text.columns.duplicated()]
    found, units = {}, [c for c in text if names.AGE_UNIT.fullmatch(plain(c))]
    for kind, pattern, convert in [("age", names.AGE, _years), ("sex", names.SEX, _sexes)]:
        if column := _find_column(kind, pattern, text, name, options, notes):
            cells = text[column]
            if kind == "age" and units:
                cells = cells.mask(cells.str.contains(r"\d$"), cells + " " + text[units[0]])
            cells = cells.str.strip()
            found[kind], unread, remedy = convert(cells, name, options, notes)
            said = f"In {name}, {column!r} holds {examples(map(repr, unread.unique()))}"
            if len(unread) and own:
                raise InputError(f"{said}, as for sample {unread.index[0]}. {remedy}")
            if len(unread):
                notes.append(f"{said}, so {len(unread):,} samples have no {kind}. {remedy}")
    spellings = {c: known for c in text for known in _KNOWN_COLUMNS if plain(c) == plain(known)}
    if "group_column" in options and (column := options.column("group_column", list(text))):
        found["group"] = _typed(text[column], "group")
    for column in text:
        known = spellings.get(column, column)
        if plain(column) not in ("age", "sex"):
            found.setdefault(known, _typed(text[column], known))
    return pd.DataFrame(found, text.index)


def _find_column(
    kind: str,
    pattern: re.Pattern,
    text: pd.DataFrame,
    name: str,
    options: Options,
    notes: list[str],
) -> str | None:
    if (option := f"{kind}_column") in options:
        return options.column(option, list(text))
    found = [column for column in text if pattern.fullmatch(plain(column))]
    found = [column for column in found if plain(column) == kind] or found
    if len(found) > 1 and text[found].nunique(axis=1).max() > 1:
        raise InputError(
            f"In {name}, {kind} could be any of {examples(map(repr, found))}. "
            f"Choose with {spelled(option)}."
        )
    if not found and (close := [column for column in text if kind in plain(column).split()]):
        notes.append(f"Took none of {examples(close)} for {kind}; {spelled(option)} would.")
    return found[0] if found else None


def _years(
    cells: pd.Series, name: str, options: Options, notes: list[str]
) -> tuple[pd.Series, pd.Series, str]:
    named = re.search(
        r"(?:\b|age|in)(y|mo|w|d)(|s|ks?|rs?|ears?|nths?|eeks?|ays?)\b", plain(cells.name)
    )
    unit = (options.get("age_unit") or (named[1] if named else "y"))[0]
    text = cells.map(lambda cell: unicodedata.normalize("NFKC", cell).lower().replace("−", "-"))
    parts = text.str.extract(f"^{_AGE.pattern}$").fillna("")
    number, units = parts[0], parts[1].str[:1].replace("", unit)
    if mark := {"point": ",", "comma": "."}.get(options.get("decimal", "")):
        number = number.str.replace(mark, "")
    elif _may_be_thousands(days := number[units == "d"], "[.,]"):
        raise InputError(
            f"In {name}, an age of {days[days.str.contains('[.,]')].iloc[0]} days could hold a "
            f"decimal mark or a thousands mark. "
            f"Name the decimal mark with {spelled('decimal', 'point|comma')}."
        )
    years = number.str.replace(",", ".").replace("", "nan").astype(float) / units.map(_PER_YEAR)
    if unit != "y":
        notes.append(f"Converted {cells.name!r} into years.")
    # Fetal ages count back from birth. With the unit given, a whale may be 200.
    possible = years.between(-0.8, 500 if "age_unit" in options else _OLDEST)
    remedy = (
        f"An age is a number of years up to {_OLDEST}, or an empty cell. "
        f"For another unit, give {spelled('age_unit', 'years|months|weeks|days')}."
    )
    if (years > _OLDEST).mean() > 0.2 and "age_unit" not in options:
        raise InputError(f"In {name}, {cells.name!r} reaches {years.max():g}. {remedy}")
    return years.where(possible).astype(float), cells[~possible & ~text.isin(NO_NUMBER)], remedy


def _sexes(
    cells: pd.Series, name: str, options: Options, notes: list[str]
) -> tuple[pd.Series, pd.Series, str]:
    meanings, example = dict(_SEXES), spelled("sex_codes", "1=male,2=female")
    for pair in options.listed("sex_codes"):
        code, _, meaning = pair.partition("=")
        if not meaning or plain(meaning) not in _SEXES:
            raise InputError(f"Cannot read the code {pair!r}. Write the codes like {example}.")
        meanings[plain(code)] = _SEXES[plain(meaning)]
    words = cells.map(lambda cell: plain(cell.removesuffix(".0")))
    remedy = f"Say what each code means (male, female or unknown), as in {example}."
    return words.map(meanings).astype(object), cells[~words.isin(list(meanings))], remedy


def _may_be_thousands(cells: pd.Series, marks: str) -> bool:
    marked = cells[cells.str.contains(marks)]
    return len(marked) > 0 and all(map(THOUSANDS.fullmatch, marked))


def _typed(cells: pd.Series, column: str) -> pd.Series:
    """Make numbers of a column that holds nothing else. Codes such as 007 stay text."""
    lower = cells.str.lower()
    words, filled = cells.where(~lower.isin(GAPS)), cells[~lower.isin(NO_NUMBER)]
    if column == "group":
        words = words.mask(lower.isin(["unknown", "missing"]))
        return words.mask(cells.map(plain).isin(["control", "controls"]), "control")
    if lower.isin(["true", "false"]).all():
        return lower == "true"
    if column in ("study", "donor") or filled.empty or not filled.str.fullmatch(_NUMBER).all():
        return words
    if _may_be_thousands(filled, ","):
        return words
    if len(filled) == len(cells) and filled.str.fullmatch(r"-?[0-9]{1,18}").all():
        return cells.astype(int)
    return cells.where(~lower.isin(NO_NUMBER), "nan").str.replace(",", ".").astype(float)
