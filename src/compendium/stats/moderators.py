"""Does a factor shift a state, or a predicted age, among people of the same age?"""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from compendium.cohorts.spelling import spelling
from compendium.errors import InputError, check_choice, examples
from compendium.models.trend import root_age
from compendium.stats.factors import regression_terms
from compendium.stats.regression import CORRECTIONS, corrected, regress, t_test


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
) -> pd.DataFrame:
    """Fit score = intercept + age + √age + factors + covariates by least squares, in each study.

    Parameters
    ----------
    scores : Series or DataFrame
        States or predicted ages by sample id, a column per model.
    samples : DataFrame
        The sheet, with ``age``. A sample that lacks a value in use is left out.
    factors, adjust : str or list of str
        Columns to test, all in one regression, and columns only to adjust for. Numbers get a
        slope, and text a contrast of each level with the baseline.
    by : str or None
        The column whose groups are fitted separately. None pools them.
    baseline : dict, optional
        The baseline of a text column. By default ``control``, ``never``, ``no``, ``false`` or
        ``male``, or else the commonest level.
    max_female : float, optional
        Drop ``sex`` where more than this share is female. The pacemaker paper uses 0.7.
    cluster : str, optional
        A column, such as family or batch, within which errors may be correlated. Errors are then
        from the jackknife over its G groups, with G − 1 degrees of freedom.
    correction : {"holm", "bonferroni", "fdr_bh", "none"}
        For ``p_adjusted``, over all of one model's rows.
    level : float
        The coverage of ``low`` to ``high``, which is not corrected.

    Returns
    -------
    DataFrame
        A row per study, model and term. One that cannot be estimated has NaN, and a ``note``.
    """
    check_choice("correction", correction, CORRECTIONS)
    if not 0 < level < 1:
        raise InputError(f"The level must be between 0 and 1, such as 0.95, not {level}.")
    tested, covariates = ([part] if isinstance(part, str) else part for part in (factors, adjust))
    names, baseline = list(dict.fromkeys([*tested, *covariates])), baseline or {}
    by = None if by == "study" and by not in samples else by
    for name in filter(None, ["age", *names, by, cluster, *baseline]):
        check_choice("sheet column", name, samples.columns)
    if not tested or "age" in names:
        raise InputError("Name at least one factor, and not age, which is always in the model.")
    scores = pd.DataFrame(scores).rename(columns={0: "score"})
    if len(strangers := scores.index.difference(samples.index)):
        raise InputError(
            f"{len(strangers):,} scores have ids that the sheet lacks: {examples(strangers)}."
        )
    sheet = samples.loc[scores.index]
    if sheet.index.has_duplicates:
        repeated = examples(sheet.index[sheet.index.duplicated()].unique())
        raise InputError(f"These sample ids occur twice: {repeated}. Give each row its own.")
    terms = {name: regression_terms(sheet[name], baseline.get(name)) for name in names}
    ages = np.c_[sheet["age"].astype(float), root_age(sheet["age"])]
    units = None if cluster is None else pd.factorize(sheet[cluster])[0]
    if units is not None and (units < 0).any():
        raise InputError(
            f"{(units < 0).sum():,} samples have no {cluster} ({examples(sheet.index[units < 0])})."
            " Give each of them a value of its own if it stands alone."
        )
    studies = sheet[by].to_numpy(object, na_value="unknown") if by else np.full(len(sheet), "all")
    values, rows = {name: part.to_numpy() for name, part in terms.items()}, []
    outcomes = dict(zip(scores, scores.to_numpy(dtype=float).T, strict=True))
    for study, members in pd.Series(studies).groupby(studies).indices.items():
        left_out = {n: "not recorded" for n in names if np.isnan(values[n][members]).all()}
        if max_female is not None and "sex" in set(names) - set(left_out):
            female = sheet["sex"].iloc[members].dropna().map(spelling).isin(["female", "f"]).mean()
            left_out |= {"sex": f"{female:.0%} female"} if female > max_female else {}
        used = [name for name in names if name not in left_out]
        labels = [(name, term) for name in used for term in terms[name].columns]
        design = np.hstack([*(values[name][members] for name in used), ages[members]])
        remark = "; ".join(f"{name} left out: {why}" for name, why in left_out.items())
        for model, outcome in outcomes.items():
            y = outcome[members]
            whole = np.isfinite(y) & np.isfinite(design).all(axis=1)
            groups = None if units is None else units[members][whole]
            fit = dict(zip(labels, regress(design[whole], y[whole], groups), strict=False))
            for name in tested:
                for term in terms[name].columns:
                    estimate, error, df = fit.get((name, term), (np.nan,) * 3)
                    note = _why_not(estimate, error, df, cluster) if name in used else ""
                    note = "; ".join(filter(None, [note, remark]))
                    rows.append((study, model, name, term, whole.sum(), estimate, error, df, note))

    columns = ["study", "model", "factor", "term", "samples", "estimate", "error", "df", "note"]
    table = pd.DataFrame(rows, columns=columns)
    df, note = table.pop("df"), table.pop("note")
    test = t_test(table["estimate"].to_numpy(), table["error"].to_numpy(), df.to_numpy(), level)
    adjusted = np.empty(len(table))
    for own in table.groupby("model").indices.values():
        adjusted[own] = corrected(test["p"][own], correction)
    return table.assign(**test, p_adjusted=adjusted, note=note)


def _why_not(estimate: float, error: float, df: float, cluster: str | None) -> str:
    if np.isnan(df):
        return "too few samples"
    if np.isnan(estimate):
        return "does not vary, or follows from the other terms"
    return f"rests on a single {cluster}" if np.isnan(error) else ""
