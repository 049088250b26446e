"""Which cells of a sheet are the ids of a matrix's samples."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping

import pandas as pd

from compendium.errors import InputError, examples
from compendium.reading import names
from compendium.reading.names import names_samples, plain
from compendium.reading.notes import Kind, Note
from compendium.reading.options import spelled

_SLIDE_AND_PLACE = {
    "sentrix id": "sentrix position",
    "sentrixbarcode a": "sentrixposition a",
    "slide": "array",
}


def as_r_name(text: str) -> str:
    """Spell an id as R's ``make.names`` does."""
    return re.sub(r"^(?=[\d_])", "X", re.sub(r"[^\w.]", ".", text))


def _as_typed(text: str) -> str:
    """Undo letter case, R's X before a digit, and the zeros that Excel drops."""
    return re.sub(r"^0+(?=\d+$)", "", re.sub(r"^x(?=\d)", "", text.casefold()))


def _after_r(text: str) -> str:
    return _as_typed(as_r_name(text))


def _accession(text: str) -> str:
    """Take the accession from the name of one of GEO's files, such as ``GSM12_2001_R01C01``."""
    return re.sub(r"^(gsm\d+)[_-].*", r"\1", _as_typed(text))


def _array(text: str) -> str:
    """Take the name of an array from a title, or from the name of its file."""
    arrays = set(names.ARRAY.findall(text))
    return _as_typed(arrays.pop() if len(arrays) == 1 else text)


def _title(text: str) -> str:
    """Take the id from a title such as ``X1 genomic DNA from whole blood``."""
    first, *rest = text.split(" ")
    return _as_typed(first.rstrip(",:") if len(rest) > 2 else text)


# Ways to spell an id and a cell so that they agree, strictest first. One side always stands as it
# is: R writes both CD4+ and CD4- as "CD4.", which does not make them the same.
_SPELLINGS: list[tuple[Callable[[str], str], Callable[[str], str]]] = [
    (str, str),
    (_as_typed, _as_typed),
    (_as_typed, _after_r),
    (_after_r, _as_typed),
    (_accession, _as_typed),
    (_as_typed, _accession),
    (_array, _as_typed),
    (_as_typed, _array),
    (_as_typed, _title),
]


def match_ids(ids: Iterable[str], cells: Iterable[str]) -> dict[str, str]:
    """Map ids to the cells that equal them, or that alone do so loosely."""
    ids_left, cells_left = dict.fromkeys(ids), set(cells) - {""}
    found = {}
    for spell_id, spell_cell in _SPELLINGS:
        spelt_cells = _unique_spellings(cells_left, spell_cell) if ids_left else {}
        for key, one in _unique_spellings(ids_left, spell_id).items():
            if key in spelt_cells:
                found[one] = spelt_cells[key]
                del ids_left[one]
                cells_left.remove(found[one])
    return found


def _unique_spellings(texts: Iterable[str], spell: Callable[[str], str]) -> dict[str, str]:
    spelt = [(spell(text), text) for text in texts]
    counts = Counter(key for key, _ in spelt)
    return {key: text for key, text in spelt if counts[key] == 1}


def loose_matches(matches: Mapping[str, str], name: str) -> list[Note]:
    """Report the ids that a sheet spells another way."""
    loose = [f"{one} with {cell}" for one, cell in matches.items() if one != cell]
    said = f"Matched {len(loose):,} ids to {name} in spite of their spelling: {examples(loose, 3)}."
    return [Note(Kind.JOIN, said)] if loose else []


def find_ids(ids: pd.Index, sheet: pd.DataFrame, name: str, id_column: str | None) -> pd.Series:
    """Return the column of the sheet that holds the matrix's ids."""
    columns = _id_columns(sheet)
    if chosen := names.named_column(id_column, sheet):
        columns = [column for column in columns if column.name == chosen]
    elif all(re.fullmatch(r"X?\d+", one) for one in ids):
        # Row numbers, ages and codes would match numeric ids by chance.
        named = [one for one in columns if names_samples(one.name) or one.name == "title"]
        columns = named or _first_column(ids, columns, name)
    owners = [_owners(ids, column) for column in columns]
    if not (most := max(owner.nunique() for owner in owners)):
        raise _no_ids(ids, sheet, columns, name)
    best = [at for at, owner in enumerate(owners) if owner.nunique() == most]
    if (first := columns[best[0]].name) in ids:
        raise InputError(f"{name} starts with sample {first}. Add a header, such as id,age.")
    best = [at for at in best if names.SAMPLE_ID.fullmatch(plain(columns[at].name))] or best
    if not all(owners[at].equals(owners[best[0]]) for at in best):
        raise _unclear([columns[at] for at in best], name)
    return max((columns[at] for at in best), key=lambda column: column.isin(ids).sum())


def _owners(ids: pd.Index, column: pd.Series) -> pd.Series:
    """Give, for each cell, the id that it matches."""
    return column.map({cell: one for one, cell in match_ids(ids, column).items()})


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


def _no_ids(ids: pd.Index, sheet: pd.DataFrame, columns: list[pd.Series], name: str) -> InputError:
    likely = next((column for column in columns if names_samples(column.name)), columns[0])
    rounded = any(column.str.fullmatch(r"\d[.,]\d+E\+\d\d").any() for column in columns)
    hint = " Excel has rounded its long numbers: format those as text." if rounded else ""
    return InputError(
        f"No column of {name} holds the ids of the matrix ({examples(ids, 3)}). Its columns are "
        f"{examples((column or 'one without a name' for column in sheet), 8)}, with ids such as "
        f"{examples(likely[likely != ''], 3)}.{hint}"
    )


def _unclear(columns: list[pd.Series], name: str) -> InputError:
    listed = examples(column.name or "the column without a name" for column in columns)
    return InputError(
        f"In {name}, the ids could be in any of {listed}. Choose with {spelled('id_column')}."
    )
