"""What a cohort's epigenetic ages say beyond its real ones: residuals, outliers and groups."""

import numpy as np
import pandas as pd

from compendium.cohorts.spelling import one_spelling, spelling
from compendium.errors import InputError, check_choice, examples
from compendium.stats.groups import FEWEST_PER_GROUP
from compendium.stats.regression import corrected, regress, t_test

# With fewer samples to spare, a regression or a spread describes mostly noise.
FEWEST_SPARE = 8
MOST_GROUPS = 12
_FAR = 4
_MAD_TO_SD = 1.4826


def residuals(predicted: pd.Series, covariates: pd.DataFrame) -> pd.Series:
    """Return what a least-squares fit on `covariates`, such as age, leaves of each prediction.

    A sample with a gap gets NaN, and so do all if the samples are too few for the fit.
    """
    outcome, design = _complete(predicted, covariates)
    if len(design) < design.shape[1] + FEWEST_SPARE:
        return pd.Series(np.nan, predicted.index)
    return (outcome - design @ np.linalg.lstsq(design, outcome)[0]).reindex(predicted.index)


def unusual_samples(table: pd.DataFrame) -> pd.Series:
    """Say why each row of a table of ages deserves a second look, or give an empty string.

    A score stands out if it is over four robust standard deviations from the cohort's median.
    """
    far = {column: _robust_z(table[column]) for column in table.select_dtypes("number")}
    none = pd.Series(0, table.index)
    reasons = {
        "no age": table["predicted_age"].isna(),
        "much older than its stated age": far.get("age_residual", none) > _FAR,
        "much younger than its stated age": far.get("age_residual", none) < -_FAR,
        "its CpGs disagree about its age": far.get("misfit", none) > _FAR,
        "high variation score": far.get("variation_score", none) > _FAR,
        "many gaps": table["sites_used"] < 0.9 * table["sites_used"].median(),
    }
    words = np.array(list(reasons))
    rows = np.column_stack(list(reasons.values()))
    return pd.Series(["; ".join(words[row]) for row in rows], table.index, dtype=object)


def compare_groups(
    predicted: pd.Series, group: pd.Series, covariates: pd.DataFrame, control: object = None
) -> pd.DataFrame:
    """Estimate how many years older each group reads than `control`, at equal `covariates`.

    Groups are terms in one least-squares fit with the covariates. Testing residuals instead
    would hide part of the effect whenever the groups differ in age. The control is by default the
    group named so, or else the largest. A group of under three samples is counted but not tested.

    Returns a row per group, the control first: ``samples``, ``difference``, its 95 % limits
    ``low`` and ``high``, ``p``, and ``p_holm``, which allows for the number of groups.
    """
    labels = one_spelling(group.reindex(predicted.index)).dropna()
    if labels.nunique() > MOST_GROUPS:
        raise InputError(
            f"{group.name} has {labels.nunique():,} different values ({examples(labels.unique())}),"
            f" but at most {MOST_GROUPS} groups can be compared. Choose a column of categories."
        )
    outcome, design = _complete(predicted[labels.index], covariates)
    sizes = labels[outcome.index].value_counts().sort_index()
    tested = sizes.index[sizes >= FEWEST_PER_GROUP]
    if len(tested) < 2:
        found = examples(f"{name} ({size})" for name, size in sizes.items()) or "none"
        raise InputError(
            f"Comparing {group.name} needs two groups with {FEWEST_PER_GROUP} complete samples "
            f"each. Found: {found}."
        )
    wanted = ["control", "controls"] if control is None else [spelling(control)]
    named = [name for name in tested if spelling(name) in wanted]
    base = named[0] if named else sizes.idxmax() if control is None else control
    check_choice("control group", base, tested)
    others, kept = tested.drop(base), labels[outcome.index].isin(tested)
    members = pd.get_dummies(labels[outcome.index], dtype=float).loc[kept, others]
    fit = regress(np.c_[members, design[kept]], outcome[kept].to_numpy(float))[: len(others)]
    if np.isnan(fit).any():
        raise InputError(
            f"These {kept.sum():,} samples cannot tell the effect of {group.name} from that of "
            f"{examples(covariates.columns)}."
        )
    table = pd.DataFrame({"difference": fit[:, 0], **t_test(*fit.T)}, others)
    table["p_holm"] = corrected(table["p"].to_numpy())
    table = table.reindex([base, *sizes.index.drop(base)])
    return pd.concat([sizes[table.index].rename("samples"), table], axis=1).rename_axis(group.name)


def _complete(predicted: pd.Series, covariates: pd.DataFrame) -> tuple[pd.Series, pd.DataFrame]:
    """The samples without gaps, and their design matrix: a constant, and the terms that vary."""
    terms = covariates.loc[predicted.index]
    terms = terms[predicted.notna() & terms.notna().all(axis=1)]
    terms = terms.loc[:, terms.nunique() > 1].assign(constant=1.0)
    return predicted[terms.index], pd.get_dummies(terms, drop_first=True).astype(float)


def _robust_z(values: pd.Series) -> pd.Series:
    if values.count() <= FEWEST_SPARE:
        return values * np.nan
    deviation = values - values.median()
    return deviation / (_MAD_TO_SD * deviation.abs().median() or np.nan)
