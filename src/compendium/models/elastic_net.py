"""The usual clock: age as a penalised weighted sum of CpGs, fitted on whole arrays."""

import warnings
from functools import partial

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning

from compendium.errors import InputError
from compendium.models.base import Clock
from compendium.models.sites import column_blocks
from compendium.parallel import run_all
from compendium.reading.probes import is_usable, none_usable

# scikit-learn's range of penalties, in fewer steps: the error hardly changes within one.
_PATH = np.geomspace(1, 1e-3, 19)
# A fit that only scores a penalty, or starts the next fit, can be this rough.
_ROUGH_TOLERANCE = 1e-3
_MAX_GAP_YEARS = 2.0


class ElasticNetClock(Clock):
    """Elastic-net regression of age on CpGs, with the penalty chosen by cross-validation.

    The objective is that of scikit-learn's ``ElasticNet``, on unscaled beta values. Probes that
    follow sex or genotype, or were measured in under 80 % of the samples, are left out. Other
    gaps in training take the CpG's mean.

    At prediction, a missing CpG is taken to be typical of the age that the others give. A sample
    gets no age if that is expected to move it by more than two years (root mean square).

    Parameters
    ----------
    n_sites : int, optional
        Offer the net only this many CpGs, the most correlated with age.
    l1_ratio : float
        The lasso's share of the penalty.
    min_variance : float
        Leave out CpGs whose variance is no more than this.
    folds : int
        Samples are dealt to this many folds in order of age, so that each covers all ages.
    alpha : float, optional
        Use this penalty, without cross-validation.

    Attributes
    ----------
    alpha_ : float
        The penalty.
    mean_age_, weights_, means_
        Age is ``mean_age_ + (betas[sites_] - means_) @ weights_``.
    slopes_, spreads_ : ndarray
        Each CpG's change per year of predicted age, and its standard deviation about that line.
    """

    def __init__(
        self,
        n_sites: int | None = None,
        *,
        l1_ratio: float = 0.75,
        min_variance: float = 0.001,
        folds: int = 5,
        alpha: float | None = None,
    ) -> None:
        self.n_sites = n_sites
        self.l1_ratio = l1_ratio
        self.min_variance = min_variance
        self.folds = folds
        self.alpha = alpha

    def _fit(self, betas: pd.DataFrame, age: np.ndarray, study: np.ndarray | None) -> None:
        if not 0 < self.l1_ratio <= 1:
            raise InputError(f"l1_ratio must be above 0 and at most 1, not {self.l1_ratio}.")
        for name in ["n_sites", "alpha"]:
            if (given := getattr(self, name)) is not None and not given > 0:
                raise InputError(f"{name} must be above 0, not {given}.")
        means, rows = _candidates(betas, self.min_variance)
        pull = np.abs(rows @ (age - age.mean()).astype(rows.dtype)) / len(age)
        if self.n_sites is not None:
            best = np.argsort(-(pull**2) / np.einsum("ij,ij->i", rows, rows))[: self.n_sites]
            means, rows, pull = means.iloc[best], rows[best], pull[best]
        alphas = float(pull.max()) / self.l1_ratio * _PATH
        self.alpha_ = self.alpha or self._best_alpha(rows, age, alphas)
        if self.alpha_ >= alphas[0]:
            raise InputError(
                f"At a penalty of {self.alpha_:.3g}, none of the {len(rows):,} CpGs helps to "
                "predict age. Check that the ages belong to these samples, or train on more."
            )
        alphas = np.append(alphas[alphas > self.alpha_], self.alpha_)
        weights, _ = _path(rows, age, self.l1_ratio, alphas, np.zeros(len(age), bool))
        used = np.flatnonzero(weights)
        self.sites_, self.means_ = means.index[used].to_numpy(), means.to_numpy()[used]
        self.mean_age_, self.weights_ = float(age.mean()), weights[used].astype(float)
        fitted = self.weights_ @ rows[used]
        self.slopes_ = rows[used] @ fitted / (fitted @ fitted)
        self.spreads_ = (rows[used] - np.outer(self.slopes_, fitted)).std(axis=1)

    def _best_alpha(self, rows: np.ndarray, age: np.ndarray, alphas: np.ndarray) -> float:
        if not 2 <= self.folds <= len(age):
            raise InputError(
                f"Cross-validation needs at least 2 folds and a sample for each, not {self.folds} "
                f"folds and {len(age):,} samples."
            )
        fold = np.argsort(np.argsort(age, kind="stable")) % self.folds
        work = partial(_path, rows, age, self.l1_ratio, alphas)
        fits = run_all(work, [fold == number for number in range(self.folds)])
        return float(alphas[np.argmin(sum(errors for _, errors in fits))])

    def _estimate(self, values: np.ndarray) -> dict[str, np.ndarray]:
        # Filling gaps with means would pull every age towards the mean age, by the missing share.
        years = np.nansum((values - self.means_) * self.weights_, axis=1)
        return {"predicted_age": self.mean_age_ + years / self._share(~np.isnan(values))}

    def _has_enough(self, measured: np.ndarray) -> np.ndarray:
        noise = np.sqrt(~measured @ (self.weights_ * self.spreads_) ** 2)
        return np.asarray(noise / self._share(measured) <= _MAX_GAP_YEARS)

    def _share(self, measured: np.ndarray) -> np.ndarray:
        """Return the part of a predicted year that the measured CpGs carry; NaN if under half."""
        share = 1 - ~measured @ (self.weights_ * self.slopes_)
        return np.where(share >= 0.5, share, np.nan)


def _candidates(betas: pd.DataFrame, min_variance: float) -> tuple[pd.Series, np.ndarray]:
    """Return the means of the CpGs that pass the filters, and a centred row for each."""
    kept = np.empty(betas.shape[1], bool)
    means = np.empty(len(kept))
    # The rows that are never written take no memory.
    rows = np.empty(betas.shape[::-1], np.float32)
    start = filled = 0
    for block in column_blocks(betas.to_numpy()):
        here = slice(start, start + block.shape[1])
        gaps = np.isnan(block)
        counts = np.maximum(len(block) - gaps.sum(axis=0), 1)
        block[gaps] = 0
        means[here] = block.sum(axis=0) / counts
        block -= means[here]
        block[gaps] = 0
        variance = np.einsum("ij,ij->j", block, block) / counts
        # Rounding gives even a constant CpG some variance.
        varies = variance > max(min_variance, 1e-20)
        kept[here] = varies & is_usable(betas.columns[here], counts, len(block))
        passed = block.T[kept[here]]
        rows[filled : filled + len(passed)] = passed
        start, filled = here.stop, filled + len(passed)
    if not filled:
        raise none_usable(len(kept), varies=f"have a variance above {min_variance} (min_variance)")
    return pd.Series(means, betas.columns)[kept], rows[:filled]


def _path(
    rows: np.ndarray, age: np.ndarray, l1_ratio: float, alphas: np.ndarray, held_out: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the weights at the last penalty, and the held-out squared error at each.

    A weight stays at zero unless its CpG's covariance with the residuals, its pull, exceeds the
    lasso penalty. So the solver gets a small working set, which grows until no CpG outside it
    pulls that hard. Folds share `rows`, and only a working set is ever copied.
    """
    train = ~held_out
    target = (age - age[train].mean()).astype(rows.dtype)
    weights, errors = np.zeros(len(rows), rows.dtype), []
    pull = np.abs(rows @ (target * train))
    for alpha in alphas:
        tol = _ROUGH_TOLERANCE if held_out.any() or alpha > alphas[-1] else 1e-5
        working = weights != 0
        while True:
            room = min(len(rows), max(100, working.sum() // 2))
            working[np.argpartition(np.where(working, 0, -pull), room - 1)[:room]] = True
            chosen = rows[working]
            # Unlike a mask, this leaves each CpG contiguous, which the solver would copy to get.
            centred = chosen.compress(train, axis=1)
            means = centred.mean(axis=1)
            centred -= means[:, None]
            found = descend(centred.T, target[train], alpha, l1_ratio, weights[working], tol)
            weights[working] = found
            residuals = target - (found @ chosen - found @ means)
            pull = np.abs(rows @ (residuals * train))
            if not (pull[~working] > alpha * l1_ratio * train.sum()).any():
                break
        errors.append(np.sum(residuals[held_out] ** 2))
    return weights, np.array(errors)


def descend(
    values: np.ndarray,
    target: np.ndarray,
    alpha: float,
    l1_ratio: float,
    start: np.ndarray | None = None,
    tol: float = 1e-4,
    max_iter: int = 1000,
) -> np.ndarray:
    """Return the weights for centred samples × CpGs, by scikit-learn's coordinate descent."""
    from sklearn.linear_model import enet_path

    with (
        config_context(skip_parameter_validation=True),
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
    ):
        _, weights, _ = enet_path(
            np.asfortranarray(values),
            target.astype(values.dtype),
            alphas=[alpha],
            l1_ratio=l1_ratio,
            coef_init=start,
            tol=tol,
            max_iter=max_iter,
            # A fixed order crawls among correlated CpGs.
            selection="random",
            random_state=0,
            precompute=False,
            check_input=False,
        )
    return np.asarray(weights[:, 0])
