"""The rules that judge one array by its signals."""

import numpy as np
from numpy.typing import ArrayLike

from compendium.reading.sex_words import FEMALE, MALE

# Good arrays fail at about 1 % of their probes or fewer.
MOST_FAILED = 0.05
# The pacemaker paper's rule, with the line to the digits of its authors' code.
MIN_INTENSITY, MAX_GAP = 10.5, 0.4
_SLOPE, _INTERCEPT = 0.6673252, 3.71840352
# minfi's cut-off for log₂ of the median signal on Y over that on X.
SEX_CUTOFF = -2.0
FEWEST_SEX_PROBES = 10
NO_CALL = "-"
# A genotype's betas gather near 0, 0.5 and 1. Between these, no call is made.
_GENOTYPE_EDGES = (0.25, 0.33, 0.67, 0.75)
_GENOTYPE_LETTERS = np.array(["A", NO_CALL, "H", NO_CALL, "B"])


def log_median(signals: ArrayLike) -> float:
    """Return log₂ of the median signal, which counts as at least 1. NaN if there is none."""
    signals = np.asarray(signals, float)
    if signals.size == 0:
        return np.nan
    # Partitioning at one place is several times faster than np.median, which does so at three.
    half = signals.size // 2
    ordered = np.partition(signals, half)
    median = ordered[half] if signals.size % 2 else (ordered[:half].max() + ordered[half]) / 2
    return float(np.log2(max(median, 1)))


def intensity_gap(log_methylated: ArrayLike, log_unmethylated: ArrayLike) -> np.ndarray:
    """How far the unmethylated median lies above the line that good 450K bloods follow."""
    return np.asarray(log_unmethylated) - (_SLOPE * np.asarray(log_methylated) + _INTERCEPT)


def passes_intensity(
    log_methylated: ArrayLike,
    log_unmethylated: ArrayLike,
    min_intensity: float = MIN_INTENSITY,
    max_gap: float = MAX_GAP,
) -> np.ndarray:
    """Whether an array is bright enough, and close enough to that line."""
    gap = intensity_gap(log_methylated, log_unmethylated)
    return (np.asarray(log_methylated) >= min_intensity) & (np.abs(gap) < max_gap)


def sex_by_brightness(log_x: float, log_y: float, cutoff: float = SEX_CUTOFF) -> str | None:
    """Tell sex from log₂ of the median total signal on X and on Y. None if either is unknown."""
    if np.isnan(gap := log_y - log_x):
        return None
    return FEMALE if gap < cutoff else MALE


def fingerprint(genotype_betas: np.ndarray) -> str | None:
    """Write the betas of the genotype probes as letters. None if none was measured."""
    if (unmeasured := np.isnan(genotype_betas)).all():
        return None
    letters = _GENOTYPE_LETTERS[np.digitize(genotype_betas, _GENOTYPE_EDGES)]
    return "".join(np.where(unmeasured, NO_CALL, letters))
