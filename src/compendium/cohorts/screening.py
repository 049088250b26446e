"""Choosing the CpGs that follow age, in one pass over files that are too large to hold."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from compendium.cohorts.age_correlation import age_sums, correlations
from compendium.reading.matrix.table import Block
from compendium.reading.probes import MIN_MEASURED, is_sex_or_snp


def streamed_sums(blocks: Iterable[Block], age: np.ndarray) -> pd.DataFrame:
    """Give a row of `age_sums` for each CpG. A NaN age leaves a sample out."""
    parts: list[tuple[list[str], np.ndarray]] = []
    for block in blocks:
        y = age[block.first : block.first + len(block.values)]
        sums = age_sums(block.values, np.nan_to_num(y), ~np.isnan(y)[None])[:, 0].T
        if block.first and parts:
            parts[0][1][:] += sums
        else:
            parts.append((block.sites, sums))
    return pd.DataFrame(
        np.vstack([np.empty((0, 6)), *(sums for _, sums in parts)]),
        [site for sites, _ in parts for site in sites],
    )


def strongest_sites(sums: Iterable[pd.DataFrame], n_samples: int, n_sites: int) -> set[str]:
    """Choose the CpGs most correlated with age, among those that a clock could use."""
    # A CpG's replicates are pooled, and count as one measurement of each sample.
    total = pd.concat(part.groupby(level=0).mean() for part in sums).groupby(level=0).sum()
    r2 = pd.Series(correlations(total.to_numpy().T) ** 2, total.index)
    usable = (total[0] >= MIN_MEASURED * n_samples) & ~is_sex_or_snp(total.index)
    return set(r2[usable].dropna().nlargest(n_sites).index)
