"""What missing CpGs cost a published clock, and the remarks that say so."""

import numpy as np

from compendium.clocks.catalogue import Recipe
from compendium.clocks.formulas import formula_of
from compendium.models.remarks import Concern, Remark

# A real beta lies about this far from its reference r: the floor, plus the scale × r (1 − r).
_ERROR_FLOOR, _ERROR_SCALE = 0.015, 0.3
# How far a typical person's age is from that of the reference values.
_YEARS_FROM_REFERENCE = 25
# A shift is small below this many years or, in other units, this share of that with no CpG at all.
_SMALL_YEARS, _SMALL_SHARE = 1.5, 0.2


def expected_shift(recipe: Recipe, gaps: np.ndarray) -> np.ndarray:
    """Give the typical error, in the clock's unit, from the gaps marked in samples × CpGs."""
    formula = formula_of(recipe)
    reference = formula.reference.to_numpy()
    error = _ERROR_FLOOR + _ERROR_SCALE * reference * (1 - reference)
    effects = (formula.slope * np.abs(formula.weights.to_numpy()) * error)[formula.scored]
    gaps = gaps[:, formula.scored]
    scatter = np.sqrt(gaps @ effects**2)
    # Filled CpGs also pull together, towards the age of the reference.
    years = _YEARS_FROM_REFERENCE if recipe.unit == "years" else 0
    return np.asarray(np.hypot(scatter, years * (gaps @ effects) / effects.sum()))


def absence_remark(recipe: Recipe, absent: np.ndarray) -> Remark | None:
    """Give the remark on the CpGs that a file lacks, if any of them counts towards the result."""
    return _remarks(recipe, absent[None], f"of {formula_of(recipe).scored.sum():,} CpGs")[0]


def own_remarks(recipe: Recipe, gaps: np.ndarray, absent: np.ndarray) -> list[Remark | None]:
    """Give each sample's remark on its empty cells, apart from the CpGs that the file lacks."""
    scored = formula_of(recipe).scored
    other = "the other " if (scored & absent).any() else ""
    return _remarks(recipe, gaps & ~absent, f"of {other}{(scored & ~absent).sum():,} CpGs")


def _remarks(recipe: Recipe, gaps: np.ndarray, among: str) -> list[Remark | None]:
    formula = formula_of(recipe)
    counts = gaps[:, formula.scored].sum(axis=1)
    shifts, small = expected_shift(recipe, gaps), _small_shift(recipe)
    remarks: list[Remark | None] = [None] * len(gaps)
    for row in np.flatnonzero(counts):
        concern = Concern.SMALL_GAPS if shifts[row] < small else Concern.GAPS
        effect = _effect(recipe, shifts[row]) if formula.fills_gaps else "could not be used"
        remarks[row] = Remark(concern, f"{counts[row]:,} {among} {effect}")
    return remarks


def _small_shift(recipe: Recipe) -> float:
    if recipe.unit == "years":
        return _SMALL_YEARS
    everything = np.ones((1, len(formula_of(recipe).sites)), bool)
    return float(_SMALL_SHARE * expected_shift(recipe, everything)[0])


def _effect(recipe: Recipe, shift: float) -> str:
    if recipe.unit == "years":
        size = "the age by " + (f"about {shift:.1f} years" if shift >= 0.05 else "under a month")
    else:
        unit = "" if recipe.unit == "score" else f" {recipe.unit}"
        size = f"the value by about {shift:.2g}{unit}"
    return f"took reference values, which may shift {size}"
