"""Mistakes that any of the tests can meet get a message that names them."""

import numpy as np
import pandas as pd
import pytest

from compendium.errors import InputError
from compendium.stats.acceleration import compare_groups
from compendium.stats.disease import compare_cases
from compendium.stats.moderators import moderator_test
from compendium.stats.survival import cox_model, cox_scan

RNG = np.random.default_rng(0)
SHEET = pd.DataFrame(
    {
        "age": RNG.uniform(20, 80, 60),
        "arm": ["a", "b"] * 30,
        "lab": "A",
        "years": RNG.exponential(5, 60),
        "died": [1, 1, 0] * 20,
    }
)
SCORE = pd.Series(SHEET["age"] + RNG.normal(size=60), name="clock")
BETAS = SCORE.to_frame() / 100


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: moderator_test(SCORE.astype(str) + "y", SHEET, "arm"), "clock must hold numbers"),
        (lambda: moderator_test(SCORE, SHEET.assign(age=np.nan), "arm"), "has an age"),
        (lambda: compare_cases(SCORE, SHEET["age"], SHEET["arm"]), "case must hold .* a, b"),
        (lambda: compare_cases(SCORE[:9], SHEET["age"], SHEET["died"]), "score has 9, age has 60"),
        (lambda: cox_model(SHEET, []), "at least one covariate"),
        (lambda: cox_model(SHEET.assign(years=-1), ["age"]), "'years' must hold times"),
        (lambda: cox_scan(BETAS, SHEET, ["age"], cluster="lab"), "the same lab"),
        (lambda: cox_scan(BETAS, SHEET.assign(died=0), ["age"]), "Only 0 of the 60"),
        (lambda: cox_scan(BETAS, SHEET, ["aeg"]), "Did you mean 'age'"),
    ],
)
def test_the_mistake_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize("baseline", ["a", "b"])
def test_a_group_of_one_is_named_on_either_side(baseline):
    sheet = SHEET.assign(arm=["a"] * 59 + ["b"])
    row = moderator_test(SCORE, sheet, "arm", baseline={"arm": baseline}).iloc[0]
    assert np.isnan(row["p"]) and row["note"].endswith("b is a group of one")


def test_one_covariate_may_be_given_as_a_series():
    one, table = (compare_groups(SCORE, SHEET["arm"], SHEET[key]) for key in ["age", ["age"]])
    pd.testing.assert_frame_equal(one, table)
