"""Cox models of mortality: one at a time on lifelines, or one per CpG in batches."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import pandas as pd

from compendium.errors import InputError, examples
from compendium.models.base import check_fractions
from compendium.parallel import thread_count
from compendium.stats.cox.bends import Bends
from compendium.stats.cox.data import FEWEST_DEATHS, CoxData, cox_data
from compendium.stats.cox.fit import clustered_errors, fit_cox, proportionality
from compendium.stats.linear.regression import t_test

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
    notes : tuple of str
        What was assumed, such as that repeated people are clusters.
    """

    table: pd.DataFrame
    proportionality: pd.DataFrame
    people: int
    deaths: int
    lost: int
    notes: tuple[str, ...] = ()


def cox_model(
    sheet: pd.DataFrame,
    covariates: Sequence[str],
    *,
    baseline: Mapping[str, str] | None = None,
    cluster: str | None = None,
    method: str = "robust",
) -> CoxFit:
    """Regress the hazard of death on columns of a sheet from `follow_up`, with Efron's ties.

    Columns, `baseline` and `cluster` are read as in `moderator_test`. If the log hazard or a
    covariate is not straight in ``age``, the bends of that test's curve are added, in rows of
    their own. ``method="paper"`` adds none, and does not look for repeated people.
    """
    if not len(covariates):
        raise InputError("Name at least one covariate for the Cox model.")
    data = cox_data(sheet, covariates, baseline=baseline, cluster=cluster, method=method)
    fit = fit_cox(data)
    table = _wald(fit.coef, fit.error, fit.df).set_axis(fit.data.labels)
    alone = [
        f"{label} rests on a single {name}"
        for label, name, error in zip(table.index, fit.cluster, fit.error, strict=True)
        if np.isnan(error)
    ]
    return CoxFit(
        table,
        proportionality(fit),
        people=len(data.ids),
        deaths=int(data.died.sum()),
        lost=len(sheet) - len(data.ids),
        notes=(*fit.data.design.notes, *alone),
    )


def cox_scan(
    betas: pd.DataFrame,
    sheet: pd.DataFrame,
    covariates: Sequence[str] = ("age", "sex"),
    *,
    cluster: str | None = None,
    method: str = "robust",
) -> pd.DataFrame:
    """Fit `cox_model` for each CpG with the covariates, on the people in whom it was measured.

    Returns a row per CpG, with the columns of `CoxFit.table` per 1 % methylation, then
    ``people``, ``deaths``, and a ``note`` that says why a CpG has no estimate.
    """
    data = cox_data(sheet, covariates, cluster=cluster, method=method)
    for name, clusters in data.design.clusters.items():
        if np.ptp(clusters) == 0:
            raise InputError(f"Everyone has the same {name}, so it makes no clusters.")
    if betas.index.has_duplicates:
        raise InputError(
            f"These ids occur twice: {examples(betas.index[betas.index.duplicated()])}."
        )
    if ((rows := betas.index.get_indexer(data.ids)) < 0).any():
        raise InputError(
            f"These people of the sheet have no betas: {examples(data.ids[rows < 0])}."
        )
    start, bends = _without_cpg(data), Bends.of(data)
    if bends and (bends.in_covariates() or bends.in_hazard(start)):
        data, start, bends = bends.curved, _without_cpg(bends.curved), None
    values = check_fractions(betas).to_numpy()
    step = max(1, _BATCH_CELLS // (len(rows) * (len(start) + 1)))
    results = np.empty((5, betas.shape[1]))

    def scan(first: int) -> None:
        batch = np.ascontiguousarray(values[rows, first : first + step].T, dtype=float)
        results[:, first : first + step] = _scan_batch(data, bends, 100 * batch, start)

    with ThreadPoolExecutor(thread_count()) as pool:
        list(pool.map(scan, range(0, betas.shape[1], step)))
    coef, se, df, people, deaths = results
    note = np.full(len(coef), "", object)
    note[np.isnan(coef)] = "no finite estimate: constant, or separates deaths"
    note[deaths < FEWEST_DEATHS] = f"fewer than {FEWEST_DEATHS} deaths"
    table = _wald(coef, se, df).set_axis(betas.columns)
    return table.assign(people=people.astype(int), deaths=deaths.astype(int), note=note)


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


def _without_cpg(data: CoxData) -> np.ndarray:
    """Fit the covariates alone, which is where every CpG's fit starts."""
    beta, _ = data.risks.maximise(data.x[None], np.zeros(len(data.x)), data.everyone)
    if np.isnan(beta).any():
        raise data.no_finite_estimate()
    return np.asarray(beta[0])


def _scan_batch(
    data: CoxData, bends: Bends | None, percent: np.ndarray, start: np.ndarray
) -> tuple[np.ndarray, ...]:
    """Fit CpGs × people. A CpG that follows the `bends` of age gets them in its model."""
    present = np.isfinite(percent)
    people, deaths = present.sum(axis=1), present[:, data.risks.deaths].sum(axis=1)
    mean = percent.sum(axis=1, where=present) / people.clip(1)
    centred = np.where(present, percent - mean[:, None], 0)
    spread = np.sqrt((centred**2).sum(axis=1) / people.clip(1))
    spread[(spread < 1e-9) | (deaths < FEWEST_DEATHS)] = np.inf
    standard = centred / spread[:, None]
    found = _fit_each(data, standard, present, start)
    if bends and (bent := bends.followed_by(standard)).any():
        found[:, bent] = _fit_each(bends.curved, standard[bent], present[bent], bends.padded(start))
    coef, error, df = found
    return coef / spread, error / spread, df, people, deaths


def _fit_each(
    data: CoxData, standard: np.ndarray, present: np.ndarray, start: np.ndarray
) -> np.ndarray:
    """Return the coefficient, error and degrees of freedom of each standardised CpG."""
    x = np.empty((len(standard), len(start) + 1, standard.shape[1]))
    x[:, 0], x[:, 1:] = standard, data.x
    beta, errors = data.risks.maximise(x, np.r_[0, start], present)
    error, df = errors[:, 0], np.full(len(x), np.inf)
    if data.design.clusters and (found := np.isfinite(error)).any():
        error[found], df[found], _ = clustered_errors(
            data, x[found], beta[found], present[found], column=0
        )
    return np.array([beta[:, 0], error, df])


def _wald(coef: np.ndarray, se: np.ndarray, df: np.ndarray) -> pd.DataFrame:
    test = t_test(coef, se, df)
    with np.errstate(over="ignore"):
        ratio, low, high = np.exp([coef, test["low"], test["high"]])
    return pd.DataFrame(
        {"coef": coef, "se": se, "hazard_ratio": ratio, "low": low, "high": high, "p": test["p"]}
    )
