"""Columns of estimates and their limits, written out for tables."""

import pandas as pd

from compendium.wording import with_minus


def signed(values: pd.Series, decimals: int) -> pd.Series:
    """Write each number with its sign. Gaps stay gaps."""
    return values.map(lambda value: with_minus(value, f"+z.{decimals}f"), na_action="ignore")


def with_limits(table: pd.DataFrame, column: str, style: str) -> pd.Series:
    """Write a column as "estimate (low to high)", each in the format `style`. Gaps stay gaps."""
    texts = [
        None if pd.isna(row[0]) else "{} ({} to {})".format(*(with_minus(x, style) for x in row))
        for row in table[[column, "low", "high"]].itertuples(index=False)
    ]
    return pd.Series(texts, table.index, dtype=object)
