"""Does a factor shift a state, or a predicted age, among people of the same age?"""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from compendium.errors import InputError, check_choice
from compendium.reading.sex_words import FEMALE, sex_of
from compendium.stats.design.batches import batch_numbers, uneven_batches
from compendium.stats.design.matrix import Design, as_list, design_matrix, score_columns, sheet_of
from compendium.stats.linear.regression import (
    CORRECTIONS,
    Effect,
    corrected,
    effects_table,
    regress_each,
)

_COLUMNS = ["study", "model", "factor", "term", "samples", "estimate", "error", "low", "high", "p"]


def moderator_test(
    scores: pd.Series | pd.DataFrame,
    samples: pd.DataFrame,
    factors: str | Sequence[str],
    *,
    adjust: str | Sequence[str] = (),
    by: str | None = "study",
    baseline: Mapping[str, str] | None = None,
    max_female: float | None = None,
    cluster: str | None = None,
    correction: str = "holm",
    level: float = 0.95,
    method: str = "robust",
) -> pd.DataFrame:
    """Fit score = a curve of age + factors + covariates by least squares, in each study.

    Parameters
    ----------
    scores : Series or DataFrame
        States or predicted ages by sample id, a column per model.
    samples : DataFrame
        The sheet, with ``age``. A sample that lacks a value in use is left out.
    factors, adjust : str or list of str
        Columns to test, all in one regression, and columns only to adjust for. Amounts get a
        slope. Text and numbered labels, such as plates, get a contrast of each level with the
        baseline. A value such as ``<LOD`` counts as half of the limit.
    by : str or None
        The column whose groups are fitted separately. None pools them.
    baseline : dict, optional
        The baseline of a text column. By default ``control``, ``never``, ``no``, ``false`` or
        ``male``, or else the commonest level.
    max_female : float, optional
        Drop ``sex`` where more than this share is female. The pacemaker paper uses 0.7.
    cluster : str, optional
        A column, such as family or batch, within which errors may be correlated. Repeats in a
        column such as ``person``, ``donor`` or ``family`` are allowed for without being named.
    correction : {"holm", "bonferroni", "fdr_bh", "none"}
        For ``p_adjusted``, over all of one model's rows.
    level : float
        The coverage of ``low`` to ``high``, which is not corrected.
    method : {"robust", "paper", "linear"}
        By default age is a natural spline, and errors come from leaving out each sample or
        cluster. ``"paper"`` is the pacemaker paper's age + √age with classical errors, and
        ``"linear"`` a straight line. Both find false effects in groups that differ in age.

    Returns
    -------
    DataFrame
        A row per study, model and term. One that cannot be estimated has NaN, and a ``note``.
    """
    check_choice("correction", correction, CORRECTIONS)
    tested, covariates = as_list(factors), as_list(adjust)
    if not tested or "age" in tested:
        raise InputError("Name at least one factor, and not age, which is always in the model.")
    scores = score_columns(scores)
    sheet = sheet_of(scores, samples)
    design = design_matrix(
        sheet, tested, [*covariates, "age"], baseline=baseline, cluster=cluster, method=method
    )
    if not sheet["age"].count():
        raise InputError("None of the scored samples has an age, which the test adjusts for.")
    terms = [term for term in design.terms if term.factor in tested]
    batches = batch_numbers(sheet, design) if method == "robust" else {}
    effects, rows = [], []
    for study, members in _studies(sheet, by).items():
        own = design.take(members)
        left_out = _unrecorded(own)
        if max_female is not None and "sex" in {*tested, *covariates} - set(left_out):
            female = (sheet["sex"].iloc[members].dropna().map(sex_of) == FEMALE).mean()
            left_out |= {"sex": f"{female:.0%} female"} if female > max_female else {}
        own = own.keep(~own.columns_of(left_out))
        remarks = [f"{name} left out: {why}" for name, why in left_out.items()]
        remarks += uneven_batches(own, {name: batch[members] for name, batch in batches.items()})
        for model, fit in zip(scores, regress_each(own, scores.to_numpy()[members]), strict=True):
            found = {effect.term: effect for effect in fit.effects}
            for term in terms:
                effect = found.get(term, Effect(term))
                note = "; ".join(
                    filter(None, [effect.problem, *remarks, *fit.notes, *design.notes])
                )
                effects.append(effect)
                rows.append((study, model, fit.samples, note))

    table = effects_table(effects, level)
    table[["study", "model", "samples", "note"]] = pd.DataFrame(rows)
    table["term"] = table["term"].where(
        table["term"] == table["factor"], table["term"].str.casefold()
    )
    adjusted = np.empty(len(table))
    for own_rows in table.groupby("model").indices.values():
        adjusted[own_rows] = corrected(table["p"].to_numpy()[own_rows], correction)
    return table[_COLUMNS].assign(p_adjusted=adjusted, note=table["note"])


def _studies(sheet: pd.DataFrame, by: str | None) -> dict[str, np.ndarray]:
    """Return the positions of each study's samples."""
    if by is None or (by == "study" and by not in sheet):
        return {"all": np.arange(len(sheet))}
    check_choice("sheet column", by, sheet.columns)
    studies = sheet[by].to_numpy(object, na_value="unknown")
    return dict(pd.Series(studies).groupby(studies).indices)


def _unrecorded(design: Design) -> dict[str, str]:
    empty = np.isnan(design.values).all(axis=0)
    return {design.terms[column].factor: "not recorded" for column in np.flatnonzero(empty)}
