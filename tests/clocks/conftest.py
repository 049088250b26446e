import numpy as np
import pandas as pd
import pytest

from compendium import Cohort, load_clock


@pytest.fixture
def people():
    """Make a simulated cohort whose Hannum ages are the given ones, to within about two years."""

    def make(true_ages, ids=None, clocks=(), **sheet):
        rng, hannum = np.random.default_rng(0), load_clock("hannum")
        usual = pd.concat(load_clock(name).reference for name in ["hannum", *clocks])
        usual = usual[~usual.index.duplicated()]
        ids = ids or [f"S{number}" for number in range(len(true_ages))]
        noise = rng.normal(0, 0.015, (len(ids), len(usual)))
        betas = pd.DataFrame(usual.to_numpy() + noise, ids, usual.index)
        years = np.array(true_ages) - hannum.reference @ hannum.weights
        betas[hannum.sites_] += np.outer(years, hannum.weights / (hannum.weights**2).sum())
        samples = pd.DataFrame({"age": true_ages, "sex": "female", "study": "ours"} | sheet, ids)
        return Cohort(betas.clip(0.001, 1), samples.astype({"age": float}), "ours")

    return make
