from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from compendium import InputError
from compendium.models.wkde import maps as kde

GRID = np.arange(101.0)


def test_maps_equal_mass_kde2d(r_samples):
    betas, table = r_samples
    stored = np.loadtxt(Path(__file__).parents[2] / "reference/wkde_densities.csv", delimiter=",")
    maps = [
        kde.density_map(table["age"].to_numpy(), beta, GRID, "all") for beta in betas.to_numpy().T
    ]
    np.testing.assert_allclose(
        np.vstack([z[::5, ::5] for z in maps]), stored, rtol=1e-10, atol=1e-300
    )


@given(st.integers(0, 1000), st.integers(3, 60))
def test_a_density_has_unit_mass_on_a_wide_grid(seed, size):
    x, y = np.random.default_rng(seed).permuted(np.tile(np.linspace(0, 100, size), (2, 1)), axis=1)
    wide = np.arange(-300.0, 400, 2)
    assert kde.kde2d(x, y, wide, wide).sum() * 4 == pytest.approx(1)


@pytest.mark.parametrize(
    ("y", "message"), [([1, 2, np.nan, 4, 5], "no gaps"), ([7, 7, 7, 7, 7], "All 5 values equal 7")]
)
def test_refuses_what_r_refuses(y, message):
    with pytest.raises(InputError, match=message):
        kde.kde2d(np.arange(5.0), np.array(y, float), GRID, GRID)


def test_bins_give_fifteen_each_or_all_that_they_have():
    age = np.r_[np.repeat(np.arange(0, 90, 5.0), 40), 91, 97, 103]
    rows = kde.samples_for_maps(age, GRID, "bins", 15, np.random.default_rng(0))
    assert len(set(rows)) == len(rows)
    assert np.bincount(kde.age_bins(age[rows], GRID)).tolist() == [15] * 18 + [3]


def test_histogram_stops_at_85_and_divides_by_each_year():
    age = np.array([20, 20, 20, 50, 85, 86.0])
    rows = kde.samples_for_maps(age, GRID, "histogram", 15, None)
    assert rows.tolist() == [0, 1, 2, 3, 4]
    plain, divided = (
        kde.density_map(age[rows], age[rows] / 100, GRID, way) for way in ["all", "histogram"]
    )
    np.testing.assert_allclose(divided[[20, 50]], plain[[20, 50]] / [[3], [1]])
    assert not divided[86:].any()


def test_conditional_columns_sum_to_one(r_samples):
    betas, table = r_samples
    density = kde.density_map(
        table["age"].to_numpy(), betas["rising"].to_numpy(), GRID, "conditional"
    )
    np.testing.assert_allclose(density.sum(axis=1), 1)
