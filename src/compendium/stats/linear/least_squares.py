"""One least-squares fit of several outcomes, with classical or robust errors."""

from typing import NamedTuple, Self

import numpy as np
from statsmodels.regression.linear_model import OLS

from compendium.stats.linear.sandwich import (
    Errors,
    cluster_sums,
    leave_out_weights,
    most_cautious,
    satterthwaite,
)


class LeastSquares(NamedTuple):
    """A fit. `unscaled` is the covariance of an outcome's coefficients if its noise were 1.

    `outcomes`, `coefficients` and `residuals` have a column per outcome. statsmodels' own errors
    allow for only one, and lack Satterthwaite's degrees of freedom.
    """

    outcomes: np.ndarray
    matrix: np.ndarray
    coefficients: np.ndarray
    residuals: np.ndarray
    unscaled: np.ndarray
    spare: float

    @classmethod
    def of(cls, outcomes: np.ndarray, matrix: np.ndarray) -> Self:
        """Fit samples × outcomes on a matrix that holds a constant."""
        fit = OLS(outcomes, matrix, hasconst=True).fit()
        coefficients = fit.params.reshape(matrix.shape[1], -1)
        residuals = outcomes - matrix @ coefficients
        return cls(
            outcomes, matrix, coefficients, residuals, fit.normalized_cov_params, fit.df_resid
        )

    @classmethod
    def of_simple(cls, outcomes: np.ndarray, matrix: np.ndarray) -> Self:
        """Fit a few columns that are far from collinear, in a tenth of statsmodels' time."""
        unscaled = np.linalg.inv(matrix.T @ matrix)
        coefficients = unscaled @ (matrix.T @ outcomes)
        residuals, spare = outcomes - matrix @ coefficients, len(matrix) - matrix.shape[1]
        return cls(outcomes, matrix, coefficients, residuals, unscaled, spare)

    def classical_errors(self, places: np.ndarray) -> list[Errors]:
        """Return each outcome's errors of the coefficients at `places`, if all spread alike."""
        variances = np.sum(self.residuals**2, axis=0) / self.spare
        df, no_cluster = np.full(len(places), self.spare), np.full(len(places), "")
        unscaled = self.unscaled.diagonal()[places]
        return [Errors(np.sqrt(variance * unscaled), df, no_cluster) for variance in variances]

    def robust_errors(self, places: np.ndarray, clusterings: dict[str, np.ndarray]) -> list[Errors]:
        """Return them from leaving out each cluster in turn, or without any, each sample."""
        basis = self.matrix @ np.linalg.cholesky(self.unscaled)
        weights = self.matrix @ self.unscaled[:, places]
        by_outcome: list[dict[str, tuple[np.ndarray, np.ndarray]]] = [{} for _ in self.outcomes.T]
        for name, clusters in (clusterings or {"": np.arange(len(basis))}).items():
            left_out = leave_out_weights(basis, weights, clusters)
            _, df = satterthwaite(basis, left_out.T, clusters)
            for candidates, residuals in zip(by_outcome, self.residuals.T, strict=True):
                shifts = cluster_sums(left_out * residuals[:, None], clusters)
                candidates[name] = np.sqrt(np.sum(shifts**2, axis=0)), df
        return [most_cautious(candidates) for candidates in by_outcome]
