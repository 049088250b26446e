import numpy as np
import pandas as pd
import pytest

from compendium import InputError, JointClock, load_clock, save_clock
from compendium.models.joint import posterior as joint_posterior


def simulate(count, seed=0, oldest=90, studies=1, sites=40):
    """Twenty CpGs follow age. All but the last ten share a cell mix; each study has a batch."""
    fixed, rng = np.random.default_rng(99), np.random.default_rng(seed)
    rates = np.r_[fixed.uniform(0.15, 0.3, 20), np.zeros(sites - 20)]
    life, study = rng.random(count), np.arange(count) % studies
    values = fixed.uniform(0.2, 0.5, sites) + np.outer(life, rates)
    values[:, :-10] += rng.normal(0, 0.04, (count, 1))
    values += rng.normal(0, 0.02, (count, sites))
    if studies > 1:
        values += rng.normal(0, 0.03, (studies, sites))[study]
    names = [f"cg9{number:07}" for number in range(sites)]
    return pd.DataFrame(values, columns=names), life * oldest, study


def coverage(table, age):
    return ((table["age_low"] <= age) & (age <= table["age_high"])).mean()


def width(table):
    return (table["age_high"] - table["age_low"]).median()


def error(clock, betas, age):
    return np.median(np.abs(clock.predict(betas) - age))


@pytest.fixture(scope="module")
def clock():
    return JointClock(30).fit(*simulate(600)[:2])


@pytest.fixture(scope="module")
def unseen():
    return simulate(1000, seed=1)[:2]


def test_cancels_shared_noise_with_cpgs_that_ignore_age(clock, unseen):
    betas, age = unseen
    # The best possible, from the planted rates and noise, is about 2.1.
    assert error(clock, betas, age) < 2.4
    assert error(clock, betas.iloc[:, :20], age) > 1.5 * error(clock, betas, age)
    assert betas.columns[20:30].isin(clock.sites_).sum() >= 8


def test_intervals_widen_and_still_cover_as_cpgs_go_missing(clock, unseen):
    betas, age = unseen
    draw = np.random.default_rng(0).random(betas.shape)
    tables = [clock.predict_table(betas.mask(draw < share)) for share in (0, 0.3, 0.5)]
    widths = [width(table) for table in tables]
    assert widths[0] < widths[1] < widths[2]
    assert all(0.85 < coverage(table, age) < 0.95 for table in tables)


def test_knowing_the_studies_prepares_the_clock_for_new_ones():
    betas, age, study = simulate(800, studies=8)
    new, new_age, _ = simulate(1000, seed=1, studies=200)
    told, untold = (JointClock(30).fit(betas, age, labels) for labels in (study, None))
    assert error(told, new, new_age) < error(untold, new, new_age)
    assert coverage(told.predict_table(new), new_age) > 0.8


def test_screening_thousands_of_noise_cpgs_does_not_narrow_the_intervals():
    rng = np.random.default_rng(0)
    betas, age = (
        pd.DataFrame(rng.random((340, 20_000))).add_prefix("site"),
        rng.uniform(20, 80, 340),
    )
    clock = JointClock(10).fit(betas[:40], age[:40])
    assert coverage(clock.predict_table(betas[40:]), age[40:]) > 0.8


def test_the_unit_of_age_does_not_matter(clock, unseen):
    mice = JointClock(30).fit(*simulate(600, oldest=3)[:2])
    np.testing.assert_allclose(30 * mice.predict(unseen[0]), clock.predict(unseen[0]), atol=1e-4)


@pytest.mark.parametrize(("count", "sites"), [(10, 40), (200, 1), (12, 2)])
def test_tiny_training_sets_give_ages_inside_their_intervals(count, sites, unseen):
    betas, age, _ = simulate(count)
    table = JointClock().fit(betas.iloc[:, :sites], age).predict_table(unseen[0])
    assert table["predicted_age"].between(table["age_low"], table["age_high"]).all()
    assert coverage(table, unseen[1]) > 0.7


def test_a_sample_gets_the_same_row_alone_and_in_any_column_order(clock, unseen):
    betas = unseen[0][:20].mask(np.random.default_rng(0).random((20, 40)) < 0.3)
    alone = [clock.predict_table(betas.iloc[[row], ::-1].dropna(axis=1)) for row in range(20)]
    pd.testing.assert_frame_equal(pd.concat(alone), clock.predict_table(betas))


def test_a_failed_probe_is_pulled_in(clock, unseen, monkeypatch):
    betas, age = unseen[0].assign(**{clock.sites_[0]: 0.0}), unseen[1]
    robust = error(clock, betas, age)
    monkeypatch.setattr(joint_posterior, "OUTLIER_SDS", 1e9)
    assert robust < error(clock, betas, age) / 2


def test_notes_samples_that_are_unlike_the_training_or_too_old(clock, unseen):
    betas = unseen[0]
    usual = clock.predict_table(betas)
    assert usual["misfit"].median() == pytest.approx(1, abs=0.1)
    assert usual["note"].str.contains("unlike").mean() < 0.02
    scrambled = betas.set_axis(betas.columns[::-1], axis=1)
    assert clock.predict_table(scrambled)["note"].str.contains("unlike").all()
    young = unseen[1] < 60
    table = JointClock(30).fit(betas[young], unseen[1][young]).predict_table(betas[unseen[1] > 75])
    assert table["note"].str.contains("edge").mean() > 0.95


@pytest.mark.parametrize("columns", [slice(0), slice(2), slice(20, 28)])
def test_gives_no_age_from_too_few_or_uninformative_cpgs(clock, unseen, columns):
    betas = unseen[0].iloc[:5, columns]
    table = clock.predict_table(betas)
    assert table[["predicted_age", "age_low", "age_high", "misfit"]].isna().all(axis=None)
    assert table["note"].str.contains("no age: .* of the clock's").all()
    assert clock.distribution(betas).isna().all(axis=None)


def test_a_row_summed_from_18_up_is_the_probability_of_being_an_adult(clock, unseen):
    betas, age = unseen
    distribution = clock.distribution(betas)
    np.testing.assert_allclose(distribution.sum(axis=1), 1)
    adult = distribution.loc[:, 18:].sum(axis=1)
    np.testing.assert_allclose(adult, clock.predict_table(betas, older_than=18)["p_older_than_18"])
    assert (adult[age < 18] > 0.95).mean() < 0.02
    unsure = adult.between(0.05, 0.95)
    assert adult[unsure].mean() == pytest.approx((age[unsure] >= 18).mean(), abs=0.1)


@pytest.mark.parametrize("level", [0.5, 0.8, 0.95, 0.99])
def test_every_level_covers_about_its_share(clock, unseen, level):
    table = clock.predict_table(unseen[0], level)
    assert coverage(table, unseen[1]) == pytest.approx(level, abs=0.05)


def test_noisy_samples_get_wider_intervals_that_still_cover(clock, unseen):
    betas, age = unseen
    noisy = clock.predict_table(betas + np.random.default_rng(0).normal(0, 0.03, betas.shape))
    assert width(noisy) > 1.3 * width(clock.predict_table(betas))
    assert coverage(noisy, age) > 0.8


def test_an_allowance_for_the_laboratory_grows_with_age_and_moves_no_estimate(clock, unseen):
    betas, age = unseen
    wary = JointClock(30, lab_offset=3).fit(*simulate(600)[:2]).predict_table(betas)
    plain = clock.predict_table(betas)
    pd.testing.assert_series_equal(wary["predicted_age"], plain["predicted_age"])
    assert width(wary[age < 10]) < 1.05 * width(plain[age < 10])
    shifted = age[age > 60] + 4
    assert coverage(plain[age > 60], shifted) < 0.8 < 0.85 < coverage(wary[age > 60], shifted)


def test_clusters_keep_repeated_people_from_narrowing_the_intervals():
    betas, age, _ = simulate(40, sites=150)
    person = np.arange(40).repeat(4)
    new, new_age, _ = simulate(500, seed=1, sites=150)
    told, untold = (
        JointClock(60).fit(betas.iloc[person], age[person], cluster=labels)
        for labels in (person, None)
    )
    assert coverage(untold.predict_table(new), new_age) < 0.6
    assert coverage(told.predict_table(new), new_age) > 0.8


def test_an_average_is_noted_and_real_samples_are_not(clock, unseen):
    betas = unseen[0]
    average = pd.DataFrame([betas.mean()])
    assert "too well" in clock.predict_table(average)["note"][0]
    for sites in (clock.sites_, clock.sites_[:6]):
        assert clock.predict_table(betas[sites])["note"].str.contains("too well").mean() < 0.01


def test_only_n_sites_none_keeps_cpgs_that_half_of_the_samples_lack():
    betas, age, _ = simulate(200)
    betas.iloc[:100, :5] = np.nan
    betas = betas.assign(constant=0.3, rs123=betas.iloc[:, 6])
    assert set(JointClock(None).fit(betas, age).sites_) == set(betas.columns[:40])
    assert set(JointClock(100).fit(betas, age).sites_) == set(betas.columns[5:40])


def test_survives_saving(clock, unseen, tmp_path):
    save_clock(clock, tmp_path / "clock.npz")
    again = load_clock(tmp_path / "clock.npz")
    pd.testing.assert_frame_equal(again.predict_table(unseen[0]), clock.predict_table(unseen[0]))


@pytest.mark.parametrize(
    ("n_sites", "count", "scale", "message"),
    [
        (0, 50, 1, "1 to 3,000 CpGs, not 0"),
        (3001, 50, 1, "not 3,001"),
        (5, 9, 1, "needs 10 samples .* not 9"),
        (5, 50, 0, "None of the 40 CpGs"),
    ],
)
def test_refuses(n_sites, count, scale, message):
    betas, age, _ = simulate(count)
    with pytest.raises(InputError, match=message):
        JointClock(n_sites).fit(betas * scale, age)


def test_real_blood(blood):
    clock = JointClock(30).fit(blood.betas[::2], blood.age[::2])
    assert error(clock, blood.betas[1::2], blood.age[1::2]) < 2.5
    assert 0.87 < coverage(clock.predict_table(blood.betas[1::2]), blood.age[1::2]) < 0.93


def test_a_targeted_panel_of_whales(studies):
    betas = pd.read_csv(studies / "whale_targeted_panel.csv", index_col=0)
    age = betas.pop("age")
    folds = [np.arange(len(age)) % 4 == fold for fold in range(4)]
    table = pd.concat(
        JointClock().fit(betas[~out] / 100, age[~out]).predict_table(betas[out] / 100)
        for out in folds
    ).loc[age.index]
    assert (table["predicted_age"] - age).abs().median() < 0.8 * (age - age.median()).abs().median()
    assert coverage(table, age) > 0.8
