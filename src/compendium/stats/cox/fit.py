"""Fitting one Cox model on lifelines, and the score tests and clustered errors that it lacks."""

import warnings
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from compendium.stats.cox.bends import Bends
from compendium.stats.cox.data import CoxData
from compendium.stats.linear.sandwich import (
    Errors,
    cluster_sums,
    leave_out_weights,
    most_cautious,
    satterthwaite,
)

# By default lifelines stops a little short of the maximum.
_TO_THE_MAXIMUM = {"precision": 1e-12, "r_precision": 1e-16, "max_steps": 100}
# An outlier can make a full Newton step overshoot, and lifelines then stops where it landed.
_STEP_SIZES = (0.95, 0.1)
_FLAT_SCORE = 1e-3
# A coefficient or error this large, per standard deviation, was on its way to infinity.
_BOUNDLESS = 100


class CoxEstimates(NamedTuple):
    """For each term of `data`: the log hazard ratio, and the fields of its `Errors`."""

    data: CoxData
    coef: np.ndarray
    error: np.ndarray
    df: np.ndarray
    cluster: np.ndarray


def fit_cox(data: CoxData) -> CoxEstimates:
    """Fit the model, with a curve for age if it needs one and clustered errors if it has any."""
    bends = Bends.of(data)
    if bends and bends.in_covariates():
        data, bends = bends.curved, None
    beta, error = _maximise(data)
    if bends and bends.in_hazard(beta):
        data = bends.curved
        beta, error = _maximise(data)
    errors = Errors(error, np.full(len(beta), np.inf), np.full(len(beta), "", object))
    if data.design.clusters:
        x = data.x[None]
        for column in np.flatnonzero(data.design.columns_of(data.design.tested)):
            found = clustered_errors(data, x, beta[None], data.everyone, int(column))
            for field, (value,) in zip(errors, found, strict=True):
                field[column] = value
        _unset_single_cluster_terms(data, errors)
    return CoxEstimates(data, beta / data.spread, errors.error / data.spread, *errors[1:])


def clustered_errors(
    data: CoxData, x: np.ndarray, beta: np.ndarray, present: np.ndarray, column: int
) -> Errors:
    """Return the errors of one coefficient in each of a batch of models.

    They are those of R's ``coxph(cluster = ...)``, which are too small when clusters are few,
    divided by that shortfall. It and the degrees of freedom are taken from the least-squares fit
    that weights each person by their expected deaths, which a Cox model resembles. With G clusters
    the variance is raised by a further G / (G - 1), as leaving out each cluster would raise it.
    """
    _, _, information = data.risks.derivatives(x, beta, present)
    shares, expected = data.risks.residuals(x, beta, present)
    shifts = (np.linalg.inv(information)[:, None, column] @ shares).mT
    weighted = np.concatenate([x, np.ones_like(x[:, :1])], axis=1) * np.sqrt(expected)[:, None]
    basis, triangle = np.linalg.qr(weighted.mT)
    weights = (basis @ np.linalg.pinv(triangle)[:, column, :, None])[..., 0]
    candidates = {}
    for name, clusters in data.design.clusters.items():
        sums = cluster_sums(shifts, clusters)
        count = sums.shape[1]
        with np.errstate(divide="ignore", invalid="ignore"):
            variance = np.sum(sums**2, axis=(1, 2)) * count / (count - 1)
            found, df = satterthwaite(basis, weights, clusters)
            candidates[name] = np.sqrt(variance * np.sum(weights**2, axis=1) / found), df
    return most_cautious(candidates)


def proportionality(fit: CoxEstimates) -> pd.DataFrame:
    """Score-test covariate × g(t), with g one minus the Kaplan–Meier curve just before t.

    This is R's ``cox.zph``. The test in lifelines is an older approximation, with no global row.
    """
    from lifelines import KaplanMeierFitter

    data, beta = fit.data, fit.coef * fit.data.spread
    curve = KaplanMeierFitter().fit(data.years, data.died).survival_function_.iloc[:, 0]
    g = 1 - np.r_[1, curve][curve.index.searchsorted(data.years[data.died])]

    def weighted_by(power: int) -> list[np.ndarray]:
        weight = (g - g.mean()) ** power
        batch = data.risks.derivatives(data.x[None], beta[None], data.everyone, weight)
        return [part[0] for part in batch]

    _, _, fitted = weighted_by(0)
    _, score, cross = weighted_by(1)
    _, _, added = weighted_by(2)
    variance = added - cross @ np.linalg.solve(fitted, cross)
    sets = {term.factor: data.design.columns_of([term.factor]) for term in data.design.terms}
    sets["GLOBAL"] = np.ones(len(beta), bool)
    chisq = [score[s] @ np.linalg.pinv(variance[np.ix_(s, s)]) @ score[s] for s in sets.values()]
    df = [chosen.sum() for chosen in sets.values()]
    return pd.DataFrame({"chisq": chisq, "df": df, "p": chdtrc(df, chisq)}, list(sets))


def _maximise(data: CoxData) -> tuple[np.ndarray, np.ndarray]:
    """Return the coefficients of the standardised terms, and their classical errors."""
    from lifelines import CoxPHFitter
    from lifelines.exceptions import ConvergenceError

    frame = pd.DataFrame(data.x.T).rename(columns=str).assign(years=data.years, died=data.died)
    # A plate on which nobody died has no finite estimate, and the other terms do not mind.
    tested = data.design.columns_of(data.design.tested)
    for step_size in _STEP_SIZES:
        options = {**_TO_THE_MAXIMUM, "step_size": step_size}
        try:
            # lifelines suspects an infinite estimate whenever the few survivors share a value.
            with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
                fit = CoxPHFitter().fit(frame, "years", "died", fit_options=options)
                beta, error = fit.params_.to_numpy(), fit.standard_errors_.to_numpy()
                _, score, _ = data.risks.derivatives(data.x[None], beta[None], data.everyone)
        except ConvergenceError:
            continue
        is_finite = (np.abs([beta[tested], error[tested]]) < _BOUNDLESS).all()
        if is_finite and np.abs(score).max() < _FLAT_SCORE:
            return beta, error.copy()
    raise data.no_finite_estimate()


def _unset_single_cluster_terms(data: CoxData, errors: Errors) -> None:
    """Take away the error of a term that could not be estimated without one of the clusters."""
    basis, triangle = np.linalg.qr(np.c_[data.x.T, np.ones(len(data.ids))])
    weights = basis @ np.linalg.inv(triangle)[:-1].T
    for name, clusters in data.design.clusters.items():
        alone = np.isnan(leave_out_weights(basis, weights, clusters)[0])
        errors.error[alone], errors.cluster[alone] = np.nan, name
