from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from fixtures.study import AGE_SITES, RATES, case_control, clocks, simulate, trial

from compendium import make_report
from compendium.reading.probes import genotype_probes


def report(cohort, **question):
    return make_report(cohort, clocks=clocks(), **question)


def flags(made):
    return made.samples["check"].loc[lambda check: check != ""].to_dict()


def swap(table, first, second, columns=slice(None)):
    table.loc[[first, second], columns] = table.loc[[second, first], columns].to_numpy()


@pytest.mark.parametrize("genotypes", [False, True])
def test_a_clean_study_gets_no_flag_and_no_warning(genotypes):
    made = report(case_control(genotypes=genotypes))
    assert (flags(made), made.warnings) == ({}, [])
    assert "Of 80 samples, none deserves a second look." in str(made)


def test_three_flipped_sexes_are_three_mismatches():
    cohort, flipped = case_control(), ["S3", "S30", "S60"]
    sex = cohort.samples["sex"]
    cohort.samples.loc[flipped, "sex"] = sex[flipped].map({"male": "female", "female": "male"})
    found = flags(report(cohort))
    assert list(found) == flipped
    assert all("sex mismatch" in reason for reason in found.values())


def test_reversed_codes_for_sex_are_one_warning():
    cohort = case_control()
    cohort.samples["sex"] = cohort.samples["sex"].map({"male": "female", "female": "male"})
    made = report(cohort)
    assert flags(made) == {}
    assert "wrong for 80 of 80 samples" in made.warnings[0]


def test_a_swap_and_a_failed_array_move_no_other_result():
    clean, spoilt = case_control(shift=2), case_control(shift=2)
    swap(spoilt.betas, "S5", "S74")
    spoilt.betas.loc["S41"] = np.random.default_rng(0).random(spoilt.betas.shape[1])
    before, after = (report(cohort, test="group") for cohort in (clean, spoilt))
    found = flags(after)
    assert list(found) == ["S5", "S41", "S74"]
    assert "likely swapped with S74" in found["S5"]
    assert "likely swapped with S5" in found["S74"]
    assert "failed array" in found["S41"]
    moved = (after.samples["own_residual"] - before.samples["own_residual"]).drop(list(found))
    assert moved.abs().max() < 0.3
    old, new = before.tests.iloc[0], after.tests.iloc[0]
    assert new["estimate"] == pytest.approx(old["estimate"], abs=0.2)
    assert (new["samples"], new["samples_all"]) == (77, 80)
    assert abs(new["estimate_all"] - old["estimate"]) > 1
    assert "The fits leave out the 3 that failed" in after.findings[1]


def test_another_tissue_is_told_from_a_failed_array():
    cohort = case_control()
    some = cohort.betas.columns[30::8]
    cohort.betas.loc["S7", some] = 1 - cohort.betas.loc["S7", some]
    cohort.betas.loc["S9"] = 0.5
    cohort.betas.loc["S11", cohort.betas.columns[::2]] = np.nan
    found = flags(report(cohort))
    assert list(found) == ["S7", "S9", "S11"]
    assert "another tissue" in found["S7"]
    assert "failed array" in found["S9"]
    assert "many gaps" in found["S11"]


def test_a_failed_array_that_reads_young_does_not_drag_the_youngest_with_it():
    cohort = case_control(40)
    cohort.betas.loc["S20"] = np.random.default_rng(0).random(cohort.betas.shape[1])
    cohort.betas.loc["S20", AGE_SITES] = 0.5 - 0.4 * RATES
    assert list(flags(report(cohort))) == ["S20"]


def test_the_signals_of_idat_files_are_used():
    cohort = case_control()
    called = cohort.samples["sex"].copy()
    called["S2"] = {"male": "female", "female": "male"}[called["S2"]]
    signals = {"failed_probes": 0.001, "log_methylated": 12, "intensity_passes": True}
    sheet = cohort.samples.assign(**signals, signal_sex=called)
    sheet.loc["S1", "failed_probes"] = 0.4
    made = report(replace(cohort, samples=sheet))
    assert {sample: why[:12] for sample, why in flags(made).items()} == {
        "S1": "failed array",
        "S2": "sex mismatch",
    }
    assert made.samples.loc["S1", "failed_probes"] == 0.4
    assert "noob" in made.methods


def test_one_age_in_months_is_named():
    cohort = case_control()
    cohort.samples.loc["S4", "age"] *= 12
    assert list(found := flags(report(cohort))) == ["S4"]
    assert found["S4"].endswith("the age may be in months")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [(lambda age: 12 * age, "months"), (np.random.default_rng(0).permutation, "sorted on its own")],
    ids=["unit", "order"],
)
def test_a_whole_column_of_wrong_ages_is_one_warning(spoil, cause):
    cohort = case_control()
    cohort.samples["age"] = spoil(cohort.age)
    made = report(cohort)
    assert flags(made) == {}
    assert len(made.warnings) == 1
    assert cause in made.warnings[0]


def test_five_year_olds_are_not_judged_by_the_spread_of_newborns():
    sheet = pd.DataFrame({"age": [0.0] * 90 + [5.0] * 30})
    noise = np.random.default_rng(0).normal(0, 0.8, 120) * (sheet["age"] > 0)
    assert flags(report(simulate(sheet, noise))) == {}


def test_a_large_effect_is_no_mistake():
    sheet = pd.DataFrame({"age": np.linspace(20, 60, 80), "group": (["a"] * 9 + ["b"]) * 8})
    made = report(simulate(sheet, 20 * (sheet["group"] == "b")), test="group")
    assert flags(made) == {}
    assert made.tests["estimate"][0] == pytest.approx(20, abs=2)


def test_a_group_that_mostly_fails_is_kept_with_a_warning():
    cohort = case_control()
    cohort.samples["group"] = ["tumour"] * 6 + ["blood"] * 74
    cohort.betas.iloc[:6, 30:] = np.random.default_rng(0).random((6, cohort.betas.shape[1] - 30))
    cohort.betas.loc["S0", cohort.betas.columns[::2]] = np.nan
    made = report(cohort, test="group")
    assert len(flags(made)) == 6
    assert list(made.samples.query("not in_fits").index) == ["S0"]
    assert "5 of the 6 samples of group = tumour" in made.warnings[-1]


@pytest.mark.parametrize("genotypes", [False, True])
def test_a_duplicate_is_flagged_and_counted_once(genotypes):
    cohort = case_control(genotypes=genotypes)
    noise = np.random.default_rng(0).normal(0, 0.01, cohort.betas.shape[1])
    cohort.betas.loc["again"] = cohort.betas.loc["S10"] + noise
    cohort.samples.loc["again"] = cohort.samples.loc["S10"]
    made = report(cohort, test="group")
    assert flags(made) == {
        "S10": "duplicate: the same DNA as again",
        "again": "duplicate: the same DNA as S10",
    }
    assert "samples with the same DNA" in made.methods


@pytest.mark.parametrize("genotypes", [False, True])
def test_a_swap_between_people_of_one_age_is_found_by_their_dna(genotypes):
    cohort = trial(genotypes=genotypes)
    swap(cohort.betas, "S1", "S3")
    found = flags(report(cohort, person="person", visit="visit"))
    assert set(found) == {"S0", "S1", "S2", "S3"}


@pytest.mark.parametrize("with_column", [False, True])
def test_undeclared_repeats_are_noticed_and_allowed_for(with_column):
    cohort = trial()
    declared = report(cohort, test="arm", person="person").tests
    sheet = cohort.samples if with_column else cohort.samples.drop(columns="person")
    made = report(replace(cohort, samples=sheet), test="arm")
    assert flags(made) == {}
    assert "--person" in made.warnings[0]
    np.testing.assert_allclose(made.tests["p"], declared["p"])


def test_genotype_probes_that_were_filled_in_make_nobody_a_duplicate():
    cohort = case_control(genotypes=True)
    cohort.betas[list(genotype_probes())] = 0.5
    made = report(cohort, test="group")
    assert (flags(made), made.warnings) == ({}, [])


def test_real_infants_are_no_duplicates_and_a_second_platform_is_no_fault(blood):
    rows = np.random.default_rng(0).permutation(len(blood))[:200]
    made = make_report(blood.subset(blood.betas.index[rows]), clocks="blood")
    assert not any("duplicate" in reason for reason in flags(made).values())
    assert len(flags(made)) <= 10


def test_intervals_that_miss_suggest_calibration():
    sheet = pd.DataFrame({"age": np.linspace(20, 70, 40)})
    (warning,) = report(simulate(sheet, shift=4)).warnings
    assert "compendium calibrate" in warning
