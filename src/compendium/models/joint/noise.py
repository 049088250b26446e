"""Step 2 of the joint clock: Σ, the covariance of a new study's departures from the curves."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh

from compendium.models.joint.curves import Curves

# With this many samples, the correlations between CpGs are believed by half.
HALF_TRUST_SAMPLES = 40
# The share of each CpG's variance that is added to the diagonal, however many samples there are.
RIDGE = 0.05
# A new study adds this much of the covariance of the training studies' offsets...
SHARED_OFFSET_WEIGHT = 0.5
# ...and this much of their variance at each CpG alone, since it will differ in ways of its own.
OWN_OFFSET_WEIGHT = 1.5
# In SDs of a typical CpG: a shift of the whole sample (0.02 on an array), a stretch of it about
# one half (7 %), and the least noise that any CpG has.
SHIFT_SD = 0.5
STRETCH_SD = 1.75
FLOOR_SD = 1 / 8
SMALLEST_TYPICAL_SD = 1e-3
# A CpG that a larger share of the samples lacks is taken to be missing from whole studies.
PATCHY_SHARE = 0.2
PATCHY_PENALTY = 2
MOST_FACTORS = 100


class Noise(NamedTuple):
    """Σ = `shared` + diag(`own`). `stretch` is the SD of a sample's gain."""

    shared: np.ndarray
    own: np.ndarray
    stretch: float


def estimate_noise(curves: Curves) -> Noise:
    """Add up the noise within studies, that between them, and a shift of the whole sample."""
    within = curves.residuals.T @ curves.residuals
    between = curves.offsets.T @ curves.offsets / max(1, len(curves.offsets) - 1)
    typical_sd = max(float(np.sqrt(np.median(within.diagonal()))), SMALLEST_TYPICAL_SD)
    doubt = HALF_TRUST_SAMPLES / (HALF_TRUST_SAMPLES + len(curves.residuals))

    shared = (1 - doubt) * within + SHARED_OFFSET_WEIGHT * between + (SHIFT_SD * typical_sd) ** 2
    own = (
        (doubt + RIDGE) * within.diagonal()
        + OWN_OFFSET_WEIGHT * _moderated(between.diagonal(), within.diagonal())
        + (FLOOR_SD * typical_sd) ** 2
    )
    return Noise(shared, own, STRETCH_SD * typical_sd)


def _moderated(between: np.ndarray, within: np.ndarray) -> np.ndarray:
    """Average each CpG's variance between studies with what is usual for its variance within.

    Among a few studies, some CpGs are steady by luck, and would get too much weight.
    """
    usual = within * between.sum() / max(within.sum(), SMALLEST_TYPICAL_SD**2)
    return np.asarray((between + usual) / 2)


def patchiness(variance: np.ndarray, absent: np.ndarray) -> np.ndarray:
    """Return the variance to add to CpGs that whole studies lack, which have met fewer batches."""
    odds = absent / (1 - absent)
    return np.where(absent > PATCHY_SHARE, PATCHY_PENALTY * odds * variance, 0)


def factorise(shared: np.ndarray, own: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Write Σ as LLᵀ + a diagonal, weakest factor first. It is exact up to `MOST_FACTORS` CpGs."""
    total = shared.diagonal() + own
    sd = np.sqrt(total)
    variances, directions = leading(shared / np.outer(sd, sd), min(len(sd), MOST_FACTORS))
    loadings = sd[:, None] * directions * np.sqrt(variances.clip(0))
    return loadings, total - (loadings**2).sum(axis=1)


def leading(matrix: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the largest eigenvalues of a symmetric matrix, and their vectors."""
    variances, directions = eigh(matrix, subset_by_index=[len(matrix) - count, len(matrix) - 1])
    return variances, directions
