"""Published clocks and scores, with their authors' weights."""

from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from compendium.clocks.catalogue import CALENDAR_AGE, PUBLISHED, Recipe
from compendium.clocks.formulas import FORMULAS, Formula, formula_of
from compendium.clocks.gaps import absence_remark, expected_shift, own_remarks
from compendium.errors import InputError, check_choice, examples
from compendium.models.base import RESCALED, UNLIKE, Clock, per_sample
from compendium.models.remarks import Concern, Remark, with_remarks
from compendium.reading.probes import WHOLE_ARRAY, is_whole_array
from compendium.reading.sex_words import FEMALE, MALE, sex_of

LIFESPAN = (-1, 122)
_PLAUSIBLE_RESULTS = (-1, 110)
_AGE_MARGIN = 0.05
_ARRAY_COLUMNS = ["array_mean", "array_sd", "array_sites"]
# Blood and brain lie within 0.25 of the reference (root mean square), and random values near 0.4.
_FAR_FROM_REFERENCE = 0.3
# In real blood, over a fifth of the CpGs that are nearly always methylated reach this share of
# their reference, and over a fifth of those that hardly ever are stay within this much of it.
_HIGH, _REACHED = 0.75, 0.85
_LOW, _LIFTED = 0.08, 0.09
_FEWEST_ANCHORS = 8


class PublishedClock(Clock):
    """A published clock or score, with its authors' weights. It needs no fitting.

    Parameters
    ----------
    name : str
        A name that ``compendium clocks`` lists.
    max_shift : float
        A sample gets no age if its gaps are expected to move it by more than this many years.
    max_missing : float
        A sample gets no result if it lacks more than this share of the clock's CpGs.
    """

    def __init__(
        self, name: str = "horvath", max_shift: float = 10.0, max_missing: float = 0.3
    ) -> None:
        self.name = name
        self.max_shift = max_shift
        self.max_missing = max_missing

    @property
    def recipe(self) -> Recipe:
        """The clock's row in the table of published clocks."""
        check_choice("published clock", self.name, PUBLISHED)
        return PUBLISHED[self.name]

    @property
    def weights(self) -> pd.Series:
        """The weight of each CpG. It is zero for those that serve only to normalise."""
        return self._formula.weights.copy()

    @property
    def reference(self) -> pd.Series:
        """The value that each CpG takes when it is missing."""
        return self._formula.reference.copy()

    @property
    def sites_(self) -> np.ndarray:  # type: ignore[override]
        return self._formula.sites

    @property
    def training_(self) -> dict[str, list[str]]:  # type: ignore[override]
        return {"studies": list(self.recipe.studies)}

    @property
    def value_column(self) -> str:
        """``predicted_age``, or the clock's own name if its value is no age in years."""
        return "predicted_age" if self.recipe.unit == "years" else self.name

    @property
    def inputs(self) -> tuple[str, ...]:
        return FORMULAS[self.recipe.formula].inputs

    @property
    def needs_whole_array(self) -> bool:
        """Whether each sample is first standardised over all of its probes."""
        return "whole array" in self.inputs

    @property
    def _formula(self) -> Formula:
        return formula_of(self.recipe)

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def fit(self, betas: object = None, age: object = None, study: object = None) -> Self:
        """Change nothing, since the weights are fixed. A pipeline calls this on every step."""
        return self

    def predict_table(
        self,
        betas: pd.DataFrame,
        whole_array: pd.DataFrame | None = None,
        *,
        age: ArrayLike | None = None,
        sex: ArrayLike | None = None,
    ) -> pd.DataFrame:
        """Return a row per sample: its value, any parts of it, CpG counts and a note.

        Parameters
        ----------
        betas : DataFrame
            Samples × CpGs.
        whole_array : DataFrame, optional
            For Zhang's clock, if `betas` does not hold every probe: the ``samples`` of
            ``read_cohort(..., whole_array_stats=True)``.
        age, sex : array-like, optional
            For GrimAge: years, and ``female`` or ``male``. By default, these columns of `betas`.
        """
        values, formula = self._values(betas), self._formula
        given, lacking = pd.DataFrame(), np.full(len(values), "")
        if self.needs_whole_array:
            given, lacking = _array_stats(betas, whole_array)
        elif self.inputs:
            given, lacking = self._age_and_sex(betas, age, sex)
        absent = self.absent_from(betas)
        columns = formula.compute(formula.fill(values, absent), given)
        results = pd.DataFrame({self.value_column: columns.pop("value")} | columns, betas.index)
        table = self._annotate(results, values, lacking)
        table["note"] = self._with_gaps(table, np.isnan(values), absent)
        return table

    def expected_shift(self, measured: np.ndarray) -> np.ndarray:
        """The typical error from filling gaps, in the clock's unit, for samples × ``sites_``."""
        return expected_shift(self.recipe, ~measured)

    def absence_remark(self, betas: pd.DataFrame) -> Remark | None:
        """What every sample's note says of the CpGs that the table has no column for."""
        return absence_remark(self.recipe, self.absent_from(betas))

    def _with_gaps(self, table: pd.DataFrame, gaps: np.ndarray, absent: np.ndarray) -> list[str]:
        """Remark apart on the file's gaps and on a sample's own, which alone set it apart."""
        of_file, own = absence_remark(self.recipe, absent), own_remarks(self.recipe, gaps, absent)
        rows = zip(table["note"], table[self.value_column].notna(), own, strict=True)
        return [
            with_remarks(note, of_file, remark) if has_result else note
            for note, has_result, remark in rows
        ]

    def _age_and_sex(
        self, betas: pd.DataFrame, age: ArrayLike | None, sex: ArrayLike | None
    ) -> tuple[pd.DataFrame, np.ndarray]:
        """Give each sample's age and whether it is female, and what any of them lacks."""
        age = betas.get("age") if age is None else age
        sex = betas.get("sex") if sex is None else sex
        if age is None or sex is None:
            raise InputError(
                f"{self.recipe.title} needs each sample's age and sex. Add them to the table as "
                "columns, pass age= and sex= to predict_table, or use predict_cohort."
            )
        ages = pd.Series(per_sample(betas, age, "age"), dtype=float)
        sexes = pd.Series([sex_of(str(word)) for word in per_sample(betas, sex, "sex")])
        given = pd.DataFrame({"age": ages, "female": sexes.map({FEMALE: 1.0, MALE: 0.0})})
        needs = f"{self.recipe.title} needs the sample's"
        lacking = np.select(
            [ages.isna() & sexes.isna(), ages.isna(), sexes.isna(), ~ages.between(*LIFESPAN)],
            [
                f"{needs} age and sex, from a sheet (--samples)",
                f"{needs} age, from a sheet (--samples)",
                f"{needs} sex, as female or male, from a sheet (--samples)",
                f"{needs} age in years, and the stated one is impossible",
            ],
            "",
        )
        return given, lacking

    def _has_enough(self, measured: np.ndarray) -> np.ndarray:
        few = self._share_missing(measured) <= self.max_missing
        if self.recipe.unit != "years":
            return np.asarray(few & measured.any(axis=1))
        return np.asarray(few & (self.expected_shift(measured) <= self.max_shift))

    def _share_missing(self, measured: np.ndarray) -> np.ndarray:
        """The share of the weighted CpGs, or of all that are read if that is greater."""
        gaps = ~measured
        return np.asarray(np.maximum(gaps.mean(axis=1), gaps[:, self._formula.scored].mean(axis=1)))

    def _why_refused(self, measured: np.ndarray) -> str:
        if measured.all() or not measured.any():
            return super()._why_refused(measured)
        share = self._share_missing(measured[None])[0]
        if share > self.max_missing:
            rule = f"{share:.0%} are missing, and the limit is {self.max_missing:.0%}"
            flag = "--max-missing"
        else:
            shift = self.expected_shift(measured[None])[0]
            rule = f"the rest may move it by {shift:.1f} years, and the limit is {self.max_shift:g}"
            flag = "--max-shift"
        return (
            f"only {measured.sum():,} of the clock's {len(measured):,} CpGs were measured: "
            f"{rule} ({flag}). It lacks {examples(self.sites_[~measured], 3)}"
        )

    def _oddities(self, values: np.ndarray, table: pd.DataFrame) -> dict[str, np.ndarray]:
        reference = self._formula.reference.to_numpy()
        watched = slice(None, None, 1 + len(reference) // 2000)
        values, reference = values[:, watched], reference[watched]
        measured = (~np.isnan(values)).sum(axis=1)
        squares = np.nansum((values - reference) ** 2, axis=1)
        unlike = squares > measured * _FAR_FROM_REFERENCE**2
        high, low = reference > _HIGH, reference < _LOW
        rescaled = _nearly_all_positive(_REACHED * reference[high] - values[:, high])
        # Cell divisions are counted by just such a lift.
        if self.recipe.kind != "cell divisions":
            rescaled |= _nearly_all_positive(values[:, low] - reference[low] - _LIFTED)
        return {UNLIKE: unlike, RESCALED: rescaled & ~unlike}

    def _remarks(
        self, table: pd.DataFrame, measured: np.ndarray
    ) -> list[tuple[Concern, np.ndarray]]:
        if self.recipe.unit != "years":
            return []
        age = table["predicted_age"].to_numpy()
        possible = (age >= _PLAUSIBLE_RESULTS[0]) & (age <= _PLAUSIBLE_RESULTS[1])
        remarks = [(Concern.SCOPE, np.where(possible, "", "outside the human lifespan"))]
        if self.recipe.kind == CALENDAR_AGE and (ages := self.recipe.ages):
            text = "its predicted age is outside the clock's ages ({:g} to {:g})".format(*ages)
            remarks.append((Concern.SCOPE, np.where(possible & outside(age, ages), text, "")))
        return remarks


def outside(age: np.ndarray, ages: tuple[float, float]) -> np.ndarray:
    """Mark the ages that lie clearly outside a clock's range."""
    youngest, oldest = ages
    # A clock for newborns has a range of no width.
    margin = _AGE_MARGIN * ((oldest - youngest) or 1)
    return np.asarray((age < youngest - margin) | (age > oldest + margin))


def _nearly_all_positive(differences: np.ndarray) -> np.ndarray:
    measured = (~np.isnan(differences)).sum(axis=1)
    return np.asarray((measured >= _FEWEST_ANCHORS) & ((differences > 0).sum(1) > 0.8 * measured))


def _array_stats(
    betas: pd.DataFrame, whole_array: pd.DataFrame | None
) -> tuple[pd.DataFrame, np.ndarray]:
    """Give each sample's mean and standard deviation, and say which have too few probes."""
    if whole_array is not None and set(_ARRAY_COLUMNS) <= set(whole_array.columns):
        stats = whole_array.loc[betas.index, _ARRAY_COLUMNS].astype(float)
    else:
        beside = betas.columns.intersection(["age", "sex"])
        probes = betas.drop(columns=beside) if len(beside) else betas
        # One sample at a time, so that a whole array is never copied.
        rows = (pd.Series(row, dtype=float) for row in probes.to_numpy())
        stats = pd.DataFrame(
            [(row.mean(), row.std(), row.count()) for row in rows], columns=_ARRAY_COLUMNS
        )
    lacking = [
        ""
        if is_whole_array(count)
        else f"Zhang's clock scales each sample by its whole array ({WHOLE_ARRAY['450K']:,} "
        f"probes or more), but this one has {count:,.0f}"
        for count in stats["array_sites"]
    ]
    return stats, np.array(lacking, dtype=str)
