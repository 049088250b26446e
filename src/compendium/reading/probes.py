"""What can be told about a probe from its name, without a manifest."""

from collections.abc import Iterable
from functools import cache

import numpy as np
import pandas as pd

from compendium.wheels import biolearn_file

# A clock passes over a CpG that was measured in less than this share of its training samples.
MIN_MEASURED = 0.8


@cache
def sex_chromosomes() -> pd.Series:
    """The chromosome, X or Y, of each sex-chromosome probe in biolearn's 450K table."""
    table = pd.read_csv(
        biolearn_file("estimateSex.csv"), usecols=["IlmnID", "CHR"], engine="pyarrow"
    )
    return table[table["CHR"].isin(["X", "Y"])].set_index("IlmnID")["CHR"]


def is_sex_or_snp(sites: Iterable[str]) -> np.ndarray:
    """Mark the probes that follow sex or genotype, which a clock should not use."""
    names = pd.Index(list(sites), dtype=str)
    return np.asarray(
        names.isin(sex_chromosomes().index) | names.str.fullmatch(r"rs\d+|ch\.[XY]\..*")
    )
