"""The joint clock: one likelihood for all CpGs together, at every age."""

from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import chdtri

from compendium.errors import InputError
from compendium.models.base import (
    TOO_GOOD,
    UNLIKE,
    check_fractions,
    check_frame,
    training_ages,
)
from compendium.models.folds import Folds, make_folds, number_clusters, number_groups
from compendium.models.intervals import DEGREES_OF_FREEDOM, IntervalClock
from compendium.models.joint import widening
from compendium.models.joint.curves import CENTRE, study_weights
from compendium.models.joint.fit import fit_model
from compendium.models.joint.posterior import AgeModel
from compendium.models.joint.selection import MAX_SITES, screen

MIN_SAMPLES = 10
MIN_CLUSTERS = 5
MIN_SITES = 3
# With less, a 90 % interval spans over half of all ages.
MIN_INFORMATION = 3.0
# The fewest studies that can show how studies differ, and the most folds to make of them.
STUDY_FOLDS = (3, 10)
# About this many left-out samples set the intervals, and at most this many come from one study.
CHECKS = 1000
CHECKS_PER_STUDY = 300
# A study's samples share its offset, so they count as no more than this many independent ones.
INDEPENDENT_PER_STUDY = 10
# A misfit is noted above this quantile of the left-out samples', kept within these limits.
MISFIT_QUANTILE = 0.99
MISFIT_NOTE_LIMITS = (1.5, 2.5)
# A fit is too good if it is closer, by this factor, than all but this share of the training set.
CLOSE_FIT_MARGIN = 0.95
CLOSE_FIT_QUANTILE = 0.002
# The youngest have had no time to drift apart, and may fit more closely by this share.
CLOSE_FIT_YOUTH = 0.15
_SMALLEST_DISTANCE = 1e-3


class JointClock(IntervalClock):
    """A clock that models its CpGs together, and gives each age with an interval.

    Each CpG follows a smooth curve in age, and the departures from the curves are multivariate
    normal, so that noise which CpGs share (cell mix, batch) cancels. A missing CpG is left out
    of the likelihood, and nothing is imputed for it. The intervals are scaled to cover 90 % of
    training samples when these are left out: a study at a time, if there are three or more.

    `predict_table` adds ``age_low``, ``age_high`` and ``misfit``, which is the distance from the
    curves at the best age, where 1 is typical of left-out training samples.

    Parameters
    ----------
    n_sites : int or None
        How many CpGs to keep. None keeps all that a third of the samples have (at most the 3,000
        most correlated with age), which suits files whose CpGs are not known in advance.
    lab_offset : float
        Widen the intervals for an offset of a whole laboratory, beyond those that the training
        studies show. This is its SD, in years, for an adult with a misfit of 1.

    Attributes
    ----------
    ages_, prior_, basis_, leverage_, coefficients_, loadings_, noise_, real_share_, stretch_
        The fields of `compendium.models.joint.posterior.AgeModel`.
    widening_ : ndarray
        The log of an interval's scale, as slopes on a constant, age, youth, the share of CpGs
        measured and misfit.
    finest_reach_ : float
        The least half-width before that scaling, as a share of all ages.
    typical_distance_, misfit_limit_ : float
        The distance that counts as a misfit of 1, and the misfit above which a sample is noted.
    closest_fit_ : float
        The distance, relative to the least that chance allows, under which a sample is noted.
    """

    ages_: np.ndarray
    loadings_: np.ndarray
    noise_: np.ndarray
    widening_: np.ndarray

    def __init__(self, n_sites: int | None = 100, *, lab_offset: float = 0.0) -> None:
        self.n_sites = n_sites
        self.lab_offset = lab_offset

    def fit(
        self,
        betas: pd.DataFrame,
        age: ArrayLike,
        study: ArrayLike | None = None,
        cluster: ArrayLike | None = None,
    ) -> Self:
        """Learn from samples × CpGs, their ages in years and, if known, their studies.

        Samples with the same `cluster`, such as a person or a family, are left out together when
        the intervals are set.
        """
        betas = check_fractions(check_frame(betas))
        ages = training_ages(betas, age)
        names = self._record_training(betas, ages, study)
        studies = np.zeros(len(ages), int) if names is None else number_groups(names)
        clusters = number_clusters(betas, cluster)
        self._check_size(clusters)
        self._fit_and_check(betas, ages, studies, clusters)
        return self

    def trajectories(self) -> pd.DataFrame:
        """Return the expected methylation, as ages × CpGs."""
        model = self._model()
        curves = CENTRE + model.basis @ model.coefficients
        return pd.DataFrame(curves, pd.Index(model.ages, name="age"), self.sites_)

    def _check_size(self, cluster: np.ndarray) -> None:
        if self.n_sites is not None and not 1 <= self.n_sites <= MAX_SITES:
            raise InputError(f"A joint clock takes 1 to {MAX_SITES:,} CpGs, not {self.n_sites:,}.")
        for needed, found, kind in [
            (MIN_SAMPLES, len(cluster), "samples"),
            (MIN_CLUSTERS, cluster.max() + 1, "clusters"),
        ]:
            if found < needed:
                raise InputError(
                    f"A joint clock needs {needed} {kind} to set its intervals, not {found}."
                )

    def _fit_and_check(
        self, betas: pd.DataFrame, age: np.ndarray, study: np.ndarray, cluster: np.ndarray
    ) -> None:
        folds = make_folds(age, study, cluster, STUDY_FOLDS)
        training, checked, independent = _enough_checks(folds, study, cluster)
        everyone = np.ones((1, len(age)), bool)
        *pools, pool = screen(betas, age, np.r_[training, everyone], self.n_sites)
        values, checks = betas.to_numpy(), []
        # Each fold screens and chooses its own CpGs, or its errors would be too small.
        for rows, left_out, columns in zip(training, checked, pools, strict=True):
            if len(columns) and np.ptp(age[rows]):
                known = values[np.ix_(rows, columns)].astype(float, copy=False)
                chosen, model = fit_model(known, age[rows], study[rows], self.n_sites)
                unseen = values[np.ix_(left_out, columns[chosen])]
                checks.append(widening.check(model, unseen, left_out))

        known = values[:, pool].astype(float, order="C")
        chosen, model = fit_model(known, age, study, self.n_sites)
        self.sites_ = betas.columns[pool[chosen]].to_numpy(dtype=str)
        for name, value in model._asdict().items():
            setattr(self, f"{name}_", value)

        table = pd.concat(checks, ignore_index=True).query("share > 0")
        rows = table["row"].to_numpy()
        self._fit_misfit(table, _at_most(CHECKS, known)[:, chosen])
        self._fit_widening(table.assign(real=age[rows], study=study[rows]), independent)
        if folds.by_study:
            self.widening_ = widening.with_youth_limited(self.widening_)

    def _fit_misfit(self, checks: pd.DataFrame, trained: np.ndarray) -> None:
        """Learn which distances from the curves are usual, too far and too close."""
        left_out = checks["distance"][checks["copy"] == "whole"]
        self.typical_distance_ = max(float(left_out.median()), _SMALLEST_DISTANCE)
        extreme = left_out.quantile(MISFIT_QUANTILE) / self.typical_distance_
        self.misfit_limit_ = float(np.clip(extreme, *MISFIT_NOTE_LIMITS))
        # The training samples themselves fit more closely than any new ones.
        closeness = self._closeness(trained, widening.summarise(self._model(), trained, 0))
        self.closest_fit_ = CLOSE_FIT_MARGIN * float(np.quantile(closeness, CLOSE_FIT_QUANTILE))

    def _fit_widening(self, checks: pd.DataFrame, independent: int) -> None:
        """Learn how the errors of left-out samples compare with the model's own intervals."""
        checks = checks.assign(misfit=checks["distance"] / self.typical_distance_)
        features = widening.widening_features(checks, self.training_["age_range"])
        ratio = ((checks["age"] - checks["real"]).abs() / checks["reach"]).to_numpy()
        weight = study_weights(checks["study"].to_numpy())
        self.widening_ = widening.fit_widening(features, ratio, weight)
        remaining = ratio / np.exp(features @ self.widening_)
        # Added noise only shows how error grows with misfit. Real values set the level, and
        # panels, which meet each study's batch in other ways, may raise it but not lower it.
        self.widening_[0] += max(
            widening.conformal_step(remaining[rows], weight[rows], independent)
            for rows in (checks["copy"] == "whole", checks["copy"] != "noisy")
        )
        self.finest_reach_ = widening.FINEST_REACH
        self.degrees_of_freedom_ = DEGREES_OF_FREEDOM

    def _model(self) -> AgeModel:
        return AgeModel(*(getattr(self, f"{name}_") for name in AgeModel._fields))

    def _estimate(self, values: np.ndarray) -> dict[str, np.ndarray]:
        found = widening.summarise(self._model(), values, self.finest_reach_)
        found["misfit"] = found["distance"] / self.typical_distance_
        trained = self.training_["age_range"]
        reach = found["reach"] * np.exp(widening.widening_features(found, trained) @ self.widening_)
        lab_reach = widening.lab_reach(found, trained, self.lab_offset)
        # Refusing by the width of each interval would answer only those who look young.
        vague = (found["information"] < MIN_INFORMATION) & (found["share"] < 0.5)
        return {
            "predicted_age": found["age"].mask(vague).to_numpy(),
            "reach": np.hypot(reach, lab_reach).to_numpy(),
            "misfit": found["misfit"].to_numpy(),
        }

    def _age_span(self) -> tuple[float, float]:
        return float(self.ages_[0]), float(self.ages_[-1])

    def _has_enough(self, measured: np.ndarray) -> np.ndarray:
        return np.asarray(measured.sum(axis=1) >= min(MIN_SITES, len(self.sites_) / 2))

    def _oddities(self, values: np.ndarray, table: pd.DataFrame) -> dict[str, np.ndarray]:
        misfit = table["misfit"].to_numpy()
        found = {"age": table["predicted_age"], "distance": misfit * self.typical_distance_}
        closeness = self._closeness(values, pd.DataFrame(found))
        return {UNLIKE: misfit > self.misfit_limit_, TOO_GOOD: closeness < self.closest_fit_}

    def _closeness(self, values: np.ndarray, found: pd.DataFrame) -> np.ndarray:
        """Divide each distance by the least that chance allows for the sample's measured CpGs."""
        count = (~np.isnan(values)).sum(axis=1).clip(1)
        # The age and the gain take a degree of freedom each.
        least = chdtri((count - 2).clip(1), 1 - CLOSE_FIT_QUANTILE) / count
        for_age = 1 - CLOSE_FIT_YOUTH * widening.youth(found, self.training_["age_range"])
        return np.asarray(found["distance"] / np.sqrt(least) / for_age)


def _enough_checks(
    folds: Folds, study: np.ndarray, cluster: np.ndarray
) -> tuple[np.ndarray, list[np.ndarray], int]:
    """Mark who trains in each fold, list the rows to check, and count the independent ones."""
    checked = [np.flatnonzero(marks) for marks in folds.checked]
    independent = min(cluster.max() + 1, CHECKS)
    if folds.by_study:
        independent = min(independent, INDEPENDENT_PER_STUDY * (study.max() + 1))
        return folds.training, [_at_most(CHECKS_PER_STUDY, rows) for rows in checked], independent
    enough = 1 + np.searchsorted(np.cumsum([len(rows) for rows in checked]), CHECKS)
    return (
        folds.training[:enough],
        [_at_most(CHECKS, rows) for rows in checked[:enough]],
        independent,
    )


def _at_most(count: int, rows: np.ndarray) -> np.ndarray:
    return rows[:: 1 + (len(rows) - 1) // count]
