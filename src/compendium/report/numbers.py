"""Numbers as a report writes them."""

import math

import pandas as pd

from compendium.wording import with_minus

SIGNIFICANT = 0.05


def number(value: float, *, signed: bool = False) -> str:
    """Write two decimals, or fewer for large values, or two digits for small ones."""
    if pd.isna(value):
        return "–"
    size = abs(value)
    if 0 < size < 0.1:
        decimals = 1 - math.floor(math.log10(size))
    else:
        decimals = 2 if size < 10 else 1 if size < 100 else 0
    style = f",.{decimals}f" if decimals < 7 and size < 1e9 else ".1e"
    return with_minus(value, ("+" if signed else "") + style)


def p_value(p: float) -> str:
    """Write a p-value to two digits, or more where rounding would hide which side of 0.05 it is."""
    if pd.isna(p):
        return "–"
    if p < 0.001:
        return with_minus(max(p, 1e-300), ".1e").replace("e−0", "e−")
    return f"{p:.4f}" if 0.0495 <= p < 0.0505 else f"{p:#.2g}"


def interval(low: float, high: float) -> str:
    """Write two limits."""
    return "–" if pd.isna(low) else f"{number(low)} to {number(high)}"


def percent(share: float) -> str:
    """Write a share as a whole percentage."""
    return "–" if pd.isna(share) else f"{100 * share:.0f} %"


def whole(total: float) -> str:
    """Write a count."""
    return "–" if pd.isna(total) else f"{total:,.0f}"


def amount(size: float, unit: str) -> str:
    """Write a size that a user chose, with its unit."""
    return "1 year" if (size, unit) == (1, "years") else f"{size:g} {unit}"
