"""How well a score repeats when the same person is measured again."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import fdtri

from compendium.errors import InputError

FEWEST_REPEATED = 3


class Reliability(NamedTuple):
    """The agreement of repeated measurements.

    Attributes
    ----------
    people : int
        How many were measured more than once.
    icc, low, high : float
        The share of the variance that lies between people, with its 95 % limits.
    within_sd : float
        The standard deviation of one person's measurements.
    median_difference : float
        The median over people of their highest measurement less their lowest.
    """

    people: int
    icc: float
    low: float
    high: float
    within_sd: float
    median_difference: float


def reliability(score: pd.Series, person: pd.Series) -> Reliability:
    """Give the one-way intraclass correlation, ICC(1,1) of Shrout and Fleiss (1979).

    With mean squares B between people and W within them, and k measurements of each, it is
    (B − W) / (B + (k − 1) W). Repeats need no order, and a shift between runs counts as error.
    People who were measured once are left out.
    """
    score = score.dropna()
    person = person.reindex(score.index).dropna()
    person = person[person.duplicated(keep=False)]
    repeats = score[person.index].groupby(person, observed=True)
    sizes, people, total = repeats.size(), repeats.ngroups, len(person)
    if people < FEWEST_REPEATED:
        raise InputError(
            f"Reliability needs {FEWEST_REPEATED} people who were measured more than once, "
            f"but {person.name} has {people}."
        )
    grand_mean = score[person.index].mean()
    between = (sizes * (repeats.mean() - grand_mean) ** 2).sum() / (people - 1)
    within = ((sizes - 1) * repeats.var()).sum() / (total - people)
    # The usual stand-in for k when people have unequal numbers of repeats.
    k = (total - (sizes**2).sum() / total) / (people - 1)
    quantiles = np.r_[1, fdtri(people - 1, total - people, [0.975, 0.025])]
    with np.errstate(invalid="ignore"):
        icc, low, high = (between - quantiles * within) / (between + (k - 1) * quantiles * within)
    spans = repeats.max() - repeats.min()
    return Reliability(people, icc, low, high, np.sqrt(within), spans.median())
