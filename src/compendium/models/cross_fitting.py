"""Scores for everyone from models that were not trained on them."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from compendium.cohorts.cohort import Cohort
from compendium.errors import InputError
from compendium.models.base import Clock
from compendium.models.splits import stratified_split


def score_table(models: Mapping[str, Clock], cohort: Cohort) -> pd.DataFrame:
    """Return each model's score for each sample: a predicted age, or a pacemaker's state."""
    columns = {name: model.predict(cohort.betas) for name, model in models.items()}
    return pd.DataFrame(columns, cohort.betas.index)


def cross_fit(
    train: Callable[[Cohort], Mapping[str, Clock]],
    cohort: Cohort,
    repeats: int = 10,
    *,
    together: str | None = None,
    random_state: int = 1,
) -> pd.DataFrame:
    """Split a cohort in half, score each half by models of the other, repeat, and average.

    Parameters
    ----------
    train : callable
        Takes a cohort, and returns fitted models by name. It must not look at what is to be
        tested, so that the scores can go into an ordinary regression.
    cohort : Cohort
        Samples of known age.
    repeats : int
        The number of splits. More make the scores depend less on `random_state`.
    together : str, optional
        A column, such as person, whose samples stay in one half.

    Returns
    -------
    DataFrame
        Samples × models.
    """
    if repeats < 1:
        raise InputError(f"Cross-fitting needs at least 1 repeat, not {repeats}.")
    tables = []
    for seed in np.random.SeedSequence(random_state).generate_state(repeats):
        half = stratified_split(cohort.samples, 0.5, together=together, random_state=seed)
        for scored in half, ~half:
            tables.append(score_table(train(cohort.subset(~scored)), cohort)[scored])
    return pd.concat(tables).groupby(level=0).mean().loc[cohort.betas.index]
