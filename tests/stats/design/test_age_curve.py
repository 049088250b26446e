import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from compendium.stats.design.age_curve import age_curve, spline_df


def misfit(values, age):
    matrix = np.c_[np.ones(len(age)), age_curve(age, age, len(age))]
    return np.abs(values - matrix @ np.linalg.lstsq(matrix, values)[0]).max()


def test_the_curve_grows_with_the_study_within_its_limits():
    sizes = [5, 25, 40, 224, 225, 900, 100_000]
    assert [spline_df(size) for size in sizes] == [1, 2, 4, 4, 5, 10, 20]


@pytest.mark.parametrize(("youngest", "columns"), [(0, 5), (-0.5, 5), (18, 4), (-40, 4)])
def test_only_ages_that_reach_into_childhood_get_a_logarithm(youngest, columns):
    age = np.linspace(youngest, 80, 100)
    assert age_curve(age, age, 100).shape == (100, columns)


def test_the_rush_of_infancy_is_followed():
    age = np.linspace(0, 80, 100)
    state, as_adults = 20 * np.sqrt(age + 0.77), age + 100
    assert misfit(state, age) < misfit(state, as_adults) / 4


@given(st.lists(st.integers(0, 100), min_size=3, max_size=80))
def test_a_straight_line_is_fitted_however_the_ages_tie(ages):
    age = np.array(ages, float)
    assert misfit(3 * age + 1, age) < 1e-6
