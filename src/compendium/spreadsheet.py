"""Writing a table as a CSV that is safe to open in a spreadsheet."""

import re

import pandas as pd

_FORMULA = re.compile(r"[\t\r]|\s*(?![+-]?\d+(\.\d+)?$)[=+\-@]")


def to_csv(table: pd.DataFrame) -> str:
    """Return the table with its index, and a quote before any text that would run as a formula."""
    flat = table.reset_index(drop=table.index.names == [None])
    return str(
        flat.map(as_text)
        .rename(columns=as_text)
        .to_csv(index=False, float_format="%.6g", lineterminator="\n")
    )


def as_text(value: object) -> object:
    """Put a quote before text that a spreadsheet would run as a formula."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value
