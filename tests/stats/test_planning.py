import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from compendium.errors import InputError
from compendium.stats.planning import errors_by_design, even_in_age

CROWDED = pd.Series(np.r_[np.linspace(20, 80, 60), np.full(300, 65), np.nan])


@given(st.integers(0, 1000))
def test_a_crowded_age_gets_no_more_than_its_share(seed):
    chosen = even_in_age(CROWDED, 30, np.random.default_rng(seed))
    assert chosen.is_unique
    assert np.abs(np.sort(CROWDED[chosen]) - np.arange(21, 80, 2)).max() < 2.1


@pytest.mark.parametrize("n", [9, 360])
def test_a_split_that_leaves_too_few_is_refused(n):
    with pytest.raises(InputError, match=f"train on {n} of 360"):
        even_in_age(CROWDED, n, np.random.default_rng(0))


def test_error_falls_with_people_and_with_sites(planted):
    errors = errors_by_design(*planted, [(13, 12), (100, 12), (100, 1), (300, 1), (100, 41)], 2)
    assert len(errors) == 3 * 2 * 3
    assert set(errors["method"]) == {"WKDE", "joint clock", "least squares"}
    means = errors.pivot_table("median_error", ["people", "sites"], "method")
    assert (means.loc[100, 12] < means.loc[13, 12]).all()
    assert (means.loc[100, 12] < means.loc[100, 1]).all()


def test_nothing_leaks_from_the_tested_people(planted):
    betas, age = planted
    errors = errors_by_design(betas.iloc[:, 12:], age, [(20, 15)], repeats=1)
    assert errors["median_error"].min() > 20
