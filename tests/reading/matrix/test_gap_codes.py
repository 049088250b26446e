import lzma

import numpy as np
import pandas as pd
import pytest

from compendium import read_cohort
from compendium.files import DATA

SCALES = {
    "fraction": lambda betas: betas,
    "percent": lambda betas: betas * 100,
    "m-value": lambda betas: np.log2(betas / (1 - betas)),
}


@pytest.fixture
def betas():
    """Simulated betas: 100 CpGs that are hardly methylated on 450K, and 200 others."""
    low = lzma.decompress((DATA / "probes/unmethylated.txt.xz").read_bytes()).decode().split()[:100]
    rng = np.random.default_rng(0)
    values = np.hstack([rng.uniform(0.01, 0.1, (2, 100)), rng.uniform(0.2, 0.99, (2, 200))])
    return pd.DataFrame(values, ["coded", "sound"], [*low, *(f"cg{n}" for n in range(200))])


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize(
    ("scale", "code"),
    [("fraction", 0.5), ("fraction", 1), ("percent", 50), ("m-value", 0), ("m-value", -9)],
)
def test_a_round_value_that_a_sample_repeats_is_a_gap(scale, code, turned, betas):
    table = SCALES[scale](betas)
    table.iloc[0, ::20] = table.iloc[1, 7] = code
    table = table.T if turned else table
    cohort = read_cohort(table)
    assert cohort.betas.isna().sum(axis=1).to_dict() == {"coded": 15, "sound": 0}
    assert f"Read 15 values of exactly {code:g} as gaps" in cohort.notes[-1]
    assert read_cohort(table, zeros="keep").betas.notna().all(axis=None)


@pytest.mark.parametrize("reads", [4, 10, 30, 100])
def test_the_ties_of_sequencing_stay(reads, betas):
    rng = np.random.default_rng(0)
    depth = 1 + rng.poisson(reads, betas.shape)
    table = pd.DataFrame(rng.binomial(depth, betas) / depth, betas.index, betas.columns)
    assert read_cohort(table).betas.isna().to_numpy()[table > 0].sum() == 0
