"""How each kind of published clock turns betas into its value."""

from functools import cache, cached_property

import numpy as np
import pandas as pd
from pyarrow import csv

from compendium.clocks.catalogue import Recipe
from compendium.files import DATA
from compendium.wheels import biolearn_file

_ADULT = 20
_TYPICAL_ARRAY_SD = 0.35


class Formula:
    """A clock's CpGs and arithmetic.

    Attributes
    ----------
    inputs : tuple of str
        What it needs beside its CpGs.
    fills_gaps : bool
        Whether a missing CpG takes its `reference` value. Otherwise it is left out.
    """

    inputs: tuple[str, ...] = ()
    fills_gaps = False

    def __init__(self, recipe: Recipe) -> None:
        own = DATA / "published" / recipe.file
        table = pd.read_csv(own if own.is_file() else biolearn_file(recipe.file), index_col=0)
        # The intercepts of biolearn's files are rounded, and DNAmTL's has the wrong sign.
        self.table = table.drop("intercept", errors="ignore")
        self.intercept = recipe.intercept

    @cached_property
    def weights(self) -> pd.Series:
        """The weight of each CpG that the clock reads."""
        return pd.Series(1 / len(self.table), self.table.index)

    @cached_property
    def sites(self) -> np.ndarray:
        """The CpGs that it reads."""
        return np.asarray(self.weights.index, dtype=str)

    @cached_property
    def scored(self) -> np.ndarray:
        """Which of `sites` have a weight. Any others serve only to normalise."""
        return np.asarray(self.weights.to_numpy() != 0)

    @cached_property
    def reference(self) -> pd.Series:
        """A typical value of each CpG: its median on the 450K array."""
        return medians().reindex(self.weights.index)

    @property
    def slope(self) -> float:
        """How far the value moves when the weighted sum moves by one."""
        return 1

    def fill(self, values: np.ndarray, absent: np.ndarray) -> np.ndarray:
        """Deal with the gaps in samples × `sites`. `absent` marks the CpGs that the file lacks."""
        if not self.fills_gaps:
            return values
        return np.where(np.isnan(values), self.reference.to_numpy(), values)

    def compute(self, values: np.ndarray, given: pd.DataFrame) -> dict[str, np.ndarray]:
        """Give ``value`` and any parts, from samples × `sites` and the samples' other inputs."""
        raise NotImplementedError


class Linear(Formula):
    """``intercept + Σ weight × beta``."""

    fills_gaps = True

    @cached_property
    def weights(self) -> pd.Series:
        return self.table["CoefficientTraining"]

    def compute(self, values: np.ndarray, given: pd.DataFrame) -> dict[str, np.ndarray]:
        return {"value": self.intercept + values @ self.weights.to_numpy()}


class LogAge(Linear):
    """A linear score on Horvath's scale, which is logarithmic in childhood and linear after it."""

    @property
    def slope(self) -> float:
        # Children's ages move less for the same score, so the adult slope errs on the safe side.
        return _ADULT + 1

    def compute(self, values: np.ndarray, given: pd.DataFrame) -> dict[str, np.ndarray]:
        score = super().compute(values, given)["value"]
        return {"value": (_ADULT + 1) * np.where(score < 0, np.exp(score), score + 1) - 1}


class ZScores(Linear):
    """A linear score of betas that were standardised over each sample's whole array."""

    inputs = ("whole array",)

    @property
    def slope(self) -> float:
        return 1 / _TYPICAL_ARRAY_SD

    def compute(self, values: np.ndarray, given: pd.DataFrame) -> dict[str, np.ndarray]:
        mean, sd = given[["array_mean"]].to_numpy(), given[["array_sd"]].to_numpy()
        return super().compute((values - mean) / np.where(sd > 0, sd, np.nan), given)


class Quantiles(Linear):
    """DunedinPACE: a linear score, after each sample is given the Dunedin study's quantiles.

    A sample's values at 20,000 probes are ranked, and each is replaced by the study's mean of
    the same rank. Ties share their mean rank, as in preprocessCore, which the authors use.
    Gaps are treated as the authors' code treats them in a sample that is run alone.
    """

    @cached_property
    def reference(self) -> pd.Series:
        return pd.read_csv(biolearn_file("DunedinPACE_Gold_Means.csv"), index_col=0)["mean"]

    @cached_property
    def weights(self) -> pd.Series:
        return self.table["CoefficientTraining"].reindex(self.reference.index, fill_value=0)

    def fill(self, values: np.ndarray, absent: np.ndarray) -> np.ndarray:
        # An empty cell of a probe that only normalises is left out of the ranking.
        filled = np.isnan(values) & (absent | self.scored)
        return np.where(filled, self.reference.to_numpy(), values)

    def compute(self, values: np.ndarray, given: pd.DataFrame) -> dict[str, np.ndarray]:
        weights, target = self.weights.to_numpy(), np.sort(self.reference.to_numpy())
        scored = np.flatnonzero(self.scored)
        quantiles = np.empty((len(values), len(scored)))
        for row, sample in enumerate(values):
            ordered = np.sort(sample[~np.isnan(sample)])
            below = ordered.searchsorted(sample[scored], "left")
            up_to = ordered.searchsorted(sample[scored], "right")
            mean_rank = (below + up_to - 1) / 2
            quantiles[row] = mean_rank / (len(ordered) - 1)
        normalised = np.interp(quantiles, np.linspace(0, 1, len(target)), target)
        return {"value": self.intercept + normalised @ weights[scored]}


class GrimAge(Linear):
    """A Cox model of age, sex and linear estimates of proteins and smoking, scaled to years."""

    inputs = ("age", "sex")

    def __init__(self, recipe: Recipe) -> None:
        super().__init__(recipe)
        models = self.table.pivot_table("beta", "var", "Y.pred", "sum", sort=False)
        cox, scale = models.pop("COX").dropna(), models.pop("transform")
        years_per_unit = scale["sd_age"] / scale["sd_cox"]
        self.years = cox * years_per_unit
        self.intercept = scale["m_age"] - scale["m_cox"] * years_per_unit
        self.parts = models.dropna(how="all").fillna(0)

    @cached_property
    def weights(self) -> pd.Series:
        return self.parts.drop(["Intercept", "Age"]) @ self.years[self.parts.columns]

    def compute(self, values: np.ndarray, given: pd.DataFrame) -> dict[str, np.ndarray]:
        age, female = given["age"].to_numpy(), given["female"].to_numpy()
        parts = (
            values @ self.parts.loc[self.weights.index].to_numpy()
            + np.outer(age, self.parts.loc["Age"])
            + self.parts.loc["Intercept"].to_numpy()
        )
        value = (
            self.intercept
            + parts @ self.years[self.parts.columns].to_numpy()
            + self.years["Age"] * age
            + self.years["Female"] * female
        )
        names = self.parts.columns.str.removeprefix("DNAm").str.lower()
        return {"value": value} | dict(zip(names, parts.T, strict=True))


class Mean(Formula):
    """epiTOC: the mean of the CpGs that were measured."""

    def compute(self, values: np.ndarray, given: pd.DataFrame) -> dict[str, np.ndarray]:
        return {"value": pd.DataFrame(values).mean(axis=1).to_numpy()}


class StemCellDivisions(Mean):
    """epiTOC2: the mean of ``2 (beta − β₀) / (δ (1 − β₀))``, δ being the gain per division."""

    def compute(self, values: np.ndarray, given: pd.DataFrame) -> dict[str, np.ndarray]:
        gain, fetal = self.table[["delta", "beta0"]].to_numpy().T
        return super().compute(2 * (values - fetal) / (gain * (1 - fetal)), given)


class MitoticCurve(Formula):
    """MiAge: the n from 10 to 10,000 at which ``c + d bⁿ⁻¹`` fits the betas by least squares."""

    def compute(self, values: np.ndarray, given: pd.DataFrame) -> dict[str, np.ndarray]:
        b, c, d = (self.table[[column]].to_numpy() for column in "bcd")
        grid, step = np.linspace(np.log(10), np.log(10_000), 500, retstep=True)
        curves = c + d * b ** (np.exp(grid) - 1)
        # The sum of squares, without the term that n does not change.
        loss = ~np.isnan(values) @ curves**2 - 2 * np.nan_to_num(values) @ curves
        best = loss.argmin(axis=1).clip(1, len(grid) - 2)
        before, at, after = np.take_along_axis(loss, best[:, None] + [-1, 0, 1], axis=1).T
        # The lowest point of the parabola through the best step and its neighbours.
        offset = (before - after) / (2 * (before - 2 * at + after).clip(1e-12))
        return {"value": np.exp(grid[best] + step * offset.clip(-1, 1))}


FORMULAS: dict[str, type[Formula]] = {
    "linear": Linear,
    "log age": LogAge,
    "z-scores": ZScores,
    "quantiles": Quantiles,
    "grimage": GrimAge,
    "mean": Mean,
    "stem cell divisions": StemCellDivisions,
    "mitotic curve": MitoticCurve,
}


@cache
def formula_of(recipe: Recipe) -> Formula:
    """Read a published clock's weights, once."""
    return FORMULAS[recipe.formula](recipe)


@cache
def medians() -> pd.Series:
    """Read the median of every probe on the 450K array, once."""
    table = csv.read_csv(biolearn_file("sesame_450k_median.csv"))
    return pd.Series(table["median"].to_numpy(), table["Probe_ID"].to_numpy())
