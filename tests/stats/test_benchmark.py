import numpy as np
import pandas as pd
import pytest

from compendium import Cohort, InputError, load_clock
from compendium.cohorts.holdout import hold_out
from compendium.models.linear import MultivariableClock
from compendium.stats.benchmark import benchmark, multivariable_curve, retest


def cohort_of(planted, study):
    betas, age = planted
    return Cohort(betas, pd.DataFrame({"age": age, "sex": None, "study": study}), "planted")


@pytest.mark.parametrize(
    ("study", "trained"),
    [
        (np.repeat(["A", "B"], 200), {"A": True, "B": False}),
        ("A", {"training": True, "validation": False}),
    ],
    ids=["across studies", "at random"],
)
def test_only_the_training_side_is_starred_and_an_unfed_clock_has_no_row(planted, study, trained):
    split = hold_out(cohort_of(planted, study))
    seen = split.training
    ours = {"line": MultivariableClock(12).fit(seen.betas, seen.age, seen.samples["study"])}
    scores = benchmark(ours, {"Hannum": load_clock("hannum")}, split)
    assert scores.set_index("study")["trained"].to_dict() == trained
    assert scores["youngest"].iloc[0] == seen.age.min()
    assert (scores["clock"] == "line").all() and (scores["median_error"] < 1.5).all()


def test_the_curve_falls_until_the_planted_cpgs_run_out(planted):
    errors = multivariable_curve(hold_out(cohort_of(planted, "A")))["mean_error"]
    assert (errors.index.min(), errors.index.max()) == (1, 40)
    assert errors[12] < errors[40] < errors[1] / 2


@pytest.fixture
def twice():
    """300 people measured twice. Hannum's age is theirs ± 4 years, with 2 years of noise."""
    rng, hannum = np.random.default_rng(0), load_clock("hannum")
    age = rng.uniform(30, 80, 300)
    true = np.tile(age + 3 + rng.normal(0, 4, 300), 2)
    shift = true + rng.normal(0, 2, 600) - hannum.reference @ hannum.weights
    step = hannum.weights / (hannum.weights**2).sum()
    betas = pd.DataFrame(np.outer(shift, step), columns=step.index) + hannum.reference
    person = np.tile(np.arange(300), 2)
    samples = pd.DataFrame({"age": age[person], "sex": None, "study": "S", "person": person})
    return Cohort(betas, samples, "twice")


def test_retest_recovers_planted_noise_and_leaves_out_a_clock_that_is_not_covered(twice):
    table = retest({name: load_clock(name) for name in ["hannum", "horvath"]}, twice)
    assert list(table.index) == ["hannum"]
    hannum = table.loc["hannum"]
    assert hannum["residual_low"] < 16 / (16 + 4) < hannum["residual_high"]
    assert hannum["icc"] == pytest.approx(0.98, abs=0.01)
    assert hannum["offset"] == pytest.approx(3, abs=0.7)


def test_an_age_beside_one_repeat_serves_for_both(twice):
    clocks = {"hannum": load_clock("hannum")}
    once = twice.samples.assign(age=twice.age.iloc[:300])
    found = retest(clocks, Cohort(twice.betas, once, "twice"))
    pd.testing.assert_frame_equal(found, retest(clocks, twice))


def test_retest_refuses_a_misspelt_column_and_a_cohort_that_feeds_no_clock(twice):
    with pytest.raises(InputError, match="Did you mean 'person'"):
        retest({"hannum": load_clock("hannum")}, twice, "persn")
    with pytest.raises(InputError, match="none of these 1 clocks"):
        retest({"horvath": load_clock("horvath")}, twice)
