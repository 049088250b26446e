"""Step 5 of the joint clock: making its intervals hold for samples that it has not seen."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from compendium.models.intervals import LEVEL
from compendium.models.joint.posterior import AgeModel, posterior, quantiles

# Curves are so steep in infancy that they promise more than recorded ages can bear out. No
# interval starts from less than this share of all ages.
FINEST_REACH = 0.003
# Left-out samples are also predicted from random panels, from this share of the CpGs down to a few.
LARGEST_PANEL = 0.7
SMALLEST_PANEL = 6
PANELS = 12
# They are also predicted with noise added, of up to this many of each CpG's own SDs.
MOST_NOISE = 1.0
# A better fit than usual earns no narrower interval, and a hopeless one no endless interval.
MISFIT_LIMITS = (1, 4)
# A laboratory whose samples fit worse may also be further off, by this power of their misfit.
LAB_OFFSET_POWER = 1.5
LAB_MISFIT_LIMITS = (0.8, 1.25)
# Curves are steep in childhood, where a batch is worth few years. Its effect grows to the full
# between these shares of the trained ages.
LAB_OFFSET_GROWTH = (0.12, 0.36)
# The term for youth fades over this share of the trained ages.
YOUTH_SCALE = 0.1
# Leaving out a study of children may leave hardly any to train on, which overstates the whole
# clock's errors there. So left-out studies widen for youth by this factor at most.
MOST_FOR_YOUTH = 2
# The quantile regression: its ridge in samples, and the width of its smoothing in log error.
PENALTY = 3.0
SMOOTHING = 0.2
_STEPS = 50
_TINY = 1e-6


def summarise(model: AgeModel, values: np.ndarray, finest: float) -> pd.DataFrame:
    """Give each sample's median age, and the reach (half-width) of the model's own interval.

    The other columns are `Posterior`'s ``distance`` and ``information``, and the ``share`` of the
    CpGs that was measured.
    """
    found = posterior(model, values)
    levels = [(1 - LEVEL) / 2, 0.5, (1 + LEVEL) / 2]
    low, age, high = quantiles(model.ages, found.probability, levels)
    return pd.DataFrame(
        {
            "age": age,
            "reach": np.hypot((high - low) / 2, finest * np.ptp(model.ages)),
            "distance": found.distance,
            "information": found.information,
            "share": (~np.isnan(values)).mean(axis=1),
        }
    )


def check(model: AgeModel, values: np.ndarray, rows: np.ndarray) -> pd.DataFrame:
    """Predict left-out samples three times: as they are, from a panel, and with added noise.

    Adds to `summarise` which ``copy`` it was, and its sample's number among `rows`.
    """
    rng = np.random.default_rng(len(values))
    copies = {
        "whole": values,
        "thinned": _thinned(values, rng),
        "noisy": _noisy(values, model, rng),
    }
    checks = summarise(model, np.vstack(list(copies.values())), FINEST_REACH)
    return checks.assign(copy=np.repeat(list(copies), len(rows)), row=np.tile(rows, len(copies)))


def _thinned(values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    total = values.shape[1]
    largest = LARGEST_PANEL * total
    sizes = np.geomspace(largest, min(largest, SMALLEST_PANEL), PANELS)
    panels = np.array([rng.permutation(total) < size for size in sizes])
    return np.where(panels[rng.integers(PANELS, size=len(values))], values, np.nan)


def _noisy(values: np.ndarray, model: AgeModel, rng: np.random.Generator) -> np.ndarray:
    site_sd = np.sqrt((model.loadings**2).sum(axis=1) + model.noise * model.real_share)
    amount = rng.uniform(0, MOST_NOISE, (len(values), 1))
    return np.asarray(values + amount * site_sd * rng.normal(size=values.shape))


def widening_features(checks: pd.DataFrame, age_range: list[float]) -> np.ndarray:
    """Describe what an interval's scale may depend on: age, CpGs measured and, last, misfit."""
    life = _life(checks, age_range)
    share = checks["share"].to_numpy().clip(_TINY)
    misfit = checks["misfit"].to_numpy().clip(*MISFIT_LIMITS)
    return np.c_[np.ones(len(life)), life, youth(checks, age_range), np.log(share), np.log(misfit)]


def lab_reach(checks: pd.DataFrame, age_range: list[float], lab_offset: float) -> np.ndarray:
    """Return the reach of an unknown laboratory's offset, whose SD in adults is `lab_offset`."""
    grown = np.interp(_life(checks, age_range), LAB_OFFSET_GROWTH, [0, 1])
    unlike = checks["misfit"].clip(*LAB_MISFIT_LIMITS) ** LAB_OFFSET_POWER
    return np.asarray(ndtri((1 + LEVEL) / 2) * lab_offset * grown * unlike)


def youth(checks: pd.DataFrame, age_range: list[float]) -> np.ndarray:
    """Return 1 for an estimate at the youngest trained age, fading to 0 soon after."""
    return np.exp(-_life(checks, age_range) / YOUTH_SCALE)


def _life(checks: pd.DataFrame, age_range: list[float]) -> np.ndarray:
    """Return how far through the trained ages each estimate lies, from 0 to 1."""
    return np.asarray(((checks["age"] - age_range[0]) / np.ptp(age_range)).clip(0, 1))


def fit_widening(features: np.ndarray, ratio: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Regress the 90th percentile of log(error / reach) on the features.

    The loss is smoothed, and a ridge steadies small cohorts.
    """
    target, weighted = np.log(ratio + _TINY), features.T * weight
    n_slopes = features.shape[1] - 1
    ridge = np.diag(np.r_[0, np.full(n_slopes, PENALTY)])
    solver = np.linalg.inv(weighted @ features + ridge)
    slopes = np.r_[np.quantile(target, LEVEL), np.zeros(n_slopes)]
    for _ in range(_STEPS):
        covered = (1 + np.tanh((features @ slopes - target) / SMOOTHING)) / 2
        slopes += solver @ (weighted @ (LEVEL - covered) - ridge @ slopes)
    # Neither fewer CpGs nor a worse fit may buy a narrower interval than the model's own.
    *on_age, on_share, on_misfit = slopes
    return np.array([*on_age, min(on_share, 0), max(on_misfit, 0)])


def with_youth_limited(slopes: np.ndarray) -> np.ndarray:
    """Apply `MOST_FOR_YOUTH` to the slopes on `widening_features`."""
    level, on_age, on_youth, *others = slopes
    return np.array([level, on_age, min(on_youth, np.log(MOST_FOR_YOUTH)), *others])


def conformal_step(ratio: np.ndarray, weight: np.ndarray, n_independent: int) -> float:
    """Return the log of the factor that makes intervals cover 90 % of new samples like these."""
    level = min(1, LEVEL * (1 + 1 / n_independent))
    return float(np.log(np.quantile(ratio, level, weights=weight, method="inverted_cdf") + _TINY))
