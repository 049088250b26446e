from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from compendium import InputError
from compendium.stats.reliability import reliability

REFERENCE = Path(__file__).parents[1] / "reference/trials"


@pytest.fixture(scope="module")
def runs():
    return pd.read_csv(REFERENCE / "samples.csv").query("visit == 'pre'")


def test_equals_r(runs):
    expected = pd.read_csv(REFERENCE / "icc.csv").iloc[0]
    found = pd.Series(reliability(runs["score"], runs["person"])._asdict())
    np.testing.assert_allclose(found[expected.index], expected, rtol=1e-9)


@pytest.mark.parametrize("icc", [0, 0.8])
def test_limits_cover_the_truth_with_unequal_repeats(icc):
    rng = np.random.default_rng(0)
    person = pd.Series(np.repeat(np.arange(30), rng.integers(1, 5, 30)))
    covered = []
    for _ in range(200):
        own = rng.normal(0, np.sqrt(icc), 30)[person]
        found = reliability(pd.Series(rng.normal(own, np.sqrt(1 - icc))), person)
        covered.append(found.low < icc < found.high)
    assert 0.91 <= np.mean(covered) <= 0.99


@given(st.floats(0.01, 100), st.floats(-100, 100), st.integers(0, 100))
def test_neither_the_scale_nor_the_order_matters(runs, scale, shift, seed):
    changed = (scale * runs["score"] + shift).sample(frac=1, random_state=seed)
    expected = reliability(runs["score"], runs["person"]).icc
    assert reliability(changed, runs["person"]).icc == pytest.approx(expected)


def test_perfect_copies_agree_perfectly():
    found = reliability(pd.Series([1.0, 1, 2, 2, 4, 4, 9]), pd.Series(list("aabbccd")))
    assert found == (3, 1, 1, 1, 0, 0)


def test_refuses_too_few_repeats():
    with pytest.raises(InputError, match="donor has 1"):
        reliability(pd.Series([1.0, 2, 3]), pd.Series(list("aab"), name="donor"))
