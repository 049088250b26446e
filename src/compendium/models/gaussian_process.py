"""An exact Gaussian process, as in GP-age (Varshavsky et al. 2023): a baseline to beat."""

import numpy as np
import pandas as pd
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF

from compendium.errors import InputError
from compendium.models.base import Clock
from compendium.models.sites import choose_sites

# A fit to this many samples holds two matrices of 1.8 GB.
MAX_SAMPLES = 15_000
_BLOCK_ROWS = 1000
# Length scale, signal and noise of GP-age's three models, by their number of CpGs.
GP_AGE_KERNELS = {
    10: (0.4895764, 582.9661, 17.50338),
    30: (1.207641, 643.7689, 14.78946),
    71: (1.997185, 715.2994, 12.28588),
}


class GaussianProcessClock(Clock):
    """Predict age as the posterior mean of a zero-mean Gaussian process.

    The kernel is ``signal · exp(−|x − x′|² / (2 · length_scale²))``, with ``noise`` added on the
    diagonal. As in GP-age, gaps take the training mean. The model holds its training samples, so
    it cannot be saved.

    Parameters
    ----------
    n_sites : int
        How many of the CpGs most correlated with age to use.
    kernel : (float, float, float), optional
        ``length_scale``, ``signal`` and ``noise``; the last two are in years squared. The default
        is that of the GP-age model with the nearest number of CpGs.
    """

    def __init__(
        self, n_sites: int | None = 71, *, kernel: tuple[float, float, float] | None = None
    ) -> None:
        self.n_sites = n_sites
        self.kernel = kernel

    def _fit(self, betas: pd.DataFrame, age: np.ndarray, study: np.ndarray | None) -> None:
        if len(betas) > MAX_SAMPLES:
            raise InputError(
                f"An exact Gaussian process takes up to {MAX_SAMPLES:,} samples, not "
                f"{len(betas):,}. Train it on fewer, or use JointClock."
            )
        self.sites_ = choose_sites(betas, age, self.n_sites).index.to_numpy(dtype=str)
        nearest = min(GP_AGE_KERNELS, key=lambda size: abs(size - len(self.sites_)))
        self.kernel_ = np.array(self.kernel or GP_AGE_KERNELS[nearest], dtype=float)
        if self.kernel_.shape != (3,) or not self.kernel_.min() > 0:
            raise InputError(f"kernel must be three numbers above zero, not {self.kernel}.")
        values = betas[self.sites_].to_numpy(dtype=float)
        self.means_ = np.nanmean(values, axis=0)
        length_scale, signal, noise = self.kernel_
        # The mean depends only on the ratio of noise to signal, and this form copies no matrix.
        process = GaussianProcessRegressor(RBF(length_scale), alpha=noise / signal, optimizer=None)
        self.process_ = process.fit(self._filled(values), age)

    def _estimate(self, values: np.ndarray) -> dict[str, np.ndarray]:
        ages = [
            self.process_.predict(self._filled(values[start : start + _BLOCK_ROWS]))
            for start in range(0, len(values), _BLOCK_ROWS)
        ]
        return {"predicted_age": np.hstack([[], *ages])}

    def _has_enough(self, measured: np.ndarray) -> np.ndarray:
        return np.asarray(measured.mean(axis=1) >= 0.5)

    def _filled(self, values: np.ndarray) -> np.ndarray:
        return np.where(np.isnan(values), self.means_, values)
