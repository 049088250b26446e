import numpy as np
import pandas as pd
import pytest

from compendium.arrays.signals import intensity_check, sex_from_signals, signal_problems
from compendium.errors import InputError
from compendium.reading.probes import sex_chromosomes


def signals(*log_medians):
    return pd.DataFrame(np.outer(2.0 ** np.array(log_medians), [0.1, 1, 30]))


def test_fails_dim_arrays_and_those_off_the_line():
    methylated, unmethylated = signals(12, 10.2, 12, 12), signals(11.7, 10.5, 12.2, 11.2)
    table = intensity_check(methylated, unmethylated[::-1])
    assert list(table["passes"]) == [True, False, False, False]
    assert table["gap"][0] == pytest.approx(11.7 - 11.72630592)
    assert intensity_check(methylated, unmethylated, 10, 0.6)["passes"].all()


def test_a_dim_y_chromosome_is_female():
    chromosome = sex_chromosomes()
    bright = chromosome.map({"X": 4000.0, "Y": 3000.0})
    half = pd.DataFrame(
        [bright, bright.mask(chromosome == "Y", 200), bright.mask(chromosome == "Y")]
    )
    half.index = ["man", "woman", "masked"]
    assert sex_from_signals(half, half)["sex"].dropna().to_dict() == {
        "man": "male",
        "woman": "female",
    }
    assert sex_from_signals(half, half, cutoff=-5)["sex"]["woman"] == "male"


def test_refuses_logs_unpaired_tables_and_no_sex_probes():
    good = signals(12, 12)
    with pytest.raises(InputError, match="too small to be signals"):
        intensity_check(np.log2(good), np.log2(good))
    with pytest.raises(InputError, match="Only one of the two tables of signals has 1"):
        intensity_check(good, good[:1])
    with pytest.raises(InputError, match="10 probes on X, but the signals have 0"):
        sex_from_signals(good, good)


def checked(log_methylated, passes, failed=0.001):
    columns = {"log_methylated": log_methylated, "failed_probes": failed}
    return signal_problems(pd.DataFrame(columns | {"intensity_passes": passes})).tolist()


def test_each_bad_array_gets_its_gravest_problem():
    problems = checked(
        [12, 12, 10, 9, 12, 12], [True, False, False, None, True, True], [0, 0, 0, 0.4, 0, 0]
    )
    assert [text.split()[-1] for text in problems if text] == ["array", "dim", "failed"]
    assert problems[0] == ""
    assert problems[3] == "40% of its probes failed"


def test_a_tissue_off_the_line_or_a_cohort_without_signals_singles_out_nobody():
    assert checked([12, 12, 10], [False] * 3) == ["", "", "the array is dim"]
    assert checked([9, 9], [None, None]) == ["", ""]
    assert signal_problems(pd.DataFrame({"age": [1]})).tolist() == [""]
