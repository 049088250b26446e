"""Every test of a study in one table: groups, amounts and survival, for any scores."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from compendium.errors import InputError, check_choice, examples
from compendium.models.remarks import note_of
from compendium.stats.cox.data import followed
from compendium.stats.cox.fit import fit_cox, proportionality
from compendium.stats.design.batches import batch_numbers, uneven_batches
from compendium.stats.design.matrix import (
    Design,
    Term,
    as_list,
    design_matrix,
    score_columns,
    sheet_of,
)
from compendium.stats.follow_up import follow_up
from compendium.stats.linear.regression import (
    CORRECTIONS,
    Effect,
    corrected,
    effects_table,
    regress_each,
)

_COLUMNS = [
    *("clock", "factor", "term", "kind", "samples", "events", "estimate", "error", "df"),
    *("low", "high", "p", "p_adjusted", "hazards_p", "sd", "cluster", "note"),
]
_SCORE = "the score"

_Result = tuple[Effect, dict[str, object]]


def associations(
    scores: pd.Series | pd.DataFrame,
    samples: pd.DataFrame,
    test: str | Sequence[str] = (),
    *,
    adjust: str | Sequence[str] = (),
    cluster: str | Sequence[str] | None = None,
    time: str | None = None,
    event: str | None = None,
    time_unit: str = "years",
    baseline: Mapping[str, str] | None = None,
    correction: str = "holm",
    level: float = 0.95,
) -> pd.DataFrame:
    """Test each score against each column of `test`, and against survival, at equal age.

    Parameters
    ----------
    scores : Series or DataFrame
        Ages, paces or any other scores by sample id, a column per clock.
    samples : DataFrame
        The sheet. If it has ages, every model allows for them.
    test : str or list of str
        Columns of groups or amounts. Each has a regression of its own.
    adjust, cluster, baseline, level
        As in `moderator_test`. Of several clusterings that cross, the most cautious is used.
    time, event, time_unit : str, optional
        The columns of follow-up, as in `follow_up`, for a Cox model of each score.
    correction : {"holm", "bonferroni", "fdr_bh", "none"}
        For ``p_adjusted``, over all rows.

    Returns
    -------
    DataFrame
        A row per clock and term. For the ``kind`` survival, ``estimate``, ``low`` and ``high`` are
        hazard ratios per unit of the score, ``error`` is that of the log, and ``hazards_p``
        checks that the ratio is constant in time. ``sd`` is the spread of the score at equal age.
        A term that cannot be tested has NaN and a ``note``; a column with no other is refused.
    """
    check_choice("correction", correction, CORRECTIONS)
    if (time is None) != (event is None):
        raise InputError("Survival needs both a column of times and a column of events.")
    if "age" in as_list(test):
        raise InputError("age cannot be tested, because every test compares people of equal age.")
    scores = score_columns(scores)
    sheet = sheet_of(scores, samples)
    age = ["age"] if "age" in sheet and sheet["age"].count() else []
    covariates = as_list([*as_list(adjust), *age])
    design_for = partial(
        design_matrix, sheet, adjust=covariates, baseline=baseline, cluster=cluster
    )

    results: list[_Result] = []
    for factor in as_list(test):
        design = design_for(factor)
        design.notes.extend(uneven_batches(design, batch_numbers(sheet, design)))
        results += _checked(factor, list(_shifts(scores, design)), design)
    if time is not None and event is not None:
        design = design_for()
        outcomes = follow_up(sheet, time, event, time_unit, skip_years=0).reindex(sheet.index)
        results += _checked(event, list(_hazards(scores, design, outcomes, event)), design)

    table = effects_table([effect for effect, _ in results], level)
    table = table.join(pd.DataFrame([details for _, details in results])).reindex(columns=_COLUMNS)
    table.loc[table["kind"] == "survival", ["estimate", "low", "high"]] = np.exp(
        table.loc[table["kind"] == "survival", ["estimate", "low", "high"]]
    )
    by_age = regress_each(design_matrix(sheet[age], (), age), scores.to_numpy())
    spread = pd.Series([pd.Series(fit.residuals).std() for fit in by_age], scores.columns)
    return table.assign(
        p_adjusted=corrected(table["p"].to_numpy(), correction), sd=table["clock"].map(spread)
    )


def _shifts(scores: pd.DataFrame, design: Design) -> Iterator[_Result]:
    for clock, fit in zip(scores, regress_each(design, scores.to_numpy()), strict=True):
        for effect in fit.effects:
            details = {
                "clock": clock,
                "kind": "amount" if effect.term.level is None else "group",
                "samples": fit.samples,
                "note": note_of([effect.problem, *fit.notes, *design.notes]),
            }
            yield effect, details


def _hazards(
    scores: pd.DataFrame, design: Design, outcomes: pd.DataFrame, event: str
) -> Iterator[_Result]:
    term = Term(event)
    if design.age is not None:
        terms, values = [*design.terms, Term("age")], np.c_[design.values, design.age]
        design = replace(design, terms=terms, values=values)
    for clock, score in scores.items():
        details = {"clock": clock, "kind": "survival"}
        with_score = replace(
            design,
            terms=[Term(_SCORE), *design.terms],
            values=np.c_[score, design.values],
            tested=[_SCORE],
        )
        try:
            fit = fit_cox(followed(with_score, outcomes))
        except InputError as error:
            problem = f"fails with {clock}. {error}".removesuffix(".")
            yield Effect(term, problem=problem), details | {"samples": 0, "note": problem}
            continue
        effect = Effect.of(term, fit.coef[0], fit.error[0], fit.df[0], fit.cluster[0])
        details |= {
            "samples": len(fit.data.ids),
            "events": fit.data.died.sum(),
            "hazards_p": proportionality(fit).loc[_SCORE, "p"],
            "note": note_of([effect.problem, *fit.data.design.notes]),
        }
        yield effect, details


def _checked(column: str, results: list[_Result], design: Design) -> list[_Result]:
    """Refuse a column of which nothing could be tested."""
    if any(not effect.problem for effect, _ in results) or not results:
        return results
    unrecorded = np.flatnonzero(np.isnan(design.values).all(axis=0))
    if empty := [design.terms[place].factor for place in unrecorded]:
        raise InputError(f"Cannot test {column}: no sample has a value for {examples(empty)}.")
    effect, _ = results[0]
    is_contrast = effect.term.level != effect.term.baseline
    subject = effect.term.name if is_contrast else "it"
    raise InputError(f"Cannot test {column}: {subject} {effect.problem}.")
