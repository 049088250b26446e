"""The weighted kernel-density clock."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from compendium.errors import InputError, check_choice
from compendium.models.base import Clock
from compendium.models.sites import choose_sites
from compendium.models.wkde import maps
from compendium.models.wkde.gaps import errors_with_gaps, tolerated_share
from compendium.models.wkde.variation import variation_scores
from compendium.models.wkde.weights import search_weights

# A peak may lie this share of the trained range of ages beyond either of its ends.
_AGE_MARGIN = 0.2
# Far tails underflow in single precision, and arithmetic on subnormal numbers is very slow.
_NEGLIGIBLE_DENSITY = 1e-30
# Halves go up, by a margin wide enough that single and double precision agree.
_HALF = 0.5001


class WKDEClock(Clock):
    """Predict the age at which a weighted sum of density maps peaks.

    With K the map of CpG k and m its methylation, the age is argmax over a of Σ wₖ Kₖ(a, mₖ).
    A CpG that was not measured is left out of the sum. Only ages near the trained ones compete,
    because further out all maps are zero, which would beat a curve that negative weights sink.

    Parameters
    ----------
    n_sites : int or None
        How many of the CpGs most correlated with age to use; None for all.
    min_r2 : float, optional
        Use every CpG with R² above this instead.
    correlation : {"pearson", "spearman"}
    balance : {"bins", "all", "histogram", "conditional"}
        How the maps deal with uneven ages: draw `per_bin` people from each five-year bin, do
        nothing, divide by the histogram of ages up to 85, or rescale each age to sum to one.
    per_bin : int
    weighted : bool
        Search for weights with the genetic algorithm. Otherwise all are one.
    population_size, generations : int
        The size of that search.
    exclude : sequence of str
        CpGs to pass over, such as a manifest's SNP probes.
    random_state : int or None

    Attributes
    ----------
    ages_ : ndarray
        The age axis: 0 to 100 years, or to scale if the oldest sample is under 20 or over 110.
    maps_ : ndarray
        CpGs × ages × percent methylation.
    weights_ : ndarray
    history_ : ndarray
        The best mean absolute training error of each generation.
    bin_counts_ : ndarray
        How many people of each age bin the maps were built from.
    gap_errors_ : ndarray
        Rows of the share of absolute weight removed, and the mean training error that results.
    max_missing_ : float
        The largest such share, up to 0.5, at which the error is at most 1.5 times that with
        nothing removed. Past it, no age is given.
    """

    def __init__(
        self,
        n_sites: int | None = 27,
        *,
        min_r2: float | None = None,
        correlation: str = "pearson",
        balance: str = "bins",
        per_bin: int = 15,
        weighted: bool = True,
        population_size: int = 150,
        generations: int = 100,
        exclude: Sequence[str] = (),
        random_state: int | None = 0,
    ) -> None:
        self.n_sites = n_sites
        self.min_r2 = min_r2
        self.correlation = correlation
        self.balance = balance
        self.per_bin = per_bin
        self.weighted = weighted
        self.population_size = population_size
        self.generations = generations
        self.exclude = exclude
        self.random_state = random_state

    def rows(self, betas: pd.DataFrame) -> np.ndarray:
        """Return samples × CpGs × ages: each map's row for the sample, or zeros for a gap."""
        columns = self._values(betas).T
        return np.stack([self._row(k, column) for k, column in enumerate(columns)], axis=1)

    def curves(self, betas: pd.DataFrame) -> pd.DataFrame:
        """Return samples × ages of the weighted sum. It can be negative: it is no probability."""
        return pd.DataFrame(self._sum(self._values(betas), self.weights_), betas.index, self.ages_)

    def distributions(self, betas: pd.DataFrame) -> pd.DataFrame:
        """Return samples × ages of the unweighted sum, each row scaled to add up to one."""
        return pd.DataFrame(self._distributions(self._values(betas)), betas.index, self.ages_)

    def short_bins(self) -> dict[str, int]:
        """Return the age bins that had fewer than `per_bin` people, and how many they had."""
        counts = zip(maps.bin_names(self.ages_), self.bin_counts_.tolist(), strict=True)
        return {name: count for name, count in counts if count < self.per_bin}

    def _fit(self, betas: pd.DataFrame, age: np.ndarray, study: np.ndarray | None) -> None:
        check_choice("balance", self.balance, maps.BALANCES)
        if self.population_size < 3 or self.generations < 1 or self.per_bin < 1:
            raise InputError("WKDE needs population_size ≥ 3, generations ≥ 1 and per_bin ≥ 1.")
        rng = np.random.default_rng(self.random_state)
        chosen = choose_sites(
            betas,
            age,
            self.n_sites,
            min_r2=self.min_r2,
            correlation=self.correlation,
            exclude=self.exclude,
        )
        self.sites_ = chosen.index.to_numpy(dtype=str)
        values = betas[self.sites_].to_numpy(dtype=float)
        self._fit_maps(values, age, rng)
        self.weights_, self.history_ = np.ones(len(chosen)), np.empty(0)
        if self.weighted:
            near = self._near_ages()
            rows, grid = self.rows(betas)[:, :, near], self.ages_[near]
            self.weights_, self.history_ = search_weights(
                rows, age, grid, rng, self.population_size, self.generations
            )
        self.gap_errors_ = errors_with_gaps(self._peaks, values, age, self._weight_shares(), rng)
        self.max_missing_ = tolerated_share(self.gap_errors_, age_step=self.ages_[1])

    def _fit_maps(self, values: np.ndarray, age: np.ndarray, rng: np.random.Generator) -> None:
        self.ages_ = maps.age_grid(age.max())
        people = maps.samples_for_maps(age, self.ages_, self.balance, self.per_bin, rng)
        self.bin_counts_ = np.bincount(
            maps.age_bins(age[people], self.ages_), minlength=len(maps.BIN_STARTS)
        )
        self.maps_ = np.empty((len(self.sites_), maps.GRID_POINTS, maps.GRID_POINTS), np.float32)
        for k, site in enumerate(self.sites_):
            try:
                density = maps.density_map(age[people], values[people, k], self.ages_, self.balance)
            except InputError as error:
                raise InputError(f"Cannot map {site} against age. {error}") from None
            self.maps_[k] = np.where(density > _NEGLIGIBLE_DENSITY, density, 0)

    def _estimate(self, values: np.ndarray) -> dict[str, np.ndarray]:
        scores = variation_scores(self._distributions(values), self.ages_)
        return {"predicted_age": self._peaks(values), "variation_score": scores}

    def _has_enough(self, measured: np.ndarray) -> np.ndarray:
        lost = (~measured * self._weight_shares()).sum(axis=1)
        return np.asarray(lost.round(9) <= self.max_missing_)

    def _weight_shares(self) -> np.ndarray:
        return np.asarray(np.abs(self.weights_) / np.abs(self.weights_).sum())

    def _row(self, site: int, beta: np.ndarray) -> np.ndarray:
        """Return samples × ages of one map at the nearest whole percent; nothing for a gap."""
        percent = np.floor(100 * np.nan_to_num(beta) + _HALF).clip(0, 100).astype(int)
        return np.asarray(self.maps_[site].T[percent] * ~np.isnan(beta)[:, None])

    def _sum(self, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Return samples × ages of the weighted rows' sum, or NaN where no row has density."""
        total = np.zeros((len(values), len(self.ages_)))
        for k, weight in enumerate(weights):
            total += weight * self._row(k, values[:, k])
        return np.where(total.any(axis=1, keepdims=True), total, np.nan)

    def _peaks(self, values: np.ndarray) -> np.ndarray:
        near = self._near_ages()
        curves = self._sum(values, self.weights_)[:, near]
        return np.where(np.isnan(curves[:, 0]), np.nan, self.ages_[near][curves.argmax(axis=1)])

    def _near_ages(self) -> slice:
        """The part of the age axis that was trained on, with a margin at each end."""
        youngest, oldest = self.training_["age_range"]
        margin = max(_AGE_MARGIN * (oldest - youngest), self.ages_[1])
        lowest = min(youngest, self.ages_[-1]) - margin
        return slice(*self.ages_.searchsorted([lowest, oldest + margin]))

    def _distributions(self, values: np.ndarray) -> np.ndarray:
        total = self._sum(values, np.ones(len(self.sites_)))
        return np.asarray(total / total.sum(axis=1, keepdims=True))
