from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from compendium.errors import InputError
from compendium.stats.moderators import moderator_test
from compendium.stats.survival import cox_model

REFERENCE = Path(__file__).parents[1] / "reference"
PEOPLE = pd.read_csv(REFERENCE / "moderators_people.csv")
FROM_R = pd.read_csv(REFERENCE / "moderators_fits.csv")
ROBUST = pd.read_csv(REFERENCE / "robust_fits.csv")
PEOPLE = PEOPLE.rename(columns={"family": "street"})


def run(people=PEOPLE, factors=("dose", "smoking"), **options):
    return moderator_test(people["state"], people, factors, **{"adjust": "sex", **options})


@pytest.mark.parametrize("correction", ["holm", "bonferroni", "fdr_bh", "none"])
def test_the_papers_method_matches_r(correction):
    table = run(correction=correction, method="paper")
    assert list(table["term"]) == ["dose", "current vs never", "ex vs never"]
    columns = ["estimate", "error", "low", "high", "p"]
    np.testing.assert_allclose(table[columns], FROM_R[columns], rtol=1e-7)
    np.testing.assert_allclose(table["p_adjusted"], FROM_R[correction], rtol=1e-7)


def test_the_default_matches_rs_spline_and_sandwich():
    columns = ["estimate", "error", "p"]
    np.testing.assert_allclose(run()[columns], ROBUST[columns], rtol=1e-7)


def test_a_large_study_with_children_matches_rs_longer_curve():
    i = np.arange(1, 501)
    people = pd.DataFrame({"age": 90 * (i / 500) ** 2, "dose": i % 7})
    state = 10 * np.sqrt(people["age"]) + 0.1 * people["dose"] + (1 + i / 100) * np.sin(i**2)
    from_r = pd.read_csv(REFERENCE / "robust_lifespan.csv", index_col=0)
    np.testing.assert_allclose(moderator_test(state, people, "dose")[list(from_r)], from_r, 1e-7)


def test_clustered_errors_match_r():
    table = run(cluster="street")
    np.testing.assert_allclose(table[["error", "p"]], ROBUST[["cluster_error", "cluster_p"]], 1e-7)


@pytest.mark.parametrize("name", ["person", "Subject_ID", "donor", "FamilyID"])
def test_repeats_are_noticed_and_allowed_for(name):
    table = run(PEOPLE.rename(columns={"street": name}))
    np.testing.assert_allclose(table["p"], ROBUST["cluster_p"], 1e-7)
    assert table["note"][0] == f"samples that share a {name} are treated as a cluster"


def test_a_column_that_only_says_who_is_a_patient_makes_no_clusters():
    pd.testing.assert_frame_equal(run(PEOPLE.assign(patient=["yes", "no"] * 45)), run())


def test_of_people_and_plates_that_cross_the_wider_limits_are_taken():
    people = PEOPLE.assign(plate=np.arange(90) // 15)
    both = run(people.rename(columns={"street": "person"}), cluster="plate")
    each = [run(people, cluster=name)["high"] for name in ["street", "plate"]]
    np.testing.assert_allclose(both["high"], np.maximum(*each))


def test_numbered_plates_give_the_result_of_named_ones():
    numbered = PEOPLE.assign(plate=np.arange(90) % 3 + 1)
    named = numbered.assign(plate="P" + numbered["plate"].astype(str))
    np.testing.assert_allclose(run(numbered, adjust="plate")["p"], run(named, adjust="plate")["p"])


def test_plates_that_go_with_the_factor_are_pointed_out_until_allowed_for():
    people = PEOPLE.sort_values("smoking").assign(Sample_Plate=np.arange(90) // 9)
    notes = run(people)["note"]
    assert notes.str.startswith("smoking goes with Sample_Plate").all() and "dose" not in notes[0]
    assert run(people, cluster="Sample_Plate")["note"].eq("").all()
    assert run(people.assign(Sample_Plate=np.arange(90) % 9))["note"].eq("").all()


def test_the_least_exposed_are_kept():
    dose = PEOPLE["dose"].astype(object).mask(PEOPLE["dose"] < 0.3, "<LOD")
    row = run(PEOPLE.assign(dose=dose), "dose").iloc[0]
    assert row["samples"] == 90 and "<LOD" in row["note"]
    assert row["estimate"] == pytest.approx(run(factors="dose")["estimate"][0], rel=0.05)


def test_studies_are_fitted_apart_and_corrected_together():
    other = PEOPLE.assign(study="B", state=PEOPLE["state"] + 3 * PEOPLE["dose"])
    both = pd.concat([PEOPLE.assign(study="A"), other], ignore_index=True)
    table = run(both, "dose", correction="bonferroni").set_index("study")
    assert table.loc["B", "estimate"] - table.loc["A", "estimate"] == pytest.approx(3)
    np.testing.assert_allclose(table["p_adjusted"], 2 * table["p"])
    assert list(run(both, "dose", by=None)["samples"]) == [180]


def test_each_model_loses_only_its_own_gaps_and_is_matched_by_id():
    scores = pd.DataFrame({"whole": PEOPLE["state"], "gappy": PEOPLE["state"].iloc[5:]})
    table = moderator_test(scores[::-1], PEOPLE, "dose")
    assert list(table["samples"]) == [90, 85]
    assert table["p"][1] == pytest.approx(run(PEOPLE[5:], "dose", adjust=())["p"][0])


def test_the_papers_rule_drops_sex_only_if_asked():
    women = PEOPLE.assign(sex=["female"] * 72 + ["male"] * 18)
    assert run(women, ["dose", "sex"])["p"].notna().all()
    assert run(women, ["dose", "sex"], max_female=0.8)["p"].notna().all()
    table = run(women, ["dose", "sex"], max_female=0.7)
    assert list(table["term"]) == ["dose", "female vs male"]
    assert np.isnan(table["p"][1]) and table["note"][1] == "sex left out: 80% female"
    typed = women.assign(sex=women["sex"].str.title())
    pd.testing.assert_frame_equal(run(typed, ["dose", "sex"], max_female=0.7), table)
    assert table["p"][0] == pytest.approx(run(women, "dose", adjust=())["p"][0])


def test_baseline_and_level_change_the_table():
    flipped = run(baseline={"smoking": "Current"}).set_index("term")["estimate"]
    assert flipped["never vs current"] == pytest.approx(-ROBUST["estimate"][1])
    coded = PEOPLE.assign(smoking=PEOPLE["smoking"].map({"never": 0.0, "current": 1, "ex": 2}))
    np.testing.assert_allclose(run(coded, baseline={"smoking": 0})["p"], ROBUST["p"])
    assert (run(level=0.5)["low"] > run()["low"]).all()


def test_a_cox_model_of_the_same_sheet_has_the_same_baselines():
    people = PEOPLE.assign(years=np.arange(90) % 17 + 1, died=np.arange(90) % 3 > 0)
    people["sex"] = np.resize(["F", "F", "M"], 90)[np.argsort(people["dose"])]
    terms = run(people, ["smoking", "sex"], adjust=())["term"]
    assert terms.tolist() == ["current vs never", "ex vs never", "f vs m"]
    labels = cox_model(people, ["smoking", "sex"]).table.index
    assert labels.tolist() == ["smoking: current", "smoking: ex", "sex: f"]


def test_a_sheet_as_typed_gives_the_clean_result():
    typed = PEOPLE.assign(dose=PEOPLE["dose"].astype(str))
    typed.loc[::2, "smoking"] = typed["smoking"].str.title() + " "
    pd.testing.assert_frame_equal(run(typed), run())


@pytest.mark.parametrize(
    ("change", "options", "note"),
    [
        ({"dose": 0.1}, {}, "does not vary"),
        ({"dose": "yes"}, {}, "does not vary"),
        ({"dose": 2020 - PEOPLE["age"]}, {}, "follows from the other terms"),
        ({"dose": PEOPLE["sex"] == "male"}, {}, "follows from the other terms"),
        ({"dose": np.nan}, {}, "dose left out: not recorded"),
        ({"dose": PEOPLE["dose"][:4]}, {}, "too few samples"),
        ({"dose": PEOPLE["street"] == 1}, {"cluster": "street"}, "rests on a single street"),
        ({"street": 1}, {"cluster": "street"}, "rests on a single street"),
    ],
)
def test_what_cannot_be_estimated_gets_a_reason_and_no_p_value(change, options, note):
    row = run(PEOPLE.assign(**change), "dose", **options).iloc[0]
    assert np.isnan(row["p"]) and note in row["note"]


@pytest.mark.parametrize("change", [{"age": 18}, {"sex": "female"}, {"sex": None}])
def test_one_age_or_one_sex_does_not_stop_the_test(change):
    assert run(PEOPLE.assign(**change))["p"].notna().all()


@given(st.floats(1e-6, 1e6), st.floats(-100, 100))
def test_p_ignores_the_unit_of_the_factor_and_any_trend_with_age(unit, slope):
    moved = PEOPLE.assign(dose=PEOPLE["dose"] * unit, state=PEOPLE["state"] + slope * PEOPLE["age"])
    np.testing.assert_allclose(run(moved)["p"], ROBUST["p"], rtol=1e-4)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({}, {"factors": "smokin"}, "Did you mean 'smoking'"),
        ({}, {"factors": "age"}, "always in the model"),
        ({}, {"level": 95}, "not 95"),
        ({}, {"correction": "tukey"}, "holm"),
        ({}, {"baseline": {"smoking": "no"}}, "current, ex, never"),
        ({"dose": ["lost"] * 3 + [*range(87)]}, {}, "dose is mostly numbers, but 3 .* lost"),
        ({"dose": [f"about {n}" for n in range(90)]}, {}, "dose has 90 different texts"),
        ({"street": PEOPLE["street"][2:]}, {"cluster": "street"}, "2 samples have no street"),
    ],
)
def test_refuses(change, options, message):
    with pytest.raises(InputError, match=message):
        run(PEOPLE.assign(**change), **options)


def test_refuses_scores_of_unknown_samples():
    with pytest.raises(InputError, match="2 scores have ids that the sheet lacks: 0, 1"):
        moderator_test(PEOPLE["state"], PEOPLE[2:], "dose")


def test_refuses_repeated_ids():
    with pytest.raises(InputError, match=r"occur twice: 0, 1\."):
        moderator_test(PEOPLE["state"], pd.concat([PEOPLE, PEOPLE[:2]]), "dose")


def test_categorical_columns_give_the_result_of_text():
    people = PEOPLE.assign(study=["A", "B", None] * 30)
    categories = people.astype(dict.fromkeys(["study", "smoking", "sex"], "category"))
    pd.testing.assert_frame_equal(run(categories), run(people))
    assert set(run(people)["study"]) == {"A", "B", "unknown"}
