from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from compendium.errors import InputError
from compendium.stats.acceleration import compare_groups, residuals

REFERENCE = Path(__file__).parents[1] / "reference"
PEOPLE = pd.read_csv(REFERENCE / "acceleration_people.csv")


def compare(people, terms=("age",), control=None, **options):
    return compare_groups(
        people["predicted"], people["group"], people[list(terms)], control, **options
    )


def test_the_straight_line_matches_r():
    left = residuals(PEOPLE["predicted"], PEOPLE[["age"]], method="linear")
    np.testing.assert_allclose(left, PEOPLE["residual"])
    expected = pd.read_csv(REFERENCE / "acceleration_groups.csv", index_col=0).iloc[:, :-1]
    table = compare(PEOPLE, ["age", "study"], method="linear")
    assert table["samples"].to_dict() == {"control": 20, "a": 20, "b": 20}
    np.testing.assert_allclose(table.loc[expected.index, expected.columns], expected)


@given(st.floats(-20, 20), st.floats(-1, 1))
def test_an_offset_or_a_drift_with_age_changes_nothing(offset, drift):
    moved = PEOPLE.assign(predicted=PEOPLE["predicted"] + offset + drift * PEOPLE["age"])
    left = residuals(moved["predicted"], moved[["age"]])
    np.testing.assert_allclose(left, residuals(PEOPLE["predicted"], PEOPLE[["age"]]), atol=1e-8)
    pd.testing.assert_frame_equal(compare(moved), compare(PEOPLE))


def test_residuals_need_ten_complete_samples():
    age = PEOPLE[["age"]].mask(PEOPLE[["age"]].cumsum() > PEOPLE["age"][:10].sum())
    assert residuals(PEOPLE["predicted"], age).count() == 10
    assert residuals(PEOPLE["predicted"][1:], age).count() == 0


def test_people_of_one_age_are_compared_by_their_means():
    means = PEOPLE.groupby("group")["predicted"].mean()
    table = compare(PEOPLE.assign(age=18), control="b")
    assert table["difference"]["a"] == pytest.approx(means["a"] - means["b"])


def test_coded_groups_with_gaps_and_a_tiny_group():
    codes = PEOPLE["group"].map({"control": 0, "a": 1})
    codes[2] = 2
    table = compare(PEOPLE.assign(group=codes), control="1")
    assert table["samples"].to_dict() == {"1": 20, "0": 20, "2": 1}
    assert list(table["p"].notna()) == [False, True, False]


@pytest.mark.parametrize(
    ("changes", "control", "message"),
    [
        ({"group": "a"}, None, r"two groups with 3 complete samples each. Found: a \(60\)"),
        ({"group": np.nan}, None, "Found: none"),
        ({"group": range(60)}, None, "group has 60 different values"),
        ({"group": PEOPLE["study"]}, None, r"effect of group: .* other terms \(study\)"),
        ({}, "healthy", "Unknown level of group 'healthy'"),
    ],
)
def test_comparisons_that_cannot_be_made_are_refused(changes, control, message):
    with pytest.raises(InputError, match=message):
        compare(PEOPLE.assign(**changes), ["age", "study"], control)


@pytest.mark.parametrize("dtype", [object, "category"])
def test_groups_as_typed_give_the_clean_result(dtype):
    typed = PEOPLE["group"].mask(PEOPLE.index % 7 == 0, PEOPLE["group"].str.upper() + " ")
    untidy = PEOPLE.assign(group=typed.astype(dtype))
    pd.testing.assert_frame_equal(compare(untidy, control="B"), compare(PEOPLE, control="b"))


def test_the_sheet_may_hold_more_samples_than_have_an_age():
    table = compare_groups(PEOPLE["predicted"][6:], PEOPLE["group"], PEOPLE[["age"]])
    pd.testing.assert_frame_equal(table, compare(PEOPLE[6:]))


@pytest.mark.parametrize("name", ["age", "Age"])
def test_residuals_from_the_spline_match_r(name):
    people = pd.read_csv(REFERENCE / "moderators_people.csv")
    found = residuals(people["state"], people["age"].to_frame(name))
    np.testing.assert_allclose(found, pd.read_csv(REFERENCE / "robust_residuals.csv")["residual"])


def test_a_sample_kept_out_of_the_fit_moves_nobody_and_gets_a_residual():
    people = PEOPLE.copy()
    people.loc[0, ["age", "predicted"]] = 95, 300
    found = residuals(people["predicted"], people[["age"]], fit_on=people["age"] < 95)
    np.testing.assert_allclose(found[1:], residuals(PEOPLE["predicted"][1:], PEOPLE[["age"]]))
    assert found[0] == pytest.approx(300 - 95, abs=20)


def test_measuring_everyone_twice_adds_no_certainty():
    twice = pd.concat([PEOPLE.assign(person=PEOPLE.index)] * 2, ignore_index=True)
    declared = compare(twice, cluster=twice["person"])
    pd.testing.assert_frame_equal(compare(twice, ["age", "person"]), declared)
    np.testing.assert_allclose(declared["low"], compare(PEOPLE)["low"])
