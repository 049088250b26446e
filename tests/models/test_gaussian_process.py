import gzip
import json

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from compendium.errors import InputError
from compendium.models import gaussian_process
from compendium.models.gaussian_process import GP_AGE_KERNELS, GaussianProcessClock
from compendium.wheels import biolearn_file


def test_it_recovers_planted_ages(planted):
    betas, age = planted
    clock = GaussianProcessClock(12).fit(betas[:300], age[:300])
    assert set(clock.sites_) == set(betas.columns[:12])
    assert np.median(np.abs(clock.predict(betas[300:]) - age[300:])) < 1.5


@pytest.mark.parametrize(("kernel", "used"), [(None, GP_AGE_KERNELS[30]), ((3, 99, 2), (3, 99, 2))])
def test_it_is_the_posterior_mean(planted, kernel, used, monkeypatch):
    monkeypatch.setattr(gaussian_process, "_BLOCK_ROWS", 7)
    betas, age = planted
    length_scale, signal, noise = used
    covariance = signal * np.exp(-cdist(betas, betas[:300], "sqeuclidean") / (2 * length_scale**2))
    clock = GaussianProcessClock(40, kernel=kernel).fit(betas[:300], age[:300])
    expected = covariance[300:] @ np.linalg.solve(covariance[:300] + noise * np.eye(300), age[:300])
    np.testing.assert_allclose(clock.predict(betas[300:]), expected, atol=1e-6)


@pytest.mark.parametrize("size", GP_AGE_KERNELS)
def test_the_kernels_are_those_of_gp_age(size):
    packed = biolearn_file(f"GP-age_model_{size}_cpgs.json.zip").read_bytes()
    model = json.loads(gzip.decompress(packed))
    kernel = model["kernel"]
    published = kernel["lengthscale"] + kernel["variance"] + model["likelihood"]["variance"]
    np.testing.assert_allclose(GP_AGE_KERNELS[size], published, rtol=1e-6)


def test_gaps_take_the_training_mean_up_to_half_of_the_cpgs(planted):
    betas, age = planted
    clock = GaussianProcessClock(12).fit(betas, age)
    filled = betas.assign(**betas.iloc[:, :6].mean())
    np.testing.assert_allclose(clock.predict(betas.iloc[:, 6:]), clock.predict(filled))
    assert np.isnan(clock.predict(betas.iloc[:, 7:])).all()


def test_bad_input_is_refused(planted, monkeypatch):
    with pytest.raises(InputError, match="three numbers above zero"):
        GaussianProcessClock(kernel=(1, 1, 0)).fit(*planted)
    monkeypatch.setattr(gaussian_process, "MAX_SAMPLES", 399)
    with pytest.raises(InputError, match="up to 399 samples, not 400"):
        GaussianProcessClock().fit(*planted)
