import numpy as np
import pandas as pd

from compendium.arrays.cells import CELL_TYPES
from compendium.arrays.covariates import with_covariates
from compendium.cohorts.cohort import Cohort

CELLS = list(CELL_TYPES)


def test_fills_what_is_missing_and_keeps_what_is_given(simulated_arrays):
    betas, truth = simulated_arrays
    sheet = pd.DataFrame({"age": 40, "sex": ["female"] + [None] * 7}, betas.index)
    filled = with_covariates(Cohort(betas, sheet, "simulated"))
    assert list(filled.samples["sex"]) == ["female", *truth["sex"][1:]]
    np.testing.assert_allclose(filled.samples[CELLS], truth[CELLS], atol=1e-9)
    assert "sex of 7 samples" in filled.notes[0] and sheet["sex"].count() == 1
    counted = with_covariates(Cohort(betas, sheet.assign(nk=0.5), "simulated")).samples
    assert (counted["nk"] == 0.5).all() and counted["monocyte"].isna().all()


def test_says_what_a_panel_cannot_give(blood):
    filled = with_covariates(blood)
    assert filled.samples[["sex", *CELLS]].isna().all(axis=None)
    assert "8,085 samples have no sex" in filled.notes[-2] and "no cell" in filled.notes[-1]


def test_sex_from_signals_fills_only_what_the_sheet_lacks():
    samples = pd.DataFrame({"sex": ["male", None], "signal_sex": ["female", "female"]})
    cohort = Cohort(pd.DataFrame({"cg1": [0.1, 0.2]}), samples, "scans")
    assert list(with_covariates(cohort).samples["sex"]) == ["male", "female"]
