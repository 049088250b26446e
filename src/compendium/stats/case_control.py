"""Cases against controls, and treated against untreated, in several cohorts at once."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from compendium.cohorts.cohort import Cohort
from compendium.cohorts.labels import arms
from compendium.errors import InputError
from compendium.models.base import Clock
from compendium.stats.design.repeats import clusterings, repeat_columns
from compendium.stats.disease import compare_cases
from compendium.stats.groups import holm

_RESULTS = ["cases", "controls", "difference", "low", "high", "d", "auc"]
_P_VALUES = ["p", "p_age", "p_interaction"]


class CaseControlStudy:
    """A cohort's arms, scored by a WKDE `clock` that was fitted on `training`.

    `treated` and `untreated` are labels in the column ``treatment``, and `cases` in ``group``.
    A cohort without controls must say so by `cases_only`.

    Attributes
    ----------
    sheet : DataFrame
        The samples to compare, with their ``arm``, ``predicted_age`` and ``variation_score``.
    healthy : DataFrame
        The same scores for the training set.
    dated : bool
        Whether ``age`` is real. If half or more of any arm lack one, it is the predicted age
        throughout, so that no two arms are on different scales.
    """

    def __init__(
        self,
        cohort: Cohort,
        clock: Clock,
        training: Cohort,
        *,
        treated: str | None = None,
        untreated: str | None = None,
        cases_only: bool = False,
        cases: Sequence[str] | None = None,
    ) -> None:
        self.cohort, self.clock, self.training = cohort, clock, training
        self._treated, self._cases_only = treated, cases_only
        arm = arms(cohort, treated, untreated, cases_only, cases)
        self.dated = bool(cohort.age.notna().groupby(arm).mean().min() > 0.5)
        self.sheet = self._scored(cohort).assign(arm=arm).dropna(subset="arm")
        self.healthy = self._scored(training)

    def pairs(self) -> dict[str, pd.DataFrame]:
        """Return the rows of each comparison by its label, with ``case`` true or false.

        Cases are set against controls, under the cohort's name. Under ``NAME, treated``, the
        treated are set against the untreated cases.
        """
        pairs = {}
        if (self.sheet["arm"] == "control").any() or not self._cases_only:
            pairs[self.cohort.name] = self._pair("case", "control")
        if self._treated:
            pairs[f"{self.cohort.name}, treated"] = self._pair("treated", "case")
        return pairs

    def above_training(self) -> pd.Series:
        """Return each arm's median variation score above a cubic curve through the healthy."""
        age, score = self.healthy["age"], self.healthy["variation_score"]
        curve = np.polynomial.Polynomial.fit(age, score, min(3, age.nunique() - 1))
        excess = self.sheet["variation_score"] - curve(self.sheet["age"].clip(*curve.domain))
        return excess.groupby(self.sheet["arm"]).median()

    def _scored(self, people: Cohort) -> pd.DataFrame:
        scores = self.clock.predict_table(people.betas)[["predicted_age", "variation_score"]]
        age = people.age if self.dated else scores["predicted_age"]
        return people.samples.assign(age=age, **scores).dropna(subset=["age", "variation_score"])

    def _pair(self, first: str, second: str) -> pd.DataFrame:
        rows = self.sheet[self.sheet["arm"].isin([first, second])]
        return rows.assign(case=rows["arm"] == first)


def compare_arms(
    studies: Mapping[str, CaseControlStudy], column: str, method: str = "robust"
) -> pd.DataFrame:
    """Return `compare_cases` of a column for every pair of arms, and ``holm``, its corrected p."""
    pairs = {label: pair for study in studies.values() for label, pair in study.pairs().items()}
    table = pd.DataFrame(np.nan, list(pairs), _RESULTS + _P_VALUES)
    for label, pair in pairs.items():
        try:
            table.loc[label] = compare_pair(pair, column, method)[table.columns]
        except InputError as error:
            raise InputError(f"{label}: {error}") from None
    return table.assign(holm=holm(table["p"]))


def compare_pair(pair: pd.DataFrame, column: str, method: str = "robust") -> pd.Series:
    """Run `compare_cases` on a sheet. The robust test allows for people who occur twice."""
    repeats = repeat_columns(pair) if method == "robust" else []
    cluster = next(iter(clusterings(pair, [], repeats).values()), None)
    return compare_cases(pair[column], pair["age"], pair["case"], cluster=cluster, method=method)


def share_significant(pairs: Iterable[pd.DataFrame], column: str, method: str = "robust") -> float:
    """Return the share of sheets in which cases differ from controls with p < 0.05.

    Each sheet has the `column`, ``age`` and ``case``. One that cannot be tested does not count.
    """
    alarms = []
    for pair in pairs:
        with suppress(InputError):
            alarms.append(compare_pair(pair, column, method)["p"] < 0.05)
    return float(np.mean(alarms)) if alarms else np.nan
