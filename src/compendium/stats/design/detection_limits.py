"""Amounts that a laboratory reports as beyond its limits, such as "<LOD" or ">500"."""

import re

import numpy as np
import pandas as pd

_LIMIT = r"(l?lo[dq]|[mr]?dl|ql|(detection |quantification )?limit( of \w+)?|detection)"
_BELOW_UNSTATED = re.compile(
    rf"(<=?|≤|below|under) ?(the )?{_LIMIT}|l?lo[dq]|b(ld|dl|lq|ql|lo[dq])"
    r"|(not |non-? ?|un)detect(ed|able|s)?"
)
_BELOW = re.compile(rf"(?:<=?|≤) ?(?:{_LIMIT} ?[(=]? ?)?(?P<limit>\d*\.?\d+(e-?\d+)?)\)?")
_ABOVE = re.compile(r"(?:>=?|≥) ?(?P<limit>\d*\.?\d+(e\+?\d+)?)")
_NOT_DETECTED_OR_NOT_DONE = re.compile(r"n\.? ?d\.?")


def stand_in(text: str, measured: pd.Series) -> float:
    """Return the number that stands for a text among the `measured` amounts, or NaN.

    A value under a limit counts as half of it, and one over a limit as the limit. Where the text
    states no limit, the smallest positive amount is taken for it.
    """
    text = text.strip().casefold()
    if above := _ABOVE.fullmatch(text):
        return float(above["limit"])
    if below := _BELOW.fullmatch(text):
        return float(below["limit"]) / 2
    # An assay's amounts reach down towards zero. Among heights or weights, ND means not done.
    is_assay = measured.min() <= measured.max() / 5
    if _BELOW_UNSTATED.fullmatch(text) or (is_assay and _NOT_DETECTED_OR_NOT_DONE.fullmatch(text)):
        return lowest_amount(measured)
    return np.nan


def lowest_amount(measured: pd.Series) -> float:
    """Return half of the smallest positive amount, or the smallest if they are logarithms."""
    if (measured < 0).any():
        return float(measured.min())
    return float(measured[measured > 0].min() / 2)
