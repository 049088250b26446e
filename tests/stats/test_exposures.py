import numpy as np
import pandas as pd
import pytest

from compendium.arrays.cells import CELL_TYPES
from compendium.errors import InputError
from compendium.stats.exposures import Exposures
from compendium.stats.linear.regression import corrected


@pytest.fixture
def sheet():
    rng = np.random.default_rng(0)
    cells = pd.DataFrame(rng.dirichlet([30, 8, 4, 1, 1, 1], 300), columns=CELL_TYPES)
    return cells.assign(
        age=rng.uniform(20, 80, 300),
        sex=np.nan,
        dose=rng.lognormal(size=300),
        noise=rng.normal(size=300),
    )


def test_a_planted_effect_of_the_logarithm_is_found_and_both_scales_are_corrected(sheet):
    score = sheet["age"] + 2 * np.log(sheet["dose"]) + sheet["noise"]
    effects = Exposures(sheet, "dose").test(score)
    assert effects["term"].tolist() == ["dose", "log dose"]
    assert effects["low"][1] < 2 < effects["high"][1]
    np.testing.assert_allclose(effects["p_adjusted"], corrected(effects["p"].to_numpy()))


def test_what_acts_through_the_cell_mix_is_absorbed(sheet):
    sheet["infected"] = sheet["granulocyte"] > 0.7
    score = sheet["age"] + 50 * sheet["granulocyte"] + sheet["noise"]
    assert Exposures(sheet, "infected").test(score)["p"][0] > 0.05
    assert Exposures(sheet.drop(columns="nk"), "infected").test(score)["p"][0] < 1e-6


def test_a_baseline_makes_numbers_levels_and_repeats_stay_together(sheet):
    sheet = sheet.assign(grade=np.arange(300) % 3, donor=np.arange(300) // 2)
    exposures = Exposures(sheet, "grade", baseline=2)
    assert exposures.test(sheet["noise"])["term"].tolist() == ["0 vs 2", "1 vs 2"]
    assert exposures.together == "donor"


def test_a_factor_that_cannot_be_tested_is_named(sheet):
    with pytest.raises(InputError, match="arm could not be tested: does not vary"):
        Exposures(sheet.assign(arm="a"), "arm").test(sheet["noise"])
