import numpy as np
import pandas as pd
import pytest

from compendium import read_cohort


@pytest.fixture
def sheet(clean, write):
    return lambda text, **options: read_cohort(clean, write(text, "s.csv"), **options).samples


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("Age", "2"),
        ("age (y)", "2,0"),
        ("Age_years", "2.0"),
        ("AgeYears", "2"),
        ("Alter (Jahre)", "2,0"),
        ("chronological age", " 2 "),
        ("age_months", "24"),
        ("Age (days)", "730.5"),
        ("age", "24 months"),
        ("age", "2y"),
        ("age;age unit", "24;Months"),
    ],
)
def test_age_in_years(name, cell, sheet):
    assert sheet(f"Visit list\n\nID;{name}\nS2;{cell}\n")["age"]["S2"] == 2


def test_other_ages_are_not_taken_for_age(clean, sheet, write):
    text = "id,DNAmAge,age acceleration,age at onset\nS1,50,2,30\n"
    assert sheet(text)["age"].isna().all()
    assert "age at onset" in read_cohort(clean, write(text)).notes[1]
    assert sheet(text, age_column="Age at onset")["age"]["S1"] == 30


def test_age_options(clean, sheet, write, refusal):
    assert "--age-unit" in refusal(clean, write("id,age\nS1,7305\n"))
    assert sheet("id,age\nS1,7305\n", age_unit="days")["age"]["S1"] == 20
    assert sheet("id,age\nS1,90+\n", age_column="none")["age"].isna().all()
    assert "Did you mean 'years'" in refusal(clean, write("id,years\nS1,7\n"), age_column="yeers")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,age_years,age_months\nS1,2,6\n", "any of 'age_years', 'age_months'"),
        ("id;age (days)\nS1;7.305\n", "--decimal"),
        ("id,age\n,months\nS1,24\n", "row of units (months)"),
        ("id,age\nS1,2\nS1,3\n", "different rows for the same sample: S1"),
        ("id,age\nT1,2\nT2,3\n", "ids of the matrix (S1, S2, S3 and 1 more)"),
        ("child,mother,age\nS1,S2,2\nS2,S1,3\n", "any of child, mother. Choose with --id-column"),
        ("id,age,sex\nS1,30,F\nS2,4", "(S2) has 2 cells, but the header has 3"),
        ("Sentrix_ID,Sentrix_Position\n2.01869E+11,R01C01\n", "Excel has rounded"),
        ("S1,3\nS2,4\n", "starts with sample S1"),
        ("id,age\nS1,3,5\nS2,4,5\n", "has 3 cells, but the header has 2"),
        ("id,age,age\nS1,2,3\n", "columns of the same name: age"),
    ],
)
def test_an_ambiguous_sheet_is_refused(text, cause, clean, write, refusal):
    assert cause in refusal(clean, write(text))


def test_sex(sheet):
    sexes = sheet("id,Gender\nS1,F\nS2,male\nS3,NA\nS4,unknown\n")["sex"]
    assert list(sexes.dropna()) == ["female", "male"]
    coded = sheet("id,q7\nS1,2\nS2,1\n", sex_column="q7", sex_codes="1=male, 2=female")
    assert list(coded["sex"].dropna()) == ["female", "male"]


def test_other_columns_keep_their_meaning(sheet):
    samples = sheet('id;BMI;code;died;Study;note\nS1;22,5;007;1;1;"a;\nb"\nS2;null;010;0;2;\n')[:2]
    np.testing.assert_equal(samples["BMI"].to_numpy(), [22.5, np.nan])
    assert (list(samples["code"]), list(samples["died"])) == (["007", "010"], [1, 0])
    assert (list(samples["study"]), samples["note"]["S1"]) == (["1", "2"], "a;\nb")


def test_group_and_control(sheet):
    text = "id,status\nS1,0\nS2,1\nS3,0\n"
    chosen = sheet(text, group_column="status", control="0", where={"group": "control"})
    assert list(chosen.index) == ["S1", "S3"]


def test_the_join_is_by_id_and_says_what_is_unmatched(clean, write, refusal):
    path = write("age,sample\n4,S4\n9,S9\n1,s1\n1,s1\n2,S2\n", "s.csv")
    cohort = read_cohort(clean, path)
    np.testing.assert_equal(cohort.age.to_numpy(), [1, 2, np.nan, 4])
    assert cohort.notes[1:] == (
        "Matched 1 ids to s.csv in spite of their spelling: S1 with s1.",
        "s.csv lacks 1 of 4 samples (S3); they are kept.",
        "s.csv has 1 more samples, which have no values.",
    )
    assert list(read_cohort(clean, path, unmatched="drop").betas.index) == ["S1", "S2", "S4"]
    assert "lacks 1 of 4 samples (S3)" in refusal(clean, path, unmatched="refuse")


def test_ids_that_r_changed(clean):
    table = clean.set_axis(["X1_R01", "X2_R01", "A.1", "A.2"])
    ages = pd.DataFrame({"age": [4, 3, 2, 1]}, ["A-2", "A-1", "2_R01", "1_R01"])
    assert read_cohort(table, ages).age.to_dict() == ages["age"].to_dict()


@pytest.mark.parametrize("spelling", ["{}", "X{}", "00{}"])
def test_numeric_ids_are_not_matched_to_row_numbers(spelling, clean, write, refusal):
    table = clean.set_axis([spelling.format(n) for n in (1, 2, 3, 4)]).T
    rows = "1,4,40\n2,3,30\n3,2,20\n4,1,10\n"
    assert list(read_cohort(table, write(",ID,age\n" + rows)).age) == [10, 20, 30, 40]
    sheet = write(",tube,age\n" + rows)
    assert "the column without a name, tube. Choose with --id-column" in refusal(table, sheet)
    assert list(read_cohort(table, sheet, id_column="tube").age) == [10, 20, 30, 40]


@pytest.mark.parametrize(
    "text",
    [
        "Slide,Array,age\n7,R02,20\n7,R01,10\n",
        "SentrixBarcode_A,SentrixPosition_A,age\n7,R02,20\n7,R01,10\n",
        "Basename,age\nidat/7_R02,20\nC:\\idat\\7_R01,10\n",
    ],
)
def test_arrays_as_minfi_names_them(text, clean, write):
    assert list(read_cohort(clean[:2].set_axis(["7_R01", "7_R02"]), write(text)).age) == [10, 20]


def test_samples_named_after_geos_idat_files(clean, write):
    table = clean[:2].set_axis(["GSM1_7_R01", "GSM12_7_R02"])
    assert list(read_cohort(table, write("id,age\nGSM12,20\nGSM1,10\n")).age) == [10, 20]


def test_a_german_sheet(sheet):
    samples = sheet("Probe;Alter;Geschlecht\nS1;#NV;weiblich\nS2;3,5;Männlich\n")[:2]
    np.testing.assert_equal(samples["age"].to_numpy(), [np.nan, 3.5])
    assert list(samples["sex"]) == ["female", "male"]


def test_a_sheet_without_ages_says_so(clean, write):
    assert (
        "Found no ages in s.csv" in read_cohort(clean, write("id,edad\nS1,3\n", "s.csv")).notes[1]
    )


def test_illuminas_sample_sheet(clean, write):
    text = "[Header]\nProject,Age\n[Data]\nSample_Name,Sentrix_ID,Sentrix_Position,Age\n"
    sheet = write(text + "a,2001,R02C01,20\nb,2001,R01C01,10\n")
    assert list(read_cohort(clean[:2].set_axis(["2001_R01C01", "2001_R02C01"]), sheet).age) == [
        10,
        20,
    ]


def test_the_sheet_counts_over_the_matrix(clean, write):
    cohort = read_cohort(clean.assign(age=50), write("id,age\nS1,20\nS2,\n"))
    assert list(cohort.age) == [20, 50, 50, 50]
    assert "for 1 samples whose age in the matrix differs" in "".join(cohort.notes)


def test_samples_are_chosen_by_sex_as_the_sheet_spelt_it(clean):
    table = clean.assign(sex=list("FMFM"))
    assert list(read_cohort(table, where={"sex": "F"}).samples.index) == ["S1", "S3"]
