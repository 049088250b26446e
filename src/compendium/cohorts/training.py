"""Training samples for a clock that is to be applied to a given cohort."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.metrics.pairwise import nan_euclidean_distances

from compendium.cohorts.cohort import Cohort
from compendium.cohorts.column_slices import column_slices
from compendium.errors import InputError, examples

_FEWEST = 20
# At 20 CpGs or more, two people differ by over 0.01 a CpG; two copies of a sample only by rounding.
_FINGERPRINT_SITES = (20, 100)
_SAME_SAMPLE = 0.003


def unrelated(pool: Cohort, cohorts: Sequence[Cohort], n: int | None, seed: int = 0) -> Cohort:
    """Draw up to `n` samples of known age that have nothing to do with any of `cohorts`.

    A sample is related if it has their study, one of their ids or donors, or the values of one of
    their samples. In a pool of several studies, its whole study is then left out.
    """
    study = pool.samples["study"]
    related = pd.Series(False, study.index)
    for cohort in cohorts:
        ids = [*cohort.samples.index, *cohort.samples.get("donor", [])]
        related |= study.isin(cohort.studies) | study.index.isin(ids) | _copies(pool, cohort)
    if pool.varies("study"):
        related |= study.isin(study[related].dropna())
    free = np.flatnonzero(~related & pool.age.notna())
    if len(free) < _FEWEST:
        raise InputError(
            f"{pool.name} has {len(free)} samples of known age to train on, after leaving out "
            f"{related.sum():,} that share a study, id or values with "
            f"{examples(cohort.name for cohort in cohorts)}. Train on another study. "
            "A file without a study column counts as a study of the file's name."
        )
    return pool.subset(study.index[np.sort(np.random.default_rng(seed).permutation(free)[:n])])


def measured_in(cohort: Cohort, training: Cohort, required: bool = True) -> Cohort:
    """Keep the CpGs of `training` that were measured in most samples of `cohort`.

    Unless some are `required`, there may be none.
    """
    sites = training.betas.columns
    measured = cohort.betas.reindex(columns=sites).notna().mean() > 0.5
    if required and not measured.any():
        raise InputError(
            f"{cohort.name} measures none of the {len(sites):,} CpGs of {training.name} "
            f"({examples(sites, 3)}). Train on a cohort from the same assay."
        )
    return replace(training, betas=training.betas.loc[:, measured])


def drop_incomplete(cohort: Cohort, limit: float = 0.1) -> Cohort:
    """Drop the CpGs that lack more than `limit` of their values, and then such samples."""
    return select(cohort, *complete_enough(cohort, limit))


def complete_enough(
    cohort: Cohort, limit: float, among: pd.Index | None = None
) -> tuple[pd.Index, np.ndarray]:
    """Return the samples, and a mask of the CpGs, that `drop_incomplete` keeps. Nothing is copied.

    With `among`, only those samples count, and they keep that order.
    """
    ids = cohort.samples.index if among is None else among
    values, rows = cohort.betas.to_numpy(), cohort.samples.index.get_indexer(ids)
    sites, gaps_of_samples = np.zeros(values.shape[1], bool), np.zeros(len(rows), int)
    for some in column_slices(values):
        gaps = np.isnan(values[:, some])[rows]
        sites[some] = kept = gaps.sum(axis=0) <= limit * len(rows)
        gaps_of_samples += (gaps & kept).sum(axis=1)
    people = gaps_of_samples <= limit * sites.sum()
    if not (sites.any() and people.any()):
        raise InputError(f"Nothing is left of {cohort.name} with {limit:.0%} of gaps or fewer.")
    return ids[people], sites


def select(cohort: Cohort, ids: pd.Index, sites: np.ndarray) -> Cohort:
    """Keep some samples and a mask of CpGs, with one copy at most. pandas would make two."""
    if sites.all() and ids.equals(cohort.samples.index):
        return cohort
    rows = cohort.samples.index.get_indexer(ids)
    values = cohort.betas.to_numpy().T[np.ix_(sites, rows)].T
    betas = pd.DataFrame(values, ids, cohort.betas.columns[sites], copy=False)
    return replace(cohort, betas=betas, samples=cohort.samples.iloc[rows])


def _copies(pool: Cohort, cohort: Cohort) -> np.ndarray:
    fewest, most = _FINGERPRINT_SITES
    shared = pool.betas.columns.intersection(cohort.betas.columns)
    # A CpG that hardly varies would make everyone look alike.
    sites = shared[pool.betas[shared].std() > 0.02][:most]
    if len(sites) < fewest:
        return np.zeros(len(pool), bool)
    ours, theirs = (
        side.betas[sites].dropna(thresh=fewest).astype(float) for side in (pool, cohort)
    )
    if ours.empty or theirs.empty:
        return np.zeros(len(pool), bool)
    close = nan_euclidean_distances(ours, theirs, squared=True) < len(sites) * _SAME_SAMPLE**2
    return np.asarray(pool.betas.index.isin(ours.index[close.any(axis=1)]))
