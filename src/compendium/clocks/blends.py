"""Finding samples that are the mean of a cohort, or half and half of two of its samples."""

import numpy as np
import pandas as pd

_SITES = (20, 500)
# The search takes time with the square of the number of samples.
_SAMPLES = (5, 3000)
# Each is a distance as a share of the usual one. Real samples stay well above both.
_NEAR_MEAN = 0.25
_NEAR_MIDPOINT = 0.15


def blended_samples(betas: pd.DataFrame) -> dict[str, str]:
    """Say of each such sample what it looks like."""
    if not _SAMPLES[0] <= len(betas) <= _SAMPLES[1]:
        return {}
    values = betas.iloc[:, :: 1 + betas.shape[1] // _SITES[1]].to_numpy(dtype=float)
    values = values[:, np.isnan(values).mean(axis=0) < 0.05]
    if values.shape[1] < _SITES[0]:
        return {}
    centred = np.nan_to_num(values - np.nanmean(values, axis=0))
    # Noise is what a blend shares with its sources and a real sample shares with nobody.
    noise = _without_main_components(centred)
    products = noise @ noise.T
    squares = np.diag(products)
    found = {}
    for row, (first, second) in _midpoints(products).items():
        found[betas.index[row]] = f"half {betas.index[first]}, half {betas.index[second]}"
    from_mean = np.linalg.norm(centred, axis=1)
    near = (from_mean < _NEAR_MEAN * np.median(from_mean)) & (
        squares < _NEAR_MEAN**2 * np.median(squares)
    )
    mostly_measured = np.isnan(values).mean(axis=1) < 0.5
    return found | dict.fromkeys(betas.index[near & mostly_measured], "the mean of all")


def _without_main_components(centred: np.ndarray) -> np.ndarray:
    """Remove the strongest pattern, usually age, along which real samples lie between others."""
    direction = centred[np.linalg.norm(centred, axis=1).argmax()]
    for _ in range(10):
        direction = centred.T @ (centred @ direction)
        direction /= np.linalg.norm(direction) or 1
    return np.asarray(centred - np.outer(centred @ direction, direction))


def _midpoints(products: np.ndarray) -> dict[int, tuple[int, int]]:
    """Find the samples that lie halfway between the one most like them and another."""
    rows = np.arange(len(products))
    distances = np.add.outer(np.diag(products), np.diag(products)) - 2 * products
    likeness = products / np.sqrt(np.diag(products)).clip(1e-9)
    np.fill_diagonal(likeness, -np.inf)
    first = likeness.argmax(axis=1)
    to_first = distances[rows, first]
    # Apollonius's theorem gives the squared distance to each midpoint.
    to_midpoint = (to_first[:, None] + distances) / 2 - distances[first] / 4
    to_midpoint[rows, rows] = np.inf
    second = to_midpoint.argmin(axis=1)
    near = (to_midpoint[rows, second] < _NEAR_MIDPOINT**2 * to_first) & (to_first > 1e-9)
    return {int(row): (first[row], second[row]) for row in np.flatnonzero(near)}
