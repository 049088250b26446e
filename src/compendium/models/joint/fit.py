"""Fitting the joint clock's model: a curve for each CpG, their shared noise, and which to keep."""

import numpy as np
from scipy.linalg import eigh
from threadpoolctl import threadpool_limits

from compendium.models.joint.posterior import AgeModel, posterior

_GRID_AGES = 240
_MAX_FACTORS = 400
_CORE_SITES = 600
# Ridge penalties, in samples: on the two bends of a curve, and on each study's offset.
_BEND_PENALTY, _OFFSET_PENALTY = 0.05, 20.0
# How much of the offsets' covariance, and of its diagonal, a new study is expected to add.
_SHARED_OFFSET, _OWN_OFFSET = 0.5, 0.2
# A sample's shift and stretch, in SDs of a typical CpG: about 0.02 and 7 % on an array.
_SHIFT, _STRETCH = 0.5, 1.75
# With this many samples, the correlations between CpGs are believed by half.
_DOUBT_SAMPLES = 40


@threadpool_limits.wrap(1)
def fit_model(
    values: np.ndarray, age: np.ndarray, study: np.ndarray, n_sites: int | None
) -> tuple[np.ndarray, AgeModel]:
    """Return the columns chosen from samples × CpGs, most useful first, and their model."""
    absent = np.isnan(values).mean(axis=0)
    values, unexplained = fill_gaps(values, age)
    ages, prior = _age_grid(age)
    basis, weight = _basis(ages, age), study_weights(study)
    members = study[:, None] == np.unique(study)
    design = np.c_[_basis(age, age), members]
    penalty = np.r_[0, 1e-6, [_BEND_PENALTY] * 2, [_OFFSET_PENALTY] * members.shape[1]]
    weighted = design.T * weight
    solver = np.linalg.inv(weighted @ design + np.diag(penalty)) @ weighted
    residuals = values - 0.5
    fitted = solver @ residuals
    coefficients, offsets = np.split(fitted, [basis.shape[1]])
    residuals -= design @ fitted
    residuals *= np.sqrt(weight / len(age))[:, None]

    shared, own, typical_sd = _covariance(residuals, offsets)
    own += unexplained
    if n_sites is None:
        # A CpG that whole studies lack has met fewer batches, so it yields to those that all have.
        own += 2 * (absent > 0.2) * absent / (1 - absent) * (shared.diagonal() + own)
    stretch = _STRETCH * typical_sd
    chosen = np.arange(values.shape[1])
    if n_sites is not None:
        targets = age.min() + np.ptp(age) * np.array([0.3, 0.5, 0.7])
        slopes = _basis(targets + np.ptp(age) / 100, age) - _basis(targets, age)
        middle = stretch * _basis(targets, age)[1] @ coefficients
        covariance = shared + np.outer(middle, middle) + np.diag(own)
        chosen = select_forward(slopes @ coefficients, covariance, n_sites)
    loadings, rest = _factorise(shared[np.ix_(chosen, chosen)], own[chosen])
    curve_solver = solver[: basis.shape[1]]
    leverage = (basis @ (curve_solver @ curve_solver.T) * basis).sum(axis=1)
    # Past the trained ages the curves are a guess, which must not be rewarded.
    inside = ages.clip(age.min(), age.max())
    leverage = np.interp(inside, ages, leverage)
    model = AgeModel(ages, prior, basis, leverage, coefficients[:, chosen], loadings, rest, stretch)
    if n_sites is None:
        # The model overstates the noise on purpose; only the real share of it is in the curves.
        real = (posterior(model, values[:: 1 + len(values) // 200]).distance ** 2).mean()
        model = model._replace(leverage=leverage * real)
    return chosen, model


def study_weights(study: np.ndarray) -> np.ndarray:
    """Weight samples by 1/√(size of their study), with a mean of one."""
    _, member, sizes = np.unique(study, return_inverse=True, return_counts=True)
    weight = sizes[member] ** -0.5
    return np.asarray(weight / weight.mean())


def fill_gaps(values: np.ndarray, age: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Predict gaps in training data from age and the well-measured CpGs' principal components.

    Also returns the variance that each CpG loses by having predictions in place of measurements.
    """
    gaps = np.isnan(values).T.copy()
    share = gaps.mean(axis=1)
    if not share.any():
        return values, share
    columns, rows = np.nonzero(gaps)
    core = np.flatnonzero(share <= max(0.2, share.min()))[:_CORE_SITES]
    patterns: dict[bytes, list[int]] = {}
    for column in np.flatnonzero(share).tolist():
        patterns.setdefault(gaps[column].tobytes(), []).append(column)
    filled = values.copy()
    # The first pass uses age alone, and so lets the second find components.
    for count in (0, min(100, len(core) // 4, len(age) // 10)):
        design = np.c_[np.ones(len(age)), (age - age.mean()) / np.ptp(age)]
        if count:
            centred = filled.take(core, axis=1)
            centred -= centred.mean(axis=0)
            design = np.c_[design, centred @ _leading(centred.T @ centred, count)[1]]
        filled[rows, columns] = 0
        whole = design.T @ design + np.diag(np.r_[0, np.full(count + 1, 0.01)])
        moments = design.T @ filled
        slopes = np.zeros_like(moments)
        for alike in patterns.values():
            absent = design[gaps[alike[0]]]
            slopes[:, alike] = np.linalg.solve(whole - absent.T @ absent, moments[:, alike])
        predicted = design @ slopes
        filled[rows, columns] = predicted[rows, columns]
    predicted -= filled
    return filled, np.einsum("ij,ij->j", predicted, predicted) / len(age) * share / (1 - share)


def select_forward(slopes: np.ndarray, covariance: np.ndarray, n_sites: int) -> np.ndarray:
    """Add, one by one, the CpG that most lowers the variance 1 / dᵀΣ⁻¹d, summed over rows d.

    Each step is a step of a Cholesky factorisation: it leaves the slopes and variances of the
    other CpGs, given the chosen ones.
    """
    variance = covariance.diagonal().copy()
    root = np.zeros((min(n_sites, len(variance)), len(variance)))
    information = np.full((len(slopes), 1), 1e-12)
    chosen: list[int] = []
    for step in range(len(root)):
        loss = (1 / (information + slopes**2 / variance.clip(1e-12))).sum(axis=0)
        loss[chosen] = np.inf
        chosen.append(best := int(loss.argmin()))
        sd = np.sqrt(variance[best])
        root[step] = (covariance[best] - root[:step, best] @ root[:step]) / sd
        signal = slopes[:, [best]] / sd
        information += signal**2
        slopes = slopes - signal * root[step]
        variance -= root[step] ** 2
    return np.array(chosen)


def _basis(at: np.ndarray, trained: np.ndarray) -> np.ndarray:
    """A line, a bend for growing up and one for infancy, all in shares of the oldest age."""
    birth = min(0, trained.min())
    life = (at - birth) / (trained.max() - birth)
    return np.c_[np.ones_like(life), life, np.log1p(17 * life) / 4, np.exp(-100 * life)]


def _age_grid(age: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return ages, denser in youth, and a prior that is mild where trained and fades beyond."""
    span, birth = np.ptp(age), min(0, age.min())
    ends = np.array([max(birth, age.min() - 0.3 * span), age.max() + 0.3 * span])
    low, high = np.sqrt(ends - birth)
    ages = birth + np.linspace(low, high, _GRID_AGES) ** 2
    beyond = (ages - ages.clip(age.min(), age.max())) / (0.1 * span)
    unusual = (ages - age.mean()) / (2 * age.std())
    prior = np.gradient(ages) * np.exp(-(beyond**2 + unusual**2) / 2)
    return ages, prior / prior.sum()


def _covariance(residuals: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """Return a new study's noise, as a shared matrix and each CpG's own part, and a typical SD."""
    within = residuals.T @ residuals
    variance = within.diagonal().copy()
    typical_sd = max(float(np.sqrt(np.median(variance))), 1e-3)
    offsets = offsets / np.sqrt(max(1, len(offsets) - 1))
    doubt = _DOUBT_SAMPLES / (_DOUBT_SAMPLES + len(residuals))
    shared = (1 - doubt) * within + _SHARED_OFFSET * offsets.T @ offsets
    own = (0.05 + doubt) * variance + _OWN_OFFSET * (offsets**2).sum(axis=0)
    return shared + (_SHIFT * typical_sd) ** 2, own + (typical_sd / 8) ** 2, typical_sd


def _factorise(shared: np.ndarray, own: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Write the covariance as LLᵀ + a diagonal, exactly unless there are very many CpGs."""
    total = shared.diagonal() + own
    sd = np.sqrt(total)
    variances, directions = _leading(shared / np.outer(sd, sd), min(len(sd), _MAX_FACTORS))
    loadings = sd[:, None] * directions * np.sqrt(variances.clip(0))
    return loadings, total - (loadings**2).sum(axis=1)


def _leading(matrix: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the largest eigenvalues of a symmetric matrix, and their vectors."""
    variances, directions = eigh(matrix, subset_by_index=[len(matrix) - count, len(matrix) - 1])
    return variances, directions
