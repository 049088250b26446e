"""Choosing the CpGs that follow age most closely."""

from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import betainc

from compendium.cohorts.age_correlation import age_sums, correlations
from compendium.cohorts.column_slices import column_slices
from compendium.errors import InputError, check_choice
from compendium.models.base import training_ages
from compendium.reading.probes import is_usable, none_usable


def column_blocks(values: np.ndarray) -> Iterator[np.ndarray]:
    """Yield a few columns at a time, in double precision."""
    for some in column_slices(values):
        yield values[:, some].astype(float)


def variances(betas: pd.DataFrame) -> pd.Series:
    """Return each CpG's variance. pandas alone would take five times the memory of the betas."""
    blocks = [pd.DataFrame(block).var() for block in column_blocks(betas.to_numpy())]
    return pd.Series(np.concatenate([[], *blocks]), betas.columns)


def age_correlations(betas: pd.DataFrame, age: ArrayLike, method: str = "pearson") -> pd.Series:
    """Correlate each CpG with age, over the samples in which it was measured."""
    check_choice("correlation", method, ["pearson", "spearman"])
    ages = training_ages(betas, age)
    ages, everyone = ages - ages.mean(), np.ones((1, len(ages)), bool)
    sums = [
        age_sums(block, ages, everyone)[:, 0] if method == "pearson" else _rank_sums(block, ages)
        for block in column_blocks(betas.to_numpy())
    ]
    return pd.Series(correlations(np.hstack([np.empty((6, 0)), *sums])), betas.columns, name="r")


def _rank_sums(values: np.ndarray, age: np.ndarray) -> np.ndarray:
    """Like `age_sums`, but of ranks. Each CpG ranks the ages of only its own samples."""
    ages = np.where(np.isnan(values), np.nan, age[:, None])
    x, y = (pd.DataFrame(side).rank().to_numpy() for side in (values, ages))
    return np.array([np.nansum(term, axis=0) for term in (x > 0, y, y * y, x, x * y, x * x)])


def follows_age(betas: pd.DataFrame, age: np.ndarray, n_tried: int) -> bool:
    """Whether the CpGs beat what chance gives the best of `n_tried`, by Simes's test at 5 %.

    Samples without an age do not count.
    """
    known, centred = ~np.isnan(age)[None], np.nan_to_num(age - np.nanmean(age))
    small = np.empty(0)
    for block in column_blocks(betas.to_numpy()):
        sums = age_sums(block, centred, known)[:, 0]
        p = betainc(sums[0] / 2 - 1, 0.5, (1 - correlations(sums) ** 2).clip(0))
        small = np.sort(np.r_[small, p[p < 0.05]])
        # More p-values could only help, so the rest of a whole array need not be seen.
        if (small * n_tried < 0.05 * np.arange(1, len(small) + 1)).any():
            return True
    return False


def usable_sites(betas: pd.DataFrame) -> pd.Index:
    """List the CpGs that were measured in most samples and follow neither sex nor genotype."""
    counts = [(~np.isnan(block)).sum(axis=0) for block in column_blocks(betas.to_numpy())]
    return betas.columns[is_usable(betas.columns, np.concatenate([[], *counts]), len(betas))]


def choose_sites(
    betas: pd.DataFrame,
    age: ArrayLike,
    n_sites: int | None = 27,
    *,
    min_r2: float | None = None,
    correlation: str = "pearson",
    exclude: Collection[str] = (),
) -> pd.Series:
    """Return the correlations with age of the chosen CpGs, strongest first.

    These are all usable CpGs with R² above `min_r2` if that is given, and otherwise the best
    `n_sites` (all of them for None).
    """
    if n_sites is not None and n_sites < 1:
        raise InputError(f"A clock needs at least one CpG, not {n_sites}.")
    unwanted = [exclude] if isinstance(exclude, str) else list(exclude)
    usable = usable_sites(betas).difference(unwanted, sort=False)
    r = age_correlations(betas, age, correlation)[usable].dropna()
    if r.empty:
        raise none_usable(betas.shape[1])
    r = r.sort_index().sort_values(key=np.abs, ascending=False, kind="stable")
    if min_r2 is None:
        return r.iloc[:n_sites]
    if r.iloc[0] ** 2 <= min_r2:
        raise InputError(
            f"No CpG has R² above {min_r2}; the best, {r.index[0]}, has {r.iloc[0] ** 2:.2f}. "
            "Lower the threshold, or ask for a number of CpGs."
        )
    return r[r**2 > min_r2]
