"""The nine published clocks that the WKDE paper compares itself with.

Each is ``intercept + Σ weight × beta``, which some then map from a log scale to years.
"""

from functools import cache
from typing import NamedTuple, NoReturn

import numpy as np
import pandas as pd

from compendium.errors import InputError, check_choice
from compendium.files import DATA
from compendium.models.base import Clock
from compendium.wheels import biolearn_file

_ADULT = 20
# Filling more than this share would shrink every age towards that of the reference.
_MOST_FILLED = 0.1
# A 450K array keeps more probes than this after strict quality control. Fewer are a selection.
_WHOLE_ARRAY = 300_000
_TYPICAL_ARRAY_SD = 0.35
# Blood and brain lie within 0.25 of the reference (root mean square), and random values near 0.4.
_FAR_FROM_REFERENCE = 0.3
_LIFESPAN = (-1, 110)
_ARRAY_COLUMNS = ["array_mean", "array_sd", "array_sites"]


class Recipe(NamedTuple):
    """What defines a published clock, beside its weights."""

    title: str
    file: str
    intercept: float
    log_age: bool = False
    studies: tuple[str, ...] = ()
    # How far a reference beta typically lies from the measured one: see docs/published_clocks.md.
    fill_error: float = 0.11


PUBLISHED = {
    "horvath": Recipe("Horvath", "Horvath1.csv", 0.696, True, ("GSE40279", "GSE41169"), 0.06),
    "hannum": Recipe("Hannum", "Hannum.csv", 0, studies=("GSE40279",)),
    "phenoage": Recipe("PhenoAge", "PhenoAge.csv", 60.664),
    "hrsinch-phenoage": Recipe("HRSInCH PhenoAge", "HRSInCHPhenoAge.csv", 52.833408),
    "skin-blood": Recipe("Skin & Blood", "Horvath2.csv", -0.447119319, True),
    "lin": Recipe("Lin", "Lin.csv", 12.2169841, studies=("GSE40279",)),
    "vidal-bralo": Recipe("Vidal-Bralo", "VidalBralo.csv", 84.7),
    "han": Recipe("Han", "han2020.csv", 0.711184864, True, ("GSE40279", "GSE41169", "GSE52588")),
    "zhang": Recipe(
        "Zhang", "Zhang2019.csv", 65.79295, studies=("GSE40279", "GSE41169", "GSE42861", "GSE72775")
    ),
}


class PublishedClock(Clock):
    """A published clock, with its authors' weights. It needs no fitting.

    Parameters
    ----------
    name : str
        A key of `PUBLISHED`.
    max_shift : float
        A missing CpG takes a fixed reference value, as long as a sample's gaps are expected to
        move its age by no more than this many years. Otherwise the sample gets no age.
    """

    def __init__(self, name: str = "horvath", max_shift: float = 2.0) -> None:
        self.name = name
        self.max_shift = max_shift

    @property
    def recipe(self) -> Recipe:
        """The clock's title, intercept and scale."""
        check_choice("published clock", self.name, PUBLISHED)
        return PUBLISHED[self.name]

    @property
    def weights(self) -> pd.Series:
        """The weight of each CpG."""
        return _read_weights(self.recipe.file).copy()

    @property
    def reference(self) -> pd.Series:
        """The value that each CpG takes when it is missing: its median on the 450K array."""
        return _read_medians(self.recipe.file).copy()

    @property
    def sites_(self) -> np.ndarray:  # type: ignore[override]
        return _read_sites(self.recipe.file)

    @property
    def training_(self) -> dict[str, list[str]]:  # type: ignore[override]
        return {"studies": list(self.recipe.studies)}

    @property
    def needs_whole_array(self) -> bool:
        """Whether each sample is first standardised over all of its probes."""
        return self.name == "zhang"

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def fit(self, *data: object, **more: object) -> NoReturn:
        """Refuse, because a refitted clock would no longer be the published one."""
        raise InputError(f"The {self.recipe.title} clock has fixed weights. Call predict.")

    def predict_table(
        self, betas: pd.DataFrame, whole_array: pd.DataFrame | None = None
    ) -> pd.DataFrame:
        """Return a row per sample: its age, CpG counts and a note.

        Zhang's clock needs every probe in `betas`, or as `whole_array` the ``samples`` of
        ``read_cohort(..., whole_array_stats=True)``.
        """
        table = super().predict_table(betas)
        score = table["predicted_age"]
        filled = (table["note"] == "") & (table["sites_missing"] > 0)
        table.loc[filled, "note"] = [
            f"{count} of {len(self.sites_)} CpGs took reference values, which may shift the age "
            f"by about {shift:.1f} years"
            for count, shift in zip(
                table["sites_missing"][filled],
                self.expected_shift(~np.isnan(self._values(betas)[filled])),
                strict=True,
            )
        ]
        if self.needs_whole_array:
            mean, sd, count = _array_stats(betas, whole_array)
            partial = score.notna() & ~(count >= _WHOLE_ARRAY)
            table.loc[partial, "note"] = [
                f"no age: Zhang's clock scales each sample by its whole array ({_WHOLE_ARRAY:,} "
                f"probes or more), but this one has {probes:,.0f}"
                for probes in count[partial]
            ]
            score = ((score - mean * self.weights.sum()) / sd).mask(partial)
        score = score + self.recipe.intercept
        table["predicted_age"] = _from_log_age(score) if self.recipe.log_age else score
        impossible = (table["note"] == "") & ~table["predicted_age"].between(*_LIFESPAN)
        table.loc[impossible, "note"] = "outside the human lifespan"
        return table

    def expected_shift(self, measured: np.ndarray) -> np.ndarray:
        """The typical error in years from filling gaps, given a mask of samples × ``sites_``."""
        # Children's ages move less for the same score, so the adult slope errs on the safe side.
        years = _ADULT + 1 if self.recipe.log_age else 1
        scale = years / _TYPICAL_ARRAY_SD if self.needs_whole_array else years
        lost = np.sqrt(~measured @ self.weights.to_numpy() ** 2)
        return np.asarray(scale * self.recipe.fill_error * lost)

    def _estimate(self, values: np.ndarray) -> dict[str, np.ndarray]:
        """Give the weighted sum, which `predict_table` turns into years."""
        gaps = np.isnan(values)
        if gaps[self._has_enough(~gaps)].any():
            values = np.where(gaps, self.reference, values)
        return {"predicted_age": values @ self.weights.to_numpy()}

    def _has_enough(self, measured: np.ndarray) -> np.ndarray:
        few = (~measured).mean(axis=1) <= _MOST_FILLED
        return np.asarray(few & (self.expected_shift(measured) <= self.max_shift))

    def _is_unlike(self, values: np.ndarray, table: pd.DataFrame) -> np.ndarray:
        squares = pd.DataFrame((values - self.reference.to_numpy()) ** 2)
        return np.asarray(squares.mean(axis=1) > _FAR_FROM_REFERENCE**2)

    def _notes(self, table: pd.DataFrame) -> np.ndarray:
        return np.full(len(table), "")


def _from_log_age(score: pd.Series) -> np.ndarray:
    """Undo Horvath's scale, which is logarithmic in childhood and linear after it."""
    return np.asarray((_ADULT + 1) * np.where(score < 0, np.exp(score), score + 1) - 1)


def _array_stats(betas: pd.DataFrame, whole_array: pd.DataFrame | None) -> list[np.ndarray]:
    """Each sample's mean, standard deviation and number of probes."""
    if whole_array is not None and set(_ARRAY_COLUMNS) <= set(whole_array.columns):
        return list(whole_array.loc[betas.index, _ARRAY_COLUMNS].to_numpy(dtype=float).T)
    # One sample at a time, so that a whole array is never copied.
    rows = (pd.Series(row, dtype=float) for row in betas.to_numpy())
    return list(np.reshape([(row.mean(), row.std(), row.count()) for row in rows], (-1, 3)).T)


@cache
def _read_weights(file: str) -> pd.Series:
    own = DATA / "published" / file
    table = pd.read_csv(own if own.is_file() else biolearn_file(file), index_col="CpGmarker")
    return table["CoefficientTraining"].drop("intercept", errors="ignore")


@cache
def _read_sites(file: str) -> np.ndarray:
    return np.asarray(_read_weights(file).index, dtype=str)


@cache
def _read_medians(file: str) -> pd.Series:
    table, sites = _all_medians(), _read_weights(file).index
    return table[table["Probe_ID"].isin(sites)].set_index("Probe_ID")["median"][sites].astype(float)


@cache
def _all_medians() -> pd.DataFrame:
    path = biolearn_file("sesame_450k_median.csv")
    return pd.read_csv(path, engine="pyarrow", dtype_backend="pyarrow")
