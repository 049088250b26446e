import numpy as np
import pandas as pd
import pytest

from compendium import read_cohort


def m_values(betas):
    return np.log2(betas / (1 - betas))


@pytest.mark.parametrize(("convert", "word"), [(lambda b: b * 100, "percent"), (m_values, "M-val")])
def test_other_scales_become_fractions(convert, word, clean, same):
    cohort = read_cohort(convert(clean))
    same(cohort)
    assert word in cohort.notes[0]


@pytest.mark.parametrize("turned", [False, True])
def test_the_scale_does_not_depend_on_the_cpgs_wanted(turned, clean):
    table = (clean * 100).assign(cg9=0.5)
    assert read_cohort(table.T if turned else table, sites=["cg9"]).betas["cg9"].eq(0.005).all()


def test_small_positive_values_could_be_either(clean, refusal):
    assert "percentages or M-values. Say which with --scale" in refusal(clean * 6)
    assert np.allclose(read_cohort(clean * 6, scale="percent").betas, clean * 0.06)
    assert np.allclose(m_values(read_cohort(clean * 6, scale="m-value").betas), clean * 6)


@pytest.mark.parametrize("convert", [lambda b: b * 100, lambda b: 4 * m_values(b)])
def test_the_scale_is_never_guessed_per_sample(convert, clean, refusal):
    mixed = pd.concat([convert(clean[:3]), clean[3:]])
    assert "S4 look like fractions" in refusal(mixed)
    assert "S4 look like fractions" in refusal(mixed.T)


@pytest.mark.parametrize("code", [-9, -1, 999, np.inf])
def test_a_code_for_a_gap_does_not_change_the_scale(code, clean, refusal):
    table = clean.copy()
    table.iloc[1, :3] = code
    assert f"sample S2 has {code:g} at cg00000000" in refusal(table)
    assert read_cohort(table, out_of_range="gap").betas.count().sum() == 21
    assert read_cohort(table, out_of_range="clip").betas.iloc[1, 0] == (code > 0)


def test_slight_overshoot_is_clipped(clean, refusal):
    cohort = read_cohort(clean.assign(cg9=1.02))
    assert cohort.betas["cg9"].eq(1).all()
    assert "Clipped 4 values that lay outside the scale." in cohort.notes
    assert "1.02" in refusal(clean.assign(cg9=1.02), out_of_range="refuse")


def test_values_that_are_not_methylation(clean, refusal):
    assert "like signals or counts" in refusal(clean * 9000)
    assert "centred on zero" in refusal((clean - clean.mean()) / clean.std())


def test_percentages_that_are_mostly_zero(write):
    rows = "a,100,0,0,0\nb,0,0,0,0\nc,0,50,0,0\n"
    betas = read_cohort(write(f"id,G_CpG1,G_CpG2,G_CpG3,G_CpG4\n{rows}")).betas
    assert list(betas.max()) == [1, 0.5, 0, 0]


def test_a_pyrosequencers_export(write):
    header = "Well,Assay,Sample ID,Note,Meth. (%)1,Quality1,Warn1,Meth. (%)2,Quality2,Warn2"
    rows = "A1,GENE1,S1,,3,Passed,,5,Passed,\nA2,GENE1,S2,,4,Passed,,6,Passed,"
    betas = read_cohort(write(f"{header}\n{rows}\n")).betas
    assert betas.T.to_dict("list") == {"S1": [0.03, 0.05], "S2": [0.04, 0.06]}


def test_fractions_under_a_per_cent_sign_stay_fractions(clean):
    table = clean.set_axis([f"G_CpG{number} (%)" for number in range(6)], axis=1)
    np.testing.assert_equal(read_cohort(table).betas.to_numpy(), clean.to_numpy())


def test_logits_are_not_taken_for_m_values(clean, write, refusal, same):
    path = write(np.log(clean / (1 - clean)).to_csv(), "logit_meth.csv")
    assert "--scale m-value|logit" in refusal(path)
    same(read_cohort(path, scale="logit"))


def test_minus_one_among_percentages_is_a_code_and_no_overshoot(clean, refusal):
    assert "has -1 at cg9" in refusal((clean * 100).assign(cg9=-1))
    assert read_cohort((clean * 100).assign(cg9=-0.7)).betas["cg9"].eq(0).all()
