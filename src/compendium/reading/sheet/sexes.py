"""Sex as people write it: in words, in codes with a key, or as a column called Female."""

import re
from collections.abc import Iterable

import pandas as pd

from compendium.errors import InputError, examples
from compendium.reading.formats.cells import NO_NUMBER
from compendium.reading.names import SEX_INDICATOR, plain
from compendium.reading.notes import Kind, Note
from compendium.reading.options import Options, spelled
from compendium.reading.sex_words import FEMALE, MALE, sex_of

_UNKNOWN = {*map(plain, NO_NUMBER), "u", "other", "not reported", "intersex"}
_YES, _NO = ("1", "yes", "y", "true"), ("0", "no", "n", "false")
_OTHER_SEX = {FEMALE: MALE, MALE: FEMALE}
_CODES_OPTION = spelled("sex_codes", "1=male,2=female")

Meanings = dict[str, str | None]


def read_sexes(cells: pd.Series, name: str, options: Options) -> tuple[pd.Series, list[Note]]:
    """Convert a column of sexes. A code that nothing explains becomes a gap."""
    column = str(cells.name)
    codes = cells.map(_code)
    meanings: Meanings = {code: sex_of(code) for code in codes.unique() if _is_word(code)}
    meanings |= _given_key(options.sex_codes) or _key_in_name(column, set(codes) - set(meanings))
    notes = []
    if len(unread := cells[~codes.isin(list(meanings))]):
        said = (
            f"In {name}, {column!r} holds {examples(map(repr, unread.unique()))}, so "
            f"{len(unread):,} samples have no sex. Say what each code means (male, female or "
            f"unknown), as in {_CODES_OPTION}."
        )
        notes.append(Note(Kind.UNKNOWN, said))
    return codes.map(meanings).astype(object), notes


def _code(cell: str) -> str:
    """Reduce a cell to its code or, if it has both as in ``1 - Male``, to its word."""
    code = plain(cell.removesuffix(".0"))
    word = code.strip("0123456789 ")
    return word if len(word) > 1 and sex_of(word) else code


def _is_word(word: str) -> bool:
    return word in _UNKNOWN or sex_of(word) is not None


def _given_key(pairs: Iterable[str]) -> Meanings:
    meanings = {}
    for pair in pairs:
        code, _, meaning = pair.partition("=")
        if not meaning or not _is_word(plain(meaning)):
            raise InputError(f"Cannot read the code {pair!r}. Write them like {_CODES_OPTION}.")
        meanings[plain(code)] = sex_of(meaning)
    return meanings


def _key_in_name(column: str, codes: set[str]) -> Meanings:
    """Believe a name that explains its `codes`, as ``sex (1=m, 2=f)`` and ``Female`` do."""
    name = plain(column).removesuffix(" ch1")
    if indicator := SEX_INDICATOR.fullmatch(name):
        sex = indicator["sex"]
        key: Meanings = dict.fromkeys(_YES, sex) | dict.fromkeys(_NO, _OTHER_SEX[sex])
        # Codes of 1 and 2 are not a yes and a no.
        return {} if "2" in codes else key
    numbers = re.findall(r"\d+", name)
    sexes = [sex_of(word) for word in re.findall(r"[^\W\d]+", name) if _is_word(word)]
    # A lone letter and digit, as in sex_w1, are more likely a wave of the study.
    if len(numbers) != len(sexes) or (len(numbers) == 1 and not re.search("=|male", column, re.I)):
        return {}
    key = dict(zip(numbers, sexes, strict=True))
    unexplained = (codes & {"0", "1", "2"}) - set(key)
    if len(sexes) == len(unexplained) == 1 and sexes[0]:
        key[unexplained.pop()] = _OTHER_SEX[sexes[0]]
    return key
