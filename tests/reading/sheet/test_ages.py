import numpy as np
import pytest

from compendium import read_cohort
from compendium.reading.notes import Kind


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


def test_a_sheet_without_ages_says_so(clean, write):
    assert "Found no ages in s.csv" in read_cohort(clean, write("id,vek\nS1,3\n", "s.csv")).notes[1]


def test_ages_as_parents_and_clinics_write_them(with_column):
    cells = ["12y 3m", "4y2m", "3 years, 6 months", "Newborn"]
    assert list(with_column("age", cells).age) == pytest.approx([12.25, 4 + 1 / 6, 3.5, 0])
    assert list(with_column("age", ["30 y.o.", "40yo", "50 years old"]).age) == [30, 40, 50]


@pytest.mark.parametrize("cell", ["<1", ">90", "90+", "30-39", "40s", "1990-01-02", "999", "-9"])
def test_what_is_no_exact_age_is_a_gap_with_a_note(cell, with_column):
    cohort = with_column("age", [cell, "40"])
    np.testing.assert_equal(cohort.age.to_numpy(), [np.nan, 40])
    (note,) = cohort.notes_of(Kind.UNKNOWN)
    assert f"'{cell}'" in note and "S1" in note


@pytest.mark.parametrize(
    "name",
    [
        "Age at sample collection (years)",
        "age_years_at_collection",
        "AgeAtDraw",
        "age at examination",
        "age_blood",
        "age (years):ch1",
        "edad",
    ],
)
def test_names_for_the_age_at_sampling(name, with_column):
    assert list(with_column(name, [31, 32]).age) == [31, 32]


@pytest.mark.parametrize("name", ["age at diagnosis", "maternal age", "age at death", "age_m"])
def test_an_age_of_something_else_is_offered_and_not_taken(name, with_column):
    cohort = with_column(name, [31, 32])
    assert cohort.age.isna().all()
    assert name in cohort.notes_of(Kind.UNKNOWN)[0]


@pytest.mark.parametrize(
    "name", ["age_ind", "Alter_Kind", "age_dad", "age at week 12", "age_w2", "age_on_day_of_draw"]
)
def test_the_end_of_a_word_or_a_visit_is_no_unit(name, with_column):
    assert list(with_column(name, [31, 32], age_column=name).age) == [31, 32]


def test_an_age_that_no_person_reaches_is_doubted(with_column):
    cohort = with_column("age", [450, 40], age_unit="years")
    assert list(cohort.age) == [450, 40]
    assert "S1" in cohort.notes_of(Kind.DOUBT)[0]


def test_a_column_in_months_is_refused_without_its_unit(clean, write, refusal):
    assert "--age-unit" in refusal(clean, write("id,age\nS1,60\nS2,96\nS3,130\nS4,150\n"))
