import numpy as np
import pytest
from sklearn.model_selection import cross_val_score

from compendium import ElasticNetClock, InputError, JointClock, Pacemaker, WKDEClock
from compendium.clocks.predict import suspect
from compendium.models.linear import AverageClock
from compendium.models.sites import choose_sites
from compendium.stats.accuracy import accuracy


def test_ages_are_matched_by_id(planted):
    betas, age = planted
    fits = [AverageClock(5).fit(betas, ages).predict(betas) for ages in (age, age[::-1].to_frame())]
    np.testing.assert_array_equal(*fits)
    assert AverageClock(5).fit(betas, age).score(betas, age[::-1]) > 0.98
    assert choose_sites(betas, age[::-1]).equals(choose_sites(betas, age))
    assert accuracy(age, age[::-1] + 1)["median_error"] == pytest.approx(1)


def test_nullable_numbers_and_numbered_cpgs_give_the_clean_result(planted):
    betas, age = planted
    betas.iloc[0, :3] = np.nan
    untidy = betas.convert_dtypes().set_axis(range(40), axis=1)
    np.testing.assert_allclose(*(AverageClock(12).fit(b, age).predict(b) for b in (betas, untidy)))


def test_a_sample_without_a_meaningful_age_is_told_why(planted):
    betas, age = planted
    clock = WKDEClock(12, weighted=False).fit(betas / 10, age)
    table = clock.predict_table(betas[:2].mul([0, 0], axis=0).add([0, 1], axis=0))
    assert table["predicted_age"].isna().all()
    assert "every value is zero" in table["note"]["S0"] and "unlike" in table["note"]["S1"]


def test_works_in_scikit_learn(planted):
    planted[0].iloc[0] = np.nan
    assert cross_val_score(AverageClock(5), *planted, cv=3).min() > 0.98


def test_an_age_outside_the_trained_range_is_noted(planted):
    betas, age = planted
    notes = AverageClock(12).fit(betas[age < 50], age[age < 50]).predict_table(betas)["note"]
    assert notes[age > 60].str.contains("edge of the trained ages").all()
    assert (notes[age.between(10, 40)] == "").all()


CLOCKS = [WKDEClock(12, weighted=False), JointClock(12), ElasticNetClock(), Pacemaker(12)]


@pytest.mark.parametrize("clock", CLOCKS, ids=lambda clock: type(clock).__name__)
def test_a_sample_unlike_the_training_set_is_noted(clock, planted):
    betas, age = planted
    clock.fit(betas[:300], age[:300])
    noise = betas[:20] * 0 + np.random.default_rng(1).random((20, 40))
    assert clock.predict_table(noise)["note"].str.contains("unlike").all()
    assert clock.predict_table(betas[300:])["note"].str.contains("unlike").mean() < 0.05


@pytest.mark.parametrize("clock", CLOCKS, ids=lambda clock: type(clock).__name__)
def test_a_table_without_the_clocks_cpgs_never_passes_in_silence(clock, planted):
    betas, age = planted
    clock.fit(betas, age)
    with pytest.raises(InputError, match="are the rows of this table"):
        clock.predict(betas.T)
    with pytest.raises(InputError, match="as on EPICv2"):
        clock.predict_table(betas.add_suffix("_BC21"))
    with pytest.warns(UserWarning, match=r"reads cg9.*but got other_cg90000000"):
        assert np.isnan(clock.predict(betas.add_prefix("other_"))).all()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda b, a: (b.to_numpy(), a), "need a DataFrame"),
        (lambda b, a: (b.assign(plate="P1"), a), "numeric type: plate"),
        (lambda b, a: (b * 100, a), "fractions from 0 to 1"),
        (lambda b, a: (b.iloc[:, [0, 0, 1]], a), "occur twice: cg90000000"),
        (
            lambda b, a: (b, a.mask(a.index == "S7")),
            r"1 of 400 training samples have no age \(S7\)",
        ),
        (lambda b, a: (b, a * 0 + 18), "different ages"),
        (lambda b, a: (b, a.to_numpy()[1:]), "400 samples but 399"),
        (lambda b, a: (b, np.c_[a, a]), "400 samples but 400 × 2"),
        (lambda b, a: (b, a.add_prefix("X")), "ids of age do not match"),
    ],
)
def test_refuses_bad_input(planted, spoil, message):
    with pytest.raises(InputError, match=message):
        AverageClock().fit(*spoil(*planted))


@pytest.mark.parametrize("clock", [CLOCKS[0], *CLOCKS[2:]], ids=lambda clock: type(clock).__name__)
def test_values_that_no_person_has_are_noted(clock, planted):
    betas, age = planted
    clock.fit(betas[:300], age[:300])
    middle_aged = betas[300:][age[300:].between(35, 60)]
    assert not suspect(clock.predict_table(middle_aged)).any()
    assert clock.predict_table(middle_aged * 0.8)["note"].str.contains("rescaled").all()
    assert clock.predict_table(middle_aged * 0 + 0.5)["note"].str.contains("same value").all()
    mean = middle_aged.mean().to_frame().T
    assert "fits too well" in clock.predict_table(mean)["note"].item()


def test_a_clock_saved_without_its_covariance_still_notes_rescaled_values(planted):
    betas, age = planted
    clock = AverageClock(12).fit(betas, age)
    del clock.profile_covariance_
    assert suspect(clock.predict_table(betas * 0.7)).mean() > 0.9
    assert suspect(clock.predict_table(betas)).mean() < 0.02
