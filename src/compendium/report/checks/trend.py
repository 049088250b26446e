"""Taking age out of methylation, so that newborns look neither odd nor like one another."""

import numpy as np
import pandas as pd

from compendium.report.checks.check import FEWEST_TO_COMPARE
from compendium.report.scores import Scores

_FEWEST_FOR_BEND = 30


def apparent_age(samples: pd.DataFrame, scores: Scores) -> pd.Series:
    """Give the age that each sample reads, which a wrong label cannot spoil, or else the stated."""
    stated = samples["age"]
    if not scores.about[scores.lead].is_age:
        return stated
    # A failed array can read any age, and must not get a part of the curve to itself.
    return scores.values[scores.lead].clip(stated.min(), stated.max()).fillna(stated)


def departures(betas: pd.DataFrame, age: pd.Series, fitted: np.ndarray | None = None) -> np.ndarray:
    """Return what each CpG's curve in age leaves, with zero for a gap.

    The curve is fitted to the samples that `fitted` marks. For a few, it is only the median.
    """
    fitted = np.ones(len(betas), bool) if fitted is None else fitted
    left = np.nan_to_num((betas - betas.median()).to_numpy(np.float32))
    age = age[betas.index]
    if fitted.sum() >= FEWEST_TO_COMPARE and age.nunique() > 1:
        log_age = np.log1p(age.fillna(age.median()).clip(lower=0))
        design = np.vander(log_age, 3 if fitted.sum() >= _FEWEST_FOR_BEND else 2)
        left -= design @ (np.linalg.pinv(design[fitted]) @ left[fitted])
    return np.where(betas.isna(), 0, left)
