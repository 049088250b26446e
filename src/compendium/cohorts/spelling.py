"""When two labels of a sheet mean the same."""

import numpy as np
import pandas as pd


def spelling(value: object) -> str | None:
    """Reduce a label to what its typist meant: "Never" is "never ", and 1.0 is 1."""
    return _tidy(value).casefold() or None


def one_spelling(column: pd.Series) -> pd.Series:
    """Give the labels of a column as text, each in its commonest spelling."""
    commonest = {spelling(value): _tidy(value) for value in column.value_counts().index[::-1]}
    return spellings(column).map(commonest, na_action="ignore")


def spellings(column: pd.Series) -> pd.Series:
    """Give the `spelling` of each label. A blank is a gap."""
    codes, values = pd.factorize(column)
    levels = np.array([*map(spelling, values), None], dtype=object)
    return pd.Series(levels[codes], column.index, object, column.name)


def _tidy(value: object) -> str:
    return str(value).strip().removesuffix(".0")
