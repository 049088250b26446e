"""Matching the rows of a sheet to the samples of a matrix, by id and never by position."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np
import pandas as pd

from compendium.errors import InputError, examples
from compendium.reading import names
from compendium.reading.names import plain
from compendium.reading.options import Options, spelled
from compendium.reading.sheet.columns import describe

_SLIDE_AND_PLACE = {
    "sentrix id": "sentrix position",
    "sentrixbarcode a": "sentrixposition a",
    "slide": "array",
}


def as_r_name(text: str) -> str:
    """Spell an id as R's ``make.names`` does."""
    return re.sub(r"^(?=[\d_])", "X", re.sub(r"[^\w.]", ".", text))


def _loosely(text: str) -> str:
    """Undo case, R's changes, the zeros that Excel drops, and the rest of an IDAT file's name."""
    key = re.sub(r"^x0+(?=\d+$)", "x", as_r_name(text).casefold())
    return re.sub(r"^(gsm\d+)_.*", r"\1", key)


def match_ids(ids: Iterable[str], cells: Iterable[str]) -> dict[str, str]:
    """Map ids to the cells that equal them, or that alone do so loosely."""
    ids, written = list(ids), set(cells) - {""}
    found = {one: one for one in ids if one in written}
    left = {one: _loosely(one) for one in ids if one not in found}
    loose = {cell: _loosely(cell) for cell in written - set(found)}
    counts = Counter([*left.values(), *loose.values()])
    spelt = {key: cell for cell, key in loose.items()}
    return found | {
        one: spelt[key] for one, key in left.items() if key in spelt and counts[key] == 2
    }


def rows_for(ids: pd.Index, keys: pd.Series, sheet: pd.DataFrame, name: str) -> pd.DataFrame:
    """Return the rows of the sheet whose key is one of the ids, indexed by those ids."""
    found = {cell: one for one, cell in match_ids(ids, keys).items()}
    rows = sheet.set_axis(keys.map(found).to_numpy())[keys.isin(list(found)).to_numpy()]
    # A row that was pasted twice says nothing new.
    said = rows.loc[:, rows.columns != ""].itertuples(name=None)
    rows = rows[~pd.Series(list(said), dtype=object).duplicated().to_numpy()]
    if rows.index.has_duplicates:
        repeated = rows.index[rows.index.duplicated()].unique()
        raise InputError(f"{name} has different rows for the same sample: {examples(repeated)}.")
    return rows


def find_ids(ids: pd.Index, sheet: pd.DataFrame, name: str, options: Options) -> pd.Series:
    """Return the column of the sheet that holds the matrix's ids."""
    columns = _id_columns(sheet)
    if "id_column" in options and (chosen := options.column("id_column", list(sheet))):
        columns = [column for column in columns if column.name == chosen]
    elif all(re.fullmatch(r"X?\d+", one) for one in ids):
        # Row numbers, ages and codes would match numeric ids by chance.
        columns = [c for c in columns if _names_ids(c.name)] or _first_column(ids, columns, name)
    owners = [c.map({cell: one for one, cell in match_ids(ids, c).items()}) for c in columns]
    if not (most := max(owner.nunique() for owner in owners)):
        likely = next((c for c in columns if _names_ids(c.name)), columns[0])
        rounded = any(c.str.fullmatch(r"\d[.,]\d+E\+\d\d").any() for c in columns)
        raise InputError(
            f"No column of {name} holds the ids of the matrix ({examples(ids, 3)}). Its columns "
            f"are {examples((c or 'one without a name' for c in sheet), 8)}, with ids such as "
            f"{examples(likely[likely != ''], 3)}."
            + " Excel has rounded its long numbers: format those as text."
            * rounded
        )
    best = [at for at, owner in enumerate(owners) if owner.nunique() == most]
    if (first := columns[best[0]].name) in ids:
        raise InputError(f"{name} starts with sample {first}. Add a header, such as id,age.")
    best = [at for at in best if names.SAMPLE_ID.fullmatch(plain(columns[at].name))] or best
    if not all(owners[at].equals(owners[best[0]]) for at in best):
        raise _unclear([columns[at] for at in best], name)
    return columns[best[0]]


def _id_columns(sheet: pd.DataFrame) -> list[pd.Series]:
    """List the sheet's columns, with the names of arrays as minfi would make them."""
    columns = [
        cells.str.replace(r".*[/\\]", "", regex=True) if plain(name) == "basename" else cells
        for name, cells in sheet.items()
    ]
    by_word = {plain(column.name): column for column in columns}
    return columns + [
        (by_word[slide] + "_" + by_word[place]).rename("sentrix")
        for slide, place in _SLIDE_AND_PLACE.items()
        if slide in by_word and place in by_word
    ]


def _first_column(ids: pd.Index, columns: list[pd.Series], name: str) -> list[pd.Series]:
    """Take the first column for numeric ids, unless it may be R's row numbers."""
    first = columns[0]
    if not (names.UNNAMED.fullmatch(plain(first.name)) and first.str.fullmatch(r"\d+").all()):
        return [first]
    unique = [c for c in columns if c.is_unique and not names.AGE.fullmatch(plain(c.name))]
    found = [c for c in unique if 2 * len(match_ids(ids, c)) > min(len(ids), len(c))]
    if not all(column.equals(found[0]) for column in found):
        raise _unclear(found, name)
    return found or [first]


def _unclear(columns: list[pd.Series], name: str) -> InputError:
    listed = examples(column.name or "the column without a name" for column in columns)
    return InputError(
        f"In {name}, the ids could be in any of {listed}. Choose with {spelled('id_column')}."
    )


def _names_ids(name: str) -> bool:
    return any(pattern.fullmatch(plain(name)) for pattern in (names.SAMPLE_ID, names.PERSON_ID))


def overlay(
    samples: pd.DataFrame, given: pd.DataFrame, name: str, notes: list[str]
) -> pd.DataFrame:
    """Add the columns of `given`. Where both say something, `given` counts."""
    columns = dict(samples.items())
    for column, new in given.reindex(samples.index).items():
        if (old := columns.get(column)) is not None and old.notna().any():
            if column == "age" and (differs := (new - old).abs() >= 1).any():
                notes.append(
                    f"Took the age in {name} for {differs.sum():,} samples whose age in the matrix "
                    f"differs by a year or more: {examples(samples.index[differs])}."
                )
            new = pd.Series(np.where(new.notna(), new.astype(object), old).tolist(), new.index)
        columns[column] = new
    return pd.DataFrame(columns, samples.index)


def join_sheet(
    samples: pd.DataFrame, text: pd.DataFrame, name: str, options: Options, notes: list[str]
) -> tuple[pd.DataFrame, np.ndarray]:
    """Add what a sheet of text says to the samples, and mark those to keep."""
    keys = find_ids(samples.index, text, name, options)
    rows = rows_for(samples.index, keys, text, name)
    units = {"months", "weeks", "days"} & set(map(plain, text.iloc[0]))
    if units and not keys.iloc[0] and "age_unit" not in options:
        raise InputError(
            f"{name} has a row of units ({examples(units)}). "
            f"Give {spelled('age_unit', 'years|months|weeks|days')}."
        )
    given = describe(rows.drop(columns=keys.name, errors="ignore"), name, options, notes)
    samples = overlay(samples, given, name, notes)
    if "age" not in samples and "age_column" not in options and "for age;" not in "".join(notes):
        notes.append(f"Found no ages in {name}. If it has some, give {spelled('age_column')}.")
    matched, action = samples.index.isin(rows.index), options.get("unmatched", "keep")
    if not matched.all():
        lacking = samples.index[~matched]
        said = f"{name} lacks {len(lacking):,} of {len(samples):,} samples ({examples(lacking)})"
        if action == "refuse":
            raise InputError(f"{said}.")
        notes.append(f"{said}; they are {'left out' if action == 'drop' else 'kept'}.")
    if extra := keys[keys != ""].nunique() - len(rows):
        notes.append(f"{name} has {extra:,} more samples, which have no values.")
    # Where R has changed an id, the sheet has the real one.
    real = {as_r_name(key): key for key in keys[~keys.isin(samples.index)]}
    undone = {one: real[one] for one in rows.index.difference(keys) if one in real}
    return samples.rename(index=undone), matched | (action == "keep")
