import numpy as np
import pandas as pd
import pytest

from compendium import read_cohort
from compendium.reading.notes import Kind

# On 450K, the first is hardly methylated, and the others are.
LOW, HIGH = "cg00002719", ["cg22512670", "cg25410668", "cg16054275"]


@pytest.fixture
def betas():
    """Simulated betas, in which `coded` has its gaps as zeros, and `sound` has a true zero."""
    table = pd.DataFrame(0.4, ["coded", "sound"], [LOW, *HIGH, *(f"cg{n}" for n in range(60))])
    table.loc["coded", [LOW, *HIGH]] = table.loc["sound", LOW] = 0
    return table


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize("factor", [1, 100])
def test_impossible_zeros_are_gaps_and_are_counted(turned, factor, betas):
    cohort = read_cohort(betas.T * factor if turned else betas * factor)
    assert cohort.betas.isna().sum(axis=1).to_dict() == {"coded": 4, "sound": 0}
    assert cohort.notes_of(Kind.CHANGED)[0].startswith("Read 4 zeros as gaps")


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize(("sample", "is_gap"), [("coded", True), ("sound", False)])
def test_a_zero_is_judged_alike_whatever_else_is_read(turned, sample, is_gap, betas):
    alone = betas.loc[[sample]]
    assert read_cohort(alone.T if turned else alone, sites=[LOW]).betas[LOW].isna().item() == is_gap


def test_zeros_that_were_nudged_for_a_logit_are_judged_alike(betas):
    assert read_cohort(betas.clip(1e-6)).betas.isna().sum(axis=1).tolist() == [4, 0]


@pytest.mark.parametrize("nudge", [0, 1e-6])
def test_a_sequencers_zeros_stay(nudge, betas):
    betas.iloc[:, -10:] = 1
    assert read_cohort(betas.clip(nudge, 1 - nudge)).betas.notna().all(axis=None)


def test_a_panels_zeros_stay(betas):
    for panel in (betas.iloc[:, :8] * 100, betas.rename(columns="GENE_CpG{}".format)):
        assert read_cohort(panel).betas.notna().all(axis=None)


@pytest.mark.parametrize(("choice", "gaps"), [("keep", 0), ("gap", 5)])
def test_the_option_settles_it(choice, gaps, betas):
    assert read_cohort(betas, zeros=choice).betas.isna().sum().sum() == gaps


def test_zeros_planted_in_a_real_study_become_gaps(studies):
    betas = read_cohort(studies / "gse40279_clock_cpgs.csv.gz", zeros="keep").betas
    assert read_cohort(betas).betas.isna().any(axis=1).mean() < 0.01
    planted = np.random.default_rng(0).random(betas.shape) < 0.05
    assert read_cohort(betas.mask(planted, 0)).betas.isna().to_numpy()[planted].mean() > 0.99
