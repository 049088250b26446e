"""A test set with the same mix of sexes and ages as the training set."""

import math

import numpy as np
import pandas as pd

from compendium.cohorts.spelling import one_spelling
from compendium.errors import InputError, check_choice, examples


def stratified_split(
    samples: pd.DataFrame,
    test_share: float = 0.05,
    *,
    together: str | None = None,
    random_state: int = 1,
) -> pd.Series:
    """Mark the test samples of a sheet that has ``age`` and perhaps ``sex``.

    The samples are lined up by sex and then age, and the line is cut into as many stretches as
    there are to be test samples. One is drawn from each, so no age bins are needed. Samples that
    share a value of the column `together`, such as a family, count as one and stay on one side.
    """
    if (unknown := samples["age"].isna()).any():
        raise InputError(
            f"{unknown.sum():,} of {len(samples):,} samples have no age "
            f"({examples(samples.index[unknown])}). Leave them out before splitting."
        )
    unit = "sample " + samples.index.astype(str).to_series(index=samples.index)
    if together is not None:
        check_choice("sheet column", together, samples.columns)
        groups = one_spelling(samples[together])
        unit = unit.where(groups.isna(), "group " + groups.astype(str))
    strata = samples.reindex(columns=["sex", "age"]).astype({"sex": str})
    line = strata.groupby(unit).agg({"sex": "min", "age": "mean"})
    drawn = math.ceil(round(test_share * len(line), 9))
    if not 0 < drawn < len(line):
        raise InputError(
            f"A test share of {test_share} of {len(line):,} samples or groups leaves one side "
            "empty. Give a share between 0 and 1."
        )
    rng = np.random.default_rng(random_state)
    line = line.sample(frac=1, random_state=rng).sort_values(["sex", "age"])
    edges = np.arange(drawn + 1) * len(line) // drawn
    return unit.isin(line.index[rng.integers(edges[:-1], edges[1:])]).rename("test")
