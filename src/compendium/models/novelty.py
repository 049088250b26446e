"""Telling whether a sample looks like training samples of its predicted age."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from compendium.cohorts.age_correlation import age_sums, correlations
from compendium.models.trend import root_age

# The samples of other blood studies typically lie at 1 to 2, and random values near 7.
LIMIT = 3.0
# Under one in a hundred real bloods lies outside these levels.
_USUAL_LEVELS = (0.86, 1.25)
_LEVEL_ERRORS = 2
# Without the covariance, departures that CpGs share pass for a level.
_UNKNOWN_LEVEL_SD = 0.08
# A person is almost never this much closer to the lines than is typical. An average of many is.
_TOO_CLOSE = 0.33
_FEWEST_FOR_LEVEL = 5
_FEWEST_FOR_CLOSENESS = 12
_MOST_SITES = 100
# Laboratories differ by this much even at a CpG that is constant within one.
_BATCH_SD = 0.02
# Ages count from a year before birth, so that fetal ones have a root too.
_OFFSET = 1
_TINY = 1e-9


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


def fit_covariance(profile: np.ndarray, values: np.ndarray, age: np.ndarray) -> np.ndarray:
    """Return how the departures from the lines vary together."""
    departures = np.nan_to_num(_departures(profile, values, age))
    return np.asarray(departures.T @ departures / len(age))


def assumed_covariance(profile: np.ndarray) -> np.ndarray:
    """Stand in for the covariance, which the first release did not save."""
    intercept, _, sd = profile
    shared = _UNKNOWN_LEVEL_SD * intercept
    return np.asarray(np.diag(sd**2 - _BATCH_SD**2) + np.outer(shared, shared))


def distances(profile: np.ndarray, values: np.ndarray, age: np.ndarray) -> np.ndarray:
    """Return each sample's root-mean-square distance from the lines at its age, in SDs."""
    z = _departures(profile, values, age) / profile[2]
    return np.asarray(np.sqrt(np.nansum(z**2, axis=1) / np.isfinite(z).sum(axis=1).clip(1)))


def rescaled_or_too_close(
    profile: np.ndarray, covariance: np.ndarray, values: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Mark the samples whose values all share a factor, and those that hardly depart at all.

    Each sample is fitted as ``level × (intercepts + slopes × √age)`` by generalised least squares.
    A factor moves the predicted age, so the age is left free here.
    """
    rescaled, too_close = np.zeros((2, len(values)), bool)
    for measured, rows in _by_gaps(values):
        if measured.sum() < _FEWEST_FOR_LEVEL:
            continue
        level, error, closeness = _fit_level(
            profile[:2, measured].T,
            covariance[np.ix_(measured, measured)],
            values[rows][:, measured],
        )
        unusual = (level < _USUAL_LEVELS[0]) | (level > _USUAL_LEVELS[1])
        rescaled[rows] = unusual & (np.abs(level - 1) > _LEVEL_ERRORS * error)
        too_close[rows] = (closeness < _TOO_CLOSE) & (measured.sum() >= _FEWEST_FOR_CLOSENESS)
    return rescaled, too_close


def _fit_level(
    lines: np.ndarray, covariance: np.ndarray, values: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Give each sample's level, its standard error, and its scatter as a share of the typical."""
    n_sites = len(lines)
    precision = np.linalg.inv(covariance + _BATCH_SD**2 * np.eye(n_sites))
    uncertainty = np.linalg.inv(lines.T @ precision @ lines + _TINY * np.eye(2))
    coefficients = values @ precision @ lines @ uncertainty
    left = values - coefficients @ lines.T
    scatter = ((left @ precision) * left).sum(axis=1).clip(0) / (n_sites - 2)
    typical = max((precision * covariance).sum() / n_sites, _TINY)
    error = np.sqrt(uncertainty[0, 0] * scatter.clip(1))
    return coefficients[:, 0], error, np.sqrt(scatter / typical)


def _by_gaps(values: np.ndarray) -> Iterator[tuple[np.ndarray, list[int]]]:
    """Yield each set of measured CpGs, with the samples that have just those."""
    measured = ~np.isnan(values)
    groups = defaultdict(list)
    for row, pattern in enumerate(measured):
        groups[pattern.tobytes()].append(row)
    for rows in groups.values():
        yield measured[rows[0]], rows


def _departures(profile: np.ndarray, values: np.ndarray, age: np.ndarray) -> np.ndarray:
    intercept, slope, _ = profile
    return np.asarray(values - intercept - np.outer(root_age(age, _OFFSET), slope))
