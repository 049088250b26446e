"""Deciding one scale for a whole file, and turning its values into fractions."""

import numpy as np
import pandas as pd

from compendium.errors import InputError, examples
from compendium.reading.options import spelled

WORDS = {"fraction": "fractions", "percent": "percentages", "m-value": "M-values"}
# Some normalisations push a fraction slightly past 0 or 1.
SLACK = 0.1
_LARGEST_M = 30


def find_scale(head: pd.DataFrame, name: str, percent_signs: bool) -> str:
    """Decide from the file's first values (samples × CpGs), whichever CpGs are wanted."""
    values = head.to_numpy()[np.isfinite(head.to_numpy())]
    negative, above = values[values < -SLACK], (values > 1 + SLACK).mean()
    # One whole number below zero, such as -9, is a code for a gap.
    if (len(np.unique(negative)) > 1 or (negative % 1).any()) and (
        above + len(negative) / len(values) > 0.1 and np.abs(values).max() < _LARGEST_M
    ):
        if min(head.shape) > 2 and (head.mean().abs() < 0.01).mean() > 0.9:
            raise InputError(f"Each CpG of {name} is centred on zero. Give the values as measured.")
        return "m-value"
    if not percent_signs and (above < 0.25 or (head > 1 + SLACK).any().mean() <= 0.5):
        return "fraction"
    if np.median(values) > 100:
        raise InputError(
            f"The values of {name} reach {values.max():g}, like signals or counts. Signals need "
            "columns named like 'S1 Methylated Signal' and 'S1 Unmethylated Signal'."
        )
    if percent_signs or values.max() > 15:
        return "percent"
    raise InputError(
        f"The values of {name} run from {values.min():g} to {values.max():g}, so they could be "
        f"percentages or M-values. Say which with {spelled('scale', 'fraction|percent|m-value')}."
    )


def check_one_scale(block: pd.DataFrame, scale: str, name: str) -> None:
    """Refuse samples that hold fractions at CpGs where the others are far from any fraction."""
    if scale == "fraction" or block.empty:
        return
    far = block.abs() > (10 if scale == "percent" else 1.5)
    telling = block.loc[:, far.sum() >= 0.5 * block.count()]
    fractions = ((block >= 0) & (block <= 1)).sum(axis=1) == block.count(axis=1)
    odd = fractions & (telling.count(axis=1) >= 2) & (block.max(axis=1) > 0)
    if odd.any():
        raise InputError(
            f"{name} holds {WORDS[scale]}, but {examples(block.index[odd])} look like fractions. "
            f"Put all samples on one scale, or insist with {spelled('scale', scale)}."
        )


def to_fractions(values: np.ndarray, scale: str) -> np.ndarray:
    """Convert values, in place where that is possible. Those out of range stay out of range."""
    if scale == "m-value":
        coded = np.isfinite(values) & (np.abs(values) > 2 * _LARGEST_M)
        return np.where(coded, values, 1 / (1 + np.exp2(-values.clip(-100, 100))))
    return np.divide(values, 100, out=values) if scale == "percent" else values
