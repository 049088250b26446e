"""Step 4 of the joint clock: from a sample's CpGs to a probability for every age."""

from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dposv, dpotrs
from threadpoolctl import threadpool_limits

from compendium.models.joint.curves import CENTRE
from compendium.models.joint.gaps import same_rows

# A CpG is pulled in if the others predict it worse than this, in its sample's robust SDs.
OUTLIER_SDS = 2.0
OUTLIER_ROUNDS = 2
# Neighbouring outliers each see the other's error too, so a full step would overshoot.
OUTLIER_STEP = 0.7
# Unbounded, the gain would explain a blank sample perfectly.
GAIN_LIMITS = (0.75, 1.25)
_SD_PER_MEDIAN = 1.4826
_CHUNK_CELLS = 300_000
_TINY = 1e-12


class AgeModel(NamedTuple):
    """A sample x at age a: x − ½ ~ Normal(gain · basis(a) · coefficients, LLᵀ + diag(noise)).

    L is `loadings`, CpGs × factors. The gain, Normal(1, `stretch`²), is how far a laboratory's
    processing spreads the values around ½. `prior` and `leverage` (the variance of the fitted
    curves, as a share of the noise) have a value, and `basis` a row, for each of `ages`.
    `real_share` is the part of each CpG's `noise` that was not added for its gaps in training.
    """

    ages: np.ndarray
    prior: np.ndarray
    basis: np.ndarray
    leverage: np.ndarray
    coefficients: np.ndarray
    loadings: np.ndarray
    noise: np.ndarray
    real_share: np.ndarray
    stretch: float


class Posterior(NamedTuple):
    """What the model makes of some samples.

    `probability` is samples × ages. `distance` is the Mahalanobis distance from the curves at the
    best age, per √CpG, where a CpG counts as its `real_share`. `information` is how many SDs apart
    the measured CpGs put the quartiles of the prior, whatever their values.
    """

    probability: np.ndarray
    distance: np.ndarray
    information: np.ndarray


# Gaps make many small systems, over which BLAS threads only wait for each other.
@threadpool_limits.wrap(1)
def posterior(model: AgeModel, values: np.ndarray) -> Posterior:
    """Weigh every age for samples × CpGs, leaving gaps out of the likelihood."""
    sd = np.sqrt(model.noise)
    loadings = model.loadings / sd[:, None]
    present = ~np.isnan(values).all(axis=0)
    # Outliers are judged on the scale of the whole model, which no pattern of gaps changes.
    conditional_sd = _conditional_sd(loadings)[present]
    design = np.c_[loadings, (model.coefficients / sd).T][present]
    gram = design.T @ design

    count = len(values)
    found = Posterior(np.empty((count, len(model.ages))), np.empty(count), np.empty(count))
    step = _CHUNK_CELLS // max(len(design), len(model.ages))
    for start in range(0, count, step):
        rows = slice(start, start + step)
        scaled = (values[rows].compress(present, axis=1) - CENTRE) / sd[present]
        measured = ~np.isnan(scaled)
        precision = _Precision(design, gram, loadings.shape[1], measured)
        part = _robust_posterior(model, np.where(measured, scaled, 0), precision, conditional_sd)
        found.probability[rows], found.distance[rows], found.information[rows] = part
        found.distance[rows] /= np.sqrt(np.maximum(measured @ model.real_share[present], _TINY))
    return found


def quantiles(ages: np.ndarray, probability: np.ndarray, levels: list[float]) -> np.ndarray:
    """Return a row of ages for each level, interpolating between the ages of the grid."""
    below = probability.cumsum(axis=1)
    edges = np.r_[ages[0], (ages[1:] + ages[:-1]) / 2, ages[-1]]
    cell = np.array([(below >= level).argmax(axis=1) for level in levels])
    rows = np.arange(len(below))
    excess = (below[rows, cell] - np.c_[levels]) / probability[rows, cell]
    return np.asarray(edges[cell + 1] - excess * np.diff(edges)[cell])


def _conditional_sd(loadings: np.ndarray) -> np.ndarray:
    """Return each CpG's SD given all the others, under the covariance I + LLᵀ."""
    inverse = np.linalg.inv(np.eye(loadings.shape[1]) + loadings.T @ loadings)
    return np.asarray((1 - (loadings @ inverse * loadings).sum(axis=1)) ** -0.5)


class _Precision:
    """Products with Σ⁻¹, where Σ = I + LLᵀ is the covariance of just the CpGs that a sample has.

    By Woodbury's identity Σ⁻¹ = I − L A⁻¹ Lᵀ, with A = I + LᵀL. So a pattern of gaps changes only
    matrices of the size of A, and the large products are shared by all samples. `design` is
    [L, C], where C holds the curves' coefficients as CpGs × terms, and `gram` is its square.

    Attributes
    ----------
    curve_products : ndarray
        CᵀΣ⁻¹C, as samples × terms × terms.
    """

    def __init__(
        self, design: np.ndarray, gram: np.ndarray, n_factors: int, measured: np.ndarray
    ) -> None:
        self.design, self.measured = design, measured
        self._factors, self._terms = factors, terms = slice(n_factors), slice(n_factors, None)
        n_terms = design.shape[1] - n_factors
        self.curve_products = np.empty((len(measured), n_terms, n_terms))
        self._curve_scores = np.empty((len(measured), n_factors, n_terms))
        self._roots = []
        identity = np.eye(n_factors)
        for rows in same_rows(measured):
            own = self._measured_gram(gram, measured[rows[0]])
            # Transposing the symmetric A gives LAPACK its own layout without a copy.
            inner = identity + own[factors, factors]
            root, scores, _ = dposv(inner.T, own[factors, terms], lower=1, overwrite_a=1)
            self._roots.append((rows, root))
            self._curve_scores[rows] = scores
            self.curve_products[rows] = own[terms, terms] - own[terms, factors] @ scores

    def _measured_gram(self, gram: np.ndarray, measured: np.ndarray) -> np.ndarray:
        """Sum over the measured CpGs, or take away the gaps if those are fewer."""
        if 2 * np.count_nonzero(measured) < len(measured):
            kept = self.design.compress(measured, axis=0)
            return np.asarray(kept.T @ kept)
        lost = self.design.compress(~measured, axis=0)
        return np.asarray(gram - lost.T @ lost)

    def project(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return Lᵀx and CᵀΣ⁻¹x for each sample x, whose gaps hold zeros."""
        sums = values @ self.design
        on_factors = sums[:, self._factors]
        explained = np.einsum("sf,sft->st", on_factors, self._curve_scores)
        return on_factors, sums[:, self._terms] - explained

    def times_residuals(
        self, values: np.ndarray, on_factors: np.ndarray, terms: np.ndarray
    ) -> np.ndarray:
        """Return Σ⁻¹(x − C · terms) for each sample x, given its Lᵀx."""
        scores = np.empty_like(on_factors)
        for rows, root in self._roots:
            scores[rows] = dpotrs(root, on_factors[rows].T, lower=1)[0].T
        scores -= np.einsum("sft,st->sf", self._curve_scores, terms)
        return np.asarray((values - np.c_[scores, terms] @ self.design.T) * self.measured)


def _robust_posterior(
    model: AgeModel, values: np.ndarray, precision: _Precision, conditional_sd: np.ndarray
) -> Posterior:
    """Estimate, pull in the CpGs that disagree with all the others, and estimate again.

    With the gain integrated out, and μ the curves at an age, the log likelihood is
    (match² / energy − log energy) / 2, where match = μᵀΣ⁻¹x + 1/stretch² and
    energy = μᵀΣ⁻¹μ + 1/stretch². The best gain is match / energy.
    """
    samples, count = np.arange(len(values)), precision.measured.sum(axis=1)
    gain_precision = model.stretch**-2
    term_pairs = np.einsum("ai,aj->ija", model.basis, model.basis)
    energy = np.tensordot(precision.curve_products, term_pairs) + gain_precision
    # Error in the fitted curves adds to the distance, most at ages where training was thin.
    allowance = np.outer(count, model.leverage)
    before_data = np.log(model.prior) + (allowance - np.log(energy)) / 2

    for attempt in range(OUTLIER_ROUNDS + 1):
        on_factors, on_curves = precision.project(values)
        match = on_curves @ model.basis.T + gain_precision
        log_probability = before_data + match**2 / energy / 2
        best = log_probability.argmax(axis=1)
        if attempt == OUTLIER_ROUNDS:
            break
        gain = (match[samples, best] / energy[samples, best]).clip(*GAIN_LIMITS)
        terms = gain[:, None] * model.basis[best]
        pull = precision.times_residuals(values, on_factors, terms)
        if attempt == 0:
            residuals = values - terms @ precision.design[:, -terms.shape[1] :].T
            # Rounding can take the square just below zero, for a sample on the curves.
            distance = np.sqrt(np.einsum("ij,ij->i", residuals, pull).clip(0))
        values = values - _excess(pull * conditional_sd, count) * conditional_sd

    probability = np.exp(log_probability - log_probability[samples, best, None])
    probability /= probability.sum(axis=1, keepdims=True)
    young, old = model.basis[model.prior.cumsum().searchsorted([0.25, 0.75])]
    information = np.sqrt(np.abs((old - young) @ precision.curve_products @ (old - young)))
    return Posterior(probability, distance, information)


def _excess(surprise: np.ndarray, count: np.ndarray) -> np.ndarray:
    """Return the part of each CpG's surprise that lies beyond what is usual in its sample."""
    # Gaps are zeros, which sort first; the added infinity serves a sample with no CpG at all.
    ranked = np.c_[np.sort(np.abs(surprise), axis=1), np.full(len(count), np.inf)]
    median = ranked[np.arange(len(count)), surprise.shape[1] - (count + 1) // 2]
    limit = OUTLIER_SDS * _SD_PER_MEDIAN * median[:, None]
    return np.asarray(OUTLIER_STEP * (surprise - surprise.clip(-limit, limit)))
