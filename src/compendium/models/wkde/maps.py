"""Density maps of methylation against age, and the paper's ways of evening out the ages."""

from itertools import pairwise

import numpy as np

from compendium.errors import InputError

GRID_POINTS = 101
PERCENT = np.linspace(0, 100, GRID_POINTS)
BALANCES = ("all", "histogram", "conditional", "bins")
# Shares of the age axis. On the paper's axis they are 5-year bins to 90, and 85 years.
BIN_STARTS = np.arange(19) * 5 / 100
_HISTOGRAM_LIMIT = 0.85


def bandwidth(values: np.ndarray) -> float:
    """Return R's normal-reference bandwidth: σ = 1.06 · min(SD, IQR / 1.34) · n^(−1/5).

    Where the quartiles coincide, as at a CpG that mostly reads zero, R stops. This takes the SD.
    """
    lower, upper = np.percentile(values, [25, 75])
    spread = min(values.std(ddof=1), (upper - lower) / 1.34 or np.inf)
    return float(1.06 * spread * len(values) ** -0.2)


def kde2d(x: np.ndarray, y: np.ndarray, x_grid: np.ndarray, y_grid: np.ndarray) -> np.ndarray:
    """Estimate a density on a grid as R's ``MASS::kde2d`` does, with x as the first index.

    The density at (u, v) is the mean over points of φ((u − x) / σx) φ((v − y) / σy) / (σx σy).
    """
    return _kernels(x, x_grid) @ _kernels(y, y_grid).T / len(x)


def _kernels(values: np.ndarray, grid: np.ndarray) -> np.ndarray:
    if len(values) < 2 or not np.isfinite(values).all():
        raise InputError("A density needs at least two points, with no gaps or infinities.")
    if not np.ptp(values):
        raise InputError(f"All {len(values):,} values equal {values[0]:g}. Leave the CpG out.")
    sigma = bandwidth(values)
    return np.exp(-0.5 * ((grid[:, None] - values) / sigma) ** 2) / (sigma * np.sqrt(2 * np.pi))


def age_grid(oldest: float) -> np.ndarray:
    """Return the paper's axis of 0 to 100 years, or one to scale for another lifespan."""
    return np.linspace(0, 100 if 20 <= oldest <= 110 else 1.1 * oldest, GRID_POINTS)


def age_bins(age: np.ndarray, grid: np.ndarray) -> np.ndarray:
    """Number each age by its bin; the last bin is open-ended."""
    return np.digitize(age, (BIN_STARTS[1:] * grid[-1]).round(9))


def bin_names(grid: np.ndarray) -> list[str]:
    """Name each bin by its ages, from ``0–5`` to ``90+``."""
    starts = BIN_STARTS * grid[-1]
    closed = [f"{start:.3g}–{end:.3g}" for start, end in pairwise(starts)]
    return [*closed, f"{starts[-1]:.3g}+"]


def samples_for_maps(
    age: np.ndarray, grid: np.ndarray, balance: str, per_bin: int, rng: np.random.Generator
) -> np.ndarray:
    """Pick the rows from which maps are built. A bin with too few people gives all that it has."""
    if balance == "histogram":
        return np.flatnonzero(age <= _HISTOGRAM_LIMIT * grid[-1])
    if balance == "bins":
        bins = age_bins(age, grid)
        drawn = [rng.permutation(np.flatnonzero(bins == b))[:per_bin] for b in np.unique(bins)]
        return np.sort(np.concatenate(drawn))
    return np.arange(len(age))


def density_map(age: np.ndarray, beta: np.ndarray, grid: np.ndarray, balance: str) -> np.ndarray:
    """Return one CpG's map, ages × percent methylation, from the samples that measured it."""
    measured = ~np.isnan(beta)
    age = age[measured]
    density = kde2d(age, 100 * beta[measured], grid, PERCENT)
    if balance == "histogram":
        divisor = np.bincount(np.rint(age.clip(0) / grid[1]).astype(int), minlength=GRID_POINTS)
    elif balance == "conditional":
        divisor = density.sum(axis=1)
    else:
        return density
    return np.divide(
        density, divisor[:, None], out=np.zeros_like(density), where=divisor[:, None] > 0
    )
