import numpy as np
import pandas as pd
import pytest

from compendium.errors import InputError
from compendium.stats.cox.data import cox_data


@pytest.fixture
def sheet():
    rows = np.arange(24)
    return pd.DataFrame(
        {"years": rows + 1.0, "died": rows % 2, "age": rows**2 % 7, "smoking": ["a", "b", "c"] * 8}
    )


def test_levels_ignore_case_and_spaces_and_numbers_can_be_levels(sheet):
    typed = sheet.assign(smoking=["a", "b", "c", "A", " b", "C "] * 4)
    np.testing.assert_array_equal(cox_data(typed, ["smoking"]).x, cox_data(sheet, ["smoking"]).x)
    coded = sheet.assign(smoking=pd.Categorical([0, 1, 2] * 8), plate=[1, 2, 3] * 8)
    assert cox_data(coded, ["smoking"]).labels == ["smoking: 1", "smoking: 2"]
    assert cox_data(coded, ["plate"]).labels == ["plate: 2", "plate: 3"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"died": [1] * 4 + [0] * 20}, "Only 4 of the 24"),
        ({"age": [np.nan] * 20 + [1, 2, 3, 4]}, r"Only 2 of the 4.*age \(20\)"),
        ({"smoking": "never"}, "'smoking' is never for all 24"),
        ({"smoking": ["a", "b"] * 12}, "Nobody with smoking = a died"),
        ({"smoking": lambda sheet: 2 * sheet["age"]}, "smoking can be worked out from age"),
        ({"age": ["old", *range(23)]}, "age is mostly numbers, but 1 values are not: old"),
        ({"died": 2}, "'died' must hold 1 or 0"),
    ],
)
def test_what_cannot_be_fitted_is_named(sheet, change, message):
    with pytest.raises(InputError, match=message):
        cox_data(sheet.assign(**change), ["age", "smoking"])


def test_a_misspelt_covariate_is_named(sheet):
    with pytest.raises(InputError, match="Did you mean 'smoking'"):
        cox_data(sheet, ["smokng"])


def test_a_blank_is_a_gap_and_not_the_baseline(sheet):
    data = cox_data(sheet.assign(smoking=sheet["smoking"].mask(sheet.index < 3, " ")), ["smoking"])
    assert (len(data.ids), data.labels) == (21, ["smoking: b", "smoking: c"])


def test_a_declared_order_of_levels_sets_the_baseline(sheet):
    ordered = sheet.assign(smoking=pd.Categorical(sheet["smoking"], ["unused", "c", "b", "a"]))
    assert cox_data(ordered, ["smoking"]).labels == ["smoking: a", "smoking: b"]
