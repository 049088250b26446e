"""A short run of the studies of benchmarks/false_positives.py."""

from pathlib import Path
from runpy import run_path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

NULL = SimpleNamespace(**run_path(Path(__file__).parents[2] / "benchmarks/false_positives.py"))
GROUPS = NULL.GROUPS | NULL.BLOOD
RUNS = 200
# A test that errs in 5 % of runs stays under this percentage 199 times in 200.
ALLOWED = 100 * binom.ppf(0.995, RUNS, 0.05) / RUNS


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize(
    "name",
    [
        "40 cases aged 55–90, controls 1–75",
        "20 cases aged 60–90, controls 1–60",
        "4 cases with twice the spread",
        "30 + 30 people, each measured twice",
        "3 batches of cases, 3 of controls",
        "300 people, cases infants",
        "2,000 people, cases near 40",
    ],
)
def test_a_group_with_no_effect_is_seldom_found_where_the_papers_method_often_does(name, rng):
    sheets = [GROUPS[name].draw(rng) for _ in range(RUNS)]
    assert NULL.percent_found([NULL.group_p(sheet) for sheet in sheets]) <= ALLOWED
    assert NULL.percent_found([NULL.group_p(one, method="paper") for one in sheets[:60]]) > ALLOWED


@pytest.mark.parametrize("name", ["30 cases aged 70–90", "30 + 30 people, each measured twice"])
def test_five_planted_years_are_found(name, rng):
    assert NULL.percent_found([NULL.group_p(GROUPS[name].draw(rng), 5) for _ in range(20)]) >= 90


@pytest.mark.parametrize("name", GROUPS)
def test_every_function_gives_the_same_p_value(name, rng):
    sheet = GROUPS[name].draw(rng)
    np.testing.assert_allclose(NULL.other_group_tests(sheet), NULL.group_p(sheet), rtol=1e-6)


@pytest.mark.parametrize(
    "name", ["a hazard that bends a lot", "100 people, each measured twice", "6 uneven batches"]
)
def test_a_score_that_says_nothing_of_death_is_seldom_found(name, rng):
    study = NULL.FOLLOW_UPS[name]
    p = pd.DataFrame([NULL.scan_p(*study.draw(rng, scores=20)) for _ in range(60)])
    assert NULL.percent_found(p.drop(columns="planted")) <= 7
    assert NULL.percent_found(p["planted"]) > 20

    betas, sheet = study.draw(rng)
    others = NULL.other_survival_tests(betas["0"], sheet)
    np.testing.assert_allclose(others, NULL.scan_p(betas, sheet)["0"], rtol=1e-3)
