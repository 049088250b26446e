"""The options that override what the reader would decide, for Python and the command line."""

import math
from collections.abc import Collection, Mapping
from enum import Enum
from typing import Any, NamedTuple

from compendium.errors import InputError, check_choice
from compendium.reading.names import plain
from compendium.reading.options import Options, flag, spelled


class Input(Enum):
    """What an option can be about."""

    TABLE = "a table of values"
    IDAT = "IDAT files"
    SHEET = "a sample sheet"
    COHORT = "a cohort that is already read"


class Option(NamedTuple):
    """An option's help text, its values if they are few, and the inputs that it applies to."""

    help: str
    choices: tuple[str, ...] = ()
    about: tuple[Input, ...] = (Input.TABLE,)


_VALUES = (Input.TABLE, Input.IDAT)
_FACTS = (Input.TABLE, Input.IDAT, Input.SHEET)
_SHEET = (Input.SHEET,)
_ANY = tuple(Input)

OPTIONS = {
    "cpgs_in": Option("Whether the CpGs are the rows or the columns.", ("rows", "columns")),
    "scale": Option("The scale of the values.", ("fraction", "percent", "m-value", "logit")),
    "out_of_range": Option("What becomes of a value outside its scale.", ("refuse", "gap", "clip")),
    "zeros": Option("Whether every exact zero is a gap, or none is.", ("gap", "keep")),
    "detection_p": Option(
        "Mask values whose detection P is above this (0.01; 1 masks none).", about=_VALUES
    ),
    "signal_offset": Option(
        "The offset in methylated / (both + offset): 100 for arrays, and 0 for read counts."
    ),
    "replicates": Option("How EPICv2 replicates of a CpG are merged.", ("mean", "first"), _VALUES),
    "not_cpgs": Option("Rows or columns of the matrix that hold no methylation, as A,B."),
    "manifest": Option(
        "Illumina's manifest for IDAT files; several as A,B. By default it comes once from GEO.",
        about=(Input.IDAT,),
    ),
    "unmatched": Option(
        "What becomes of samples the sheet lacks.", ("keep", "drop", "refuse"), _ANY
    ),
    "id_column": Option("The column that holds the sample ids.", about=_FACTS),
    "age_column": Option("The column, row or GEO key that holds age, or none.", about=_FACTS),
    "age_unit": Option("The unit of the ages.", ("years", "months", "weeks", "days"), _FACTS),
    "sex_column": Option("The column, row or GEO key that holds sex, or none.", about=_FACTS),
    "sex_codes": Option("What the codes for sex mean, such as 1=male,2=female.", about=_FACTS),
    "group_column": Option("The column or GEO key that tells cases from controls.", about=_ANY),
    "control": Option("The values of the group that mark a control, as A,B.", about=_ANY),
    "decimal": Option("The decimal mark, where 1,234 could be either.", ("point", "comma"), _FACTS),
    "encoding": Option("The encoding of text files, such as gbk or cp1251.", about=_FACTS),
    "samples_encoding": Option("The encoding of the sample sheet, if it is another.", about=_SHEET),
    "worksheet": Option("The worksheet that holds the matrix, in a workbook with several."),
    "samples_worksheet": Option("The worksheet that holds the sample sheet.", about=_SHEET),
    "part": Option("The R object, AnnData layer or file in a zip that holds the matrix."),
    "samples_part": Option("The R object or file in a zip that holds the sheet.", about=_SHEET),
}
_LARGEST = {"detection_p": 1, "signal_offset": 10_000}
_LISTS = ("not_cpgs", "sex_codes", "control")
_COLUMNS = ("id_column", "age_column", "sex_column", "group_column")


def parse_options(given: Mapping[str, Any]) -> Options:
    """Check the options that a user gave. One that is None was not given."""
    for name in given:
        check_choice("option", name, OPTIONS)
    return Options(
        **{name: _parsed(name, given[name]) for name in given if given[name] is not None}
    )


def _parsed(name: str, value: Any) -> Any:
    text = ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    if choices := OPTIONS[name].choices:
        check_choice(name, text.lower(), choices)
        return text.lower()
    if name in _LISTS:
        return tuple(item.strip() for item in text.split(",") if item.strip())
    return _number(name, text) if name in _LARGEST else text


def _number(name: str, text: str) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not 0 <= number <= _LARGEST[name]:
        raise InputError(f"Give {spelled(name, 'N')} from 0 to {_LARGEST[name]:,}, not {text!r}.")
    return number


def refuse_idle(options: Options, inputs: Collection[Input], cohort: str) -> None:
    """Refuse an option that none of these inputs would obey."""
    for name, option in OPTIONS.items():
        if getattr(options, name) not in (None, ()) and not set(option.about) & set(inputs):
            raise InputError(
                f"{flag(name)} (in Python, {name}=) would change nothing in {cohort}: it applies "
                f"to {' or '.join(kind.value for kind in option.about)}. Leave it out."
            )


def refuse_absent_columns(options: Options, offered: Collection[str]) -> None:
    """Refuse an option that names a column which no table of the reading had."""
    for name in _COLUMNS:
        column = getattr(options, name)
        if column is not None and plain(column) not in {"none", *map(plain, offered)}:
            check_choice(name.replace("_", " "), column, dict.fromkeys(filter(None, offered)))
