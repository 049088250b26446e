"""Step 3 of the joint clock: choosing the CpGs that tell most about age together."""

import numpy as np
import pandas as pd

from compendium.cohorts.age_correlation import age_sums, correlations
from compendium.models.joint.curves import basis
from compendium.models.joint.noise import Noise
from compendium.models.sites import column_blocks
from compendium.reading.probes import MIN_MEASURED, is_usable, none_usable

MAX_SITES = 3000
CANDIDATES = 1000
# A clock that keeps every CpG takes those that this share of the samples has.
MIN_MEASURED_TO_KEEP = 1 / 3
# The CpGs are to be precise at these points of the range of trained ages.
TARGET_AGES = (0.3, 0.5, 0.7)
_SLOPE_STEP = 0.01
_TINY = 1e-12


def screen(
    betas: pd.DataFrame, age: np.ndarray, training: np.ndarray, n_sites: int | None
) -> list[np.ndarray]:
    """List, for each row of `training`, the usable columns that correlate best with age in it.

    The last row marks the whole training set, and the others its folds.
    """
    needed = MIN_MEASURED_TO_KEEP if n_sites is None else MIN_MEASURED
    limit = MAX_SITES if n_sites is None else max(CANDIDATES, n_sites)
    counts, r2 = [np.empty((len(training), 0))], [np.empty((len(training), 0))]
    for block in column_blocks(betas.to_numpy()):
        sums = age_sums(block, age - age.mean(), training)
        counts.append(sums[0].copy())
        r2.append(correlations(sums) ** 2)
    usable = is_usable(betas.columns, np.hstack(counts), training.sum(axis=1)[:, None], needed)
    strength = np.where(usable, np.hstack(r2), np.nan)
    if np.isnan(strength[-1]).all() or np.isnan(strength[:-1]).all():
        raise none_usable(betas.shape[1], needed)
    return [np.argsort(-row)[: min(limit, np.isfinite(row).sum())] for row in strength]


def choose(coefficients: np.ndarray, noise: Noise, age: np.ndarray, n_sites: int) -> np.ndarray:
    """Return the columns that give the most precise age at `TARGET_AGES`, most useful first."""
    targets = age.min() + np.ptp(age) * np.array(TARGET_AGES)
    curves = basis(targets, age) @ coefficients
    slopes = basis(targets + _SLOPE_STEP * np.ptp(age), age) @ coefficients - curves
    stretched = noise.stretch * curves[len(targets) // 2]
    covariance = noise.shared + np.outer(stretched, stretched) + np.diag(noise.own)
    return select_forward(slopes, covariance, n_sites)


def select_forward(slopes: np.ndarray, covariance: np.ndarray, n_sites: int) -> np.ndarray:
    """Add, one by one, the CpG that most lowers the variance 1 / dᵀΣ⁻¹d, summed over rows d.

    Each step is a step of a Cholesky factorisation: it leaves the slopes and variances of the
    other CpGs, given the chosen ones.
    """
    variance = covariance.diagonal().copy()
    root = np.zeros((min(n_sites, len(variance)), len(variance)))
    information = np.full((len(slopes), 1), _TINY)
    chosen: list[int] = []
    for step in range(len(root)):
        gain = slopes**2 / variance.clip(_TINY)
        age_variance = (1 / (information + gain)).sum(axis=0)
        age_variance[chosen] = np.inf
        best = int(age_variance.argmin())
        chosen.append(best)

        sd = np.sqrt(variance[best])
        root[step] = (covariance[best] - root[:step, best] @ root[:step]) / sd
        signal = slopes[:, [best]] / sd
        information += signal**2
        slopes = slopes - signal * root[step]
        variance -= root[step] ** 2
    return np.array(chosen)
