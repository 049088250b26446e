"""Trials: each person's change since their first visit, and how many people a trial needs."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import nctdtr, ndtri, stdtrit

from compendium.cohorts.spelling import one_spelling, spelling
from compendium.errors import InputError, check_choice, examples

MOST_VISITS = 12
_FIRST_VISIT = r"(?:base|bl\b|pre|before|start|first|initial|enrol|screen)"
# A minus counts in "day -7", but not in "week-4".
_NUMBER = r"((?:(?<!\S)-)?\d+\.?\d*)"
_DAYS_IN = {
    "h|hrs?|hours?": 1 / 24,
    "d|days?": 1,
    "w|wks?|weeks?": 7,
    "m|mos?|mths?|months?": 365.25 / 12,
    "y|yrs?|years?": 365.25,
}
_DATE_FORMATS = ("%Y-%m-%d", "%d-%m-%Y", "%m-%d-%Y")


class Change(NamedTuple):
    """The people who came both to the first visit and to a later one.

    Attributes
    ----------
    first, later : str
        The two visits.
    scores : DataFrame
        People × scores: the later value less the first.
    sheet : DataFrame
        Each person's row of the sheet at the first visit.
    years : Series
        How much older each person was at the later visit, or NaN if ages are unknown.
    """

    first: str
    later: str
    scores: pd.DataFrame
    sheet: pd.DataFrame
    years: pd.Series

    @property
    def span(self) -> str:
        """Both visits, such as ``pre to post``."""
        return f"{self.first} to {self.later}"


def changes(
    scores: pd.DataFrame, samples: pd.DataFrame, person: str, visit: str, first: object = None
) -> Iterator[Change]:
    """Yield the changes from the `first` visit to each other one. Replicates are averaged.

    To compare arms, pass a change's ``scores`` and ``sheet`` to `associations`.
    """
    for column in (person, visit):
        check_choice("sheet column", column, samples.columns)
    samples = samples.loc[scores.index].dropna(subset=[person, visit])
    people, visits = one_spelling(samples[person]), one_spelling(samples[visit])
    age = samples.reindex(columns=["age"])["age"]
    start, *others = visit_order(visits, people, age, first)
    means = scores.groupby([visits, people]).mean()
    ages = age.groupby([visits, people]).mean()
    sheet = samples[visits == start].groupby(people.to_numpy()[visits == start]).first()
    for later in others:
        both = means.loc[start].index.intersection(means.loc[later].index)
        difference = means.loc[later].loc[both] - means.loc[start].loc[both]
        years = ages[later][both] - ages[start][both]
        yield Change(start, later, difference, sheet.loc[both], years)


def visit_order(
    visits: pd.Series, people: pd.Series, age: pd.Series, first: object = None
) -> list[str]:
    """Put visits in order: by a name such as ``baseline``, by age, by time, or as they come."""
    names = pd.Index(visits.dropna().unique())
    if not 2 <= len(names) <= MOST_VISITS:
        raise InputError(
            f"{visits.name} must name 2 to {MOST_VISITS} visits that people share, such as "
            f"baseline and year 1, but it holds {len(names):,}: {examples(names)}."
        )
    spelt = names.map(spelling)
    if first is None:
        is_first = spelt.str.match(_FIRST_VISIT)
    else:
        check_choice(f"level of {visits.name}", spelling(first), spelt)
        is_first = spelt == spelling(first)
    older_than_usual = age - age.groupby(people).transform("mean")
    keys = pd.DataFrame(
        {
            "later": ~is_first,
            "age": older_than_usual.groupby(visits).mean().round(6),
            "time": _times(spelt),
        },
        index=names,
    )
    return list(keys.sort_values(list(keys), kind="stable").index)


def _times(names: pd.Index) -> pd.Index:
    """Read the visits' names as dates, or as numbers in units, so that week 12 precedes month 6."""
    dashed = names.str.replace(r"[./]", "-", regex=True)
    for layout in _DATE_FORMATS:
        dates = pd.to_datetime(dashed, format=layout, errors="coerce")
        if dates.notna().all():
            return dates
    return names.str.extract(_NUMBER, expand=False).astype(float) * names.map(_days_in_unit)


def _days_in_unit(name: str) -> float:
    for word in re.findall(r"[a-z]+", name):
        for unit, days in _DAYS_IN.items():
            if re.fullmatch(unit, word):
                return days
    return 1


def people_per_arm(effect: float, sd: float, power: float = 0.8, alpha: float = 0.05) -> int:
    """Count the people that each of two arms needs for a two-sided t test to find `effect`.

    `sd` is the standard deviation of the outcome within an arm. This is R's ``power.t.test``,
    rounded up.
    """
    if not (0 < abs(effect) < np.inf and 0 <= sd < np.inf and 0 < alpha < power < 1):
        raise InputError(
            "A sample size needs an effect other than zero, a standard deviation, and a power "
            f"between alpha and 1. Got effect {effect}, SD {sd}, power {power} and alpha {alpha}."
        )
    normal_answer = 2 * ((ndtri(1 - alpha / 2) + ndtri(power)) * sd / effect) ** 2

    def shortfall(people: float) -> float:
        df, shift = 2 * people - 2, abs(effect) / sd * np.sqrt(people / 2)
        # Far in the tail, where the chance of a miss is nil, SciPy gives NaN.
        missed = np.nan_to_num(nctdtr(df, shift, stdtrit(df, 1 - alpha / 2)))
        return float(missed - (1 - power))

    if sd == 0 or shortfall(2) <= 0:
        return 2
    return int(np.ceil(brentq(shortfall, 2, 2 * normal_answer + 20)))
