"""What people write about samples, turned into age in years, sex, group and the rest."""

import re

import pandas as pd

from compendium.errors import InputError, examples
from compendium.reading import names
from compendium.reading.formats.cells import (
    GAPS,
    NO_NUMBER,
    NOT_DETECTED,
    may_be_thousands,
    without_thousands_marks,
)
from compendium.reading.names import named_column, plain
from compendium.reading.notes import Kind, Note
from compendium.reading.options import Options, spelled
from compendium.reading.sheet.ages import read_ages
from compendium.reading.sheet.sexes import read_sexes

# The columns that the package knows, by their plain names.
_KNOWN = {
    plain(column): column
    for column in ("study", "group", "tissue", "cell_type", "smoker", "donor", "treatment")
}
_NUMBER = r"[-+]?((0|[1-9][0-9]*)([.,][0-9]+)?|[.,][0-9]+)([eE][-+]?[0-9]+)?"
_PAST_A_LIMIT = r"[<>≤≥].*|n\.?d\.?|b?ll?o[dq]|b[dl][dlq]"
_POSITIVE = r"\++|\+/-|pos(itive)?"


def describe(text: pd.DataFrame, name: str, options: Options) -> tuple[pd.DataFrame, list[Note]]:
    """Type the columns of a sheet of text, and name and convert those that the package uses."""
    text = _distinct_columns(text, name)
    ages, age_notes = _ages(text, name, options)
    sexes, sex_notes = _sexes(text, name, options)
    found = ages | sexes
    if group := named_column(options.group_column, text):
        found["group"] = _typed(text[group], "group")
    for column in text:
        word = plain(column)
        if word not in ("age", "sex"):
            known = _KNOWN.get(word.removesuffix(" ch1"), column)
            found.setdefault(known, _typed(text[column], known))
    return pd.DataFrame(found, text.index), age_notes + sex_notes


def near_misses(text: pd.DataFrame, word: str) -> list[str]:
    """List the columns that have a word in their names, such as ``age at onset``."""
    return [column for column in text if word in plain(column).split()]


def _distinct_columns(text: pd.DataFrame, name: str) -> pd.DataFrame:
    text = text.loc[:, text.columns != ""]
    repeated = text.columns[text.columns.duplicated()]
    if different := [column for column in repeated if _differ(text[column])]:
        raise InputError(f"{name} has different columns of the same name: {examples(different)}.")
    return text.loc[:, ~text.columns.duplicated()]


def _differ(columns: pd.DataFrame) -> bool:
    return bool(columns.nunique(axis=1).max() > 1)


def _candidates(text: pd.DataFrame, word: str, pattern: re.Pattern[str]) -> list[str]:
    """List the columns whose names match. One that is called just `word` beats the others."""
    found = [column for column in text if pattern.fullmatch(plain(column))]
    return [column for column in found if plain(column) == word] or found


def _none_taken(text: pd.DataFrame, word: str) -> list[Note]:
    close = near_misses(text, word)
    said = f"Took none of {examples(close)} for {word}; {spelled(f'{word}_column')} would."
    return [Note(Kind.UNKNOWN, said)] if close else []


def _ages(
    text: pd.DataFrame, name: str, options: Options
) -> tuple[dict[str, pd.Series], list[Note]]:
    if options.age_column:
        if (column := named_column(options.age_column, text)) is None:
            return {}, []
    elif not (found := _candidates(text, "age", names.AGE)):
        return {}, _none_taken(text, "age")
    elif _differ(text[found]):
        raise InputError(
            f"In {name}, age could be any of {examples(map(repr, found))}. "
            f"Choose with {spelled('age_column')}."
        )
    else:
        column = found[0]
    cells = text[column]
    if units := _candidates(text, "age unit", names.AGE_UNIT):
        cells = cells.mask(cells.str.contains(r"\d$"), (cells + " " + text[units[0]]).str.strip())
    years, notes = read_ages(cells, name, options)
    return {"age": years}, notes


def _sexes(
    text: pd.DataFrame, name: str, options: Options
) -> tuple[dict[str, pd.Series], list[Note]]:
    if options.sex_column:
        found = [column] if (column := named_column(options.sex_column, text)) else []
        if not found:
            return {}, []
    else:
        found = _candidates(text, "sex", names.SEX) or _candidates(text, "sex", names.SEX_INDICATOR)
        if not found:
            return {}, _none_taken(text, "sex")
    readings = [read_sexes(text[column], name, options) for column in found]
    if _differ(pd.concat([sexes for sexes, _ in readings], axis=1)):
        said = (
            f"In {name}, sex could be any of {examples(map(repr, found))}, which differ, so none "
            f"was taken. Choose with {spelled('sex_column')}."
        )
        return {}, [Note(Kind.UNKNOWN, said)]
    sexes, notes = max(readings, key=lambda reading: reading[0].count())
    if notes and plain(found[0]) == "sex":
        # The codes still tell two groups apart, so they are kept.
        return {"sex": sexes, "sex code": text[found[0]].where(text[found[0]] != "")}, notes
    return {"sex": sexes}, notes


def _typed(cells: pd.Series, column: str) -> pd.Series:
    """Make numbers of a column that holds nothing else. Codes such as 007 stay text."""
    lower = cells.str.lower()
    words = cells.where(~lower.isin(GAPS))
    if lower.str.fullmatch(_POSITIVE).any():
        # Beside a plus, a minus is a level and no gap.
        words = words.mask(cells.isin(["-", "−", "–"]), "-").mask(cells == "--", "--")
    if column == "group":
        words = words.mask(lower.isin(["unknown", "missing"]))
        return words.mask(cells.map(plain).isin(["control", "controls"]), "control")
    if lower.isin(["true", "false"]).all():
        return lower == "true"
    cells, filled = without_thousands_marks(cells), ~lower.isin(NO_NUMBER - NOT_DETECTED)
    is_number = cells.str.fullmatch(_NUMBER)
    if column in ("study", "donor") or not is_number.any():
        return words
    if may_be_thousands(list(cells[filled]), ","):
        return words
    numbers = cells.where(filled).str.replace(",", ".")
    if (is_number == filled).all():
        whole = cells.str.fullmatch(r"-?[0-9]{1,18}").all()
        return cells.astype(int) if whole else numbers.astype(float)
    # A dose of <LOD is no gap. It stays as text, for the statistics to place it.
    return numbers if (is_number | lower.str.fullmatch(_PAST_A_LIMIT))[filled].all() else words
