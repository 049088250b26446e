"""The findings of the chapters that build and judge the WKDE clock."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from compendium import Cohort, WKDEClock
from compendium.book import outputs
from compendium.book.chapter import Chapter
from compendium.book.findings import (
    benchmarking,
    kde_construction,
    paper_design,
    variation_score,
    weighting,
)
from compendium.models.wkde import paper_splits


@pytest.fixture
def page(monkeypatch):
    """Start a chapter. Its `read()` gives the sentences, the answer and the claims so far."""

    def start(stem):
        chapter, shown = Chapter(stem), SimpleNamespace(text="", answer="", claims=[])

        def show(content, metadata=None, claims=(), **_):
            shown.text += content["text/plain"]
            shown.claims += claims

        def read():
            chapter.finish()
            return shown.text, shown.answer, {row["id"]: row for row in shown.claims}

        monkeypatch.setattr(outputs, "show", show)
        monkeypatch.setattr(chapter, "answer", lambda text: setattr(shown, "answer", text))
        return chapter, read

    return start


@pytest.fixture(scope="module")
def cohort():
    """Three studies of all ages, at 27 CpGs that follow age. The old are mostly women."""
    rng = np.random.default_rng(0)
    age = np.tile(np.linspace(1, 100, 300), 3)
    values = 0.5 + np.outer(age / 100 - 0.5, rng.uniform(0.3, 0.6, 27))
    betas = pd.DataFrame(values + rng.normal(0, 0.03, values.shape)).add_prefix("cg")
    sex = np.where(rng.random(900) < age / 100, "female", "male")
    samples = pd.DataFrame({"age": age, "sex": sex, "study": np.repeat(list("ABC"), 300)})
    return Cohort(betas, samples, "three")


@pytest.fixture(scope="module")
def splits(cohort):
    return paper_splits(cohort)


def scores_of(weighted_errors, large_r2=0.9):
    """Make the lesson's table, in which only the small weighted clock differs between splits."""
    return pd.DataFrame(
        {
            "signature": signature,
            "CpGs": n_sites,
            "clock": clock,
            "side": side,
            "split": number,
            "median_error": error if (clock, n_sites) == ("weighted", 27) else 5.0,
            "r2": 0.81 if n_sites == 27 else large_r2,
        }
        for signature, n_sites in {"small": 27, "large": 491}.items()
        for number, error in enumerate(weighted_errors)
        for clock in ["unweighted", "multivariable", "average", "weighted"]
        for side in ["training", "validation"]
    )


def test_a_claim_is_the_median_of_the_splits_and_its_note_gives_their_range(page, splits):
    chapter, read = page("weighting")
    weighting.claims(chapter, splits, scores_of([3.0, 4.5, 12.0]))
    _, answer, claims = read()
    error = claims["weighted_small_validation_error"]
    assert (error["value"], error["verdict"]) == (4.5, "agrees")
    assert "from 3 to 12" in error["note"] and "4.5 years (3.0 to 12.0)" in answer
    assert claims.keys() == chapter.claims.keys()


def test_what_our_cohort_would_explain_is_not_comparable_even_if_it_is_equal(page, splits):
    chapter, read = page("weighting")
    weighting.claims(chapter, splits, scores_of([5.0] * 3))
    claims = read()[2]
    for id in ["weighted_small_validation_r2", "weighted_small_training_error"]:
        assert claims[id]["value"] == claims[id]["paper_value"]
        assert claims[id]["verdict"] == "not comparable"


@pytest.mark.parametrize(
    ("whole_array", "large_r2", "value", "verdict"),
    [(True, 0.3, 1, "agrees"), (True, 0.8, 0, "differs"), (False, 0.8, 0, "not comparable")],
)
def test_the_large_clock_is_judged_only_on_whole_arrays(
    page, splits, monkeypatch, whole_array, large_r2, value, verdict
):
    monkeypatch.setattr(paper_design, "is_whole_array", lambda n_sites: whole_array)
    chapter, read = page("weighting")
    weighting.claims(chapter, splits, scores_of([4.0] * 3, large_r2))
    row = read()[2]["weighted_large_fails"]
    assert (row["value"], row["verdict"]) == (value, verdict)


@pytest.mark.parametrize(("whole_array", "verdict"), [(True, "differs"), (False, "not comparable")])
def test_the_plain_sums_failure_is_judged_only_on_whole_arrays(
    page, splits, monkeypatch, whole_array, verdict
):
    monkeypatch.setattr(paper_design, "is_whole_array", lambda n_sites: whole_array)
    chapter, read = page("weighting")
    weighting.claims(chapter, splits, scores_of([4.0] * 3))
    assert read()[2]["unweighted_small_validation_error"]["verdict"] == verdict


def test_methods_are_ranked_by_their_median_error_in_adults(page, splits):
    chapter, read = page("benchmarking")
    errors = pd.DataFrame(
        {"A": [0.5, 4, 5, 9], "WKDE": [8, 2, 3, 20], "B": [9, 1, 2, 3]},
        ["under 18", *["aged 18 and over"] * 3],
    )
    benchmarking.ranking(chapter, splits, errors)
    answer = read()[1]
    assert "WKDE misses people aged 18 and over by 3.0 years" in answer
    assert "by 2.0 (B) to 5.0 (A)" in answer


def test_a_split_outside_the_rule_compares_with_nothing_and_quotes_the_stored_answer(page, cohort):
    chapter, read = page("weighting")
    adults = paper_splits(cohort.subset(cohort.age > 35))
    weighting.claims(chapter, adults, scores_of([8.0]))
    _, answer, claims = read()
    assert {row["verdict"] for row in claims.values()} == {"not comparable"}
    assert "stored result" in answer and "misses by 8.0 years" in answer


def test_scarce_and_extreme_ages_are_reported_apart(page, splits):
    chapter, read = page("weighting")
    age = pd.Series([0.5, 20, 30, 50, 90])
    delta = pd.DataFrame({"full": [9, 1, -3, 0, -12], "thinned": [9, 14, 16, 0, -12]})
    weighting.scarce_ages(chapter, splits, age, delta, scarce=(10, 35))
    text = read()[0]
    assert "from 2.0 to 15.0 years" in text
    assert "under 2 too old by 9.0" in text and "80 or more too young by 12.0" in text


def test_thinning_that_removed_nobody_is_not_reported_as_harmless(page, splits):
    chapter, read = page("weighting")
    delta = pd.DataFrame({"full": [20, 0], "thinned": [20, 0]})
    weighting.scarce_ages(chapter, splits, pd.Series([20, 50]), delta, scarce=(10, 35))
    assert "scarce already" in read()[0]


def test_short_and_empty_bins_are_counted(page, cohort):
    chapter, read = page("kde_construction")
    adults = cohort.subset(cohort.age > 14)
    kde_construction.bins(chapter, WKDEClock(weighted=False).fit(adults.betas, adults.age))
    assert "at the ages 0–5, 5–10, 10–15, and nobody in 2 of" in read()[0]


def test_counts_and_training_figures_are_recorded_without_a_verdict(page, splits):
    chapter, read = page("kde_construction")
    kde_construction.claims(chapter, splits, WKDEClock(weighted=False))
    claims = read()[2]
    assert (claims["binned_samples"]["value"], claims["sites_above_07"]["value"]) == (285, 27)
    assert {row["verdict"] for row in claims.values()} == {"not comparable"}


def test_a_sex_difference_that_age_explains_is_not_comparable(page, splits):
    chapter, read = page("variation_score")
    clock = chapter.fit(WKDEClock(weighted=False), splits[0].training)
    variation_score.claims(chapter, splits, clock)
    claims = read()[2]
    assert claims["sex_delta_age"]["value"] < 0.05
    assert claims["sex_delta_age"]["verdict"] == "not comparable"
    assert claims["peak_age"]["verdict"] == "agrees"


def test_a_handful_of_people_cannot_set_the_peak_age():
    age = np.repeat([12, 41, 66], [14, 15, 15])
    table = pd.DataFrame({"age": age, "variation_score": np.repeat([30, 22, 20], [14, 15, 15])})
    assert variation_score.peak_age(table) == 42.5
    assert np.isnan(variation_score.peak_age(table[:14]))
