"""Making the joint clock's intervals hold for samples, and studies, that it has not seen."""

import numpy as np
import pandas as pd

from compendium.models.joint.posterior import AgeModel, Posterior, posterior, quantiles

LEVEL = 0.9
# About this many left-out samples set the intervals.
_CHECKS = 1000
# Curves are so steep in infancy that they promise more than recorded ages can bear out. No
# interval starts from less than this share of all ages.
_FINEST = 0.005


def inner_folds(age: np.ndarray, study: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Mark, as folds × samples, who trains and who is checked.

    A fold is a study if the others can stand in for it, and otherwise every fifth age.
    """
    sizes = np.bincount(study)
    if len(sizes) >= 3 and sizes.max() <= 2 / 3 * len(study):
        training = study % 10 != np.arange(min(10, len(sizes)))[:, None]
        # Ages that only the left-out study has would test a guess that the whole clock never makes.
        known = np.array([(age >= age[rows].min()) & (age <= age[rows].max()) for rows in training])
        if (checked := known & ~training).sum() >= len(age) / 4:
            return training, checked
    folds = np.arange(min(5, np.ceil(5 * _CHECKS / len(age))))
    checked = age.argsort(kind="stable").argsort() % 5 == folds[:, None]
    return ~checked, checked


def summarise(ages: np.ndarray, found: Posterior, values: np.ndarray) -> pd.DataFrame:
    """Give each sample's median age, and the reach (half-width) of the model's own interval."""
    low, age, high = quantiles(ages, found.probability, [(1 - LEVEL) / 2, 0.5, (1 + LEVEL) / 2])
    reach = np.hypot((high - low) / 2, _FINEST * np.ptp(ages))
    share = (~np.isnan(values)).mean(axis=1)
    return pd.DataFrame({"age": age, "reach": reach, "distance": found.distance, "share": share})


def check(model: AgeModel, values: np.ndarray, folds: int) -> pd.DataFrame:
    """Predict left-out samples from all their CpGs, and again from random shares of them."""
    rng = np.random.default_rng(len(values))
    rows = np.arange(0, len(values), 1 + len(values) // max(300, _CHECKS // folds))
    values = values[rows]
    total = values.shape[1]
    sizes = np.geomspace(total * 0.7, min(total * 0.7, 6), 12)
    masks = np.array([rng.permutation(total) < size for size in sizes])
    both = np.r_[values, np.where(masks[rng.integers(len(masks), size=len(rows))], values, np.nan)]
    checks = summarise(model.ages, posterior(model, both), both)
    return checks.assign(row=np.tile(rows, 2), whole=np.arange(len(both)) < len(rows))


def widening_features(checks: pd.DataFrame, age_range: list[float], typical: float) -> np.ndarray:
    """Describe what an interval's scale may depend on: age, CpGs measured and, last, misfit."""
    life = ((checks["age"].to_numpy() - age_range[0]) / np.ptp(age_range)).clip(0, 1)
    misfit = (checks["distance"].to_numpy() / typical).clip(1, 4)
    youth, scarcity = np.exp(-10 * life), np.log(checks["share"].to_numpy().clip(1e-4))
    return np.c_[np.ones(len(life)), life, youth, scarcity, np.log(misfit)]


def fit_widening(features: np.ndarray, ratio: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Regress the 90th percentile of log(error / reach) on the features.

    The loss is smoothed, and a ridge steadies small cohorts.
    """
    target, weighted = np.log(ratio + 1e-6), features.T * weight
    ridge = np.diag(np.r_[0, np.full(len(weighted) - 1, 3.0)])
    solver = np.linalg.inv(weighted @ features + ridge)
    slopes = np.r_[np.quantile(target, LEVEL), np.zeros(len(weighted) - 1)]
    for _ in range(50):
        covered = (1 + np.tanh(5 * (features @ slopes - target))) / 2
        slopes += solver @ (weighted @ (LEVEL - covered) - ridge @ slopes)
    # A worse fit must never buy a narrower interval.
    slopes[-1] = max(slopes[-1], 0)
    # The conformal rule for n samples, each of which was checked twice.
    level = min(1, LEVEL * (1 + 2 / len(target)))
    slopes[0] += np.quantile(
        target - features @ slopes, level, weights=weight, method="inverted_cdf"
    )
    return slopes
