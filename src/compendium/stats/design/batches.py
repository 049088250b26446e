"""Batches that a tested factor goes with, and that the model does not allow for."""

import re

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from compendium.cohorts.spelling import spellings
from compendium.stats.design.factors import words_of
from compendium.stats.design.matrix import Design

_NAME_OF_BATCHES = re.compile(
    r"(sample |array )?(plate|batch|chip|beadchip|slide|sentrix|study)( ?(id|no|nr|num|number))?"
)
_UNEVEN_BELOW_P = 0.001


def batch_numbers(samples: pd.DataFrame, design: Design) -> dict[str, np.ndarray]:
    """Number the batches of each column, such as ``plate``, that the design does not use."""
    used = {*design.clusters, *(term.factor for term in design.terms)}
    return {
        name: pd.factorize(spellings(samples[name]))[0]
        for name in samples.columns
        if name not in used and _NAME_OF_BATCHES.fullmatch(words_of(name))
    }


def uneven_batches(design: Design, batches: dict[str, np.ndarray]) -> list[str]:
    """Say which tested factors were not spread evenly over the batches.

    A batch's own shift then passes for their effect. Nothing is adjusted for unasked, since that
    would remove the effect itself wherever each group has batches of its own.
    """
    found = [
        f"{term.factor} goes with {name}, which is not allowed for: adjust for it or cluster by it"
        for name, numbers in batches.items()
        for term, values in zip(design.terms, design.values.T, strict=True)
        if term.factor in design.tested and _differs_between(values, numbers)
    ]
    return list(dict.fromkeys(found))


def _differs_between(values: np.ndarray, numbers: np.ndarray) -> bool:
    """Test by a one-way analysis of variance, without the samples that lack either."""
    known = np.isfinite(values) & (numbers >= 0)
    values = values[known]
    _, batch, sizes = np.unique(numbers[known], return_inverse=True, return_counts=True)
    if not 1 < len(sizes) < len(values) or np.ptp(values) == 0:
        return False
    means = (np.bincount(batch, values) / sizes)[batch]
    between, within = len(sizes) - 1, len(values) - len(sizes)
    with np.errstate(divide="ignore"):
        ratio = (means.var() / between) / ((values - means).var() / within)
    return bool(fdtrc(between, within, ratio) < _UNEVEN_BELOW_P)
