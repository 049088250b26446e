"""The joint clock: one likelihood for all CpGs together, at every age."""

import numpy as np
import pandas as pd

from compendium.cohorts.age_correlation import age_sums, correlations
from compendium.errors import InputError
from compendium.models.base import UNLIKE, Clock
from compendium.models.joint.fit import fit_model, study_weights
from compendium.models.joint.intervals import (
    check,
    fit_widening,
    inner_folds,
    summarise,
    widening_features,
)
from compendium.models.joint.posterior import AgeModel, posterior
from compendium.models.sites import column_blocks
from compendium.reading.probes import MIN_MEASURED, is_sex_or_snp

MAX_SITES = 3000
MIN_SAMPLES = 10
_CANDIDATES = 1000
# With less, a 90 % interval spans over half of all ages.
_MIN_INFORMATION = 3.0


class JointClock(Clock):
    """A clock that models its CpGs together, and gives each age with a 90 % interval.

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

    Attributes
    ----------
    ages_, prior_, basis_, leverage_, coefficients_, loadings_, noise_, stretch_
        The fields of `joint_posterior.AgeModel`.
    widening_ : ndarray
        The log of an interval's scale, as slopes on `joint_intervals.widening_features`.
    typical_distance_, misfit_limit_ : float
        The distance that counts as a misfit of 1, and the misfit above which a sample is noted.
    """

    ages_: np.ndarray
    loadings_: np.ndarray

    def __init__(self, n_sites: int | None = 100) -> None:
        self.n_sites = n_sites

    def trajectories(self) -> pd.DataFrame:
        """Return the expected methylation, as ages × CpGs."""
        model = self._model()
        curves = 0.5 + model.basis @ model.coefficients
        return pd.DataFrame(curves, pd.Index(model.ages, name="age"), self.sites_)

    def distribution(self, betas: pd.DataFrame) -> pd.DataFrame:
        """Return densities per year, as samples × ages, widened as much as the intervals are."""
        values = self._values(betas)
        found = posterior(self._model(), values)
        checks = summarise(self.ages_, found, values)
        density = found.probability / np.gradient(self.ages_)
        for row, centre, scale in zip(density, checks["age"], self._scale(checks), strict=True):
            row[:] = np.interp(centre + (self.ages_ - centre) / scale, self.ages_, row, 0, 0)
        density /= np.trapezoid(density, self.ages_)[:, None]
        density[self.predict_table(betas)["predicted_age"].isna()] = np.nan
        return pd.DataFrame(density, betas.index, pd.Index(self.ages_, name="age"))

    def _fit(self, betas: pd.DataFrame, age: np.ndarray, study: np.ndarray | None) -> None:
        if self.n_sites is not None and not 1 <= self.n_sites <= MAX_SITES:
            raise InputError(f"A joint clock takes 1 to {MAX_SITES:,} CpGs, not {self.n_sites:,}.")
        if len(age) < MIN_SAMPLES:
            raise InputError(
                f"A joint clock needs {MIN_SAMPLES} samples to set its intervals, not {len(age)}."
            )
        codes = np.zeros(len(age), int) if study is None else pd.factorize(study, sort=True)[0]
        training, checked = inner_folds(age, codes)
        *pools, pool = self._candidates(betas, age, np.r_[training, np.ones((1, len(age)), bool)])
        values, checks = betas.to_numpy(), []
        # Each fold screens and chooses its own CpGs, or its errors would be too small.
        for rows, left_out, columns in zip(training, checked, pools, strict=True):
            if len(columns) and left_out.any():
                known = values[np.ix_(rows, columns)].astype(float, copy=False)
                chosen, model = fit_model(known, age[rows], codes[rows], self.n_sites)
                part = check(model, values[np.ix_(left_out, columns[chosen])], len(pools))
                checks.append(part.assign(row=np.flatnonzero(left_out)[part["row"]]))
        chosen, model = fit_model(
            values[:, pool].astype(float, order="C"), age, codes, self.n_sites
        )
        self.sites_ = betas.columns[pool[chosen]].to_numpy(dtype=str)
        for name, value in model._asdict().items():
            setattr(self, f"{name}_", value)
        table = pd.concat(checks, ignore_index=True)
        self._calibrate(table[table["share"] > 0], age, codes)

    def _candidates(
        self, betas: pd.DataFrame, age: np.ndarray, training: np.ndarray
    ) -> list[np.ndarray]:
        """List, for each training set, the usable columns that correlate best with age."""
        needed = 1 / 3 if self.n_sites is None else MIN_MEASURED
        limit = MAX_SITES if self.n_sites is None else max(_CANDIDATES, self.n_sites)
        blocks = column_blocks(betas.to_numpy())
        parts = [_strength(block, age, training, needed) for block in blocks]
        strength = np.concatenate([np.empty((len(training), 0)), *parts], axis=1)
        strength[:, is_sex_or_snp(betas.columns)] = np.nan
        if np.isnan(strength[-1]).all() or np.isnan(strength[:-1]).all():
            raise InputError(
                f"None of the {betas.shape[1]:,} CpGs is usable. A CpG must vary, be measured in "
                f"{needed * 100:.0f} % of the samples, and follow neither sex nor genotype."
            )
        return [np.argsort(-row)[: min(limit, np.isfinite(row).sum())] for row in strength]

    def _calibrate(self, checks: pd.DataFrame, age: np.ndarray, study: np.ndarray) -> None:
        """Learn how the errors of left-out samples compare with the model's own intervals."""
        typical, extreme = np.quantile(checks["distance"][checks["whole"]], [0.5, 0.99])
        self.typical_distance_ = max(float(typical), 1e-3)
        self.misfit_limit_ = float(np.clip(extreme / self.typical_distance_, 1.5, 2))
        ratio = ((checks["age"] - age[checks["row"]]).abs() / checks["reach"]).to_numpy()
        features = widening_features(checks, self.training_["age_range"], self.typical_distance_)
        self.widening_ = fit_widening(features, ratio, study_weights(study[checks["row"]]))

    def _scale(self, checks: pd.DataFrame) -> np.ndarray:
        features = widening_features(checks, self.training_["age_range"], self.typical_distance_)
        return np.asarray(np.exp(features @ self.widening_))

    def _model(self) -> AgeModel:
        return AgeModel(*(getattr(self, f"{name}_") for name in AgeModel._fields))

    def _estimate(self, values: np.ndarray) -> dict[str, np.ndarray]:
        found = posterior(self._model(), values)
        checks = summarise(self.ages_, found, values)
        age, reach = checks["age"].to_numpy(), checks["reach"].to_numpy() * self._scale(checks)
        # Refusing by the width of each interval would answer only those who look young.
        vague = (found.information < _MIN_INFORMATION) & (checks["share"] < 0.5)
        return {
            "predicted_age": np.where(vague, np.nan, age),
            "age_low": np.maximum(age - reach, min(0, self.ages_[0])),
            "age_high": age + reach,
            "misfit": checks["distance"].to_numpy() / self.typical_distance_,
        }

    def _has_enough(self, measured: np.ndarray) -> np.ndarray:
        return np.asarray(measured.sum(axis=1) >= min(3, len(self.sites_) / 2))

    def _fit_profile(self, betas: pd.DataFrame, age: np.ndarray) -> None:
        """The misfit does this job."""

    def _oddities(self, values: np.ndarray, table: pd.DataFrame) -> dict[str, np.ndarray]:
        return {UNLIKE: np.asarray(table["misfit"] > self.misfit_limit_)}


def _strength(
    values: np.ndarray, age: np.ndarray, training: np.ndarray, needed: float
) -> np.ndarray:
    """Return R² with age, as training sets × CpGs, in one pass. Unusable CpGs get NaN."""
    sums = age_sums(values, age - age.mean(), training)
    usable = sums[0] >= needed * training.sum(axis=1)[:, None]
    return np.where(usable, correlations(sums) ** 2, np.nan)
