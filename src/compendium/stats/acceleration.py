"""What a cohort's epigenetic ages say beyond its real ones: residuals, and groups."""

import numpy as np
import pandas as pd

from compendium.cohorts.spelling import one_spelling
from compendium.errors import InputError, examples
from compendium.stats.design.factors import choose_baseline, words_of
from compendium.stats.design.matrix import design_matrix, sheet_of
from compendium.stats.design.repeats import repeat_columns
from compendium.stats.groups import FEWEST_PER_GROUP
from compendium.stats.linear.regression import corrected, regress

# With fewer samples to spare, a regression describes mostly noise.
FEWEST_SPARE = 8
MOST_GROUPS = 12
_AGE_NAMES = ("age", "age years", "chronological age")


def residuals(
    predicted: pd.Series,
    covariates: pd.DataFrame,
    *,
    method: str = "robust",
    fit_on: pd.Series | None = None,
) -> pd.Series:
    """Return what a least-squares fit on `covariates` leaves of each prediction.

    A covariate named ``age`` enters as a natural spline, so that a clock which reads the old too
    young does not make them all look slow to age. ``method="linear"`` gives the straight line
    that most papers use. A sample with a gap gets NaN, and so do all if they are too few.
    Samples that `fit_on` marks as false stay out of the fit, and still get a residual.
    """
    sheet = _age_named(sheet_of(predicted, covariates))
    design = design_matrix(sheet, adjust=list(sheet), method=method)
    fitted = True if fit_on is None else fit_on[predicted.index].to_numpy(bool)
    fit = regress(design, predicted.to_numpy(float, na_value=np.nan), fitted)
    return pd.Series(fit.residuals if fit.spare >= FEWEST_SPARE else np.nan, predicted.index)


def compare_groups(
    predicted: pd.Series,
    group: pd.Series,
    covariates: pd.DataFrame,
    control: object = None,
    *,
    cluster: pd.Series | None = None,
    method: str = "robust",
) -> pd.DataFrame:
    """Estimate how many years older each group reads than `control`, at equal `covariates`.

    Groups are terms in one least-squares fit with the covariates. Testing residuals instead
    would hide part of the effect whenever the groups differ in age. `cluster` gives each sample's
    person, family or batch; a covariate such as ``person``, in which people repeat, is taken for
    one too. The `method` and the default control are as in `moderator_test`. A group of under
    three samples is counted but not tested.

    Returns a row per group, the control first: ``samples``, ``difference``, its 95 % limits
    ``low`` and ``high``, ``p``, and ``p_holm``, which allows for the number of groups.
    """
    name = "group" if group.name is None else group.name
    labels = one_spelling(group.reindex(predicted.index)).dropna()
    if labels.nunique() > MOST_GROUPS:
        raise InputError(
            f"{name} has {labels.nunique():,} different values ({examples(labels.unique())}),"
            f" but at most {MOST_GROUPS} groups can be compared. Choose a column of categories."
        )
    sheet = _age_named(sheet_of(predicted[labels.index], covariates))
    if name in sheet:
        raise InputError(f"{name} is the column to compare, so leave it out of the covariates.")
    adjust = [column for column in sheet if column not in repeat_columns(sheet)]
    has_all = predicted[labels.index].notna() & design_matrix(sheet, adjust=adjust).complete
    sizes = labels[has_all].value_counts().sort_index()
    tested = _large_enough(sizes, name)
    base = choose_baseline(group.rename(name), tested, control)

    sheet = sheet.assign(**{name: labels})[has_all & labels.isin(tested.index)]
    declared = None
    if cluster is not None:
        declared = cluster.name or "cluster"
        sheet = sheet.assign(**{declared: cluster})
    design = design_matrix(
        sheet, name, adjust, baseline={name: base}, cluster=declared, method=method
    )
    fit = regress(design, predicted[sheet.index].to_numpy(float))
    for effect in fit.effects:
        if np.isnan(effect.estimate) or all(other.problem for other in fit.effects):
            raise InputError(
                f"These {fit.samples:,} samples cannot tell the effect of {name}: "
                f"{effect.term.name} {effect.problem}."
            )
    table = fit.table().set_axis([effect.term.level for effect in fit.effects])
    table = table.rename(columns={"estimate": "difference"})[["difference", "low", "high", "p"]]
    table["p_holm"] = corrected(table["p"].to_numpy())
    table = table.reindex([base, *sizes.index.drop(base)])
    return pd.concat([sizes[table.index].rename("samples"), table], axis=1).rename_axis(group.name)


def _large_enough(sizes: pd.Series, name: str) -> pd.Series:
    tested = sizes[sizes >= FEWEST_PER_GROUP]
    if len(tested) < 2:
        found = examples(f"{level} ({size})" for level, size in sizes.items()) or "none"
        raise InputError(
            f"Comparing {name} needs two groups with {FEWEST_PER_GROUP} complete samples "
            f"each. Found: {found}."
        )
    return tested


def _age_named(covariates: pd.DataFrame) -> pd.DataFrame:
    """Give the curve to a column such as ``Age`` or ``age_years`` too."""
    covariates = pd.DataFrame(covariates)
    found = [name for name in covariates if words_of(name) in _AGE_NAMES]
    return (
        covariates
        if "age" in covariates
        else covariates.rename(columns=dict.fromkeys(found[:1], "age"))
    )
