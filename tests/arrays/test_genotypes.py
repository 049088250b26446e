import numpy as np
import pandas as pd

from compendium.arrays.genotypes import fingerprints, same_person
from compendium.reading.probes import genotype_probes


def measured(genotypes, rng):
    values = 0.04 + 0.46 * genotypes + rng.normal(0, 0.05, genotypes.shape)
    return pd.DataFrame(values, columns=genotype_probes()).rename(index="S{}".format)


def test_repeats_are_found_and_siblings_are_kept_apart():
    rng = np.random.default_rng(0)
    parents = rng.integers(0, 2, (100, 2, 2, 65))
    children = [
        np.take_along_axis(parents, rng.integers(0, 2, (100, 2, 1, 65)), 2).sum(axis=(1, 2))
        for _ in range(2)
    ]
    betas = measured(np.concatenate([*children, children[0][[7, 7, 9]]]), rng)
    betas.iloc[200, :6] = np.nan
    betas.iloc[202, :40] = np.nan
    people = same_person(fingerprints(betas))
    assert list(people[:200]) == list(betas.index[:200])
    assert people[200:].dropna().to_dict() == {"S200": "S7", "S201": "S7"}


def test_a_fingerprint_has_a_letter_for_each_probe():
    betas = pd.DataFrame([[0.03, 0.5, 0.97, 0.3]], columns=genotype_probes()[:4])
    assert fingerprints(betas)[0] == "AHB" + "-" * 62


def test_a_matrix_without_genotype_probes_tells_nothing():
    assert same_person(fingerprints(pd.DataFrame({"cg1": [0.1, 0.2]}))).isna().all()
