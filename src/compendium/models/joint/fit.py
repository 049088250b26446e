"""The first three steps of the joint clock, in order: curves, noise and the choice of CpGs."""

import numpy as np
from threadpoolctl import threadpool_limits

from compendium.models.joint.curves import age_grid, age_prior, basis, fit_curves, leverage
from compendium.models.joint.gaps import fill_gaps
from compendium.models.joint.noise import estimate_noise, factorise, patchiness
from compendium.models.joint.posterior import AgeModel, posterior
from compendium.models.joint.selection import choose

_SAMPLES_FOR_SCALE = 200


@threadpool_limits.wrap(1)
def fit_model(
    values: np.ndarray, age: np.ndarray, study: np.ndarray, n_sites: int | None
) -> tuple[np.ndarray, AgeModel]:
    """Return the columns chosen from samples × CpGs, most useful first, and their model."""
    filled, lost_variance = fill_gaps(values, age)
    curves = fit_curves(filled, age, study)
    noise = estimate_noise(curves)
    noise = noise._replace(own=noise.own + lost_variance)

    if n_sites is None:
        chosen = np.arange(values.shape[1])
        caution = patchiness(noise.shared.diagonal() + noise.own, np.isnan(values).mean(axis=0))
    else:
        chosen = choose(curves.coefficients, noise, age, n_sites)
        caution = np.zeros(len(chosen))
    loadings, own = factorise(noise.shared[np.ix_(chosen, chosen)], noise.own[chosen] + caution)

    ages = age_grid(age)
    model = AgeModel(
        ages=ages,
        prior=age_prior(ages, age),
        basis=basis(ages, age),
        leverage=leverage(curves, ages, age),
        coefficients=curves.coefficients[:, chosen],
        loadings=loadings,
        noise=own,
        real_share=1 - caution / own,
        stretch=noise.stretch,
    )
    if n_sites is None:
        # Σ overstates the noise on purpose, and only the real part of it is in the curves.
        some = filled[:: 1 + len(filled) // _SAMPLES_FOR_SCALE]
        real_part = (posterior(model, some).distance ** 2).mean() * model.real_share.mean()
        model = model._replace(leverage=model.leverage * real_part)
    return chosen, model
