from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from fixtures.study import case_control, clocks, simulate, trial
from statsmodels.stats.multitest import multipletests

from compendium import InputError, make_report, read_cohort
from compendium.report.effects import Study, find_effects
from compendium.report.question import Question
from compendium.stats.trials import people_per_arm

REFERENCE = Path(__file__).parents[1] / "reference"


def report(cohort, **question):
    return make_report(cohort, clocks=clocks(), **question)


def effects(values, sheet, **question):
    study = Study(
        values,
        sheet.reindex(columns=["sex", "study"]).assign(**sheet),
        Question(**question),
        [],
        [],
    )
    return find_effects(study, pd.Series(True, sheet.index))[0]


def test_a_note_stays_whole_whatever_its_column_is_called():
    sheet = pd.DataFrame({"age": np.linspace(40, 70, 60), "dose; mg": ["<LOD", "1", "2", "3"] * 15})
    notes = report(simulate(sheet, 0 * sheet["age"]), test="dose; mg").notes
    assert notes == ["In the tests, in dose; mg, <LOD (15) counts as 0.5."]


def test_groups_amounts_and_survival_are_found_and_corrected_together():
    rng = np.random.default_rng(0)
    sheet = pd.DataFrame({"age": rng.uniform(40, 70, 200), "group": ["control", "case"] * 100})
    sheet["dose"] = rng.uniform(0, 4, 200)
    shift = 8 * (sheet["group"] == "case") + 3 * sheet["dose"]
    days = rng.exponential(3000 * np.exp(-0.1 * shift))
    sheet = sheet.assign(days=days.clip(max=2000), dead=(days < 2000).astype(int))
    tests = report(simulate(sheet, shift), test=["group", "dose"], time="days", event="dead").tests
    assert list(tests["term"]) == ["group: case vs control", "dose", "survival: dead"] * 2
    assert list(tests["model"]) == ["main"] * 3 + ["cell mix"] * 3
    np.testing.assert_allclose(tests["estimate"][:2], [8, 3], rtol=0.25)
    assert tests["low"][2] > 1.1
    np.testing.assert_allclose(tests["p_adjusted"], multipletests(tests["p"], method="holm")[1])


def test_groups_amounts_and_hazard_ratios_equal_r():
    sheet = pd.read_csv(REFERENCE / "report_people.csv")
    question = {"test": ("group", "dose"), "adjust": ("plate",), "time": "days", "event": "died"}
    found = effects(sheet[["clock"]], sheet, **question).set_index("column")
    expected = pd.read_csv(REFERENCE / "report_tests.csv", index_col="column").drop(
        columns="version"
    )
    np.testing.assert_allclose(found.loc[expected.index, expected.columns], expected, rtol=1e-6)


def test_the_sentence_tells_both_models():
    cohort = case_control(shift=3)
    made = report(cohort, test="group")
    made.tests.loc[0, ["p", "p_adjusted"]] = 0.4
    made.tests.loc[1, ["p", "p_adjusted"]] = 0.029, 0.058
    first, second = made.findings[0].split("Adjusted ")[1:]
    assert first.startswith("for age and sex, no effect shows")
    assert second.startswith("for cell mix too, no effect survives correction")
    assert "p = 0.029" in second


def test_a_trial_gives_the_difference_in_change_and_the_size_of_the_next():
    made = report(trial(shift=-2), test="arm", person="person", visit="visit", effect=0.5)
    first = made.tests.iloc[0]
    assert (first["term"], first["visits"], first["samples"]) == (
        "arm: drug vs placebo, change from pre to post",
        "pre to post",
        30,
    )
    assert first["low"] < -2 < first["high"] < 0
    change = made.samples.pivot(index=["arm", "person"], columns="visit", values="own")
    sd = np.sqrt((change["post"] - change["pre"]).groupby("arm").var().mean())
    planned = made.sample_sizes.set_index("design").loc["change"]
    assert planned["sd"] == pytest.approx(sd)
    assert planned["people_per_arm"] == people_per_arm(0.5, sd)
    assert made.reliability.empty


def test_change_stays_null_with_unequal_ages_spreads_and_follow_up():
    rng = np.random.default_rng(0)
    treated = np.arange(70) < 20
    start = np.where(treated, rng.uniform(55, 85, 70), rng.uniform(30, 80, 70))
    years = rng.uniform(2, 5, 70) + treated
    sheet = pd.DataFrame(
        {
            "age": np.r_[start, start + years],
            "person": np.tile(np.arange(70), 2),
            "visit": np.repeat([1, 2], 70),
            "arm": np.tile(np.where(treated, "drug", "placebo"), 2),
        }
    )
    age = sheet[["age"]].to_numpy()
    bent = age - 0.004 * (age - 50).clip(0) ** 2
    noise = rng.normal(size=(140, 300)) * (1.5 + 0.075 * age) / 1.645
    values = pd.DataFrame(bent + noise + np.tile(rng.normal(0, 4, (70, 300)), (2, 1))).add_prefix(
        "run"
    )
    p = effects(values, sheet, test=("arm",), person="person", visit="visit")["p"]
    assert 0.01 < (p < 0.05).mean() <= 0.07


def test_someone_who_changes_arm_is_named():
    sheet = trial().samples
    values = pd.DataFrame({"clock": np.random.default_rng(0).normal(size=60)}, sheet.index)
    question = Question(test=("arm",), person="person", visit="visit")
    study, everyone = Study(values, sheet, question, [], []), pd.Series(True, sheet.index)
    before, warnings = find_effects(study, everyone)
    assert warnings == []
    sheet.loc[sheet.index[1], "arm"] = "drug"
    after, (warning,) = find_effects(study, everyone)
    assert "arm differs between the visits of person P0" in warning
    pd.testing.assert_frame_equal(after, before)


@pytest.mark.parametrize("person", ["person", None])
def test_technical_replicates_give_reliability(person):
    cohort = trial()
    cohort = simulate(cohort.samples.assign(age=np.repeat(cohort.age.iloc[::2], 2).to_numpy()))
    found = report(cohort, person=person).reliability.loc["own"]
    assert found["people"] == 30
    assert 0.7 < found["residual_icc"] < 0.95 < found["icc"]


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ({"test": "gruop"}, "Unknown sheet column 'gruop'. Did you mean 'group'"),
        ({"test": "group", "adjust": "plat"}, "Unknown sheet column 'plat'"),
        ({"test": "rare"}, "rare.*odd is a group of one"),
        ({"test": "group", "adjust": "ward"}, "group.*ward"),
        ({"time": "days", "event": "dead"}, "dead.*Only 0"),
        ({"time": "days"}, "--time .* --event"),
        ({"time": "ward", "event": "dead"}, "ward must hold the length of follow-up"),
        ({"person": "age", "visit": "group"}, "No value of age occurs at two values of group"),
        ({"visit": "group"}, "--visit needs --person"),
        ({"test": "group", "baseline": {"group": "well"}}, "Unknown level of group 'well'"),
        ({"effect": {"other": 1}}, "Unknown clock 'other'"),
    ],
    ids=str,
)
def test_a_question_without_an_answer_is_refused_by_name(question, message):
    cohort = case_control(40)
    sheet = cohort.samples
    sheet[["days", "dead", "rare"]] = 100, 0, "usual"
    sheet["ward"] = sheet["group"].map({"case": "east", "control": "west"})
    sheet.loc["S0", "rare"] = "odd"
    with pytest.raises(InputError, match=message):
        report(cohort, **question)


def test_the_hazard_ratios_of_nhanes(studies):
    sheet = pd.read_csv(studies / "nhanes_1999_2002.csv.gz")
    values = sheet[["HorvathAge", "HannumAge", "PhenoAge", "GrimAge2Mort"]]
    ratios = effects(values, sheet, time="permth_exm", event="mortstat")["estimate"]
    np.testing.assert_allclose(ratios, [1.14, 1.14, 1.24, 1.54], atol=0.006)


def test_real_children_get_few_flags_and_their_repeats_are_noticed(studies):
    file = studies / "geo/series/GSE207nnn/GSE207605/suppl/GSE207605_GSE103657.csv.gz"
    made = make_report(read_cohort(file, studies / "blood_samples.csv"))
    assert (made.samples["check"] != "").mean() < 0.01
    assert "as repeats of one person" in made.warnings[-1]
