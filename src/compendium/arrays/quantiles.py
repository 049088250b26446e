"""Giving every array the distribution of the training arrays, one probe design at a time."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from compendium.cohorts.geo import mirror
from compendium.cohorts.manifests import GEO_MANIFESTS
from compendium.errors import InputError, examples
from compendium.reading.idat.manifest import manifest_file, read_designs
from compendium.reading.probes import MIN_MEASURED, WHOLE_ARRAY, is_sex_or_snp


def read_probe_types(manifest: str | Path) -> pd.Series:
    """Read each probe's design, ``I`` or ``II``, from Illumina's manifest (CSV, gzip or zip).

    ``450K`` or ``EPIC`` gets that array's manifest from GEO.
    """
    if manifest in ("450K", "EPIC"):
        manifest = mirror.get(GEO_MANIFESTS[str(manifest)])
    return read_designs(manifest_file(Path(manifest).expanduser()))


@dataclass(frozen=True, eq=False)
class QuantileReference:
    """The median training array, to which any sample can be normalised on its own.

    Attributes
    ----------
    medians, probe_types : Series
        Each probe's median over the training samples, and its design.
    """

    medians: pd.Series
    probe_types: pd.Series

    @classmethod
    def fit(
        cls, betas: pd.DataFrame, probe_types: pd.Series, *, sex_probes: bool = False
    ) -> "QuantileReference":
        """Take the medians of whole training arrays, at the probes that most of them measured.

        Probes that follow sex or genotype are left out unless `sex_probes`, which is the pacemaker
        paper's way. They shift the ranks of all other probes, and so write sex into every CpG.
        """
        blocks = np.array_split(betas.to_numpy(), 1 + betas.size // 1_000_000, axis=1)
        medians = pd.Series(np.concatenate(list(map(_medians, blocks))), betas.columns).dropna()
        medians = medians[medians.index.isin(probe_types.dropna().index)].sort_index()
        if not sex_probes:
            medians = medians[~is_sex_or_snp(medians.index)]
        needed = max(WHOLE_ARRAY["27K"], round(0.5 * len(probe_types)))
        if len(medians) < needed:
            raise InputError(
                f"Quantile normalisation needs whole arrays, but the training samples have "
                f"{len(medians):,} of the manifest's {len(probe_types):,} probes, and {needed:,} "
                "are needed. Read every CpG with the array's own manifest, or do not normalise."
            )
        return cls(medians, probe_types[medians.index])

    def transform(self, betas: pd.DataFrame) -> pd.DataFrame:
        """Replace each sample's k-th smallest value of a design by the reference's k-th smallest.

        Tied values share the mean of their replacements, and a sample with gaps is spread over
        the whole reference. Probes outside the reference are dropped.
        """
        sites = betas.columns.intersection(self.medians.index, sort=False)
        source, columns = betas.to_numpy(), betas.columns.get_indexer(sites)
        result = np.empty((len(betas), len(sites)), np.promote_types(source.dtype, np.float32))
        for design, medians in self.medians.groupby(self.probe_types):
            target = np.sort(medians.to_numpy())
            place = np.flatnonzero(self.probe_types[sites] == design)
            for row, name in enumerate(betas.index):
                values = source[row, columns[place]]
                if (count := np.isfinite(values).sum()) < MIN_MEASURED * len(target):
                    lacking = medians.index.difference(sites[place][np.isfinite(values)])
                    raise InputError(
                        f"Quantile normalisation needs whole arrays, but {name} has {count:,} of "
                        f"the reference's {len(target):,} type {design} probes; it lacks "
                        f"{examples(lacking, 3)}. Read every CpG, or leave the sample out."
                    )
                result[row, place] = _match(values, count, target)
        return pd.DataFrame(result, betas.index, sites)


def _medians(values: np.ndarray) -> np.ndarray:
    """Give each column's median, or NaN if over a fifth is missing. Faster than nanmedian."""
    ordered, counts = np.sort(values, axis=0), np.isfinite(values).sum(axis=0)
    middle = np.take_along_axis(ordered, np.array([(counts - 1) // 2, counts // 2]), axis=0)
    return np.where(counts >= MIN_MEASURED * len(values), middle.mean(axis=0, dtype=float), np.nan)


def _match(values: np.ndarray, count: int, target: np.ndarray) -> np.ndarray:
    order = np.argsort(values)[:count]
    if count < len(target):
        target = np.interp(np.linspace(0, len(target) - 1, count), np.arange(len(target)), target)
    starts = np.flatnonzero(np.diff(values[order], prepend=-np.inf))
    ties = np.diff(starts, append=count)
    matched = np.full(len(values), np.nan)
    matched[order] = np.repeat(np.add.reduceat(target, starts) / ties, ties)
    return matched
