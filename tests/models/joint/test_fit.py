import numpy as np

from compendium.models.joint import noise
from compendium.models.joint.fit import fit_model
from compendium.models.joint.gaps import fill_gaps
from compendium.models.joint.selection import select_forward


def test_forward_selection_matches_inverting_every_candidate():
    rng = np.random.default_rng(0)
    slopes, covariance = rng.normal(size=(2, 15)), np.cov(rng.normal(size=(15, 25)))

    def variance(sites):
        d = slopes[:, sites]
        return (1 / np.diag(d @ np.linalg.inv(covariance[np.ix_(sites, sites)]) @ d.T)).sum()

    expected = []
    for _ in range(8):
        rest = set(range(15)) - set(expected)
        expected.append(min(rest, key=lambda site: variance([*expected, site])))
    assert select_forward(slopes, covariance, 8).tolist() == expected


def test_a_block_of_gaps_keeps_its_shared_noise_and_its_variance():
    rng = np.random.default_rng(0)
    age, cells = rng.uniform(0, 90, 1000), rng.normal(0, 0.05, (1000, 1))
    truth = 0.3 + age[:, None] / 300 + cells + rng.normal(0, 0.01, (1000, 40))
    values = truth.copy()
    values[:500, -5:] = np.nan
    filled, lost = fill_gaps(values, age)
    np.testing.assert_array_equal(filled[500:], truth[500:])
    assert (filled - truth)[:500, -5:].std() < 0.012
    np.testing.assert_allclose(lost, [0] * 35 + [0.01**2 / 2] * 5, rtol=0.25)


def test_a_batch_in_the_older_study_is_not_learned_as_ageing():
    rng = np.random.default_rng(0)
    study = np.repeat([0, 1], 500)
    age = rng.uniform(0, 60, 1000) + 30 * study
    values = (0.4 + 0.1 * study + rng.normal(0, 0.01, 1000))[:, None]

    def change(labels):
        model = fit_model(values, age, labels, None)[1]
        return np.diff(np.interp([20, 70], model.ages, model.basis @ model.coefficients[:, 0]))[0]

    assert abs(change(study)) < 0.01 < 0.05 < change(study * 0)


def test_few_factors_keep_each_cpgs_variance(planted, monkeypatch):
    betas, age = planted
    arguments = betas.to_numpy(), age.to_numpy(), np.zeros(len(age), int), None
    exact = fit_model(*arguments)[1]
    monkeypatch.setattr(noise, "MOST_FACTORS", 3)
    small = fit_model(*arguments)[1]
    assert small.loadings.shape == (40, 3)
    np.testing.assert_allclose(*((m.loadings**2).sum(axis=1) + m.noise for m in (exact, small)))
