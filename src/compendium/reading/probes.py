"""What can be told about probes without a manifest, and which of them a clock may use."""

import re
from collections.abc import Iterable
from functools import cache

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from compendium.errors import InputError
from compendium.files import DATA
from compendium.reading.probe_ids import site_name

# The fewest probes that strict quality control leaves of an array. Fewer are somebody's selection.
WHOLE_ARRAY = {"27K": 25_000, "450K": 300_000}
# No array has more probes than this. EPICv2 has some 937,000.
LARGEST_ARRAY = 1_000_000
# A clock passes over a CpG that was measured in less than this share of its training samples.
MIN_MEASURED = 0.8

_GENOTYPE_OR_SEX = re.compile(r"rs\d+|nv-GRCh.*|ch\.[XY]\..*")


def is_whole_array(n_probes: int, array: str = "450K") -> bool:
    """Whether this many probes are a whole `array`, or a whole array of a larger kind."""
    return n_probes >= WHOLE_ARRAY[array]


@cache
def sex_chromosomes() -> pd.Series:
    """The chromosome, X or Y, of each sex-chromosome probe of 450K, EPIC and EPICv2."""
    return pd.read_csv(DATA / "probes" / "sex_chromosomes.csv", index_col="probe")["chromosome"]


@cache
def _sex_probes() -> frozenset[str]:
    # The probes that only 27K has are of unknown chromosome, so any may be on X or Y.
    return frozenset([*sex_chromosomes().index, *_listed("only_27k.txt")])


@cache
def genotype_probes() -> tuple[str, ...]:
    """The 65 probes of 450K that read a common SNP. EPIC and EPICv2 have most of them."""
    return tuple(_listed("genotypes.txt"))


def _listed(name: str) -> list[str]:
    return (DATA / "probes" / name).read_text("utf-8").split()


def is_sex_or_snp(sites: Iterable[str]) -> np.ndarray:
    """Mark the probes that may follow sex or genotype. EPICv2's suffixes make no difference."""
    on_x_or_y = _sex_probes()
    names = (site_name(str(site)) for site in sites)
    return np.array(
        [name in on_x_or_y or _GENOTYPE_OR_SEX.fullmatch(name) is not None for name in names], bool
    )


def is_usable(
    sites: Iterable[str], measured: ArrayLike, n_samples: ArrayLike, share: float = MIN_MEASURED
) -> np.ndarray:
    """Mark the CpGs that a clock may use: measured often enough, and free of sex and genotype.

    `measured` counts the samples, of `n_samples`, with a value at each CpG. Both may have a row
    for each of several training sets.
    """
    return (np.asarray(measured) >= share * np.asarray(n_samples)) & ~is_sex_or_snp(sites)


def none_usable(n_sites: int, share: float = MIN_MEASURED, varies: str = "vary") -> InputError:
    """Return the error for training samples without a usable CpG, which states the rule."""
    return InputError(
        f"None of the {n_sites:,} CpGs is usable. A CpG must {varies}, be measured in "
        f"{share:.0%} of the samples, and follow neither sex nor genotype."
    )
