import numpy as np
import pytest


def test_other_columns_keep_their_meaning(sheet):
    samples = sheet('id;BMI;code;died;Study;note\nS1;22,5;007;1;1;"a;\nb"\nS2;null;010;0;2;\n')[:2]
    np.testing.assert_equal(samples["BMI"].to_numpy(), [22.5, np.nan])
    assert (list(samples["code"]), list(samples["died"])) == (["007", "010"], [1, 0])
    assert (list(samples["study"]), samples["note"]["S1"]) == (["1", "2"], "a;\nb")


def test_group_and_control(sheet):
    text = "id,status\nS1,0\nS2,1\nS3,0\n"
    chosen = sheet(text, group_column="status", control="0", where={"group": "control"})
    assert list(chosen.index) == ["S1", "S3"]


def test_a_german_sheet(sheet):
    samples = sheet("Probe;Alter;Geschlecht\nS1;#NV;weiblich\nS2;3,5;Männlich\n")[:2]
    np.testing.assert_equal(samples["age"].to_numpy(), [np.nan, 3.5])
    assert list(samples["sex"]) == ["female", "male"]


@pytest.mark.parametrize("cells", [["+", "-", "-"], ["pos", "-", "++"], ["None", "mild", "severe"]])
def test_levels_that_look_like_gaps_are_kept(cells, with_column):
    assert list(with_column("CMV", cells).samples["CMV"]) == cells


def test_a_dash_among_numbers_is_a_gap_but_a_dose_below_detection_is_not(with_column):
    assert list(with_column("dose", ["1", "-", "2"]).samples["dose"].isna()) == [False, True, False]
    doses = with_column("dose", ["1", "<LOD", "2,5"]).samples["dose"]
    assert list(doses) == ["1", "<LOD", "2.5"]


@pytest.mark.parametrize(
    "cells", [["1,030.25", "22.5"], ["1.030,25", "22,5"], ["1\xa0030,25", "22,5"]]
)
def test_thousands_marks_beside_a_decimal_mark(cells, with_column):
    assert list(with_column("dose", cells).samples["dose"]) == [1030.25, 22.5]


def test_a_mark_that_could_be_either_stays_text(with_column):
    assert list(with_column("dose", ["1,030", "22"]).samples["dose"]) == ["1,030", "22"]
