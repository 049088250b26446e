"""Standard errors that trust neither equal spread nor independence within clusters.

An estimate is a weighted sum of the outcomes. Its variance is found by adding up, over clusters,
the square of a weighted sum of their residuals. With few clusters or a small group that sum is
itself uncertain, and Satterthwaite's degrees of freedom say by how much (Bell and McCaffrey 2002;
Pustejovsky and Tipton 2018).

Throughout, `basis` is samples × orthonormal columns that span the design, `weights` is samples ×
estimates, and `clusters` numbers each sample's cluster.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

_ROUNDING = 1e-8


class Errors(NamedTuple):
    """For each estimate: its standard error, degrees of freedom, and the clustering used."""

    error: np.ndarray
    df: np.ndarray
    cluster: np.ndarray


def leave_out_weights(basis: np.ndarray, weights: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """Return weights whose sum with a cluster's residuals is the shift from leaving it out.

    They give HC3 errors where each sample stands alone, and else CR3. An estimate that could not
    be made without some cluster gets NaN.
    """
    result = np.empty_like(weights)
    lost = np.zeros(weights.shape[1])
    for members in _members_by_size(clusters):
        if members.shape[1] == 1:
            directions = np.ones((len(members), 1, 1))
            leverage = np.sum(basis[members] ** 2, axis=-1)
        else:
            directions, singular, _ = np.linalg.svd(basis[members], full_matrices=False)
            leverage = singular**2
        parts = directions.mT @ weights[members]
        only_here = leverage > 1 - _ROUNDING
        lost += np.sum(parts[only_here] ** 2, axis=0)
        result[members] = directions @ (
            parts / np.where(only_here, np.inf, 1 - leverage)[..., None]
        )
    return np.where(lost > _ROUNDING * np.sum(weights**2, axis=0), np.nan, result)


def satterthwaite(
    basis: np.ndarray, weights: np.ndarray, clusters: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the mean and degrees of freedom of one estimate's variance, if errors are N(0, 1).

    Here `weights` has one value per sample. It and `basis` may have leading axes, for many models.
    """
    whole = cluster_sums(weights[..., None] ** 2, clusters)[..., 0]
    absorbed = cluster_sums(weights[..., None] * basis, clusters)
    fitted = np.sum(absorbed**2, axis=-1)
    mean = np.sum(whole - fitted, axis=-1)
    between_clusters = np.sum((absorbed.mT @ absorbed) ** 2, axis=(-1, -2))
    half_variance = np.sum(whole * (whole - 2 * fitted), axis=-1) + between_clusters
    return mean, mean**2 / half_variance


def most_cautious(candidates: dict[str, tuple[np.ndarray, np.ndarray]]) -> Errors:
    """Of the errors and degrees of freedom by each clustering, take those with the widest limits.

    There are several only where clusterings cross, as people and plates may.
    """
    errors, df = np.array(list(candidates.values())).swapaxes(0, 1)
    widest = np.argmax(stdtrit(df, 0.975) * errors, axis=0)
    estimates = np.arange(len(widest))
    names = np.array(list(candidates), object)
    return Errors(errors[widest, estimates], df[widest, estimates], names[widest])


def cluster_sums(values: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """Add up the rows of each cluster, in … × samples × columns."""
    order, starts, _ = _sorted_runs(clusters)
    if len(starts) == len(clusters):
        return values
    return np.asarray(np.add.reduceat(values[..., order, :], starts, axis=-2))


def _members_by_size(clusters: np.ndarray) -> list[np.ndarray]:
    """Return a table of clusters × members for each size, so that each size is one batch."""
    order, starts, sizes = _sorted_runs(clusters)
    return [order[starts[sizes == size, None] + np.arange(size)] for size in np.unique(sizes)]


def _sorted_runs(clusters: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    order = np.argsort(clusters, kind="stable")
    starts = np.flatnonzero(np.diff(clusters[order], prepend=-1))
    return order, starts, np.diff(starts, append=len(clusters))
