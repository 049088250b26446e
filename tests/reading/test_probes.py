import numpy as np
import pandas as pd
import pytest
from fixtures.real import require

from compendium.reading.probes import is_sex_or_snp, is_usable, is_whole_array


@pytest.mark.parametrize(
    "probe",
    [
        "cg02696431",
        "cg00010193",
        "cg02696431_TC21",
        "ch.X.1002740R",
        "rs10796216",
        "nv-GRCh38-chr1-1-1-A-C_BC11",
    ],
)
def test_probes_that_follow_sex_or_genotype_are_marked(probe):
    assert list(is_sex_or_snp([probe, "cg16867657", "ELOVL2_CpG5", 7])) == [True] + [False] * 3


@pytest.mark.parametrize(
    ("file", "layout"),
    [
        ("idat/manifest_450k.csv.gz", {"skiprows": 7, "usecols": ["Name", "CHR"]}),
        ("probes/epic.csv.gz", {}),
        ("probes/epic_v2.csv.gz", {}),
    ],
)
def test_every_real_probe_on_x_or_y_is_marked_and_no_autosomal_one(file, layout, studies):
    require(studies, file)
    chromosome = pd.read_csv(studies / file, index_col=0, dtype=str, **layout).iloc[:, 0]
    assert is_sex_or_snp(chromosome.index[chromosome.isin(["X", "Y"])]).all()
    autosomal = chromosome.index[chromosome.isin(map(str, range(1, 23)))][::10]
    assert not is_sex_or_snp(autosomal[~autosomal.str.startswith("rs")]).any()


def test_a_usable_cpg_is_judged_in_each_training_set():
    sites = ["cg16867657", "cg06639320", "cg02696431"]
    assert list(is_usable(sites, [8, 7, 10], 10)) == [True, False, False]
    usable = is_usable(sites, np.array([[8, 7, 10], [2, 3, 6]]), np.array([[10], [6]]), share=0.5)
    assert usable.tolist() == [[True, True, False], [False, True, False]]


def test_a_whole_27k_array_is_not_a_whole_450k_array():
    assert is_whole_array(27_578, "27K")
    assert not is_whole_array(27_578)
    assert is_whole_array(865_918)
