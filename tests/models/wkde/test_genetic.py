import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from threadpoolctl import threadpool_limits

from compendium.models.wkde.genetic import _breed, _mutate, minimise
from compendium.models.wkde.weights import search_weights


def test_finds_a_planted_minimum_and_never_gets_worse():
    target = np.array([3, -7, 0.5, 9])
    best, history = minimise(
        lambda genes: np.abs(genes - target).sum(axis=1), 4, np.random.default_rng(0)
    )
    np.testing.assert_allclose(best, target, atol=0.05)
    assert len(history) == 100
    assert (np.diff(history) <= 0).all()


def test_children_are_blends_of_the_best_sixty_by_rank():
    ranked = np.arange(150.0)[:, None].repeat(27, axis=1)
    rng = np.random.default_rng(0)
    rounds = np.array([_breed(ranked, rng) for _ in range(100)])
    assert (rounds[:, :60] == ranked[:60]).all()
    assert rounds[:, 60:].max() <= 59
    # With odds of 60 to 1 down the ranks, the mean parent is number 59 / 3.
    assert abs(rounds[:, 60:].mean() - 59 / 3) < 0.5


def test_mutation_spares_only_the_best():
    changed = _mutate(np.full((150, 27), 99.0), np.random.default_rng(0)) != 99
    assert not changed[0].any()
    assert changed[1:60].any()
    assert 370 < changed.sum() <= 405


@given(st.integers(0, 1000), st.integers(1, 20), st.integers(1, 2))
def test_the_blocked_loss_is_the_plain_loss(seed, n_samples, threads):
    rng = np.random.default_rng(seed)
    rows, age = rng.random((n_samples, 4, 101), np.float32), rng.uniform(0, 100, n_samples)
    with threadpool_limits(threads):
        weights, history = search_weights(rows, age, np.arange(101.0), rng, 10, 3)
    assert np.isclose(history[-1], np.abs((weights @ rows).argmax(axis=1) - age).mean())
