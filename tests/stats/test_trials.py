from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from compendium import InputError
from compendium.stats.associations import associations
from compendium.stats.trials import changes, people_per_arm, visit_order

REFERENCE = Path(__file__).parents[1] / "reference/trials"


@pytest.fixture(scope="module")
def trial():
    return pd.read_csv(REFERENCE / "samples.csv")


def test_the_difference_in_change_equals_r(trial):
    (change,) = changes(trial[["score"]], trial, "person", "visit")
    assert (change.first, change.later, set(change.years)) == ("pre", "post", {2})
    found = associations(change.scores, change.sheet[["arm"]], ["arm"])
    expected = pd.read_csv(REFERENCE / "change.csv")
    np.testing.assert_allclose(found[list(expected)], expected, rtol=1e-8)


def test_people_who_miss_a_visit_are_left_out(trial):
    gone = (trial["person"] <= 3) & (trial["visit"] == "post")
    (change,) = changes(trial.loc[~gone, ["score"]], trial, "person", "visit")
    assert len(change.scores) == len(change.sheet) == 37


@pytest.mark.parametrize(
    ("order", "age"),
    [
        (["pre", "post"], None),
        (["before", "after"], None),
        (["Baseline", "week 4", "week 12"], None),
        (["0", "6", "18"], None),
        (["V1", "V2", "V10"], [50, 50, 50]),
        (["6 months", "2 years"], [50.5, 52]),
        (["2 weeks", "6mo", "1 year"], None),
        (["Day -7", "Day 1", "week-4", "W12", "Month 6"], [50] * 5),
        (["15/11/2020", "03/02/2021"], None),
        (["11/15/2020", "02/03/2021"], None),
        (["2020-03-01", "2020-09-01"], None),
    ],
    ids=str,
)
def test_visits_are_put_in_order(order, age):
    visits = pd.Series(order)[::-1]
    ages = pd.Series(age, visits.index[::-1], float)
    assert visit_order(visits, pd.Series("one", visits.index), ages) == order


def test_the_first_visit_can_be_named(trial):
    (change,) = changes(trial[["score"]], trial, "person", "visit", first="Post")
    assert change.first == "post"
    with pytest.raises(InputError, match="Unknown level of visit 'start'"):
        list(changes(trial[["score"]], trial, "person", "visit", first="start"))


def test_refuses_dates_for_visits(trial):
    with pytest.raises(InputError, match="age must name 2 to 12 visits"):
        list(changes(trial[["score"]], trial, "person", "age"))


def test_sample_sizes_equal_r():
    sizes = pd.read_csv(REFERENCE / "sizes.csv")
    found = [people_per_arm(**row) for row in sizes.drop(columns="n").to_dict("records")]
    assert found == list(np.ceil(sizes["n"]))


@given(st.floats(1e-3, 1e3), st.floats(0, 10))
def test_a_larger_effect_never_needs_more_people(effect, sd):
    assert 2 <= people_per_arm(-2 * effect, sd) <= people_per_arm(effect, sd)


def test_refuses_no_effect():
    with pytest.raises(InputError, match="an effect other than zero"):
        people_per_arm(0, 1)
