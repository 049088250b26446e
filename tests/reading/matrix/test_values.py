import numpy as np
import pandas as pd
import pytest

from compendium import read_cohort


@pytest.mark.parametrize(
    "names", ["S Unmethylated Signal;S Methylated signal", "S.Signal_A;S.Signal_B"]
)
def test_signals(names, write, refusal):
    path = write(f"ID_REF;{names}\ncg1;900;3000\ncg2;0;0\n")
    np.testing.assert_equal(read_cohort(path).betas.loc["S"].to_numpy(), [0.75, np.nan])
    assert read_cohort(path, signal_offset="0").betas.iloc[0, 0] == pytest.approx(3000 / 3900)
    path = write(f"ID_REF;{names}\ncg1;900;3,000\n")
    assert "--decimal" in refusal(path)
    assert read_cohort(path, decimal="point").betas.iloc[0, 0] == 0.75


def pairs(first, second, names):
    """Put two tables of samples × CpGs side by side, with CpGs in rows."""
    parts = zip((first, second), names.split(";"), strict=True)
    return pd.concat([part.T.rename(columns=name.format) for part, name in parts], axis=1)


@pytest.mark.parametrize(
    "names",
    [
        "{}_meth;{}_unmeth",
        "{}.methylated;{}.unmethylated",
        "{}_count_methylated;{}_count_unmethylated",
        "{}_M;{}_U",
        "M_{};U_{}",
        "{}_Nmod;{}_Ncanonical",
    ],
)
def test_read_counts_get_no_offset(names, clean, same):
    counts = (clean * 1000).round()
    same(read_cohort(pairs(counts, 1000 - counts, names)))


def test_percentages_of_both_kinds_get_no_offset(clean, same):
    same(read_cohort(pairs(clean * 100, 100 - clean * 100, "{}_meth;{}_unmeth")))


@pytest.mark.parametrize("names", ["{}_meth;{}_cov", "{}_meth;{}_total"])
@pytest.mark.parametrize(("factor", "coverage"), [(1000, 1000), (1, 30), (100, 30)])
def test_a_count_or_a_share_beside_its_coverage(names, factor, coverage, clean, same):
    same(read_cohort(pairs((clean * factor).round(3), clean * 0 + coverage, names)))


def test_a_value_without_reads_is_a_gap(write):
    cohort = read_cohort(write("id,S1,S1_cov\ncg1,0,0\ncg2,0.5,8\n"))
    np.testing.assert_equal(cohort.betas.loc["S1"].to_numpy(), [np.nan, 0.5])


@pytest.mark.parametrize(
    "names",
    [
        "{}Methylated;{}Unmethylated",
        "{}SignalB;{}SignalA",
        "{}_methylated_signal_intensity;{}_unmethylated_signal_intensity",
        "{}_M;{}_U",
    ],
)
def test_an_arrays_signals_get_illuminas_offset(names, clean, same):
    signals = (clean * 9000).round()
    same(read_cohort(pairs(signals, 8900 - signals, names)))


def test_samples_with_betas_and_no_signals_are_kept(write):
    header = "ID_REF,SAMPLE 1,1.Signal_A,1.Signal_B,1.Detection Pval,SAMPLE 2,SAMPLE 3"
    cohort = read_cohort(write(f"{header}\ncg1,0.1,5640.0,2390.0,0,0.2,0.3\n"))
    assert cohort.betas["cg1"].to_dict() == {"SAMPLE 1": 0.1, "SAMPLE 2": 0.2, "SAMPLE 3": 0.3}


def test_a_sample_with_one_signal_is_refused(write, refusal):
    path = write("id,S1 Methylated Signal,S1 Unmethylated Signal,S2 Methylated Signal\ncg1,9,9,9\n")
    assert "lacks the unmethylated column of S2" in refusal(path)


@pytest.mark.parametrize(("cell", "decimal"), [("3,000.0", "point"), ("3.000,0", "comma")])
def test_signals_with_thousands_marks(cell, decimal, write, refusal):
    path = write(f"id;S.Signal_A;S.Signal_B\ncg1;900;{cell}\n")
    assert "--decimal" in refusal(path)
    assert read_cohort(path, decimal=decimal).betas.iloc[0, 0] == 0.75
