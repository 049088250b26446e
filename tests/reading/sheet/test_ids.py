import numpy as np
import pandas as pd
import pytest

from compendium import read_cohort
from compendium.reading.notes import Kind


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


def test_illuminas_sample_sheet(clean, write):
    text = "[Header]\nProject,Age\n[Data]\nSample_Name,Sentrix_ID,Sentrix_Position,Age\n"
    sheet = write(text + "a,2001,R02C01,20\nb,2001,R01C01,10\n")
    assert list(read_cohort(clean[:2].set_axis(["2001_R01C01", "2001_R02C01"]), sheet).age) == [
        10,
        20,
    ]


@pytest.mark.parametrize(
    ("ours", "theirs"), [("D1_CD4+", "D1_CD4-"), ("1_11", "11_1"), ("A 1", "A_1"), ("D1", "D1 CD4")]
)
def test_ids_that_differ_in_meaning_are_unmatched(ours, theirs, clean, refusal):
    table, ages = clean[:2].set_axis([ours, "S2"]), pd.DataFrame({"age": [1, 2]}, [theirs, "S2"])
    np.testing.assert_equal(read_cohort(table, ages).age.to_numpy(), [np.nan, 2])
    assert f"({ours})" in refusal(table, ages, unmatched="refuse")


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("a{}", "A{}"),
        ("X{}", "X{} genomic DNA from whole blood"),
        ("7786915023_R0{}C02", "Peripheral blood, 7786915023_R0{}C02"),
        ("GSM7{0}_7786915023_R0{0}C02", "7786915023_R0{}C02"),
    ],
)
def test_a_loose_match_is_made_and_reported(ours, theirs, clean):
    table = clean[:2].set_axis([ours.format(1), ours.format(2)])
    ages = pd.DataFrame({"title": [theirs.format(2), theirs.format(1)], "age": [20, 10]})
    cohort = read_cohort(table, ages)
    assert list(cohort.age) == [10, 20]
    assert f"{ours.format(1)} with {theirs.format(1)}" in cohort.notes_of(Kind.JOIN)[0]
