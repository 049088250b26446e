import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from compendium import InputError, Pacemaker, save_clock
from compendium.clocks.saved import read_clock
from compendium.cohorts.embedded import read_embedded
from compendium.models.remarks import Concern, has_concern
from compendium.models.trend import GESTATION_YEARS

THEIRS = json.loads((Path(__file__).parents[1] / "reference/pacemaker.json").read_text())


@pytest.fixture(scope="module")
def brain():
    cohort = read_embedded("brain")
    return cohort.betas.iloc[:, ::25], cohort.age


def curved(seed=0, rates=None, noise=0.005):
    """Return betas, ages, and the planted states, which follow √age loosely."""
    rng = np.random.default_rng(seed)
    age = rng.uniform(0, 90, 120)
    states = 10 * np.sqrt(age) + rng.normal(0, 3, 120)
    rates = rng.uniform(-0.004, 0.004, 30) if rates is None else rates
    values = 0.5 + np.outer(states - 60, rates) + rng.normal(0, noise, (120, 30))
    return pd.DataFrame(values).add_prefix("site"), age, states


def with_gaps(betas, share, seed=0):
    return betas.mask(np.random.default_rng(seed).random(betas.shape) < share)


@pytest.mark.parametrize(("tol", "max_iter"), [(1e-5, 100), (1e-8, 100), (1e-5, 1)])
def test_zero_sum_equals_the_authors_package(brain, tol, max_iter):
    betas, age = brain
    ours = Pacemaker(zero_sum=True, tol=tol, max_iter=max_iter).fit(betas, age)
    setting = f"tol {tol}, {max_iter} rounds"
    assert_allclose(ours.predict(betas)[::25], THEIRS[f"states, {setting}"], rtol=0, atol=1e-8)
    assert_allclose(ours.rates_[::10], THEIRS[f"rates, {setting}"], rtol=0, atol=1e-12)


@pytest.mark.parametrize("samples", [100, 104, 109])
def test_folds_equal_the_authors_package(brain, samples):
    betas, age = (part.iloc[::6].iloc[:samples] for part in brain)
    ours = Pacemaker(zero_sum=True, folds=10).fit(betas, age)
    found = {"states": ours.predict(betas), "held-out states": ours.out_of_fold_states(betas, age)}
    for name, states in found.items():
        assert_allclose(states[::5], THEIRS[f"{name}, folds of {samples}"], rtol=0, atol=1e-8)


def test_least_squares_ends_at_the_first_principal_component(brain):
    betas, age = brain
    component = np.linalg.svd(betas - betas.mean(), full_matrices=False).U[:, 0]
    states = Pacemaker(None, tol=1e-12).fit(betas, age).predict(betas)
    assert abs(np.corrcoef(states, component)[0, 1]) > 1 - 1e-8
    assert states.mean() == pytest.approx(age.mean())


@given(st.integers(0, 1000), st.floats(0, 0.2))
def test_planted_states_are_recovered_through_gaps(seed, share):
    betas, age, planted = curved(seed, noise=0)
    gappy = with_gaps(betas, share, seed + 1)
    states = Pacemaker(None, tol=1e-9).fit(gappy, age).predict(betas)
    assert np.corrcoef(states, planted)[0, 1] > 1 - 1e-8


def test_gaps_that_follow_age_do_not_bias_the_rates():
    betas, age, _ = curved()
    whole = Pacemaker(None).fit(betas, age)
    betas.iloc[age < 30, :10] = np.nan
    rates = Pacemaker(None).fit(betas, age).rates_
    assert_allclose(rates, whole.rates_, atol=1.5e-4)


def test_only_zero_sum_fails_where_all_rise_alike():
    betas, age, _ = curved(rates=np.linspace(0.004, 0.0041, 30), noise=0.02)
    assert Pacemaker(None).fit(betas, age).trend.r2 > 0.95
    assert Pacemaker(zero_sum=True).fit(betas, age).trend.r2 < 0.5


def test_only_zero_sum_ignores_a_shift_of_all_sites():
    betas, age, _ = curved(rates=np.linspace(-0.001, 0.004, 30))
    plain, zero_sum = (Pacemaker(None, zero_sum=form).fit(betas, age) for form in [False, True])
    assert_allclose(zero_sum.predict(betas + 0.05), zero_sum.predict(betas))
    assert (plain.predict(betas + 0.05) > plain.predict(betas) + 5).all()


def test_the_table_reads_age_off_the_trend():
    betas, age, _ = curved()
    clock = Pacemaker(None).fit(betas, age)
    table = clock.predict_table(betas[betas.columns[::-1]])
    assert_allclose(table["state"], clock.predict(betas))
    assert np.abs(table["predicted_age"] - age).mean() < 0.7 * np.abs(table["state"] - age).mean()
    assert clock.score(betas, age) == pytest.approx(clock.trend.r2)


def test_fetal_samples_get_fetal_ages(brain):
    betas, age = brain
    predicted = Pacemaker(None).fit(betas, age).predict_table(betas)["predicted_age"]
    assert -GESTATION_YEARS <= predicted[age < 0].median() < 0


def test_n_sites_keeps_those_that_follow_age(planted):
    betas, age = planted
    assert set(Pacemaker(12).fit(betas, age).sites_) == set(betas.columns[:12])
    assert list(Pacemaker(None).fit(betas, age).sites_) == list(betas.columns)


def test_out_of_fold_states_do_not_see_their_own_ages(planted):
    betas, age = planted
    clock, changed = Pacemaker(5, folds=4), age.copy()
    changed.iloc[:100] = 50.0
    before, after = clock.out_of_fold_states(betas, age), clock.out_of_fold_states(betas, changed)
    assert before.iloc[:100].equals(after.iloc[:100])
    assert not np.allclose(before.iloc[100:], after.iloc[100:])


def test_empty_samples_and_rare_sites_change_nothing(planted):
    betas, age = planted
    expected = Pacemaker(None).fit(betas.iloc[1:], age.iloc[1:]).predict(betas)
    untidy = betas.assign(rare=[0.1, 0.9, 0.2] + [np.nan] * 397)
    untidy.iloc[0] = np.nan
    assert_allclose(Pacemaker(None).fit(untidy, age).predict(betas), expected)


def test_a_sample_needs_the_sites_that_move(planted):
    betas, age = planted
    clock = Pacemaker(None).fit(betas, age)
    assert_allclose(clock.predict(betas.iloc[:, :12]), clock.predict(betas), atol=0.2)
    table = clock.predict_table(betas.iloc[:, 9:])
    assert table[["state", "predicted_age"]].isna().all(axis=None)
    assert table["note"].str.contains("only 31 of the clock's 40").all()


def test_states_that_follow_a_batch_give_no_age(planted):
    betas, age = planted
    betas.iloc[::2, 12:] += 0.45
    table = Pacemaker(None).fit(betas, age).predict_table(betas)
    assert table["state"].notna().all()
    assert table["predicted_age"].isna().all()
    assert table["note"].str.contains("hardly followed age").all()
    assert has_concern(table["note"], Concern.NO_RESULT).all()


def test_a_saved_pacemaker_gives_the_same_table(brain, tmp_path):
    betas, age = brain
    clock = Pacemaker(40, zero_sum=True, folds=3).fit(betas, age)
    save_clock(clock, tmp_path / "clock.npz")
    gappy = with_gaps(betas, 0.3)
    loaded = read_clock(tmp_path / "clock.npz")
    pd.testing.assert_frame_equal(loaded.predict_table(gappy), clock.predict_table(gappy))


@pytest.mark.parametrize(
    ("clock", "change", "message"),
    [
        (Pacemaker(folds=1), lambda betas: betas, "400 samples allow from 2 to 200 folds, not 1"),
        (Pacemaker(max_iter=0), lambda betas: betas, "max_iter"),
        (Pacemaker(None), lambda betas: betas * np.nan, "None of the 40 CpGs was measured"),
        (Pacemaker(None), lambda betas: betas * 0 + 0.3, "all 40 CpGs are zero"),
        (Pacemaker(zero_sum=True), lambda betas: betas.iloc[:, :1], "zero_sum=True cancels"),
    ],
)
def test_what_cannot_be_fitted_is_refused(planted, clock, change, message):
    betas, age = planted
    with pytest.raises(InputError, match=message):
        clock.fit(change(betas), age)


def test_the_default_gives_ages_where_most_cpgs_follow_a_batch():
    rng = np.random.default_rng(0)
    age = rng.uniform(20, 80, 100)
    values = 0.5 + np.outer(rng.normal(0, 0.08, 100), rng.choice([-1, 1], 300))
    values[:, :40] = 0.2 + age[:, None] / 200
    betas = pd.DataFrame(values + rng.normal(0, 0.01, values.shape)).add_prefix("cg")
    clock = Pacemaker().fit(betas, age)
    assert len(clock.sites_) == 30
    assert np.abs(clock.predict_table(betas)["predicted_age"] - age).median() < 2
    assert Pacemaker(None).fit(betas, age).predict_table(betas)["predicted_age"].isna().all()
