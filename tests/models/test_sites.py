import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from compendium import InputError
from compendium.models.sites import age_correlations, choose_sites, follows_age, variances


@given(st.integers(0, 1000), st.sampled_from(["pearson", "spearman"]))
def test_correlations_equal_pandas_with_gaps_and_ties(seed, method):
    rng = np.random.default_rng(seed)
    betas = pd.DataFrame(rng.random((30, 4)).round(1)).mask(rng.random((30, 4)) < 0.2)
    age = pd.Series(rng.integers(0, 20, 30))
    np.testing.assert_allclose(
        age_correlations(betas, age, method), betas.corrwith(age, method=method), atol=1e-12
    )


def test_a_threshold_keeps_exactly_the_planted_cpgs(planted):
    betas, age = planted
    assert set(choose_sites(betas, age, min_r2=0.7).index) == set(betas.columns[:12])


def test_spearman_prefers_a_curve_that_pearson_does_not(planted):
    betas, age = planted
    betas = betas.assign(curved=1 - np.exp(-age / 10))
    assert choose_sites(betas, age, 1, correlation="spearman").index[0] == "curved"
    assert choose_sites(betas, age, 1).index[0] != "curved"


def test_sex_snp_constant_and_mostly_absent_probes_are_left_out(planted):
    betas, age = planted
    perfect = age / 100
    tempting = {"cg25813447": perfect, "rs939290": perfect, "sparse": perfect[:100], "flat": 0.3}
    assert set(choose_sites(betas.assign(**tempting), age, None).index) == set(betas.columns)


def test_an_empty_choice_names_the_best_cpg(planted):
    betas, age = planted
    with pytest.raises(InputError, match=r"No CpG has R² above 0.7; the best, cg9\d+, has 0.0"):
        choose_sites(betas.iloc[:, 12:], age, min_r2=0.7)


def test_shuffled_ages_seldom_pass_for_a_signal(planted):
    betas, age = planted
    rng = np.random.default_rng(0)
    assert follows_age(betas, age.mask(age > 80).to_numpy(), 1_000_000)
    assert 1 <= sum(follows_age(betas, rng.permutation(age), 40) for _ in range(200)) <= 20


def test_variances_in_blocks_equal_those_of_pandas(planted, monkeypatch):
    monkeypatch.setattr("compendium.cohorts.column_slices._BLOCK_CELLS", 3000)
    betas = planted[0].mask(planted[0] > 0.7)
    pd.testing.assert_series_equal(variances(betas), betas.var())
