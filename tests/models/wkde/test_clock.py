import numpy as np
import pandas as pd
import pytest

from compendium import InputError, WKDEClock
from compendium.cohorts.holdout import hold_out

QUICK = {"population_size": 30, "generations": 15}


def test_ages_and_variation_scores_equal_r(r_samples):
    betas, table = r_samples
    ours = WKDEClock(3, balance="all", weighted=False).fit(betas, table["age"]).predict_table(betas)
    np.testing.assert_array_equal(ours["predicted_age"], table["peak"])
    np.testing.assert_allclose(ours["variation_score"], table["score"], rtol=1e-6)


def test_finds_planted_cpgs_and_ages(planted):
    betas, age = planted
    clock = WKDEClock(12, **QUICK).fit(betas[:300], age[:300])
    assert set(clock.sites_) == set(betas.columns[:12])
    assert np.median(np.abs(clock.predict(betas[300:]) - age[300:])) < 2.5


def test_weights_help_on_real_blood(blood):
    training, validation, _ = hold_out(blood, n_training=1029)
    plain, weighted = (
        np.median(
            np.abs(
                WKDEClock(weighted=way).fit(training.betas, training.age).predict(validation.betas)
                - validation.age
            )
        )
        for way in (False, True)
    )
    assert weighted <= 4 < plain


@pytest.mark.parametrize(
    "change",
    [
        {"n_sites": 5}, {"min_r2": 0.99}, {"balance": "all"}, {"balance": "histogram"},
        {"balance": "conditional"}, {"per_bin": 5}, {"weighted": False}, {"population_size": 31},
        {"generations": 1}, {"exclude": ["cg90000000"]}, {"random_state": 1},
    ],
    ids=str,
)  # fmt: skip
def test_every_option_changes_the_curves_and_nothing_else_does(planted, change):
    betas, age = planted
    settings = {"n_sites": 12, **QUICK}
    first, again, changed = (
        WKDEClock(**settings | extra).fit(betas, age).curves(betas) for extra in ({}, {}, change)
    )
    assert first.equals(again)
    assert not np.allclose(first, changed)


def test_a_gap_is_left_out_and_counted_not_zeroed(planted):
    betas, age = planted
    clock = WKDEClock(12, weighted=False).fit(betas, age)
    lacking = betas.drop(columns=clock.sites_[0])
    np.testing.assert_allclose(
        clock.curves(lacking), clock.rows(betas)[:, 1:].sum(axis=1), rtol=1e-5
    )
    assert clock.predict_table(lacking)[["sites_used", "sites_missing"]].iloc[0].tolist() == [11, 1]


def test_too_many_gaps_give_a_reason_and_no_age(planted):
    betas, age = planted
    clock = WKDEClock(12, weighted=False).fit(betas, age)
    table = clock.predict_table(betas[clock.sites_[:3]])
    assert table[["predicted_age", "variation_score"]].isna().all(axis=None)
    assert "only 3 of the clock's 12 CpGs" in table["note"].iloc[0]


def test_a_clock_that_leans_on_one_cpg_tolerates_less(planted):
    betas, age = planted
    redundant = WKDEClock(12, weighted=False).fit(betas, age)
    noise = np.random.default_rng(0).random((400, 3))
    one_good = betas.iloc[:, :1].assign(a=noise[:, 0], b=noise[:, 1], c=noise[:, 2])
    fragile = WKDEClock(4, weighted=False).fit(one_good, age)
    assert np.isnan(fragile.predict(one_good[["a", "b", "c"]])).all()
    assert fragile.max_missing_ < redundant.max_missing_


def test_an_age_does_not_depend_on_company_order_or_precision(planted):
    betas, age = planted
    betas = betas.round(3)
    clock = WKDEClock(12, **QUICK).fit(betas, age)
    together = clock.predict_table(betas)
    shuffled = betas.sample(frac=1, random_state=0).iloc[:, ::-1].astype("float32")
    pd.testing.assert_frame_equal(clock.predict_table(shuffled).loc[betas.index], together)
    pd.testing.assert_frame_equal(clock.predict_table(betas[:1]), together[:1])


def test_short_bins_work_and_are_reported(planted):
    betas, age = planted
    adults = age.between(20, 60)
    short = WKDEClock(12, weighted=False).fit(betas[adults], age[adults]).short_bins()
    assert short["0–5"] == short["90+"] == 0
    assert short.keys() >= {"15–20", "65–70"} and len(short) < 19


def test_the_axis_follows_a_short_lifespan(planted):
    betas, age = planted
    clock = WKDEClock(12, **QUICK).fit(betas, age / 30)
    assert np.median(np.abs(clock.predict(betas) - age / 30)) < 0.1


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"balance": "bin"}, "Did you mean 'bins'"), ({"population_size": 1}, "population_size")],
)
def test_refuses_bad_settings(planted, settings, message):
    with pytest.raises(InputError, match=message):
        WKDEClock(**settings).fit(*planted)


def test_a_cpg_that_mostly_reads_zero_does_not_stop_the_fit(planted):
    betas, age = planted
    panel = betas.iloc[:, :6].assign(late=((age - 80) / 30).clip(0))
    clock = WKDEClock(None, **QUICK).fit(panel, age)
    assert "late" in clock.sites_
    assert np.median(np.abs(clock.predict(panel) - age)) < 4


def test_no_age_lies_far_from_the_trained_ones(planted):
    betas, age = planted
    young = age < 35
    clock = WKDEClock(12, weighted=False).fit(betas[young], age[young])
    # Such a curve is below zero wherever anyone was seen, and so highest where nobody was.
    clock.weights_ *= -1
    assert clock.curves(betas[young]).idxmax(axis=1).min() > 60
    assert clock.predict(betas[young]).max() < 43
