import numpy as np
import pandas as pd
import pytest

from compendium import InputError, load_clock
from compendium.clocks.saved import METHODS
from compendium.clocks.train import describe, train_clock
from compendium.cohorts.cohort import Cohort


def cohort_of(betas, age, **columns):
    samples = pd.DataFrame({"age": age, "sex": np.nan, "study": "A"} | columns, betas.index)
    return Cohort(betas, samples, "test")


@pytest.mark.parametrize("method", METHODS)
def test_every_method_is_validated_beside_a_guess(planted, method):
    betas, age = (part[:100] for part in planted)
    cohort, lines = cohort_of(betas, age), []
    clock = train_clock(cohort, method, 5, progress=lines.append)
    found = clock.training_["validation"]
    assert 0.5 < found["median_error"] < 5
    assert found["guess_error"] == pytest.approx((age - age.median()).abs().median(), rel=0.1)
    assert ("coverage" in found) == (method == "joint")
    assert not clock.training_["no_better_than_guessing"]
    assert lines[-1] == "Validating: fold 5 of 5"
    assert all(site in " ".join(describe(clock, cohort)) for site in clock.sites_)


def test_whole_studies_are_left_out_where_they_can_be(planted):
    betas, age = (part[:150] for part in planted)
    batch = np.random.default_rng(0).normal(0, 0.08, (3, 40))[np.arange(150) % 3]
    studies = np.resize(list("ABC"), 150)
    mixed, apart = (
        train_clock(cohort_of(betas + batch, age, study=labels), "joint", 12).training_[
            "validation"
        ]
        for labels in ("A", studies)
    )
    assert (mixed["left_out"], apart["left_out"]) == ("samples", "studies")
    assert list(apart["studies"]) == ["A", "B", "C"]
    assert apart["median_error"] > 1.5 * mixed["median_error"]


def measured_thrice(seed):
    """Twenty people, whose CpGs have nothing to do with age."""
    rng, person = np.random.default_rng(seed), np.arange(20).repeat(3)
    values = rng.uniform(0.2, 0.8, (20, 60))[person] + rng.normal(0, 0.005, (60, 60))
    betas = pd.DataFrame(values).add_prefix("cg900000").rename(index="S{}".format)
    return cohort_of(betas, rng.uniform(20, 80, 20)[person], tag=person)


def test_noise_seldom_beats_guessing():
    clocks = [
        train_clock(measured_thrice(seed), "pacemaker", 20, cluster="tag") for seed in range(40)
    ]
    assert sum(clock.training_["validation"]["beats_guessing"] for clock in clocks) <= 4


@pytest.fixture
def repeated_noise(tmp_path):
    cohort = measured_thrice(0)
    cohort.betas.to_csv(tmp_path / "betas.csv")
    sheet = cohort.samples[["age", "tag"]]
    sheet.to_csv(tmp_path / "sheet.csv")
    sheet.rename(columns={"tag": "person"}).to_csv(tmp_path / "people.csv")
    return ["train", "betas.csv", "--method", "joint", "--sites", "60", "--out", "clock.npz"]


@pytest.mark.parametrize("options", [["sheet.csv", "--cluster", "tag"], ["people.csv"]])
def test_a_clock_that_only_recognises_people_says_so_at_every_use(command, repeated_noise, options):
    code, _, said = command(*repeated_noise, "--samples", *options)
    assert code == 0
    assert "no better than guessing" in said
    _, table, said = command("predict", "betas.csv", "--clock", "clock.npz")
    assert table.count("no better than guessing") == 60
    assert "no better than guessing" in said


def test_without_clusters_the_same_clock_would_look_good(command, repeated_noise):
    assert command(*repeated_noise, "--samples", "sheet.csv")[0] == 0
    found = load_clock("clock.npz").training_["validation"]
    assert found["median_error"] < found["guess_error"] / 2


def test_ages_that_are_far_off_are_counted(planted):
    betas, age = (part[:150] for part in planted)
    cohort = cohort_of(betas, age.mask(age.rank() > 145, 0))
    assert "missed 5 left-out samples" in " ".join(
        describe(train_clock(cohort, "joint", 12), cohort)
    )


def test_folds_too_small_to_train_are_reported(planted):
    cohort = cohort_of(*(part[:10] for part in planted))
    clock = train_clock(cohort, "joint")
    assert "A fold could not be trained" in " ".join(describe(clock, cohort))
    assert clock.training_["no_better_than_guessing"]


@pytest.mark.parametrize(("column", "message"), [("famly", "Did you mean"), ("study", "has 1")])
def test_refuses_a_column_that_cannot_make_folds(planted, column, message):
    with pytest.raises(InputError, match=message):
        train_clock(cohort_of(*planted, family=1), "joint", cluster=column)


@pytest.mark.parametrize("name", ["wkde", "Blood", "skin_blood", "all"])
@pytest.mark.parametrize("words", [["train", "--method", "joint"], ["calibrate"]])
def test_a_clock_cannot_be_saved_under_the_name_of_another(command, tmp_path, words, name):
    code, _, said = command(*words, "betas.csv", "--out", name)
    assert code == 1
    assert f"my_{name}.npz" in said
    assert not list(tmp_path.iterdir())


def test_a_pacemaker_says_at_once_if_it_will_give_no_ages(planted):
    betas, age = (part[:30] for part in planted)
    for ages, gives_ages in [(age, True), (age.to_numpy()[::-1], False)]:
        cohort = cohort_of(betas, ages)
        clock = train_clock(cohort, "pacemaker")
        assert clock.predict_table(betas)["predicted_age"].notna().any() == gives_ages
        assert ("states but no ages" in " ".join(describe(clock, cohort))) != gives_ages
