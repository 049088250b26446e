import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.linear_model import ElasticNet, ElasticNetCV
from sklearn.model_selection import PredefinedSplit

from compendium import ElasticNetClock, InputError, save_clock
from compendium.clocks.saved import read_clock
from compendium.reading.probes import sex_chromosomes


def wide(samples, sites, seed=0):
    """Return betas of which the first 20 follow age, and the ages."""
    rng = np.random.default_rng(seed)
    age = rng.uniform(10, 90, samples)
    values = rng.normal(0.5, 0.06, (samples, sites))
    values[:, :20] += np.outer(age - 50, rng.choice([-0.002, 0.002], 20))
    return pd.DataFrame(values).add_prefix("site"), age


def rms(gaps):
    return np.sqrt(np.mean(gaps**2))


@given(st.integers(0, 1000), st.floats(0.02, 0.3), st.sampled_from([0.3, 0.75, 1]))
def test_the_working_set_reaches_the_whole_solution(seed, alpha, l1_ratio):
    betas, age = wide(40, 400, seed)
    theirs = ElasticNet(alpha, l1_ratio=l1_ratio, tol=1e-10, max_iter=10**5).fit(betas, age)
    ours = ElasticNetClock(alpha=alpha, l1_ratio=l1_ratio, min_variance=0).fit(betas, age)
    assert_allclose(ours.predict(betas), theirs.predict(betas), atol=0.02)


def test_cross_validation_is_as_good_as_scikit_learns():
    betas, age = wide(1100, 300)
    folds = PredefinedSplit(age[:100].argsort().argsort() % 5)
    theirs = ElasticNetCV(l1_ratio=0.75, cv=folds, max_iter=10**4).fit(betas[:100], age[:100])
    ours = ElasticNetClock().fit(betas[:100], age[:100])
    errors = [rms(model.predict(betas[100:]) - age[100:]) for model in (ours, theirs)]
    assert errors[0] == pytest.approx(errors[1], rel=0.01)
    assert 1 / 1.5 < ours.alpha_ / theirs.alpha_ < 1.5


def test_the_planted_sites_get_the_largest_weights():
    betas, age = wide(300, 2000)
    clock = ElasticNetClock().fit(betas, age)
    assert set(clock.sites_[np.argsort(-np.abs(clock.weights_))[:20]]) == set(betas.columns[:20])
    assert set(ElasticNetClock(20).fit(betas, age).sites_) == set(betas.columns[:20])


def test_the_number_of_folds_matters():
    betas, age = wide(100, 300)
    # With noisy ages, the best penalty lies inside the path and not at its end.
    age += np.random.default_rng(1).normal(0, 15, 100)
    assert len({ElasticNetClock(folds=folds).fit(betas, age).alpha_ for folds in [2, 3, 10]}) > 1


def test_quiet_gappy_and_sex_linked_sites_are_left_out(planted):
    betas, age = planted
    sex_linked = sex_chromosomes().index[0]
    betas["quiet"], betas[sex_linked] = 0.5 + age / 1000, age / 100
    betas["gappy"] = (age / 100).mask(np.arange(400) < 100)
    assert set(ElasticNetClock().fit(betas, age).sites_) == set(betas.columns[:12])
    assert "quiet" in ElasticNetClock(min_variance=0).fit(betas, age).sites_


def test_a_missing_site_does_not_pull_ages_to_the_mean(planted):
    betas, age = planted
    clock = ElasticNetClock().fit(betas, age)
    predicted = clock.predict(betas.iloc[:, 3:])
    assert np.polyfit(clock.predict(betas), predicted, 1)[0] == pytest.approx(1, abs=0.001)
    means = dict(betas.iloc[:, :3].mean())
    assert rms(predicted - age) < rms(clock.predict(betas.assign(**means)) - age) / 3


def test_real_gaps_cost_about_two_years_at_most_or_the_age_is_withheld(blood):
    betas = blood.betas.dropna()
    age = blood.age[betas.index]
    clock = ElasticNetClock().fit(betas.iloc[::2], age.iloc[::2])
    test = betas.iloc[1::2]
    share = np.linspace(0, 0.7, len(test))[:, None]
    gappy = test.mask(np.random.default_rng(0).random(test.shape) < share)
    table = clock.predict_table(gappy)
    moved = (table["predicted_age"] - clock.predict(test)).dropna()
    assert rms(moved.iloc[-300:]) < 2.5
    assert table["predicted_age"].iloc[:100].notna().all()
    assert table["note"].iloc[-100:].str.startswith("no age").all()
    assert_allclose(clock.predict(gappy.iloc[[200]]), table["predicted_age"].iloc[200])


def test_memory_is_less_than_a_copy_of_the_array():
    betas, age = wide(200, 60_000)
    ElasticNetClock().fit(betas.iloc[:, :50], age)
    tracemalloc.start()
    ElasticNetClock(folds=2).fit(betas, age)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < betas.to_numpy().nbytes


def test_a_saved_net_gives_the_same_table(planted, tmp_path):
    betas, age = planted
    betas.iloc[::7, 2] = np.nan
    clock = ElasticNetClock().fit(betas, age)
    save_clock(clock, tmp_path / "clock.npz")
    table = read_clock(tmp_path / "clock.npz").predict_table(betas)
    pd.testing.assert_frame_equal(table, clock.predict_table(betas))
    assert rms(table["predicted_age"] - age) < 2


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"l1_ratio": 0}, "l1_ratio"),
        ({"alpha": 0}, "alpha must be above 0"),
        ({"n_sites": -1}, "n_sites must be above 0, not -1"),
        ({"folds": 401}, "401 folds and 400 samples"),
        ({"min_variance": 0.5}, "None of the 40 CpGs is usable"),
        ({"alpha": 100}, "none of the 12 CpGs helps"),
    ],
)
def test_what_cannot_be_fitted_is_refused(planted, settings, message):
    with pytest.raises(InputError, match=message):
        ElasticNetClock(**settings).fit(*planted)
