import numpy as np
import pytest

from compendium import load_clock, read_cohort
from compendium.clocks.load import load_clocks
from compendium.clocks.several import predict_clocks
from compendium.models.linear import AverageClock

ADULTS = np.random.default_rng(1).uniform(20, 80, 30)
CHILDREN = np.linspace(2, 12, 30)


def cautions_of(cohort, clocks="hannum"):
    found = predict_clocks(load_clocks(clocks), cohort).cautions
    return {caution.kind: caution for caution in found}


def test_a_clean_cohort_gets_no_caution(people):
    assert cautions_of(people(ADULTS, tissue="Whole_Blood")) == {}


@pytest.mark.parametrize(("unit", "per_year"), [("months", 12), ("weeks", 52), ("days", 365)])
@pytest.mark.parametrize("ages", [ADULTS, CHILDREN], ids=["adults", "children"])
def test_ages_in_another_unit_get_one_warning_that_names_it(people, ages, unit, per_year):
    found = cautions_of(people(ages, age=ages * per_year))
    assert list(found) == ["age_unit"]
    assert f"--age-unit {unit}" in found["age_unit"].text


@pytest.mark.parametrize("spoil", [np.sort, np.flip, lambda ages: np.roll(ages, 1)])
def test_ages_out_of_order_get_one_warning(people, spoil):
    assert list(cautions_of(people(ADULTS, age=spoil(ADULTS)))) == ["age_order"]


def test_two_swapped_pairs_are_not_taken_for_a_shuffled_column(people):
    ages = np.linspace(20, 80, 14)
    swapped = ages[[13, 12, *range(2, 12), 1, 0]]
    assert cautions_of(people(ages, age=swapped)) == {}


@pytest.mark.parametrize(
    ("clock", "kinds"), [("phenoage", {"age_order", "terms"}), ("weidner", {"caveat"})]
)
def test_only_a_clock_that_follows_age_closely_doubts_the_sheet(people, clock, kinds):
    cohort = people(np.full(30, 40), clocks=[clock], age=ADULTS)
    assert set(cautions_of(cohort, clock)) == kinds


def test_children_whom_phenoage_misses_are_outside_its_ages_and_no_fault_of_the_sheet(people):
    cohort = people(np.full(30, 40), clocks=["phenoage"], age=CHILDREN / 4)
    assert set(cautions_of(cohort, "phenoage")) == {"age_range", "terms"}


def test_people_of_one_age_are_not_taken_for_shuffled(people):
    assert cautions_of(people(np.linspace(68, 72, 30), age=np.linspace(72, 68, 30))) == {}


def test_ages_that_are_all_far_off_are_said_to_be(people):
    assert list(cautions_of(people(ADULTS, age=ADULTS / 10))) == ["age_offset"]


@pytest.mark.parametrize("age", [450, 999, -9])
def test_an_impossible_age_is_named(people, age):
    cohort = people(ADULTS, age=[age, *ADULTS[1:]])
    found = predict_clocks(load_clocks("hannum"), cohort)
    assert [caution.kind for caution in found.cautions] == ["impossible_age"]
    assert f"S0 ({age})" in found.cautions[0].text
    assert found.tables["hannum"]["note"].str.contains("impossible").tolist()[:2] == [True, False]


def test_a_users_own_clock_may_be_for_animals_that_outlive_us(people):
    whales = people(ADULTS, age=ADULTS * 2.5)
    clock = AverageClock(10).fit(whales.betas, whales.age)
    assert predict_clocks({"whales": clock}, whales).cautions == []


def test_children_are_outside_an_adult_clock_with_or_without_stated_ages(people):
    assert "19 to 101, which 30 of 30" in cautions_of(people(CHILDREN))["age_range"].text
    notes = load_clock("hannum").predict_table(people(CHILDREN[5:20]).betas)["note"]
    assert notes.str.contains("outside the clock's ages").all()


@pytest.mark.parametrize(
    ("column", "tissue", "noted"),
    [
        ("tissue", "saliva", True),
        ("Tissue Type", "Liver", True),
        ("tissue", "PBMC", False),
        ("tissue", "buffy coat", False),
        ("tissue", "peripheral blood leukocytes", False),
        ("tissue", "unknown", False),
        ("tissue", 2, False),
        ("Sample_Type", "Buccal swab", True),
        ("sample_type", "Primary Tumor", True),
        ("source_name_ch1", "liver_donor 3", True),
        ("source_name_ch1", "genomic DNA from whole blood", False),
        ("sample type", "control", False),
        ("source", "Liverpool", False),
    ],
)
def test_another_tissue_is_noted_for_the_clocks_that_are_not_for_it(people, column, tissue, noted):
    cohort = people(ADULTS, clocks=["horvath"], **{column: tissue})
    tables = predict_clocks(load_clocks("hannum,horvath"), cohort).tables
    assert tables["hannum"]["note"].str.contains("but the clock is for blood").all() == noted
    assert not tables["horvath"]["note"].str.contains("but the clock is for").any()


def test_normalisation_and_terms_are_said_once_for_the_clocks_concerned(people):
    clocks = ["horvath", "phenoage", "dnamtl"]
    found = cautions_of(people(ADULTS, clocks=clocks), ["hannum", *clocks])
    assert found["not_normalised"].clocks == ("horvath",)
    assert found["terms"].clocks == ("phenoage", "dnamtl")


def test_a_mean_and_a_mixture_of_other_samples_are_found(people):
    cohort = people(ADULTS)
    cohort.betas.loc["S0"] = cohort.betas.mean()
    cohort.betas.loc["S1"] = cohort.betas.loc[["S2", "S3"]].mean()
    cohort.betas.loc["S4"] = cohort.betas.loc["S5"]
    assert sorted(cautions_of(cohort)["blend"].samples) == ["S0", "S1"]


def test_a_clock_no_better_than_guessing_says_so_however_it_is_used(people):
    cohort = people(ADULTS)
    clock = AverageClock(10).fit(cohort.betas, cohort.age)
    clock.training_["no_better_than_guessing"] = True
    found = predict_clocks({"ours": clock}, cohort)
    assert [caution.kind for caution in found.cautions] == ["no_skill"]
    assert found.tables["ours"]["note"].str.contains("no better than guessing").all()
    with pytest.warns(UserWarning, match="no better than guessing"):
        clock.predict(cohort.betas)


@pytest.mark.parametrize("study", ["GSE36054", "GSE41169", "GSE73103", "GSE103657", "GSE154566"])
def test_clean_real_studies_get_few_notes_and_no_doubt_about_their_ages(studies, study):
    path = studies / f"geo/series/GSE207nnn/GSE207605/suppl/GSE207605_{study}.csv.gz"
    found = predict_clocks(load_clocks("blood,wkde"), read_cohort(path))
    assert [caution.kind for caution in found.cautions] == ["trained_on"]
    assert (found.wide()["note"] != "").mean() < 0.03
