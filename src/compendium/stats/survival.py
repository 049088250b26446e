"""Cox models of mortality: one at a time on lifelines, or one per CpG in batches."""

import warnings
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import pandas as pd
from lifelines import CoxPHFitter, KaplanMeierFitter
from lifelines.exceptions import ConvergenceWarning
from scipy import stats

from compendium.errors import InputError, examples
from compendium.models.base import check_fractions
from compendium.parallel import thread_count
from compendium.stats.cox_likelihood import RiskSets
from compendium.stats.follow_up import FEWEST_DEATHS, Design, design

# Small enough that a batch stays in the processor's cache.
_BATCH_CELLS = 100_000


class CoxFit(NamedTuple):
    """A fitted Cox model.

    Attributes
    ----------
    table : DataFrame
        A row per coefficient: ``coef``, ``se``, ``hazard_ratio``, its 95 % ``low`` and ``high``,
        and Wald's ``p``.
    proportionality : DataFrame
        R's ``cox.zph``: ``chisq``, ``df`` and ``p`` for each covariate, and for all as ``GLOBAL``.
    people, deaths, lost : int
        The rows used, the deaths among them, and the rows lost to gaps.
    """

    table: pd.DataFrame
    proportionality: pd.DataFrame
    people: int
    deaths: int
    lost: int


def cox_model(sheet: pd.DataFrame, covariates: Sequence[str]) -> CoxFit:
    """Regress the hazard of death on columns of a sheet from `follow_up`, with Efron's ties."""
    data = design(sheet, covariates)
    risks, x, spread = _ordered(data)
    start = _check_finite(risks, x, data)
    frame = pd.DataFrame(x.T).rename(columns=str)
    frame = frame.assign(years=data.years[risks.order], died=data.died[risks.order])
    with warnings.catch_warnings():
        # lifelines suspects an infinite estimate whenever the few survivors share a value, but
        # the maximum has just been found. Starting there also makes it exact.
        warnings.simplefilter("ignore", ConvergenceWarning)
        fit = CoxPHFitter().fit(frame, "years", "died", initial_point=start)
    table = _wald(fit.params_.to_numpy() / spread, fit.standard_errors_.to_numpy() / spread)
    return CoxFit(
        table.set_axis(data.columns.columns),
        _proportionality(risks, x, fit.params_.to_numpy(), data),
        people=len(frame),
        deaths=int(data.died.sum()),
        lost=len(sheet) - len(frame),
    )


def cox_scan(
    betas: pd.DataFrame, sheet: pd.DataFrame, covariates: Sequence[str] = ("age", "sex")
) -> pd.DataFrame:
    """Fit a Cox model for each CpG with the covariates, on the people in whom it was measured.

    Returns a row per CpG, with the columns of `CoxFit.table` per 1 % methylation, then
    ``people``, ``deaths``, and a ``note`` that says why a CpG has no estimate.
    """
    data = design(sheet, covariates)
    risks, shared, _ = _ordered(data)
    ids = data.columns.index[risks.order]
    if betas.index.has_duplicates:
        raise InputError(
            f"These ids occur twice: {examples(betas.index[betas.index.duplicated()])}."
        )
    if ((rows := betas.index.get_indexer(ids)) < 0).any():
        raise InputError(f"These people of the sheet have no betas: {examples(ids[rows < 0])}.")
    start = np.r_[0, _check_finite(risks, shared, data)]
    values = check_fractions(betas).to_numpy()
    step = max(1, _BATCH_CELLS // (len(rows) * len(start)))
    # Once it has freed a block this large, glibc reuses the batches' memory instead of asking the
    # system for it each time, which would double the run time.
    np.empty(30 * _BATCH_CELLS)
    results = np.empty((4, betas.shape[1]))

    def scan(first: int) -> None:
        batch = np.ascontiguousarray(values[rows, first : first + step].T, dtype=float)
        results[:, first : first + step] = _scan_batch(risks, 100 * batch, shared, start)

    with ThreadPoolExecutor(thread_count()) as pool:
        list(pool.map(scan, range(0, betas.shape[1], step)))
    coef, se, people, deaths = results
    note = np.full(len(coef), "", object)
    note[np.isnan(coef)] = "no finite estimate: constant, or separates deaths"
    note[deaths < FEWEST_DEATHS] = f"fewer than {FEWEST_DEATHS} deaths"
    table = _wald(coef, se).set_axis(betas.columns)
    return table.assign(people=people.astype(int), deaths=deaths.astype(int), note=note)


def _scan_batch(
    risks: RiskSets, percent: np.ndarray, shared: np.ndarray, start: np.ndarray
) -> tuple[np.ndarray, ...]:
    present = np.isfinite(percent)
    people, deaths = present.sum(axis=1), present[:, risks.deaths].sum(axis=1)
    mean = percent.sum(axis=1, where=present) / people.clip(1)
    centred = np.where(present, percent - mean[:, None], 0)
    spread = np.sqrt((centred**2).sum(axis=1) / people.clip(1))
    spread[(spread < 1e-9) | (deaths < FEWEST_DEATHS)] = np.inf
    x = np.empty((len(percent), len(start), percent.shape[1]))
    x[:, 0], x[:, 1:] = centred / spread[:, None], shared
    coef, se = risks.maximise(x, start, present)
    return coef[:, 0] / spread, se[:, 0] / spread, people, deaths


def extremes(values: pd.Series, share: float = 0.1) -> pd.Series:
    """Label the lowest and the highest `share` of the values. Ties at a cut go in together."""
    if not 0 < share <= 0.5:
        raise InputError(f"The share at each extreme must be above 0 and at most 0.5, not {share}.")
    low, high = values.quantile([share, 1 - share])
    if not values.nunique() > 1:
        raise InputError(f"{values.name} does not vary, so it has no highest and lowest values.")
    lowest = values <= low if low < values.max() else values < low
    labels = np.where(lowest, f"lowest {100 * share:g} %", f"highest {100 * share:g} %")
    return pd.Series(labels, values.index)[lowest | (values >= high)]


def _ordered(data: Design) -> tuple[RiskSets, np.ndarray, np.ndarray]:
    """Return the risk sets, standardised covariates × people in their order, and the scales."""
    risks, spread = RiskSets(data.years, data.died), data.columns.std().to_numpy(float)
    x = (data.columns - data.columns.mean()).to_numpy(float) / spread
    return risks, np.ascontiguousarray(x[risks.order].T), spread


def _check_finite(risks: RiskSets, x: np.ndarray, data: Design) -> np.ndarray:
    beta = risks.maximise(x[None], np.zeros(len(x)), np.ones((1, x.shape[1]), bool))[0][0]
    if np.isnan(beta).any():
        raise InputError(
            f"The Cox model of {examples(dict.fromkeys(data.terms), 30)} has no finite estimate: "
            "something among them predicts the order of deaths perfectly. Use fewer covariates."
        )
    return np.asarray(beta)


def _wald(coef: np.ndarray, se: np.ndarray) -> pd.DataFrame:
    with np.errstate(over="ignore"):
        ratio, low, high = np.exp(coef + np.outer([0, -1, 1], stats.norm.ppf(0.975) * se))
    p = 2 * stats.norm.sf(np.abs(coef / se))
    return pd.DataFrame(
        {"coef": coef, "se": se, "hazard_ratio": ratio, "low": low, "high": high, "p": p}
    )


def _proportionality(
    risks: RiskSets, x: np.ndarray, beta: np.ndarray, data: Design
) -> pd.DataFrame:
    """Score-test covariate × g(t), with g one minus the Kaplan–Meier curve just before t.

    The test in lifelines is an older approximation, and has no global row.
    """
    curve = KaplanMeierFitter().fit(data.years, data.died).survival_function_.iloc[:, 0]
    g = 1 - np.r_[1, curve][curve.index.searchsorted(data.years[risks.order][risks.deaths])]
    everyone = np.ones((1, x.shape[1]), bool)
    (_, _, old), (_, score, cross), (_, _, new) = (
        [part[0] for part in risks.derivatives(x[None], beta[None], everyone, (g - g.mean()) ** k)]
        for k in range(3)
    )
    variance = new - cross @ np.linalg.solve(old, cross)
    sets = {str(term): data.terms == term for term in data.terms} | {"GLOBAL": data.terms != ""}
    chisq = [score[s] @ np.linalg.pinv(variance[np.ix_(s, s)]) @ score[s] for s in sets.values()]
    df = [chosen.sum() for chosen in sets.values()]
    return pd.DataFrame({"chisq": chisq, "df": df, "p": stats.chi2.sf(chisq, df)}, list(sets))
