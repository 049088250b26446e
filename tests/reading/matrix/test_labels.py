import numpy as np
import pandas as pd
import pytest

from compendium import read_cohort
from compendium.reading.notes import Kind


def test_annotation_columns_are_not_samples(clean, write, same):
    cohort = read_cohort(write(clean.T.assign(CHR=1, MAPINFO=5e6, note="A,B").to_csv()))
    same(cohort)
    assert "Left out columns that are not samples: CHR, MAPINFO, note." in cohort.notes


def test_a_covariate_of_a_panel_is_not_a_cpg(clean):
    panel = (clean * 100).set_axis([f"GENE_{n}" for n in range(6)], axis=1)
    panel = panel.assign(age=30, BMI=22.5, CD4T=0.2, score=[1, 2, 3, 4], CRP=2.5, ASPA=2.5)
    panel[["glucose", "Length (cm)", "Vitamin B12 (ng/l)"]] = 5.5
    for table in (panel, panel.T):
        assert list(read_cohort(table).betas.columns[6:]) == ["ASPA"]
        assert list(read_cohort(table).samples["glucose"]) == [5.5] * 4
        assert list(read_cohort(table, not_cpgs="aspa").samples["ASPA"]) == [2.5] * 4


@pytest.mark.parametrize(
    "genes",
    [
        ["Prima1", "Hsf4", "Kcns1", "Aspa", "Wnt", "ELOVL2"],
        ["ELOVL2", "FHL2", "C1orf132", "ASPA promoter", "EDARADD (percent)", "miR29B2"],
    ],
)
def test_genes_are_not_taken_for_words(genes, clean):
    assert list(read_cohort(clean.set_axis(genes, axis=1).assign(age=2)).betas) == genes


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize("added", [["SD"], ["Mean", "SD", "Min", "Max"], ["St. Dev.", "SEM"]])
def test_a_spreadsheets_statistics_are_not_samples(added, turned, clean, write, same):
    table = pd.concat([clean, pd.DataFrame(0.1, added, clean.columns)])
    same(read_cohort(write((table.T if turned else table).to_csv())))


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize("ids", [["Bella", "Max", "JK", "SD"], ["Max"], ["SE", "SD"]])
def test_samples_may_be_called_max_or_sd(ids, turned, clean):
    table = clean[: len(ids)].set_axis(ids)
    assert list(read_cohort(table.T if turned else table).betas.index) == ids


def test_a_panel_may_mix_kinds_of_name(write):
    path = write("ASPA,Age,ELOVL2_CpG1,ELOVL2_CpG2,FHL2\n30,45,20,3,4\n40,50,25,5,6\n")
    assert list(read_cohort(path).betas) == ["ASPA", "ELOVL2_CpG1", "ELOVL2_CpG2", "FHL2"]


@pytest.mark.parametrize(
    "name",
    ["mean_controls", "intercept", "qval", "rowMeans", "deltaBeta", "call_rate", "MAF", "p"],
)
def test_a_statistic_among_the_samples_is_left_out_and_named(name, clean, same):
    same(cohort := read_cohort(clean.T.assign(**{name: 0.3})))
    assert name in cohort.notes_of(Kind.LEFT_OUT)[0]


def test_one_letter_among_numbered_samples_is_a_sample(clean):
    assert len(read_cohort(clean.T.assign(B=0.3))) == 5
    assert len(read_cohort(clean.T.assign(logFC=0.1, t=0.2, B=0.3))) == 4


@pytest.mark.parametrize("name", ["Unnamed: 5", "...6", "X", "Notes"])
def test_an_empty_column_is_no_sample(name, clean, write, same):
    same(read_cohort(write(clean.T.assign(**{name: np.nan}).to_csv())))


def test_a_failed_sample_and_a_failed_probe_are_kept(clean):
    table = clean.assign(cg9=np.nan).T.assign(S5=np.nan)
    assert read_cohort(table).betas.shape == read_cohort(table.T).betas.shape == (5, 7)


@pytest.mark.parametrize("turned", [False, True])
def test_control_probes_are_neither_cpgs_nor_facts(turned, clean, same):
    table = clean.assign(ctl_10627500=0.4, ctl_21630339_Biotin=0.2)
    same(cohort := read_cohort(table.T if turned else table))
    assert list(cohort.samples) == ["age", "sex", "study"]
