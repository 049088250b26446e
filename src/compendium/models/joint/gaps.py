"""Gaps in the training data, which must be filled before a covariance can be estimated."""

import numpy as np

from compendium.models.joint.noise import PATCHY_SHARE, leading

_MOST_PREDICTORS = 600
_MOST_COMPONENTS = 100
_SITES_PER_COMPONENT = 4
_SAMPLES_PER_COMPONENT = 10
_PENALTY = 0.01


def fill_gaps(values: np.ndarray, age: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Predict gaps from age and the principal components of the well-measured CpGs.

    Also returns the variance that each CpG loses by having predictions in place of measurements.
    """
    gaps = np.isnan(values)
    absent = gaps.mean(axis=0)
    if not absent.any():
        return values, absent
    predictors = np.flatnonzero(absent <= max(PATCHY_SHARE, absent.min()))[:_MOST_PREDICTORS]
    count = min(
        _MOST_COMPONENTS,
        len(predictors) // _SITES_PER_COMPONENT,
        len(age) // _SAMPLES_PER_COMPONENT,
    )
    measured = np.where(gaps, 0, values)
    design = np.c_[np.ones(len(age)), (age - age.mean()) / np.ptp(age)]
    predicted = _regress(design, measured, gaps)
    if count:
        # Age alone has filled the gaps well enough to find components.
        rough = np.where(gaps, predicted, values).take(predictors, axis=1)
        rough -= rough.mean(axis=0)
        components = rough @ leading(rough.T @ rough, count)[1]
        predicted = _regress(np.c_[design, components], measured, gaps)
    filled = np.where(gaps, predicted, values)
    errors = predicted - filled
    unexplained = np.einsum("ij,ij->j", errors, errors) / (len(age) * (1 - absent))
    return filled, unexplained * absent


def same_rows(marks: np.ndarray) -> list[list[int]]:
    """Group the numbers of the rows that are alike."""
    groups: dict[bytes, list[int]] = {}
    for number, row in enumerate(np.packbits(marks, axis=1)):
        groups.setdefault(row.tobytes(), []).append(number)
    return list(groups.values())


def _regress(design: np.ndarray, measured: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    """Fit each CpG on the samples that have it, and predict it for all. Gaps hold zeros."""
    penalty = np.r_[0, np.full(design.shape[1] - 1, _PENALTY)]
    everyone = design.T @ design + np.diag(penalty)
    moments = design.T @ measured
    slopes = np.empty_like(moments)
    by_site = np.ascontiguousarray(gaps.T)
    for sites in same_rows(by_site):
        lacking = design[by_site[sites[0]]]
        slopes[:, sites] = np.linalg.solve(everyone - lacking.T @ lacking, moments[:, sites])
    return np.asarray(design @ slopes)
