import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from scipy.stats import multivariate_normal, norm

from compendium.models.joint import posterior as joint_posterior
from compendium.models.joint.posterior import AgeModel, posterior, quantiles


@given(seed=st.integers(0, 1000), factors=st.integers(1, 12), missing=st.floats(0, 0.9))
def test_matches_scipys_normal_on_the_measured_cpgs(seed, factors, missing):
    rng = np.random.default_rng(seed)
    ages = np.linspace(0, 1, 9)
    model = AgeModel(
        ages=ages,
        prior=rng.dirichlet(np.full(9, 5)),
        basis=np.c_[np.ones(9), ages],
        leverage=np.zeros(9),
        coefficients=rng.normal(0, 0.1, (2, 12)),
        loadings=rng.normal(0, 0.03, (12, factors)),
        noise=rng.uniform(0.001, 0.003, 12),
        real_share=np.ones(12),
        stretch=0.07,
    )
    curves = model.basis @ model.coefficients
    values = 0.5 + curves[[1, 4, 7]] + rng.normal(0, 0.05, (3, 12))
    values[:, 1:][rng.random((3, 11)) < missing] = np.nan
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(joint_posterior, "OUTLIER_SDS", 1e9)
        found = posterior(model, values).probability
    noise = model.loadings @ model.loadings.T + np.diag(model.noise)
    for sample, probability in zip(values, found, strict=True):
        seen = ~np.isnan(sample)
        logs = [
            multivariate_normal.logpdf(
                sample[seen] - 0.5, mean, noise[np.ix_(seen, seen)] + 0.07**2 * np.outer(mean, mean)
            )
            for mean in curves[:, seen]
        ]
        np.testing.assert_allclose(probability, softmax(logs + np.log(model.prior)), atol=1e-9)


def test_quantiles_fall_between_the_ages_of_the_grid():
    ages = np.arange(100.0)
    found = quantiles(ages, norm.pdf(ages, 40.3, 6)[None], [0.05, 0.5, 0.95])
    np.testing.assert_allclose(found[:, 0], norm.ppf([0.05, 0.5, 0.95], 40.3, 6), atol=0.06)
