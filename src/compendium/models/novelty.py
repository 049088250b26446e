"""Telling whether a sample looks like training samples of its predicted age."""

import numpy as np

from compendium.cohorts.age_correlation import age_sums, correlations
from compendium.models.trend import root_age

# The samples of other blood studies typically lie at 1 to 2, and random values near 7.
LIMIT = 3.0
_MOST_SITES = 100
# Laboratories differ by this much even at a CpG that is constant within one.
_BATCH_SD = 0.02
# Ages count from a year before birth, so that fetal ones have a root too.
_OFFSET = 1


def watched(n_sites: int) -> slice:
    """Pick enough of a clock's CpGs to judge by."""
    return slice(None, None, -(-n_sites // _MOST_SITES))


def fit_profile(values: np.ndarray, age: np.ndarray) -> np.ndarray:
    """Regress each CpG on √age, and return rows of intercepts, slopes and residual SDs."""
    sums = age_sums(values, root_age(age, _OFFSET), np.ones((1, len(age)), bool))[:, 0]
    n, y, yy, x, _, xx = sums
    r, sd_x = np.nan_to_num(correlations(sums)), np.sqrt((xx / n - (x / n) ** 2).clip(0))
    slope = r * sd_x / np.sqrt((yy / n - (y / n) ** 2).clip(1e-12))
    residual = sd_x * np.sqrt((1 - r**2).clip(0))
    return np.array([(x - slope * y) / n, slope, np.hypot(residual, _BATCH_SD)])


def distances(profile: np.ndarray, values: np.ndarray, age: np.ndarray) -> np.ndarray:
    """Return each sample's root-mean-square distance from the lines at its age, in SDs."""
    intercept, slope, sd = profile
    z = (values - intercept - np.outer(root_age(age, _OFFSET), slope)) / sd
    return np.asarray(np.sqrt(np.nansum(z**2, axis=1) / np.isfinite(z).sum(axis=1).clip(1)))
