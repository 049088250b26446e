import numpy as np
import pandas as pd
import pytest

from compendium.errors import InputError
from compendium.stats.design.factors import exposure_scales, read_column


def test_amounts_are_also_logged_and_what_was_done_is_said():
    scales, notes = exposure_scales(pd.Series(["0", "2", "8", "<LOD", "lost", None], name="dose"))
    np.testing.assert_allclose(scales["logged"], np.log([0.5, 2, 8, 1, np.nan, np.nan]))
    assert notes == [
        "In dose, <LOD (1) counts as 1.",
        "Left out 1 values that are not numbers: lost.",
        "For the logarithm, 1 zeros count as 0.5.",
    ]


@pytest.mark.parametrize(
    ("text", "number"),
    [
        *((text, 1) for text in ["<LOD", "< loq", "BLD", "below detection limit", "n.d.", "ND"]),
        *((text, 0.25) for text in ["<0.5", "≤ .5", "<LOD (0.5)"]),
        (">100", 100),
    ],
)
def test_values_beyond_a_limit_are_kept_even_if_they_are_most(text, number):
    column = read_column(pd.Series(["2", "30", text, text, text]))
    assert column.values.tolist() == [2, 30, number, number, number]


def test_the_least_exposed_stay_lowest_among_logarithms():
    assert read_column(pd.Series(["-2", "1.5", "<LOD"])).values.tolist() == [-2, 1.5, -2]


def test_nd_is_not_taken_for_a_tiny_body_mass():
    with pytest.raises(InputError, match="bmi is mostly numbers, but 1 values are not: ND"):
        read_column(pd.Series(["22", "31", "ND"], name="bmi"))


@pytest.mark.parametrize(
    "name", ["plate", "Sample_Plate", "PlateID", "Sentrix_ID", "batch2", "centre no.", "group"]
)
def test_numbered_labels_are_levels(name):
    assert read_column(pd.Series([1, 2, 3.0], name=name)).values.tolist() == ["1", "2", "3"]


@pytest.mark.parametrize("name", ["dose", "platelets", "years_in_study", "family_size"])
def test_whole_amounts_get_a_slope_unless_few_and_only_adjusted_for(name):
    few, many = (pd.Series(np.arange(200) % codes, name=name) for codes in [4, 40])
    assert read_column(few).is_amount and read_column(many, nuisance=True).is_amount
    assert not read_column(few, nuisance=True).is_amount


@pytest.mark.parametrize("values", [["a", "b", "a"], [0, 1, 1], [-1, 2, 3]])
def test_levels_and_signed_numbers_are_not_logged(values):
    assert list(exposure_scales(pd.Series(values))[0]) == ["as given"]


@pytest.mark.parametrize("code", [-9, -99, 999, 9999])
def test_a_code_for_missing_values_is_a_gap(code):
    bmi = pd.Series([*np.linspace(15, 40, 30), code, code], name="bmi")
    column = read_column(bmi)
    assert column.values.count() == exposure_scales(bmi)[0]["as given"].count() == 30
    assert column.notes == [f"in bmi, {code} (2) is taken for a missing value"]


@pytest.mark.parametrize("values", [[200.5, 640, 999, 1500], [-12.5, -9, 0, 7]])
def test_the_same_number_among_its_like_stays(values):
    assert read_column(pd.Series(values, name="amount")).values.tolist() == values


def test_many_numbers_with_one_unit_are_amounts_and_a_few_are_arms():
    weights = pd.Series([f"{kg} kg" for kg in range(60, 90)], name="weight")
    assert read_column(weights).values.tolist() == list(range(60, 90))
    assert not read_column(pd.Series(["0 mg", "10 mg", "20 mg"] * 10, name="dose")).is_amount
