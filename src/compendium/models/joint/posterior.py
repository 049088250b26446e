"""From a sample's CpGs to a probability for every age, under the joint clock's model."""

from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

_CHUNK_CELLS = 300_000
_OUTLIER_SDS = 2.0
_OUTLIER_ROUNDS = 2
_SD_PER_MEDIAN = 1.4826


class AgeModel(NamedTuple):
    """A sample x at age a: x − ½ ~ Normal(gain · basis(a) · coefficients, LLᵀ + diag(noise)).

    L is `loadings`, CpGs × factors. The gain, Normal(1, `stretch`²), is how far a laboratory's
    processing spreads the values around ½. `prior` and `leverage` (the variance of the fitted
    curves, as a share of the noise) have a value, and `basis` a row, for each of `ages`.
    """

    ages: np.ndarray
    prior: np.ndarray
    basis: np.ndarray
    leverage: np.ndarray
    coefficients: np.ndarray
    loadings: np.ndarray
    noise: np.ndarray
    stretch: float


class Posterior(NamedTuple):
    """What the model makes of some samples.

    `probability` is samples × ages. `distance` is the Mahalanobis distance from the curves at the
    best age, per √CpG. `information` is how many SDs apart the measured CpGs put the quartiles of
    the prior, whatever their values.
    """

    probability: np.ndarray
    distance: np.ndarray
    information: np.ndarray


# Gaps make many small systems, over which BLAS threads only wait for each other.
@threadpool_limits.wrap(1)
def posterior(model: AgeModel, values: np.ndarray) -> Posterior:
    """Weigh every age for samples × CpGs, leaving gaps out of the likelihood."""
    scale = np.sqrt(model.noise)
    loadings = model.loadings / scale[:, None]
    # Outliers are judged on the scale of the whole model, which no pattern of gaps changes.
    own_sd = (1 - (_whiten(loadings) ** 2).sum(axis=1)) ** -0.5
    present = ~np.isnan(values).all(axis=0)
    factors = _whiten(loadings[present])
    coefficients = (model.coefficients / scale)[:, present]
    found = Posterior(np.empty((len(values), len(model.ages))), *np.empty((2, len(values))))
    step = _CHUNK_CELLS // max(present.sum(), len(model.ages))
    for start in range(0, len(values), step):
        rows = slice(start, start + step)
        scaled = (values[rows, present] - 0.5) / scale[present]
        found.probability[rows], found.distance[rows], found.information[rows] = _robust_posterior(
            model, scaled, coefficients, _Precision(factors, ~np.isnan(scaled)), own_sd[present]
        )
    return found


def quantiles(ages: np.ndarray, probability: np.ndarray, levels: list[float]) -> np.ndarray:
    """Return a row of ages for each level, interpolating between the ages of the grid."""
    below = probability.cumsum(axis=1)
    edges = np.r_[ages[0], (ages[1:] + ages[:-1]) / 2, ages[-1]]
    cell = np.array([(below >= level).argmax(axis=1) for level in levels])
    rows = np.arange(len(below))
    excess = (below[rows, cell] - np.c_[levels]) / probability[rows, cell]
    return np.asarray(edges[cell + 1] - excess * np.diff(edges)[cell])


def _whiten(loadings: np.ndarray) -> np.ndarray:
    """Find F such that (I + LLᵀ)⁻¹ = I − FFᵀ."""
    root = np.linalg.cholesky(np.eye(loadings.shape[1]) + loadings.T @ loadings)
    return np.asarray(loadings @ np.linalg.inv(root).T)


class _Precision:
    """Multiplies by the inverse covariance of just those CpGs that each sample has.

    By Woodbury's identity, a pattern of gaps changes only a small matrix, (I − GᵀG)⁻¹, where G
    holds the missing CpGs' factors. The large products are shared by all samples.
    """

    def __init__(self, factors: np.ndarray, measured: np.ndarray) -> None:
        self.factors, self.measured = factors, measured
        groups: dict[bytes, list[int]] = {}
        for row, pattern in enumerate(measured):
            groups.setdefault(pattern.tobytes(), []).append(row)
        self.groups = list(groups.values())
        self.corrections = [self._correction(factors[~measured[rows[0]]]) for rows in self.groups]

    @staticmethod
    def _correction(gaps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Find A and B such that (I − GᵀG)⁻¹ = I + AᵀB, with the smaller system of two."""
        if len(gaps) > gaps.shape[1]:
            lost = gaps.T @ gaps
            return lost, np.linalg.inv(np.eye(len(lost)) - lost)
        return gaps, np.linalg.inv(np.eye(len(gaps)) - gaps @ gaps.T) @ gaps

    def times_samples(self, values: np.ndarray) -> np.ndarray:
        """Multiply each sample's own row."""
        return self._times(values, self.measured, self.groups)

    def times_shared(self, values: np.ndarray) -> np.ndarray:
        """Multiply the same rows for every sample, giving samples × rows × CpGs."""
        patterns, count = len(self.groups), len(values)
        measured = self.measured[[rows[0] for rows in self.groups]].repeat(count, axis=0)
        blocks = np.arange(patterns * count).reshape(patterns, count)
        product = self._times(np.tile(values, (patterns, 1)), measured, blocks.tolist())
        pattern = np.empty(len(self.measured), int)
        pattern[np.concatenate(self.groups)] = np.arange(patterns).repeat(
            [len(rows) for rows in self.groups]
        )
        return product[blocks[pattern]]

    def _times(
        self, values: np.ndarray, measured: np.ndarray, groups: list[list[int]]
    ) -> np.ndarray:
        values = np.where(measured, values, 0)
        scores = values @ self.factors
        for rows, (left, right) in zip(groups, self.corrections, strict=True):
            scores[rows] += scores[rows] @ left.T @ right
        return np.asarray((values - scores @ self.factors.T) * measured)


def _robust_posterior(
    model: AgeModel,
    values: np.ndarray,
    coefficients: np.ndarray,
    precision: _Precision,
    own_sd: np.ndarray,
) -> Posterior:
    """Estimate, pull in the CpGs that disagree with all the others, and estimate again."""
    values, count = np.nan_to_num(values), precision.measured.sum(axis=1)
    weights = precision.times_shared(coefficients)
    squares = np.einsum("ai,aj->ija", model.basis, model.basis).reshape(-1, len(model.ages))
    products = weights @ coefficients.T
    energy = products.reshape(len(values), -1) @ squares + model.stretch**-2
    # Error in the fitted curves adds to the distance, most at ages where training was thin.
    fixed = np.log(model.prior) + (np.outer(count, model.leverage) - np.log(energy)) / 2
    rows = np.arange(len(values))
    distances: list[np.ndarray] = []
    while True:
        match = (weights @ values[:, :, None])[:, :, 0] @ model.basis.T + model.stretch**-2
        log_density = fixed + match**2 / energy / 2
        best = log_density.argmax(axis=1)
        if len(distances) == _OUTLIER_ROUNDS:
            break
        # Unbounded, the gain would explain a blank sample perfectly.
        gain = (match[rows, best] / energy[rows, best]).clip(0.75, 1.25)
        residuals = values - gain[:, None] * model.basis[best] @ coefficients
        pull = precision.times_samples(residuals)
        distances.append(np.sqrt((residuals * pull).sum(axis=1) / count.clip(1)))
        values = values - _excess(pull * own_sd, count) * own_sd
    density = np.exp(log_density - log_density[rows, best, None])
    young, old = model.basis[model.prior.cumsum().searchsorted([0.25, 0.75])]
    information = np.sqrt(np.abs((old - young) @ products @ (old - young)))
    return Posterior(density / density.sum(axis=1, keepdims=True), distances[0], information)


def _excess(surprise: np.ndarray, count: np.ndarray) -> np.ndarray:
    """Return the part of each CpG's surprise that lies beyond what is usual in its sample."""
    # Gaps are zeros, which sort first; the added infinity serves a sample with no CpG at all.
    ranked = np.c_[np.sort(np.abs(surprise), axis=1), np.full(len(count), np.inf)]
    median = ranked[np.arange(len(count)), surprise.shape[1] - (count + 1) // 2]
    limit = _OUTLIER_SDS * _SD_PER_MEDIAN * median[:, None]
    # Neighbouring outliers each see the other's error too, so a full step would overshoot.
    return np.asarray(0.7 * (surprise - surprise.clip(-limit, limit)))
