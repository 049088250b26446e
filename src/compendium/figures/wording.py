"""Lists, estimates and their limits, written out for tables and sentences."""

from collections.abc import Iterable

import pandas as pd


def listed(items: Iterable[str]) -> str:
    """Join items as a sentence does: "a, b and c"."""
    names = list(items)
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def signed(values: pd.Series, decimals: int) -> pd.Series:
    """Write each number with its sign. Gaps stay gaps."""
    return values.map(lambda value: _written(value, f"+z.{decimals}f"), na_action="ignore")


def with_limits(table: pd.DataFrame, column: str, style: str) -> pd.Series:
    """Write a column as "estimate (low to high)", each in the format `style`. Gaps stay gaps."""
    texts = [
        None
        if pd.isna(estimate)
        else f"{_written(estimate, style)} ({_written(low, style)} to {_written(high, style)})"
        for estimate, low, high in table[[column, "low", "high"]].itertuples(index=False)
    ]
    return pd.Series(texts, table.index, dtype=object)


def _written(value: float, style: str) -> str:
    # A true minus sign, because a line can break after a hyphen.
    return format(value, style).replace("-", "−")
