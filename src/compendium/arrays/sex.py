"""Sex from the methylation of the X and Y chromosomes (Wang et al. 2021)."""

from functools import cache

import numpy as np
import pandas as pd

from compendium.errors import InputError
from compendium.reading.probes import is_whole_array
from compendium.reading.sex_words import FEMALE, MALE
from compendium.wheels import biolearn_file

_TYPICAL_ARRAY = {"array_mean": 0.5, "array_sd": 0.37}
_THINNING = 20


@cache
def sex_components() -> pd.DataFrame:
    """Return each published probe's chromosome (``pca``), ``mean`` and ``coeff``."""
    table = pd.read_csv(biolearn_file("estimateSex.csv"), engine="pyarrow")
    return table.dropna(subset="coeff").set_index("IlmnID")[["pca", "mean", "coeff"]]


def sex_from_betas(
    betas: pd.DataFrame, whole_array: pd.DataFrame | None = None, min_probes: int = 50
) -> pd.DataFrame:
    """Score each sample on an ``X`` and a ``Y`` component, and give its ``sex``.

    A second X chromosome makes X positive, and a Y chromosome makes Y positive. Sex is NaN where
    the two disagree. Y is often masked in women, so X alone decides where Y is missing.

    Parameters
    ----------
    betas : DataFrame
        Samples × CpGs. Each sample is standardised by the mean and spread of its whole array.
        For anything smaller than 450K, those of a typical array stand in.
    whole_array : DataFrame, optional
        Each sample's ``array_mean`` and ``array_sd``, as ``read_cohort(whole_array_stats=True)``
        gives them, if `betas` is only a part.
    min_probes : int
        The fewest measured probes for which a chromosome gets a score.
    """
    components = sex_components()
    if (found := components.index[components["pca"] == "X"].isin(betas.columns).sum()) < min_probes:
        raise InputError(f"Sex needs {min_probes} probes on X, but the betas have {found}.")
    own = _array_statistics(betas) if whole_array is None else whole_array.loc[betas.index]
    centre, spread = own[["array_mean"]].to_numpy(float), own[["array_sd"]].to_numpy(float)
    table = pd.DataFrame(index=betas.index)
    for name, part in components.groupby("pca"):
        values = betas.reindex(columns=part.index).to_numpy(float)
        z = pd.DataFrame((values - centre) / spread, betas.index, part.index)
        # Least squares on the measured probes. With all of them, the divisor is one.
        weight = z.notna().astype(float) @ part["coeff"] ** 2
        score = (z - part["mean"]).fillna(0) @ part["coeff"] / weight
        table[name] = score.where(z.count(axis=1) >= min_probes)
    sex = np.sign(table["X"]).map({1: FEMALE, -1: MALE})
    return table.assign(sex=sex.mask(table["X"] * table["Y"] > 0))


def _array_statistics(betas: pd.DataFrame) -> pd.DataFrame:
    # A selection's own figures mislead. 27K's mean of 0.3 would move men to the edge of women.
    if not is_whole_array(betas.shape[1]):
        return pd.DataFrame(_TYPICAL_ARRAY, betas.index)
    # Evenly spaced probes give both figures to two digits, without a copy of the array.
    thinned = betas[betas.columns.difference(sex_components().index)[::_THINNING]]
    return pd.DataFrame({"array_mean": thinned.mean(axis=1), "array_sd": thinned.std(axis=1)})
