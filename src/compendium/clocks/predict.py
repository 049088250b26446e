"""One clock's results for a cohort, as the table that users take away."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from compendium.clocks import scope
from compendium.clocks.about import About, describe_clock
from compendium.cohorts.cohort import Cohort
from compendium.errors import InputError
from compendium.models.base import Clock
from compendium.models.remarks import Concern, has_concern, with_remark

LAST_COLUMNS = ["sites_used", "sites_missing", "note"]


def predict_cohort(
    clock: Clock,
    cohort: Cohort,
    *,
    level: float | None = None,
    older_than: float | Sequence[float] | None = None,
) -> pd.DataFrame:
    """Return the clock's table, with ``age`` and ``delta_age`` if any age is known.

    The notes also say where the sheet gives an age or a tissue that the clock is not for.

    Parameters
    ----------
    clock : Clock
    cohort : Cohort
    level : float, optional
        The share of real ages that the interval should hold. By default it is 0.9.
    older_than : float or list of float, optional
        Add the probability of being at least this old, in a column such as ``p_older_than_18``.
    """
    about = describe_clock(clock)
    asked = {"level": level, "older_than": older_than}
    asked = {option: value for option, value in asked.items() if value is not None}
    if asked and not clock.has_interval:
        raise no_interval([about.name])
    table = clock.predict_table(cohort.betas, **inputs_for(clock, cohort), **asked)
    if cohort.age.notna().any():
        table["age"] = cohort.age
        if about.is_age:
            table["delta_age"] = table["predicted_age"] - cohort.age
    table["note"] = _with_scope(table["note"], about, cohort.samples)
    return table[[*table.columns.drop(LAST_COLUMNS), *LAST_COLUMNS]].rename_axis("sample")


def inputs_for(clock: Clock, cohort: Cohort) -> dict[str, Any]:
    """Give what the clock's `predict_table` needs from the sheet, as keyword arguments."""
    if "whole array" in clock.inputs:
        return {"whole_array": cohort.samples}
    return {column: cohort.samples[column] for column in clock.inputs}


def suspect(table: pd.DataFrame) -> pd.Series:
    """Mark the rows of a clock's table whose values do not look like one well-measured sample."""
    return pd.Series(has_concern(table["note"], Concern.SUSPECT), table.index)


def no_interval(names: Sequence[str]) -> InputError:
    """Return the error for a level or a probability asked of clocks that have no interval."""
    return InputError(
        f"A level or a probability needs a clock with an interval, and {', '.join(names)} gives "
        "none. Use blood, or give a clock an interval with `compendium calibrate`."
    )


def _with_scope(notes: pd.Series, about: About, samples: pd.DataFrame) -> np.ndarray:
    impossible = scope.impossible_ages(about, samples)
    texts = np.where(impossible, "its stated age is impossible for a human", "")
    result = with_remark(notes, Concern.OTHER, texts)
    if about.ages:
        text = "its stated age is outside the clock's ages ({:.3g} to {:.3g})".format(*about.ages)
        texts = np.where(scope.other_ages(about, samples), text, "")
        result = with_remark(result, Concern.SCOPE, texts)
    tissues = scope.other_tissues(about, samples)
    of_tissue = [
        "" if pd.isna(tissue) else f"its tissue is {tissue}, but the clock is for {about.tissue}"
        for tissue in tissues
    ]
    return with_remark(result, Concern.SCOPE, of_tissue)
