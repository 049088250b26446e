"""What every clock shares: CpGs matched by name, gaps counted, and one table of results."""

import warnings
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from compendium.errors import InputError, examples
from compendium.models import novelty
from compendium.models.remarks import Concern, with_remark
from compendium.reading.probe_ids import site_name

# Normalisation can push a fraction a little past its ends, but not this far.
_FRACTION_RANGE = (-0.5, 1.5)
# A tiny panel can have one value throughout, but not this many CpGs that follow age.
_FEWEST_ALIKE = 5
UNLIKE = "unlike the training samples: check the tissue, the scale and the array's quality"
RESCALED = "its values look rescaled or shifted as a whole: check the normalisation"
TOO_GOOD = "fits too well for one person: it may be an average, a mixture or imputed values"
NO_SKILL = "this clock did no better than guessing the median age when it was cross-validated"
_CONSTANT = "every CpG has the same value, which no real sample does"
_ALL_ZERO = "every value is zero, as if the assay had failed"


class Clock(RegressorMixin, TransformerMixin, BaseEstimator):
    """Base of the clocks.

    A subclass writes `_fit`, which sets ``sites_``, and `_estimate`. Whatever it learns goes in
    attributes that end in an underscore and hold arrays or JSON values, which is what is saved.

    Attributes
    ----------
    sites_ : ndarray of str
        The CpGs that the clock reads.
    training_ : dict
        What it was trained on: the number of samples, their range of ages and their studies.
    profile_, profile_covariance_ : ndarray
        What its CpGs looked like at each age, by which it notes a sample unlike the training set.
    """

    sites_: np.ndarray
    training_: dict[str, Any]
    has_interval = False

    @property
    def value_column(self) -> str:
        """The column of `predict_table` that holds the clock's result."""
        return "predicted_age"

    @property
    def inputs(self) -> tuple[str, ...]:
        """What the clock needs beside its CpGs: any of ``age``, ``sex`` and ``whole array``."""
        return ()

    def fit(self, betas: pd.DataFrame, age: ArrayLike, study: ArrayLike | None = None) -> Self:
        """Learn from samples × CpGs, their ages in years and, if known, their studies."""
        betas = check_fractions(check_frame(betas))
        ages = training_ages(betas, age)
        studies = self._record_training(betas, ages, study)
        self._fit(betas, ages, studies)
        self._fit_profile(betas, ages)
        return self

    def predict(self, betas: pd.DataFrame) -> np.ndarray:
        """Return each sample's age in years, or NaN where too few of its CpGs were measured."""
        table = self.predict_table(betas)
        self._warn_if_none_match(betas)
        if self.training_.get("no_better_than_guessing"):
            warnings.warn(f"{NO_SKILL.capitalize()}.", stacklevel=2)
        return table[self.value_column].to_numpy()

    def predict_table(self, betas: pd.DataFrame) -> pd.DataFrame:
        """Return a row per sample: its age, the clock's other scores, CpG counts and a note."""
        values = self._values(betas)
        return self._annotate(pd.DataFrame(self._estimate(values), betas.index), values)

    def transform(self, betas: pd.DataFrame) -> pd.DataFrame:
        """Return `predict` as a one-column table, for the next step of a pipeline."""
        return pd.DataFrame(self.predict(betas), betas.index, self.get_feature_names_out())

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        """Name the column of `transform`."""
        return np.array([self.value_column], dtype=object)

    def score(self, betas: pd.DataFrame, age: ArrayLike) -> float:
        """Return the share of the variance of age explained, in the samples with both ages."""
        from sklearn.metrics import r2_score

        pairs = np.array([per_sample(betas, age, "age"), self.predict(betas)], dtype=float)
        return float(r2_score(*pairs[:, np.isfinite(pairs).all(axis=0)]))

    def absent_from(self, betas: pd.DataFrame) -> np.ndarray:
        """Mark those of ``sites_`` that the table has no column for."""
        return np.asarray(betas.columns.get_indexer(self.sites_) < 0)

    def _record_training(
        self, betas: pd.DataFrame, ages: np.ndarray, study: ArrayLike | None
    ) -> np.ndarray | None:
        """Set ``training_``, and return each sample's study."""
        studies = None if study is None else per_sample(betas, study, "study").astype(str)
        self.training_ = {
            "samples": len(ages),
            "age_range": [float(ages.min()), float(ages.max())],
            "studies": [] if studies is None else np.unique(studies).tolist(),
        }
        return studies

    def _fit(self, betas: pd.DataFrame, age: np.ndarray, study: np.ndarray | None) -> None:
        raise NotImplementedError

    def _estimate(self, values: np.ndarray) -> dict[str, np.ndarray]:
        """Give ``predicted_age`` and any other columns, from samples × ``sites_`` with gaps."""
        raise NotImplementedError

    def _has_enough(self, measured: np.ndarray) -> np.ndarray:
        """Mark the samples whose measured CpGs suffice for an age. By default, all are needed."""
        return np.asarray(measured.all(axis=1))

    def _annotate(
        self, table: pd.DataFrame, values: np.ndarray, lacking: np.ndarray | str = ""
    ) -> pd.DataFrame:
        """Blank the results that mean nothing, and add the CpG counts and the notes.

        `lacking` says which other input, if any, each sample is without.
        """
        measured = ~np.isnan(values)
        used = measured.sum(axis=1)
        lowest, highest = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
        constant = (lowest == highest) & (used >= _FEWEST_ALIKE)
        failed = constant & (highest == 0)
        enough = self._has_enough(measured)
        reasons = np.where(enough & ~failed, lacking, "").astype(object)
        refused = failed | ~enough | (reasons != "") | table[self.value_column].isna().to_numpy()

        notes = np.full(len(table), "", dtype=object)
        for text, marked in ({_CONSTANT: constant} | self._oddities(values, table)).items():
            notes = with_remark(notes, Concern.SUSPECT, np.where(marked & ~refused, text, ""))
        for concern, texts in self._remarks(table, measured):
            notes = with_remark(notes, concern, np.where(refused, "", texts))

        outcome = "no age" if self.value_column == "predicted_age" else "no value"
        for row in np.flatnonzero(refused & ~failed):
            reasons[row] = reasons[row] or self._why_refused(measured[row])
        notes = with_remark(notes, Concern.NO_RESULT, reasons, outcome)
        notes = with_remark(notes, Concern.SUSPECT, np.where(failed, _ALL_ZERO, ""), outcome)
        if refused.any():
            table.loc[refused] = np.nan
        return table.assign(sites_used=used, sites_missing=len(self.sites_) - used, note=notes)

    def _why_refused(self, measured: np.ndarray) -> str:
        if measured.all():
            return "its values are unlike those of any training sample"
        if not measured.any():
            return f"none of the clock's CpGs was measured: it lacks {examples(self.sites_, 3)}"
        return (
            f"only {measured.sum():,} of the clock's {len(self.sites_):,} CpGs were measured, "
            f"which is too few: it lacks {examples(self.sites_[~measured], 3)}"
        )

    def _fit_profile(self, betas: pd.DataFrame, age: np.ndarray) -> None:
        watched = betas[self.sites_[novelty.watched(len(self.sites_))]].to_numpy(dtype=float)
        self.profile_ = novelty.fit_profile(watched, age)
        self.profile_covariance_ = novelty.fit_covariance(self.profile_, watched, age)

    def _oddities(self, values: np.ndarray, table: pd.DataFrame) -> dict[str, np.ndarray]:
        """Mark, under the words for each, the ways in which samples do not look real."""
        watched = values[:, novelty.watched(len(self.sites_))]
        distances = novelty.distances(self.profile_, watched, table["predicted_age"].to_numpy())
        saved = getattr(self, "profile_covariance_", None)
        covariance = novelty.assumed_covariance(self.profile_) if saved is None else saved
        rescaled, too_close = novelty.rescaled_or_too_close(self.profile_, covariance, watched)
        # An assumed covariance overstates the scatter, so that real samples would seem too close.
        too_close &= saved is not None
        return {UNLIKE: distances > novelty.LIMIT, RESCALED: rescaled, TOO_GOOD: too_close}

    def _remarks(
        self, table: pd.DataFrame, measured: np.ndarray
    ) -> list[tuple[Concern, np.ndarray]]:
        """Give further kinds of remark on the results, each with a text for every sample."""
        youngest, oldest = self.training_["age_range"]
        # A newborn is at the edge of life, and not of what the clock knows.
        lowest = -1 if youngest == 0 else youngest
        inside = table["predicted_age"].between(lowest, oldest, inclusive="neither")
        edge = f"at or past the edge of the trained ages ({youngest:.3g} to {oldest:.3g})"
        useless = np.full(len(table), self.training_.get("no_better_than_guessing", False))
        return [
            (Concern.SCOPE, np.where(inside, "", edge)),
            (Concern.OTHER, np.where(useless, NO_SKILL, "")),
        ]

    def _values(self, betas: pd.DataFrame) -> np.ndarray:
        check_is_fitted(self)
        betas = check_frame(betas)
        if self.absent_from(betas).all():
            for names, fault in [
                (betas.index, "are the rows of this table, not its columns"),
                (betas.columns.map(site_name), "are spelt another way here, as on EPICv2"),
            ]:
                if names.isin(self.sites_).any():
                    raise InputError(f"The clock's CpGs {fault}. Pass it through read_cohort.")
        return check_fractions(betas.reindex(columns=self.sites_)).to_numpy(dtype=float)

    def _warn_if_none_match(self, betas: pd.DataFrame) -> None:
        """An array has no room for the notes of `predict_table`."""
        if self.absent_from(check_frame(betas)).all():
            found, wanted = examples(betas.columns, 3) or "no CpG", examples(self.sites_, 3)
            warnings.warn(f"No age: the clock reads {wanted}, but got {found}.", stacklevel=3)


def check_frame(betas: pd.DataFrame) -> pd.DataFrame:
    """Return a table of samples × CpGs with the names as text, which is how clocks save them."""
    if not isinstance(betas, pd.DataFrame):
        raise InputError(
            "Clocks match CpGs by name, so they need a DataFrame of samples × CpGs. "
            'In a Pipeline, call set_output(transform="pandas").'
        )
    if betas.columns.has_duplicates:
        repeated = examples(betas.columns[betas.columns.duplicated()].unique())
        raise InputError(f"These CpGs occur twice: {repeated}. read_cohort merges replicates.")
    return betas if betas.columns.inferred_type == "string" else betas.rename(columns=str)


def check_fractions(betas: pd.DataFrame) -> pd.DataFrame:
    """Return the betas as plain floats, unless they are text, percentages or M-values."""
    if (values := betas.to_numpy()).dtype.kind != "f":
        if len(text := betas.select_dtypes(exclude="number").columns):
            raise InputError(
                f"These columns do not have a numeric type: {examples(text)}. Convert or drop them."
            )
        betas = betas.astype(float)
        values = betas.to_numpy()
    low = np.fmin.reduce(values, axis=None, initial=0.5)
    high = np.fmax.reduce(values, axis=None, initial=0.5)
    if low < _FRACTION_RANGE[0] or high > _FRACTION_RANGE[1]:
        raise InputError(
            f"Betas must be fractions from 0 to 1, but these values run from {low:.3g} to "
            f"{high:.3g}. read_cohort converts percentages and M-values."
        )
    return betas


def training_ages(betas: pd.DataFrame, age: ArrayLike) -> np.ndarray:
    """Line up ages to learn from, which must all be known and not all the same."""
    ages = per_sample(betas, age, "age").astype(float)
    if not (known := np.isfinite(ages)).all():
        raise InputError(
            f"{(~known).sum():,} of {len(ages):,} training samples have no age "
            f"({examples(betas.index[~known])}). Give their ages or leave them out."
        )
    if len(np.unique(ages)) < 2:
        raise InputError(f"Training needs different ages, but the {len(ages):,} samples share one.")
    return ages


def per_sample(betas: pd.DataFrame, values: ArrayLike, name: str) -> np.ndarray:
    """Line up one value per sample: by id if they carry the same ids, otherwise by position."""
    if isinstance(values, pd.DataFrame) and values.shape[1] == 1:
        values = values.iloc[:, 0]
    if isinstance(values, pd.Series) and not values.index.equals(betas.index):
        if values.index.is_unique and betas.index.isin(values.index).all():
            values = values.loc[betas.index]
        elif not isinstance(values.index, pd.RangeIndex):
            lacking = examples(betas.index.difference(values.index))
            raise InputError(
                f"The ids of {name} do not match those of the betas, such as {lacking}."
            )
    if np.shape(values) != (len(betas),):
        count = " × ".join(f"{size:,}" for size in np.shape(values)) or 1
        raise InputError(f"There are {len(betas):,} samples but {count} values of {name}.")
    return np.asarray(values)
