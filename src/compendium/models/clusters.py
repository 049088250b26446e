"""Choosing a pacemaker's CpGs: those that follow age tightly, and stray from it together."""

import warnings
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from compendium.cohorts.cohort import Cohort
from compendium.errors import InputError
from compendium.models.base import training_ages
from compendium.models.pacemaker import Pacemaker, Trend
from compendium.models.sites import choose_sites
from compendium.parallel import run_all

# The paper's cuts. Left to their defaults, they give way where they would keep too little.
_CORRELATION, _RESIDUAL, _CLUSTER_ERROR = 0.4, 0.025, 6.0
_FEWEST_SITES = 50
# The paper's residual cut kept 42 % of its candidates.
_SMALLEST_SHARE = 0.4


@dataclass(frozen=True, eq=False)
class Selection:
    """The record of `select_sites`.

    Attributes
    ----------
    candidates : DataFrame
        A row per CpG that passed the correlation cut: ``r``, ``residual``, and ``cluster``, which
        is −1 if it failed the residual cut.
    clusters : DataFrame
        A row per cluster big enough for a model: ``sites``, the fields of its `Trend`, ``merged``.
    settings : dict
        The cuts and the preference as they were applied.
    """

    candidates: pd.DataFrame
    clusters: pd.DataFrame
    settings: dict[str, float]

    @property
    def tight_sites(self) -> pd.Index:
        """The CpGs that passed both cuts."""
        return self.candidates.index[self.candidates["cluster"] >= 0]

    @property
    def sites(self) -> pd.Index:
        """The CpGs of the merged clusters, for the final pacemaker."""
        merged = self.clusters.index[self.clusters["merged"]]
        return self.candidates.index[self.candidates["cluster"].isin(merged)]

    def narrow(self, cohort: Cohort, *, merged: bool = True) -> Cohort:
        """Keep a cohort's CpGs of the `merged` clusters, or else all of the tight ones."""
        return replace(cohort, betas=cohort.betas[self.sites if merged else self.tight_sites])

    def trend(self, cluster: int) -> Trend:
        """Return the curve of one cluster's states against age."""
        return Trend(*self.clusters.loc[cluster, list(Trend._fields)])

    def counts(self) -> pd.Series:
        """Count what each step left."""
        return pd.Series(
            {
                "correlated CpGs": len(self.candidates),
                "tight CpGs": len(self.tight_sites),
                "clusters": self.candidates["cluster"].max() + 1,
                "clusters with a model": len(self.clusters),
                "merged clusters": self.clusters["merged"].sum(),
                "merged CpGs": len(self.sites),
            }
        )


def select_sites(
    betas: pd.DataFrame,
    age: ArrayLike,
    model: Pacemaker | None = None,
    *,
    min_correlation: float | None = None,
    max_residual: float | None = None,
    preference: float | None = None,
    min_cluster: int = 10,
    max_error: float | None = None,
    max_sites: int = 8000,
    random_state: int = 1,
) -> Selection:
    """Filter CpGs, cluster their residuals, fit a pacemaker to each cluster, and merge the best.

    A cut that is given is applied as it is. One left as None is the paper's, loosened only as far
    as the cohort needs.

    Parameters
    ----------
    betas, age
        The training samples.
    model : Pacemaker, optional
        What to fit to each cluster, on all of its CpGs.
    min_correlation : float, optional
        The least absolute correlation with age: 0.4, or whatever keeps 50 CpGs.
    max_residual : float, optional
        The largest mean distance from a straight line on age: 0.025, or whatever keeps 40 % of
        the correlated CpGs, and 50 of them.
    preference : float, optional
        Of affinity propagation; lower gives fewer clusters. By default the median similarity,
        which grows with the number of samples as the similarities do. The paper's is −2.5.
    min_cluster : int
        The fewest CpGs for which a cluster gets a model.
    max_error : float, optional
        The largest mean error of a merged cluster's trend: 6, or the best cluster's.
    max_sites : int
        Cluster only this many of the tightest CpGs. Memory is about 40 bytes times its square.
    """
    ages = training_ages(betas, age)
    r = choose_sites(betas, ages, None)
    if min_correlation is None:
        min_correlation = min(_CORRELATION, r.abs().iloc[:_FEWEST_SITES].min())
    r = r[r.abs() >= min_correlation]
    _check_enough(len(r), min_cluster, f"min_correlation={min_correlation:.3g}")

    residuals = line_residuals(betas[r.index].to_numpy(dtype=float), ages)
    error = np.nanmean(np.abs(residuals), axis=0)
    if max_residual is None:
        wanted = max(_FEWEST_SITES, round(_SMALLEST_SHARE * len(r)))
        max_residual = max(_RESIDUAL, np.sort(error)[:wanted].max())
    tight = np.argsort(error, kind="stable")[: min((error <= max_residual).sum(), max_sites)]
    _check_enough(len(tight), min_cluster, f"max_residual={max_residual:.3g}")

    labels = np.full(len(r), -1)
    labels[tight], preference = _propagate(
        residuals[:, tight], preference, min_cluster, random_state
    )
    sizes = pd.Series(labels[tight]).value_counts().sort_index().rename_axis("cluster")
    _check_enough(sizes.max(), min_cluster, f"preference={preference:.3g} in any one cluster")
    sizes = sizes[sizes >= min_cluster]

    fit = partial(_cluster_trend, clone(model or Pacemaker()).set_params(n_sites=None), ages)
    trends = run_all(fit, (betas[r.index[labels == label]] for label in sizes.index))
    clusters = sizes.to_frame("sites").join(pd.DataFrame(trends, sizes.index))
    best = clusters["mean_error"].min()
    max_error = max(_CLUSTER_ERROR, best) if max_error is None else max_error
    if best > max_error:
        raise InputError(
            f"None of the {len(clusters)} clusters has a mean error within max_error={max_error}; "
            f"the best has {best:.2f}. Raise it, or leave it to its default."
        )
    return Selection(
        r.to_frame().assign(residual=error, cluster=labels),
        clusters.assign(merged=clusters["mean_error"] <= max_error),
        {
            "min_correlation": float(min_correlation),
            "max_residual": float(max_residual),
            "preference": float(preference),
            "max_error": float(max_error),
        },
    )


def line_residuals(values: np.ndarray, age: np.ndarray) -> np.ndarray:
    """Return what a straight line on age leaves of each column, fitted around its gaps."""
    ages = np.where(np.isnan(values), np.nan, age[:, None])
    x, y = ages - np.nanmean(ages, axis=0), values - np.nanmean(values, axis=0)
    return np.asarray(y - x * (np.nansum(x * y, axis=0) / np.nansum(x * x, axis=0)))


def _propagate(
    residuals: np.ndarray, preference: float | None, min_cluster: int, random_state: int
) -> tuple[np.ndarray, float]:
    """Label the columns by affinity propagation on minus their squared distances."""
    from sklearn.cluster import affinity_propagation
    from sklearn.metrics import euclidean_distances

    similarity = -euclidean_distances(np.nan_to_num(residuals).T, squared=True)
    used = float(np.median(similarity)) if preference is None else preference
    # The messages can oscillate at the usual damping, and more of it calms them.
    for damping in 0.5, 0.9:
        try:
            with warnings.catch_warnings(action="error", category=ConvergenceWarning):
                _, labels = affinity_propagation(
                    similarity, preference=used, damping=damping, random_state=random_state
                )
        except ConvergenceWarning:
            continue
        # A small panel can fall into groups that are all too small. It is then one cluster.
        if preference is None and np.bincount(labels).max() < min_cluster:
            return np.zeros_like(labels), -np.inf
        return labels, used
    raise InputError(f"Affinity propagation did not settle at preference={used:.3g}. Try another.")


def _cluster_trend(model: Pacemaker, age: np.ndarray, betas: pd.DataFrame) -> Trend:
    return clone(model).fit(betas, age).trend


def _check_enough(left: int, needed: int, cut: str) -> None:
    if left < max(needed, 2):
        raise InputError(
            f"Only {left} CpGs are left by {cut}, and a cluster needs {max(needed, 2)}. "
            "Loosen that setting, leave it to its default, or lower min_cluster."
        )
