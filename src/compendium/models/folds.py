"""Dividing training samples into folds, so that those left out are truly new to the clock."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from compendium.cohorts.spelling import spellings
from compendium.models.base import per_sample

SAMPLE_FOLDS = 5
# Without a study that holds more than this, the rest would make a much poorer clock.
_LARGEST_STUDY = 2 / 3
_FEWEST_CHECKED = 1 / 4


class Folds(NamedTuple):
    """Who trains and who is checked, as folds × samples, and whether folds are whole studies."""

    training: np.ndarray
    checked: np.ndarray
    by_study: bool


def make_folds(
    age: np.ndarray,
    study: np.ndarray,
    cluster: np.ndarray,
    study_folds: tuple[int, int],
) -> Folds:
    """Leave out whole studies if the others can stand in for them, and otherwise whole clusters.

    `study` and `cluster` are numbers from `number_groups`. `study_folds` is the fewest studies to
    divide by, and the most folds to make of them.
    """
    fewest, most = study_folds
    sizes = np.bincount(study)
    if len(sizes) >= fewest and sizes.max() <= _LARGEST_STUDY * len(study):
        folds = _study_folds(age, study % most, cluster)
        if folds.checked.sum() >= _FEWEST_CHECKED * len(age):
            return folds
    return _cluster_folds(age, cluster)


def number_groups(labels: np.ndarray) -> np.ndarray:
    """Number the labels from zero, in sorted order. Each missing one is a group of its own."""
    numbers = pd.factorize(pd.Series(labels, dtype=object).astype("string"), sort=True)[0]
    missing = numbers < 0
    numbers[missing] = numbers.max() + 1 + np.arange(missing.sum())
    return numbers


def number_clusters(betas: pd.DataFrame, cluster: ArrayLike | None) -> np.ndarray:
    """Number each sample's cluster. Without any, every sample stands alone."""
    if cluster is None:
        return np.arange(len(betas))
    labels = pd.Series(per_sample(betas, cluster, "cluster"))
    return number_groups(spellings(labels).to_numpy())


def _study_folds(age: np.ndarray, fold: np.ndarray, cluster: np.ndarray) -> Folds:
    left_out = fold == np.unique(fold)[:, None]
    # A person who is in two studies must not train for themselves.
    training = np.array([~np.isin(cluster, cluster[rows]) for rows in left_out])
    youngest = np.where(training, age, np.inf).min(axis=1, keepdims=True)
    oldest = np.where(training, age, -np.inf).max(axis=1, keepdims=True)
    # Ages that only the left-out study has would test a guess that the whole clock never makes.
    checked = left_out & (age >= youngest) & (age <= oldest)
    useful = checked.any(axis=1)
    return Folds(training[useful], checked[useful], by_study=True)


def _cluster_folds(age: np.ndarray, cluster: np.ndarray) -> Folds:
    """Deal the clusters out in order of age, so that every fold has all ages."""
    mean_age = np.bincount(cluster, age) / np.bincount(cluster)
    rank = mean_age.argsort(kind="stable").argsort()
    fold = rank[cluster] % SAMPLE_FOLDS
    checked = fold == np.unique(fold)[:, None]
    return Folds(~checked, checked, by_study=False)
