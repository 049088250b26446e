"""Telling which samples come from one person, by the array's genotype probes."""

import numpy as np
import pandas as pd

from compendium.reading.idat.quality import NO_CALL, fingerprint
from compendium.reading.probes import genotype_probes

# Strangers differ at 60 % of these probes, and siblings at 40 %. One person differs by miscalls.
_MOST_DIFFERENCES = 0.1
_FEWEST_CALLS = 30


def fingerprints(betas: pd.DataFrame) -> pd.Series:
    """Call each sample's genotypes from the ``rs`` columns of a matrix. NaN if it has none.

    A fingerprint has a letter for each of `genotype_probes`: A or B for the two homozygotes,
    H for a heterozygote, and a dash for no call.
    """
    values = betas.reindex(columns=list(genotype_probes())).to_numpy(float)
    return pd.Series([fingerprint(row) for row in values], betas.index, object, "fingerprint")


def same_person(fingerprints: pd.Series) -> pd.Series:
    """Give each sample the id of the first sample with its genotype, which may be its own.

    Identical twins count as one person. A sample with too few calls gets NaN.
    """
    known = fingerprints.dropna()
    calls = np.array([list(letters) for letters in known], "U1")
    calls = calls.reshape(len(known), len(genotype_probes()))
    called = calls != NO_CALL
    first: dict[int, int] = {}
    for row in np.flatnonzero(called.sum(axis=1) >= _FEWEST_CALLS).tolist():
        both = called[: row + 1] & called[row]
        compared = both.sum(axis=1)
        differences = (both & (calls[: row + 1] != calls[row])).sum(axis=1)
        alike = (compared >= _FEWEST_CALLS) & (differences <= _MOST_DIFFERENCES * compared)
        match = int(alike.argmax())
        first[row] = first.get(match, match)
    people = pd.Series(known.index[list(first.values())], known.index[list(first)], object)
    return people.reindex(fingerprints.index)
