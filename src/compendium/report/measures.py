"""What is measured beside the clocks' own values: cell mix, residuals and accuracy."""

from typing import NamedTuple

import pandas as pd
from scipy.special import bdtrc

from compendium.arrays.cells import CELL_TYPES, cell_fractions, cell_reference
from compendium.clocks.about import About
from compendium.clocks.scope import other_tissues
from compendium.cohorts.cohort import Cohort
from compendium.errors import InputError
from compendium.stats.acceleration import residuals
from compendium.stats.studies import summarise_studies

CELL_REFERENCES = ("450K", "EPIC")
# The fractions add up to about one, so the largest says nothing that the others do not.
CELL_COVARIATES = [cell_type for cell_type in CELL_TYPES if cell_type != "granulocyte"]
FEWEST_TO_SCORE = 10
_FOR_BLOOD = About("cells", "the cell references", tissue="blood")
_MISSED, _TOO_FEW_INSIDE, _SURE = 0.1, 0.8, 0.01


class CellMix(NamedTuple):
    """Cell fractions, and their `source`: ``sheet``, a reference's name, or empty for none."""

    fractions: pd.DataFrame
    source: str


def cell_mix(cohort: Cohort) -> CellMix:
    """Take the fractions from the sheet, or else estimate them if the samples may be blood."""
    sheet = cohort.samples
    stated = sheet.reindex(columns=CELL_TYPES).apply(pd.to_numeric, errors="coerce")
    if stated.notna().all(axis=1).mean() >= 0.5:
        return CellMix(stated, "sheet")
    if other_tissues(_FOR_BLOOD, sheet).notna().mean() > 0.5:
        return CellMix(sheet[[]], "")
    try:
        array = max(
            CELL_REFERENCES,
            key=lambda name: cell_reference(name).index.isin(cohort.betas.columns).sum(),
        )
        return CellMix(cell_fractions(cohort.betas, array), array)
    except InputError:
        return CellMix(sheet[[]], "")


def age_residuals(values: pd.DataFrame, covariates: pd.DataFrame, kept: pd.Series) -> pd.DataFrame:
    """Give what a straight-line fit to the `kept` samples leaves of each clock, where it can."""
    left = values.apply(residuals, covariates=covariates, method="linear", fit_on=kept)
    return left.dropna(axis=1, how="all")


def accuracy(ages: pd.DataFrame, seen: pd.Series) -> pd.Series:
    """Score a clock's table against the stated ages, but not on samples that it has `seen`."""
    ages = ages.dropna(subset=["age", "predicted_age"])
    unseen = ages[~seen[ages.index]]
    scores = pd.Series({"samples": len(ages), "offset": ages["delta_age"].median()})
    scores["scored"] = len(unseen)
    if len(unseen):
        summary = summarise_studies(unseen.assign(study="")).iloc[0]
        scores["median_error"] = summary["median_error"]
        if len(unseen) >= FEWEST_TO_SCORE:
            scores = pd.concat([scores, summary.filter(["r2", "coverage", "width"])])
    return scores


def needs_calibration(scores: pd.Series) -> bool:
    """Whether clearly too many stated ages fall outside a clock's 90 % intervals."""
    if not scores.get("coverage", 1) < _TOO_FEW_INSIDE:
        return False
    outside = round((1 - scores["coverage"]) * scores["scored"])
    return bool(bdtrc(outside - 1, int(scores["scored"]), _MISSED) < _SURE)
