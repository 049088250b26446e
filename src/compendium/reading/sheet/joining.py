"""Adding what a sheet says to the samples of a matrix, by id and never by position."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from compendium.errors import InputError, examples
from compendium.reading.names import plain
from compendium.reading.notes import Kind, Note
from compendium.reading.options import Options, spelled
from compendium.reading.sheet.ages import UNIT_OPTION
from compendium.reading.sheet.columns import describe, near_misses
from compendium.reading.sheet.ids import as_r_name, find_ids, loose_matches, match_ids
from compendium.reading.sheet.text import Sheet


class Joined(NamedTuple):
    """All samples, with a mark on those to keep."""

    samples: pd.DataFrame
    keep: np.ndarray
    notes: list[Note]


def join_sheet(samples: pd.DataFrame, sheet: Sheet, options: Options) -> Joined:
    """Add a sheet's columns to the samples. Where both say something, the sheet counts."""
    text, name = sheet.text, sheet.name
    keys = find_ids(samples.index, text, name, options.id_column)
    units = {"months", "weeks", "days"} & set(map(plain, text.iloc[0]))
    if units and not keys.iloc[0] and options.age_unit is None:
        raise InputError(f"{name} has a row of units ({examples(units)}). Give {UNIT_OPTION}.")
    matches = match_ids(samples.index, keys)
    rows = rows_for(matches, keys, text, name).drop(columns=keys.name, errors="ignore")
    given, described = describe(rows, name, options)
    notes = [*sheet.notes, *described, *_changed_ages(samples, given, name)]
    samples = overlay(samples, given)
    if "age" not in samples and options.age_column is None and not near_misses(rows, "age"):
        said = f"Found no ages in {name}. If it has some, give {spelled('age_column')}."
        notes.append(Note(Kind.UNKNOWN, said))
    matched = samples.index.isin(rows.index)
    notes += loose_matches(matches, name)
    notes += _unmatched(samples.index[~matched], len(samples), name, options.unmatched)
    if extra := keys[keys != ""].nunique() - len(rows):
        notes.append(Note(Kind.JOIN, f"{name} has {extra:,} more samples, which have no values."))
    # Where R has changed an id, the sheet has the real one.
    real = {one: cell for one, cell in matches.items() if as_r_name(cell) == one}
    return Joined(samples.rename(index=real), matched | (options.unmatched != "drop"), notes)


def rows_for(
    matches: dict[str, str], keys: pd.Series, sheet: pd.DataFrame, name: str
) -> pd.DataFrame:
    """Return the rows of the sheet whose key was matched to an id, indexed by those ids."""
    ids = keys.map({cell: one for one, cell in matches.items()}).to_numpy()
    rows = sheet.set_axis(ids)[pd.notna(ids)]
    # A row that was pasted twice says nothing new.
    said = rows.loc[:, rows.columns != ""].itertuples(name=None)
    rows = rows[~pd.Series(list(said), dtype=object).duplicated().to_numpy()]
    if rows.index.has_duplicates:
        repeated = rows.index[rows.index.duplicated()].unique()
        raise InputError(f"{name} has different rows for the same sample: {examples(repeated)}.")
    return rows


def overlay(samples: pd.DataFrame, given: pd.DataFrame) -> pd.DataFrame:
    """Add the columns of `given`. Where both say something, `given` counts."""
    columns = dict(samples.items())
    for column, new in given.reindex(samples.index).items():
        if (old := columns.get(column)) is not None and old.notna().any():
            new = pd.Series(np.where(new.notna(), new.astype(object), old).tolist(), new.index)
        columns[column] = new
    return pd.DataFrame(columns, samples.index)


def _changed_ages(samples: pd.DataFrame, given: pd.DataFrame, name: str) -> list[Note]:
    if "age" not in samples or "age" not in given:
        return []
    differs = (given["age"].reindex(samples.index) - samples["age"]).abs() >= 1
    said = (
        f"Took the age in {name} for {differs.sum():,} samples whose age in the matrix differs by "
        f"a year or more: {examples(samples.index[differs])}."
    )
    return [Note(Kind.DOUBT, said)] if differs.any() else []


def _unmatched(lacking: pd.Index, n_samples: int, name: str, action: str | None) -> list[Note]:
    if lacking.empty:
        return []
    said = f"{name} lacks {len(lacking):,} of {n_samples:,} samples ({examples(lacking)})"
    if action == "refuse":
        raise InputError(f"{said}.")
    return [Note(Kind.JOIN, f"{said}; they are {'left out' if action == 'drop' else 'kept'}.")]
