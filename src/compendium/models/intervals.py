"""Intervals and probabilities that agree, because both come from one distribution of the age."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from compendium.errors import InputError
from compendium.models.base import Clock

LEVEL = 0.9
# Student's t with this many degrees of freedom has the tails of the errors in left-out studies.
DEGREES_OF_FREEDOM = 7.0
# Further out, no validation set is large enough to check the tails.
_LEVELS = (0.5, 0.999)
_FEWEST_STEPS = 30


class IntervalClock(Clock):
    """Base of the clocks that give each age with an interval.

    The real age is taken as ``predicted_age + scale × T``, where T follows Student's t. A subclass
    writes `_point_table`, whose ``reach`` is half the width of each sample's 90 % interval.

    Attributes
    ----------
    degrees_of_freedom_ : float
        Those of T. Fewer mean heavier tails.
    """

    has_interval = True
    degrees_of_freedom_: float

    def predict_table(
        self,
        betas: pd.DataFrame,
        level: float = LEVEL,
        older_than: float | Sequence[float] | None = None,
        **inputs: Any,
    ) -> pd.DataFrame:
        """Return a row per sample: its age and interval, the clock's other columns and a note.

        Parameters
        ----------
        betas : DataFrame
            Samples × CpGs.
        level : float
            The share of real ages that should lie between ``age_low`` and ``age_high``.
        older_than : float or list of float, optional
            Add the probability of being this old or older, in a column such as
            ``p_older_than_18``. It passes 0.95 just where the 90 % interval lies above that age.
        """
        check_level(level)
        thresholds = _thresholds(older_than)
        table = self._point_table(betas, **inputs)
        age, scale = table.pop("predicted_age"), table.pop("reach") / self._multiple(LEVEL)
        reach = scale * self._multiple(level)
        columns = {
            "predicted_age": age,
            "age_low": (age - reach).clip(lower=self._earliest_age()),
            "age_high": age + reach,
        }
        for threshold in thresholds:
            older = self._probability_older(age.to_numpy(), scale.to_numpy(), np.array([threshold]))
            columns[f"p_older_than_{threshold:g}"] = older[:, 0]
        return pd.DataFrame(columns).assign(**table)

    def distribution(self, betas: pd.DataFrame, **inputs: Any) -> pd.DataFrame:
        """Return the probability of each year of age, as samples × ages. Each row sums to one.

        Column 18 is the probability of being at least 18 and under 19, so
        ``.loc[:, 18:].sum(axis=1, skipna=False)`` is that of being an adult. The last column also
        holds all later ages. A clock whose trained ages end under 30 steps by 0.1 years or less.
        """
        table = self._point_table(betas, **inputs)
        scale = table["reach"].to_numpy() / self._multiple(LEVEL)
        ages = self._even_ages()
        older = self._probability_older(table["predicted_age"].to_numpy(), scale, ages)
        probability = -np.diff(older, axis=1, append=0)
        return pd.DataFrame(probability, betas.index, pd.Index(ages, name="age"))

    def _point_table(self, betas: pd.DataFrame, **inputs: Any) -> pd.DataFrame:
        """Give the table with ``reach`` in place of the interval."""
        return super().predict_table(betas, **inputs)

    def _age_span(self) -> tuple[float, float]:
        """Give the youngest and the oldest age that the clock can tell."""
        raise NotImplementedError

    def _earliest_age(self) -> float:
        """Birth, unless the clock knows ages before it."""
        return min(0, self._age_span()[0])

    def _multiple(self, level: float) -> float:
        """How many scales either side of the estimate hold this share of real ages."""
        return float(stdtrit(self.degrees_of_freedom_, (1 + level) / 2))

    def _probability_older(
        self, age: np.ndarray, scale: np.ndarray, thresholds: np.ndarray
    ) -> np.ndarray:
        """Give samples × thresholds. Everyone has reached the earliest age."""
        thresholds = np.where(thresholds <= self._earliest_age(), -np.inf, thresholds)
        margin = (age[:, None] - thresholds) / scale[:, None]
        return np.asarray(stdtr(self.degrees_of_freedom_, margin))

    def _even_ages(self) -> np.ndarray:
        oldest = self._age_span()[1]
        years = oldest - self._earliest_age()
        steps_per_year = 10 ** max(0, np.ceil(np.log10(_FEWEST_STEPS / years)))
        first, last = np.floor(steps_per_year * np.array([self._earliest_age(), oldest]))
        return np.asarray(np.arange(first, last + 1) / steps_per_year)


def check_level(level: float) -> None:
    """Refuse a level that is no share, such as 95 for 0.95."""
    lowest, highest = _LEVELS
    if not lowest <= level <= highest:
        raise InputError(
            f"The level must be from {lowest} to {highest}, such as 0.95 for a 95 % interval, "
            f"not {level:g}."
        )


def _thresholds(older_than: float | Sequence[float] | None) -> list[float]:
    ages = np.ravel([] if older_than is None else older_than).astype(float)
    if not (np.isfinite(ages) & (ages >= 0)).all():
        raise InputError(f"older_than must be an age in years, such as 18, not {older_than}.")
    return list(ages)


def interval_scores(table: pd.DataFrame) -> dict[str, float]:
    """Give the ``coverage`` of the real ages and the median ``width``, if there are intervals."""
    if "age_low" not in table:
        return {}
    return {
        "coverage": table["age"].between(table["age_low"], table["age_high"]).mean(),
        "width": (table["age_high"] - table["age_low"]).median(),
    }
