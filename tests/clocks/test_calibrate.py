import io

import numpy as np
import pandas as pd
import pytest

from compendium import InputError, JointClock, load_clock
from compendium.clocks.calibrated import CalibratedClock
from compendium.models.base import Clock


class Ruler(Clock):
    """A clock without an interval, whose one CpG is the age in hundreds of years."""

    def __init__(self):
        self.sites_ = np.array(["cg1"])
        self.training_ = {"age_range": [-50, 150], "studies": []}

    def _estimate(self, values):
        return {"predicted_age": 100 * values[:, 0]}

    def _oddities(self, values, table):
        return {}


def lab(count, seed=0, ages=(20, 80), slope=1.0, offset=6.0):
    rng = np.random.default_rng(seed)
    age = rng.uniform(*ages, count)
    reading = offset + slope * age + 2 * rng.standard_t(5, count)
    return pd.DataFrame({"cg1": reading / 100}), age


def coverage(table, age):
    return ((table["age_low"] <= age) & (age <= table["age_high"])).mean()


def test_recovers_a_planted_offset_and_slope():
    clock = CalibratedClock(Ruler()).fit(*lab(300, slope=0.8, offset=12))
    ages = clock.predict(pd.DataFrame({"cg1": [0.36, 0.68]}))
    np.testing.assert_allclose(ages, [30, 70], atol=1)
    assert clock.calibration_["error_after"] < 2.2 < clock.calibration_["error_before"]


@pytest.mark.parametrize("ages", [(20, 80), (40, 50)])
def test_twenty_samples_give_intervals_that_cover_as_it_says(ages):
    new, new_age = lab(1000, seed=999, ages=ages)
    clocks = [CalibratedClock(Ruler()).fit(*lab(20, seed, ages)) for seed in range(20)]
    covered = pd.Series([coverage(clock.predict_table(new), new_age) for clock in clocks])
    assert 0.86 < covered.mean() < 0.94
    assert covered.between(*clocks[0].calibration_["coverage_range"]).mean() >= 0.85


def test_a_narrow_range_corrects_only_the_offset_and_notes_other_ages():
    clock = CalibratedClock(Ruler()).fit(*lab(200, ages=(40, 55), slope=0.8, offset=15))
    assert clock.slope_ == 1
    table = clock.predict_table(pd.DataFrame({"cg1": [0.3, 0.53, 0.7, np.nan]}))
    assert table["note"].str.contains("calibrated on").tolist() == [True, False, True, False]
    assert table["predicted_age"][1] == pytest.approx(47.5, abs=0.5)


def test_one_mislabelled_sample_moves_little():
    betas, age = lab(20)
    wrong = np.where(age == age.min(), 79, age)
    clean, spoilt = (CalibratedClock(Ruler()).fit(betas, stated) for stated in (age, wrong))
    assert np.abs(clean.predict(betas) - spoilt.predict(betas)).max() < 2


def test_a_code_for_unknown_ages_is_left_out_and_named():
    betas, age = lab(160, ages=(30, 80))
    clean = CalibratedClock(Ruler()).fit(betas[25:], age[25:])
    coded = CalibratedClock(Ruler()).fit(betas, np.where(np.arange(160) < 25, 0, age))
    assert coded.mistaken == tuple(map(str, range(25))) and not clean.mistaken
    assert coded.calibration_ == clean.calibration_


def test_measuring_people_twice_makes_the_correction_no_surer():
    (betas, age), person = lab(20), np.arange(20).repeat(2)
    once = CalibratedClock(Ruler()).fit(betas, age)
    twice = CalibratedClock(Ruler()).fit(betas.iloc[person], age[person], cluster=person)
    for fact in ("shift_margin", "coverage_range", "error_after"):
        assert twice.calibration_[fact] == pytest.approx(once.calibration_[fact], rel=0.01)
    with pytest.raises(InputError, match="There are 5, counting each person"):
        CalibratedClock(Ruler()).fit(betas, age, cluster=np.arange(20) % 5)


def test_a_joint_clocks_intervals_still_widen_with_gaps(planted):
    betas, age = planted
    inner = JointClock(12).fit(betas[:200], age[:200])
    clock = CalibratedClock(inner).fit(betas[200:260], age[200:260] + 4)
    whole, gappy = (clock.predict_table(betas[260:][inner.sites_[:count]]) for count in (12, 4))
    assert coverage(whole, age[260:] + 4) > 0.8
    assert coverage(gappy, age[260:] + 4) > 0.8
    assert (gappy["age_high"] - gappy["age_low"] > whole["age_high"] - whole["age_low"]).all()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda age: np.where(np.arange(30) < 9, age, np.nan), "at least 10 .* There are 9"),
        (lambda age: age[::-1], "do not follow"),
        (lambda age: 12 * age, "Check their unit"),
    ],
)
def test_refuses(spoil, message):
    betas, age = lab(30)
    with pytest.raises(InputError, match=message):
        CalibratedClock(Ruler()).fit(betas, spoil(age))


@pytest.fixture
def hannum_lab(tmp_path):
    """Samples whose Hannum age is their real age, five years more, and some noise."""
    hannum, rng = load_clock("hannum"), np.random.default_rng(0)
    age = rng.uniform(25, 75, 60)
    years = age + 5 + rng.normal(0, 2, 60) - hannum.reference @ hannum.weights
    step = hannum.weights / (hannum.weights**2).sum()
    betas = pd.DataFrame(np.outer(years, step), columns=step.index) + hannum.reference
    table = betas.clip(0.01, 0.99).assign(age=age).rename(index="S{}".format)
    table[:20].to_csv(tmp_path / "known.csv")
    table[20:].to_csv(tmp_path / "new.csv")


@pytest.mark.usefixtures("hannum_lab")
def test_the_command_gives_a_published_clock_an_interval(command):
    code, _, said = command("calibrate", "known.csv", "--clock", "hannum", "--out", "lab.npz")
    assert code == 0
    assert "Calibrated Hannum on 20 samples" in said
    assert "between 74 and 99 %" in said
    _, csv, _ = command("predict", "new.csv", "--clock", "lab.npz", "--older-than", "50")
    table = pd.read_csv(io.StringIO(csv))
    assert abs(table["delta_age"].mean()) < 1.5
    assert coverage(table, table["age"]) > 0.7
    assert ((table["p_older_than_50"] > 0.95) == (table["age_low"] > 50)).all()

    assert command("calibrate", "new.csv", "--clock", "lab.npz", "--out", "lab.npz")[0] == 0
    assert load_clock("lab.npz").clock.name == "hannum"


@pytest.mark.parametrize(
    ("clock", "message"), [("dunedinpace", "Only a clock of age"), ("grimage", "the stated age")]
)
def test_the_command_refuses_clocks_that_estimate_no_age(command, tmp_path, clock, message):
    code, _, said = command("calibrate", "known.csv", "--clock", clock, "--out", "lab.npz")
    assert code == 1
    assert message in said
    assert not (tmp_path / "lab.npz").exists()


def test_a_refusal_counts_the_samples_that_got_no_age():
    betas, age = lab(12)
    betas.iloc[:4] = np.nan
    with pytest.raises(InputError, match=r"There are 8\. 4 more got no age\. The first"):
        CalibratedClock(Ruler()).fit(betas, age)
