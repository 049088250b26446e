"""The options that override what the reader would decide, for Python and the command line."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from compendium.errors import check_choice
from compendium.reading.options import Options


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


def parse_options(given: Mapping[str, Any]) -> Options:
    """Check the options that a user gave. One that is None was not given."""
    options = {name: str(value) for name, value in given.items() if value is not None}
    for name in given:
        check_choice("option", name, OPTIONS)
        if name in options and OPTIONS[name].choices:
            options[name] = options[name].lower()
            check_choice(name, options[name], OPTIONS[name].choices)
    return Options(options)
