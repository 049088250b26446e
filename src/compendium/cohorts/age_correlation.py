"""Each CpG's correlation with age, from sums that add up over blocks of samples."""

import numpy as np


def age_sums(values: np.ndarray, age: np.ndarray, sets: np.ndarray) -> np.ndarray:
    """Sum 1, y, y², x, xy and x² over the measured values x of samples × CpGs, with y the age.

    `sets` marks, as sets × samples, who counts. The result is 6 × sets × CpGs. Ages centred on
    zero keep the rounding small.
    """
    measured = ~np.isnan(values)
    x, powers = np.where(measured, values, 0), np.r_[sets * 1.0, sets * age, sets * age**2]
    sums = [
        powers @ measured.astype(float),
        powers[: 2 * len(sets)] @ x,
        powers[: len(sets)] @ x**2,
    ]
    return np.vstack(sums).reshape(6, len(sets), values.shape[1])


def correlations(sums: np.ndarray) -> np.ndarray:
    """Turn `age_sums` into Pearson's r, which is NaN where the CpG or the age does not vary."""
    n, y, yy, x, xy, xx = sums
    spread_x, spread_y = n * xx - x**2, n * yy - y**2
    # Rounding leaves a constant a tiny spread, and so an arbitrary correlation.
    varies = (spread_x > 1e-12 * n * xx) & (spread_y > 1e-12 * n * yy)
    return np.asarray((n * xy - x * y) / np.sqrt(np.where(varies, spread_x * spread_y, np.nan)))
