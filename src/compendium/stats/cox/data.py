"""The design matrix of a Cox model, with the checks that its deaths can support it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from compendium.errors import InputError, check_choice, examples
from compendium.stats.cox.likelihood import RiskSets
from compendium.stats.design.matrix import Design, Term, as_list, design_matrix
from compendium.stats.linear.regression import factors_of, independent_columns, overlaps

FEWEST_DEATHS = 5


@dataclass(frozen=True, eq=False)
class CoxData:
    """The people without gaps, in the order of their `RiskSets`."""

    design: Design
    ids: pd.Index
    years: np.ndarray
    died: np.ndarray

    @cached_property
    def risks(self) -> RiskSets:
        """Who was at risk at each death."""
        return RiskSets(self.years, self.died)

    @cached_property
    def spread(self) -> np.ndarray:
        """Each term's standard deviation."""
        return np.asarray(self.design.values.std(axis=0))

    @cached_property
    def x(self) -> np.ndarray:
        """Standardised terms × people."""
        values = self.design.values
        return np.ascontiguousarray(((values - values.mean(axis=0)) / self.spread).T)

    @property
    def everyone(self) -> np.ndarray:
        """Marks all people as present, in a batch of one model."""
        return np.ones((1, len(self.ids)), bool)

    @property
    def labels(self) -> list[str]:
        """Each term's name, such as "age" or "sex: female"."""
        return [
            term.factor if term.level is None else f"{term.factor}: {term.level.casefold()}"
            for term in self.design.terms
        ]

    def no_finite_estimate(self) -> InputError:
        """Return the error for a likelihood that has no maximum."""
        factors = dict.fromkeys(term.factor for term in self.design.terms)
        return InputError(
            f"The Cox model of {examples(factors, 30)} has no finite estimate: "
            "something among them predicts the order of deaths perfectly. Use fewer covariates."
        )


def cox_data(
    sheet: pd.DataFrame,
    covariates: Sequence[str],
    *,
    baseline: Mapping[str, object] | None = None,
    cluster: str | None = None,
    method: str = "robust",
) -> CoxData:
    """Code a sheet from `follow_up` for a model in which every covariate is to be estimated."""
    check_choice("method", method, ["robust", "paper"])
    for column in ["years", "died"]:
        check_choice("sheet column", column, sheet.columns)
    design = design_matrix(
        sheet, as_list(covariates), baseline=baseline, cluster=cluster, method=method
    )
    return followed(design, sheet)


def followed(design: Design, sheet: pd.DataFrame) -> CoxData:
    """Join a design to its sheet's ``years`` and ``died``, and refuse what cannot be fitted.

    A factor that is only adjusted for is not refused: what it cannot add is left out.
    """
    known = np.flatnonzero(design.complete & sheet[["years", "died"]].notna().all(axis=1))
    if not sheet["died"].iloc[known].isin([0, 1]).all():
        raise InputError("Column 'died' must hold 1 or 0. follow_up recodes it.")
    years, died = (
        sheet["years"].iloc[known].to_numpy(float),
        sheet["died"].iloc[known].to_numpy(bool),
    )
    if (years < 0).any():
        raise InputError(f"Column 'years' must hold times of follow-up, not {years.min():g}.")
    _check_deaths(design, died, FEWEST_DEATHS)
    order = RiskSets(years, died).order
    rows, years, died = known[order], years[order], died[order]
    coded = _without_redundant_terms(_without_empty_levels(design.take(rows)))
    _check_deaths(design, died, len(coded.terms) + 1)
    _check_levels(coded, died)
    return CoxData(coded, sheet.index[rows], years, died)


def _check_deaths(design: Design, died: np.ndarray, needed: int) -> None:
    if died.sum() >= needed:
        return
    counts = zip(design.terms, np.isnan(design.values).sum(axis=0), strict=True)
    gaps = dict.fromkeys(f"{term.factor} ({count:,})" for term, count in counts if count)
    raise InputError(
        f"Only {died.sum()} of the {len(died):,} people left have died; this Cox model needs at "
        f"least {needed} deaths." + (f" Rows were lost to gaps in {examples(gaps)}." * bool(gaps))
    )


def _without_empty_levels(design: Design) -> Design:
    varies = np.ptp(design.values, axis=0) > 0
    for name in design.tested:
        own = np.flatnonzero(design.columns_of([name]))
        if not varies[own].any():
            value = _level_of(design, own)[0]
            raise InputError(
                f"Covariate {name!r} is {value} for all {len(design.values):,} people. "
                "Leave it out."
            )
    return design.keep(varies)


def _without_redundant_terms(design: Design) -> Design:
    values = design.values
    kept, mimics = independent_columns((values - values.mean(axis=0)) / values.std(axis=0))
    for column in np.flatnonzero(mimics.any(axis=1) & design.columns_of(design.tested))[::-1]:
        term = design.terms[column]
        others = [name for name in factors_of(design, mimics[column]) if name != term.factor]
        if not others:
            raise InputError(
                f"Nobody with {term.factor} = {term.baseline} is left. Name another baseline."
            )
        raise InputError(
            f"{term.factor} can be worked out from {examples(others)}, so their effects cannot "
            "be told apart. Leave one out."
        )
    notes = [*design.notes, *overlaps(design, mimics)]
    return replace(design.keep(np.isin(np.arange(len(mimics)), kept)), notes=notes)


def _check_levels(design: Design, died: np.ndarray) -> None:
    for name in design.tested:
        own = np.flatnonzero(design.columns_of([name]))
        levels = _level_of(design, own)
        if design.terms[own[0]].level is None and len(set(levels)) > 2:
            continue
        if spared := sorted(set(levels) - set(levels[died])):
            raise InputError(
                f"Nobody with {name} = {examples(spared)} died, so that hazard cannot be "
                "estimated. Merge it with another level, or leave the covariate out."
            )


def _level_of(design: Design, columns: np.ndarray) -> np.ndarray:
    """Return each person's level of the factor that has these columns, or their amount."""
    terms: list[Term] = [design.terms[column] for column in columns]
    values = design.values[:, columns]
    if terms[0].level is None:
        return values[:, 0]
    levels = np.array([terms[0].baseline, *(term.level for term in terms)], object)
    return np.asarray(levels[(values @ np.arange(1, len(levels))).astype(int)])
