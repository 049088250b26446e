"""The variation score: how widely a sample's CpGs spread over the ages."""

import numpy as np

_FINE_STEPS = 10


def variation_scores(distributions: np.ndarray, ages: np.ndarray) -> np.ndarray:
    """Return the standard deviation of each row, on the paper's ten times finer grid.

    With f a row interpolated at the fine ages a, the mean is μ = Σ f a / 10 and the variance is
    Σ f (a − μ)² / 10. As in the paper, f is not rescaled, so its mass is a little under one.
    """
    fine = np.linspace(ages[0], ages[-1], _FINE_STEPS * (len(ages) - 1) + 1)
    # Interpolation is linear, so each grid point's share of the three sums is fixed.
    interpolation = np.array([np.interp(fine, ages, point) for point in np.eye(len(ages))])
    powers = np.vander(fine, 3, increasing=True)
    mass, mean, mean_square = (distributions @ (interpolation @ powers / _FINE_STEPS)).T
    return np.asarray(np.sqrt(mean_square - 2 * mean**2 + mass * mean**2))
