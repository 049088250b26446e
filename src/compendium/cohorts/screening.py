"""Choosing the CpGs that follow age, in one pass over files that are too large to hold."""

from collections.abc import Iterable
from itertools import groupby

import numpy as np
import pandas as pd

from compendium.cohorts.age_correlation import age_sums, correlations
from compendium.errors import InputError
from compendium.reading.options import spelled
from compendium.reading.probes import is_usable


def strongest_sites(
    pieces: Iterable[tuple[int, pd.DataFrame]], age: pd.Series, n_sites: int, name: str
) -> set[str]:
    """Choose the CpGs most correlated with age, among those that a clock could use.

    Each piece holds some betas, and the position in `age` of its first sample. A sample whose age
    is NaN is left out.
    """
    _check(age, n_sites, name)
    centred = (age - age.mean()).to_numpy()
    total = pd.DataFrame(columns=range(6), dtype=float)
    for first, same_samples in groupby(pieces, key=lambda piece: piece[0]):
        sums = pd.concat(_sums(betas, centred[first:]) for _, betas in same_samples)
        # A CpG's replicates are pooled, and count as one measurement of each sample.
        pooled = sums if sums.index.is_unique else sums.groupby(level=0).mean()
        total = total.add(pooled, fill_value=0)
    r2 = pd.Series(correlations(total.to_numpy().T) ** 2, total.index)
    usable = is_usable(total.index, total[0], age.count())
    return set(r2[usable].dropna().nlargest(n_sites).index)


def _check(age: pd.Series, n_sites: int, name: str) -> None:
    if n_sites < 1:
        raise InputError(f"screen must be at least 1, not {n_sites}.")
    if age.count() < 3:
        raise InputError(
            f"{name} has {age.count()} samples of known age: too few to choose CpGs by. "
            f"Give a sheet with --samples, or name the column of ages with {spelled('age_column')}."
        )
    if age.nunique() < 2:
        raise InputError(f"Choosing CpGs needs different ages, but all are {age.max():g}.")


def _sums(betas: pd.DataFrame, ages: np.ndarray) -> pd.DataFrame:
    """Give a row of `age_sums` for each CpG."""
    age = ages[: len(betas)]
    sums = age_sums(betas.to_numpy(float), np.nan_to_num(age), ~np.isnan(age)[None])
    return pd.DataFrame(sums[:, 0].T, betas.columns)
