"""Least squares on a design: estimates, their errors, and why a term has none."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import linalg
from scipy.special import stdtr, stdtrit

from compendium.errors import InputError, examples
from compendium.stats.design.matrix import Design, Term
from compendium.stats.linear.least_squares import LeastSquares

CORRECTIONS = ("holm", "bonferroni", "fdr_bh", "none")
# Shares of a column's variance, and of a direction's length, below which there is only rounding.
_NO_VARIANCE = 1e-11
_NO_PART = 1e-4


class Effect(NamedTuple):
    """One tested term. If it has no estimate or no error, `problem` says why."""

    term: Term
    estimate: float = np.nan
    error: float = np.nan
    df: float = np.nan
    cluster: str = ""
    problem: str = ""

    @classmethod
    def of(cls, term: Term, estimate: float, error: float, df: float, cluster: str) -> Self:
        """Make the effect of an estimated term, which lacks an error if one cluster decides it."""
        problem = f"rests on a single {cluster or 'sample'}" if np.isnan(error) else ""
        return cls(term, estimate, error, df, str(cluster), problem)


class Fit(NamedTuple):
    """A regression.

    Attributes
    ----------
    effects : list of Effect
        One for each term of the tested factors.
    residuals : ndarray
        By sample of the design; NaN where the sample had a gap.
    samples, spare : int
        The samples used, and how many more they are than the coefficients.
    notes : list of str
        Covariates that repeat each other.
    """

    effects: list[Effect]
    residuals: np.ndarray
    samples: int
    spare: int
    notes: list[str]

    def table(self, level: float = 0.95) -> pd.DataFrame:
        """Return the effects as rows, with their limits ``low`` and ``high``, and ``p``."""
        return effects_table(self.effects, level)


def regress(design: Design, outcome: np.ndarray, fit_on: np.ndarray | bool = True) -> Fit:
    """Fit an outcome, given for each sample of the design, on the samples without a gap.

    Errors are robust if the design's method is, or if it has clusters, and else classical.
    Samples that `fit_on` does not mark stay out of the fit, and still get a residual.
    """
    return regress_each(design, outcome[:, None], fit_on)[0]


def regress_each(
    design: Design, outcomes: np.ndarray, fit_on: np.ndarray | bool = True
) -> list[Fit]:
    """`regress` each column of samples × outcomes. Those with the same gaps share the work."""
    alike = defaultdict(list)
    for place, measured in enumerate(np.isfinite(outcomes).T):
        alike[measured.tobytes()].append(place)
    fits: dict[int, Fit] = {}
    for places in alike.values():
        fits.update(zip(places, _regress_alike(design, outcomes[:, places], fit_on), strict=True))
    return [fits[place] for place in sorted(fits)]


def _regress_alike(design: Design, outcomes: np.ndarray, fit_on: np.ndarray | bool) -> list[Fit]:
    residuals = np.full(outcomes.shape, np.nan)
    complete = design.complete & np.isfinite(outcomes[:, 0])
    fitted = (complete & fit_on)[complete]
    design, outcomes = design.take(complete), outcomes[complete]
    samples = int(fitted.sum())
    too_few = [
        Fit(_untested(design, "has too few samples"), own, samples, 0, []) for own in residuals.T
    ]
    if samples < 3:
        return too_few

    columns = np.c_[design.values, design.age_terms(fitted)]
    spread = np.where(np.ptp(columns[fitted], axis=0) > 0, columns[fitted].std(axis=0), np.inf)
    standard = (columns - columns[fitted].mean(axis=0)) / spread
    kept, mimics = independent_columns(standard[fitted])
    matrix = np.c_[standard[:, kept], np.ones(len(standard))]
    if (spare := samples - matrix.shape[1]) < 1:
        return too_few

    fit = LeastSquares.of(outcomes[fitted], matrix[fitted])
    residuals[complete] = outcomes - matrix @ fit.coefficients
    effects = _effects(fit, design.take(fitted), spread, kept, mimics)
    notes = overlaps(design, mimics)
    return [Fit(*own, samples, spare, notes) for own in zip(effects, residuals.T, strict=True)]


def independent_columns(centred: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Choose columns that span them all, and mark for each those that together can mimic it.

    A column that can be told from the others has no marks. A constant one marks only itself.
    """
    variances, directions = np.linalg.eigh(centred.T @ centred / len(centred))
    empty = directions[:, variances < _NO_VARIANCE]
    kept = np.arange(centred.shape[1])
    if empty.size:
        _, _, pivots = linalg.qr(empty.T, mode="economic", pivoting=True)
        kept = np.delete(kept, pivots[: empty.shape[1]])
    return kept, np.abs(empty @ empty.T) > _NO_PART


def overlaps(design: Design, mimics: np.ndarray) -> list[str]:
    """Name each set of covariates that say the same thing twice."""
    sets = dict.fromkeys(factors_of(design, marks) for marks in mimics if marks.any())
    return [
        f"the covariates {examples(names, 10)} are collinear, and what they share counts once"
        for names in sets
        if len(names) > 1 and not set(names) & set(design.tested)
    ]


def factors_of(design: Design, marks: np.ndarray) -> tuple[str, ...]:
    """Name the factors of the marked columns. Those after the design's terms are age's."""
    terms = design.terms
    names = (
        terms[place].factor if place < len(terms) else "age" for place in np.flatnonzero(marks)
    )
    return tuple(dict.fromkeys(names))


def _effects(
    fit: LeastSquares, design: Design, spread: np.ndarray, kept: np.ndarray, mimics: np.ndarray
) -> Iterator[list[Effect]]:
    """Yield each outcome's tested terms, from a fit on the `kept` columns over their `spread`."""
    wanted = np.flatnonzero(design.columns_of(design.tested))
    known = wanted[~mimics[wanted].any(axis=1)]
    places = np.searchsorted(kept, known)
    if len(places) and (design.method == "robust" or design.clusters):
        all_errors = fit.robust_errors(places, design.clusters)
    else:
        all_errors = fit.classical_errors(places)
    for outcome, estimates, (errors, df, clusters) in zip(
        fit.outcomes.T, fit.coefficients[places].T, all_errors, strict=True
    ):
        if np.ptp(outcome) == 0:
            yield _untested(design, "is tested on a score that does not vary")
            continue
        found = zip(estimates / spread[known], errors / spread[known], df, clusters, strict=True)
        figures = dict(zip(known, found, strict=True))
        yield [
            _naming_lone_level(design, Effect.of(design.terms[column], *figures[column]))
            if column in figures
            else _unknown(design, design.terms[column], mimics[column])
            for column in wanted
        ]


def _naming_lone_level(design: Design, effect: Effect) -> Effect:
    """Add to an effect's problem whichever side of its comparison has one sample."""
    term = effect.term
    if not effect.problem or term.level is None:
        return effect
    sizes = {
        term.level: design.values[:, design.terms.index(term)].sum(),
        term.baseline: np.sum(~design.values[:, design.columns_of([term.factor])].any(axis=1)),
    }
    for level, size in sizes.items():
        if size == 1:
            return effect._replace(problem=f"{effect.problem}: {level} is a group of one")
    return effect


def _untested(design: Design, problem: str) -> list[Effect]:
    return [Effect(term, problem=problem) for term in design.terms if term.factor in design.tested]


def _unknown(design: Design, term: Term, mimics: np.ndarray) -> Effect:
    if others := [factor for factor in factors_of(design, mimics) if factor != term.factor]:
        return Effect(term, problem=f"follows from the other terms ({examples(others)})")
    if mimics.sum() > 1:
        return Effect(term, problem=f"has no {term.baseline} to be compared with")
    return Effect(term, problem="does not vary")


def effects_table(effects: list[Effect], level: float = 0.95) -> pd.DataFrame:
    """Return effects as rows, with their limits ``low`` and ``high``, and ``p``."""
    if not 0 < level < 1:
        raise InputError(f"The level must be between 0 and 1, such as 0.95, not {level}.")
    estimate, error, df = np.array([effect[1:4] for effect in effects], float).reshape(-1, 3).T
    return pd.DataFrame(
        {
            "factor": [effect.term.factor for effect in effects],
            "term": [effect.term.name for effect in effects],
            "estimate": estimate,
            "error": error,
            "df": df,
            **t_test(estimate, error, df, level),
            "cluster": [effect.cluster for effect in effects],
            "problem": [effect.problem for effect in effects],
        }
    )


def t_test(
    estimate: np.ndarray, error: np.ndarray, df: np.ndarray, level: float = 0.95
) -> dict[str, np.ndarray]:
    """Return the limits ``low`` and ``high``, and the two-sided ``p``."""
    reach = stdtrit(df, (1 + level) / 2) * error
    return {
        "low": estimate - reach,
        "high": estimate + reach,
        "p": two_sided_p(estimate, error, df),
    }


def two_sided_p(estimate: np.ndarray, error: np.ndarray, df: np.ndarray) -> np.ndarray:
    """Return the p-value of Student's t."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(2 * stdtr(df, -np.abs(estimate / error)))


def corrected(p: np.ndarray, method: str = "holm") -> np.ndarray:
    """Adjust as R's p.adjust does. statsmodels' version costs more than all the regressions."""
    count = np.isfinite(p).sum()
    order, rank = np.argsort(p)[:count], np.arange(1, count + 1)
    adjusted = p.copy()
    adjusted[order] = {
        "holm": np.maximum.accumulate(p[order] * rank[::-1]),
        "bonferroni": p[order] * count,
        "fdr_bh": np.minimum.accumulate((p[order] * count / rank)[::-1])[::-1],
        "none": p[order],
    }[method]
    return adjusted.clip(max=1)
