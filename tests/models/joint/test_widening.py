import numpy as np
import pytest

from compendium.models.joint.widening import conformal_step, fit_widening, with_youth_limited


def fitted(on_share, on_misfit):
    """Plant normal errors whose SD is a power of the share of CpGs, and of the misfit."""
    rng = np.random.default_rng(0)
    features = np.c_[np.ones(4000), rng.uniform(-2, 0, 4000), rng.uniform(0, 1.4, 4000)]
    ratio = np.abs(rng.normal(size=4000)) * np.exp(features @ [0, on_share, on_misfit])
    return fit_widening(features, ratio, np.ones(4000))


def test_recovers_a_planted_growth_of_the_errors():
    assert fitted(-0.5, 1) == pytest.approx([np.log(1.645), -0.5, 1], abs=0.1)


def test_fewer_cpgs_or_a_worse_fit_never_narrow_an_interval():
    assert fitted(0.5, -1)[1:].tolist() == [0, 0]


@pytest.mark.parametrize(("independent", "expected"), [(1000, 91), (19, 95), (5, 100)])
def test_fewer_independent_samples_take_a_higher_quantile(independent, expected):
    step = conformal_step(np.arange(1.0, 101), np.ones(100), independent)
    assert np.exp(step) == pytest.approx(expected)


def test_the_limit_for_youth_changes_nothing_else():
    limited = with_youth_limited(np.array([3.0, 3, 3, -1, 3]))
    assert limited == pytest.approx([3, 3, np.log(2), -1, 3])
