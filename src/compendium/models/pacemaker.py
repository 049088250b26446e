"""The epigenetic pacemaker: every CpG moves at its own rate along one hidden state."""

from functools import partial
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import clone

from compendium.errors import InputError
from compendium.models.base import Clock, per_sample
from compendium.models.remarks import Concern, with_remark
from compendium.models.sites import choose_sites
from compendium.models.trend import Trend, fit_trend
from compendium.parallel import run_all

DEFAULT_SITES = 30
# A state's variance is inversely proportional to the sum of its CpGs' squared rates.
_MIN_INFORMATION = 0.5
# Below this, an age read off the trend has a larger error than guessing the mean age.
_MIN_TREND_R2 = 0.5


def fit_lines(
    values: np.ndarray,
    age: np.ndarray,
    zero_sum: bool = False,
    tol: float = 1e-5,
    max_iter: int = 100,
) -> tuple[np.ndarray, np.ndarray]:
    """Return each CpG's rate and intercept, by least squares on lines and on states in turn.

    A round is two products with the matrix, and its errors follow from the same sums. A sum
    over the measured cells is the whole sum less that over the gaps.
    """
    missing = np.isnan(values)
    gaps = sparse.csr_array(missing, dtype=float) if missing.any() else None
    if gaps is not None:
        values = np.where(missing, 0, values)

    def over_samples(terms: np.ndarray) -> np.ndarray:
        return np.asarray(terms.sum() - (0 if gaps is None else terms @ gaps))

    def over_sites(terms: np.ndarray) -> np.ndarray:
        return np.asarray(terms.sum() - (0 if gaps is None else gaps @ terms))

    ones = np.ones(len(values))
    counts, flat = over_samples(ones), values.ravel("K")
    means = _ratio(ones @ values, counts)
    total = flat @ flat - np.sum(counts * means**2)
    cells = flat.size - (0 if gaps is None else gaps.nnz)
    states = age
    for _ in range(max_iter):
        mean_state = _ratio(over_samples(states), counts)
        spread = over_samples(states**2) - counts * mean_state**2
        products = states @ values - counts * means * mean_state
        rates = _ratio(products, spread)
        if zero_sum:
            rates -= rates.mean()
        intercepts = means - rates * mean_state
        error = total - rates @ (2 * products - rates * spread)
        information = over_sites(rates**2)
        updated = _ratio(values @ rates - over_sites(rates * intercepts), information)
        gain = np.sum(information * (updated - states) ** 2)
        states = updated
        before, after = np.sqrt(np.maximum([error, error - gain], 0) / cells)
        if before - after < tol:
            break
    return rates, intercepts


def solve_states(values: np.ndarray, rates: np.ndarray, intercepts: np.ndarray) -> np.ndarray:
    """Return the state that best fits each sample's measured CpGs, or NaN if they are few."""
    states = (values @ rates - intercepts @ rates) / (rates @ rates)
    for row in np.flatnonzero(np.isnan(states)):
        known = np.where(np.isnan(values[row]), 0, rates)
        if known @ known >= _MIN_INFORMATION * (rates @ rates):
            states[row] = np.nansum(known * (values[row] - intercepts)) / (known @ known)
    return np.asarray(states)


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """Divide, giving zero where there is nothing to divide by but rounding error."""
    return np.asarray(top / np.where(bottom > 1e-12 * np.max(bottom), bottom, np.inf))


class Pacemaker(Clock):
    """The epigenetic pacemaker: methylation = intercept + rate · state, for every CpG.

    States start as the ages and are then free, so a state is not an age. `predict` returns
    states. `predict_table` adds the age at which the trend reaches that state, unless the trend
    explained less than half of the variance of the training states.

    Parameters
    ----------
    n_sites : int, None or "auto"
        Use this many CpGs, the most correlated with age. None takes every CpG that was measured
        in half of the samples; least squares ends at their first principal component, so they
        should all follow age. The default is 30, but the authors' `zero_sum` form takes all.
    zero_sum : bool
        Subtract the mean rate from all rates, as the EpigeneticPacemaker package does. This
        cancels a shift common to a sample's CpGs, and fails if they all rise alike.
    folds : int, optional
        Average this many fits, each without one block of consecutive samples. The paper uses 10.
    tol, max_iter
        Stop when new states lower the root-mean-square error by less than `tol`, or after
        `max_iter` rounds.

    Attributes
    ----------
    rates_, intercepts_ : ndarray
        The line of each CpG in ``sites_``.
    trend_ : dict
        The fields of `trend`.
    """

    def __init__(
        self,
        n_sites: int | Literal["auto"] | None = "auto",
        *,
        zero_sum: bool = False,
        folds: int | None = None,
        tol: float = 1e-5,
        max_iter: int = 100,
    ) -> None:
        self.n_sites = n_sites
        self.zero_sum = zero_sum
        self.folds = folds
        self.tol = tol
        self.max_iter = max_iter

    @property
    def trend(self) -> Trend:
        """The curve of the training states against age."""
        return Trend(**self.trend_)

    def predict(self, betas: pd.DataFrame) -> np.ndarray:
        """Return each sample's state, or NaN where too few of its CpGs were measured."""
        states = solve_states(self._values(betas), self.rates_, self.intercepts_)
        self._warn_if_none_match(betas)
        return states

    @property
    def gives_ages(self) -> bool:
        """Whether the training states followed age closely enough to be turned into ages."""
        return bool(self.trend.r2 >= _MIN_TREND_R2)

    def predict_table(self, betas: pd.DataFrame) -> pd.DataFrame:
        """Return a row per sample: its age by the trend, its state, CpG counts and a note."""
        table = super().predict_table(betas)
        if not self.gives_ages:
            table["predicted_age"] = np.nan
            why = (
                f"the training states hardly followed age (R² {self.trend.r2:.2f}); "
                "train on fewer CpGs with --sites"
            )
            texts = np.where(table["state"].notna(), why, "")
            table["note"] = with_remark(table["note"], Concern.NO_RESULT, texts, "no age")
        return table

    def score(self, betas: pd.DataFrame, age: ArrayLike) -> float:
        """Return the squared correlation of the states with √age, which is the paper's R²."""
        return fit_trend(per_sample(betas, age, "age"), self.predict(betas)).r2

    def out_of_fold_states(self, betas: pd.DataFrame, age: ArrayLike) -> pd.Series:
        """Return each sample's state from a fit, and a choice of CpGs, without its fold.

        There are ten folds unless `folds` is set. This estimator is left as it was.
        """
        single = clone(self).set_params(folds=None)
        work = partial(_held_out_states, single, betas, per_sample(betas, age, "age"))
        states = run_all(work, _blocks(len(betas), self.folds or 10))
        return pd.Series(np.concatenate(states), betas.index, name="state")

    def _fit(self, betas: pd.DataFrame, age: np.ndarray, study: np.ndarray | None) -> None:
        if self.max_iter < 1:
            raise InputError(f"max_iter must be at least 1, not {self.max_iter}.")
        usual = None if self.zero_sum else DEFAULT_SITES
        if (n_sites := usual if self.n_sites == "auto" else self.n_sites) is not None:
            betas = betas[choose_sites(betas, age, n_sites).index]
        values = betas.to_numpy(dtype=float)
        gappy = np.flatnonzero(np.isnan(np.ones(len(values)) @ values))
        rare = gappy[np.isnan(values[:, gappy]).mean(axis=0) > 0.5]
        if len(rare) == betas.shape[1]:
            raise InputError(f"None of the {len(rare):,} CpGs was measured in half of the samples.")
        self.sites_ = np.delete(betas.columns.to_numpy(), rare)
        values = np.delete(values, rare, axis=1) if len(rare) else values
        work = partial(self._lines_without, values, age)
        fits = [work(None)] if self.folds is None else run_all(work, _blocks(len(age), self.folds))
        self.rates_, self.intercepts_ = np.mean(fits, axis=0)
        if np.abs(self.rates_).max() * np.ptp(age) < 1e-9:
            raise InputError(
                f"The rates of all {len(self.sites_):,} CpGs are zero. They do not change with "
                "age, or they change alike and zero_sum=True cancels them."
            )
        self.trend_ = fit_trend(age, solve_states(values, self.rates_, self.intercepts_))._asdict()

    def _lines_without(
        self, values: np.ndarray, age: np.ndarray, fold: slice | None
    ) -> tuple[np.ndarray, np.ndarray]:
        if fold is not None:
            values, age = np.delete(values, fold, axis=0), np.delete(age, fold)
        return fit_lines(values, age, self.zero_sum, self.tol, self.max_iter)

    def _estimate(self, values: np.ndarray) -> dict[str, np.ndarray]:
        states = solve_states(values, self.rates_, self.intercepts_)
        return {"predicted_age": self.trend.age_at(states), "state": states}

    def _has_enough(self, measured: np.ndarray) -> np.ndarray:
        # `solve_states` gives no state where they do not suffice.
        return np.ones(len(measured), bool)


def _blocks(samples: int, folds: int) -> list[slice]:
    """Cut the samples as EpigeneticPacemakerCV does: the last block takes what is left."""
    if not 2 <= folds <= samples / 2:
        raise InputError(f"{samples:,} samples allow from 2 to {samples // 2} folds, not {folds}.")
    size = samples // folds + samples % folds // (folds - 1)
    starts = [fold * size for fold in range(folds)]
    return [slice(*ends) for ends in zip(starts, [*starts[1:], samples], strict=True)]


def _held_out_states(
    model: Pacemaker, betas: pd.DataFrame, age: np.ndarray, fold: slice
) -> np.ndarray:
    rest = np.delete(np.arange(len(age)), fold)
    return np.asarray(clone(model).fit(betas.iloc[rest], age[rest]).predict(betas.iloc[fold]))
