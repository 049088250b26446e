"""Step 1 of the joint clock: a curve in age for each CpG, and an offset for each study."""

from typing import NamedTuple

import numpy as np

# Values are measured from here, since normalisations stretch them about it.
CENTRE = 0.5
GRID_AGES = 240
# As shares of the oldest trained age: if that is 100, growing up bends at 6 and infancy fades at 1.
GROWTH_SCALE = 1 / 17
INFANCY_SCALE = 1 / 100
# Brings the bend of growing up to the size of the other terms, so that one penalty serves both.
GROWTH_HEIGHT = 1 / 4
# Ridge penalties, in samples, on the intercept, the slope and the two bends.
CURVE_PENALTIES = (0, 1e-6, 0.05, 0.05)
OFFSET_PENALTY = 20.0
# As shares of the range of trained ages: how far the grid goes past it, and how fast the prior
# fades there.
GRID_MARGIN = 0.3
PRIOR_FADE = 0.1
# The prior's SD, as a multiple of that of the training ages.
PRIOR_WIDTH = 2


class Curves(NamedTuple):
    """The regression of every CpG on age and study.

    `coefficients` is terms × CpGs, `offsets` studies × CpGs, and `residuals` samples × CpGs, each
    times the root of its sample's share of the weight. `uncertainty` is the covariance of a CpG's
    coefficients, per unit of its noise.
    """

    coefficients: np.ndarray
    offsets: np.ndarray
    residuals: np.ndarray
    uncertainty: np.ndarray


def fit_curves(values: np.ndarray, age: np.ndarray, study: np.ndarray) -> Curves:
    """Fit samples × CpGs, without gaps, by weighted ridge regression."""
    terms = len(CURVE_PENALTIES)
    members = study[:, None] == np.unique(study)
    design = np.c_[basis(age, age), members]
    penalty = np.r_[CURVE_PENALTIES, np.full(members.shape[1], OFFSET_PENALTY)]
    weight = study_weights(study)
    weighted = design.T * weight
    solver = np.linalg.inv(weighted @ design + np.diag(penalty)) @ weighted

    residuals = values - CENTRE
    fitted = solver @ residuals
    residuals -= design @ fitted
    residuals *= np.sqrt(weight / len(age))[:, None]
    return Curves(fitted[:terms], fitted[terms:], residuals, solver[:terms] @ solver[:terms].T)


def study_weights(study: np.ndarray) -> np.ndarray:
    """Weight samples by 1/√(size of their study), with a mean of one."""
    _, member, sizes = np.unique(study, return_inverse=True, return_counts=True)
    weight = sizes[member] ** -0.5
    return np.asarray(weight / weight.mean())


def basis(at: np.ndarray, trained: np.ndarray) -> np.ndarray:
    """Return ages × terms: a constant, a line, a bend for growing up and one for infancy."""
    birth = min(0, trained.min())
    life = (at - birth) / (trained.max() - birth)
    growth = GROWTH_HEIGHT * np.log1p(life / GROWTH_SCALE)
    infancy = np.exp(-life / INFANCY_SCALE)
    return np.c_[np.ones_like(life), life, growth, infancy]


def age_grid(trained: np.ndarray) -> np.ndarray:
    """Return the ages to weigh, evenly spaced in √age since the curves are steepest in youth."""
    margin, birth = GRID_MARGIN * np.ptp(trained), min(0, trained.min())
    youngest, oldest = max(birth, trained.min() - margin), trained.max() + margin
    roots = np.linspace(np.sqrt(youngest - birth), np.sqrt(oldest - birth), GRID_AGES)
    return np.asarray(birth + roots**2)


def age_prior(ages: np.ndarray, trained: np.ndarray) -> np.ndarray:
    """Return a probability for each age of the grid: mild where trained, and fading beyond."""
    beyond = (ages - ages.clip(trained.min(), trained.max())) / (PRIOR_FADE * np.ptp(trained))
    unusual = (ages - trained.mean()) / (PRIOR_WIDTH * trained.std())
    prior = np.gradient(ages) * np.exp(-(beyond**2 + unusual**2) / 2)
    return np.asarray(prior / prior.sum())


def leverage(curves: Curves, ages: np.ndarray, trained: np.ndarray) -> np.ndarray:
    """Return the variance of the fitted curves at each age, as a share of the noise."""
    terms = basis(ages, trained)
    variance = (terms @ curves.uncertainty * terms).sum(axis=1)
    # Past the trained ages the curves are a guess, which must not be rewarded.
    return np.asarray(np.interp(ages.clip(trained.min(), trained.max()), ages, variance))
