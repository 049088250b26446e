from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_ind
from sklearn.metrics import roc_auc_score

from compendium.errors import InputError
from compendium.stats.disease import compare_cases
from compendium.stats.moderators import moderator_test

REFERENCE = Path(__file__).parents[1] / "reference/survival"


@pytest.fixture
def people():
    return pd.read_csv(REFERENCE / "people.csv", index_col=0)


def test_anova_and_effect_equal_r(people):
    expected = pd.read_csv(REFERENCE / "anova.csv", index_col=0)["value"]
    found = compare_cases(people["score"], people["age"], people["case"], method="paper")
    np.testing.assert_allclose(found[expected.index], expected, rtol=1e-8)


def test_age_alone_does_not_separate_older_cases(people):
    score = people["age"] + np.random.default_rng(0).normal(size=len(people))
    assert roc_auc_score(people["case"], score) > 0.75
    assert compare_cases(score, people["age"], people["case"])["auc"] == pytest.approx(0.5, abs=0.1)
    assert compare_cases(score + 9 * people["case"], people["age"], people["case"])["auc"] == 1


def test_a_birth_cohort_gets_a_t_test(people):
    found = compare_cases(people["score"], np.full(120, 18), people["case"], method="paper")
    groups = (score for _, score in people.groupby("case")["score"])
    assert found["p"] == pytest.approx(ttest_ind(*groups).pvalue)


def test_gaps_are_left_out(people):
    found = compare_cases(people["bmi"], people["age"], people["case"])
    assert found["cases"] + found["controls"] == 111


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"case": True}, "Only 0 controls"),
        ({"case": np.arange(120) < 2}, "Only 2 cases"),
        ({"case": 2}, "true for a case"),
        ({"score": 3}, "score is 3 in all 120"),
        ({"age": lambda people: 18 + people["case"]}, "same age"),
    ],
)
def test_what_cannot_be_compared_is_named(people, change, message):
    people = people.assign(**change)
    with pytest.raises(InputError, match=message):
        compare_cases(people["score"], people["age"], people["case"])


def test_series_are_matched_by_id(people):
    score, age, case = (people[name] for name in ["score", "age", "case"])
    assert compare_cases(score, age[::-1], case[::-1]).equals(compare_cases(score, age, case))


def test_the_default_is_the_shared_regression(people):
    people["batch"] = [f"b{number % 9}" for number in range(len(people))]
    found = compare_cases(people["score"], people["age"], people["case"], cluster=people["batch"])
    expected = moderator_test(people["score"], people, "case", cluster="batch").iloc[0]
    np.testing.assert_allclose(found[["low", "high", "p"]], list(expected[["low", "high", "p"]]))


def test_a_steeper_slope_in_cases_is_found(people):
    steeper = people["score"] + 0.3 * people["case"] * (people["age"] - 72)
    assert compare_cases(steeper, people["age"], people["case"])["p_interaction"] < 1e-3
    assert compare_cases(people["score"], people["age"], people["case"])["p_interaction"] > 0.05
