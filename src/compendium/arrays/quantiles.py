"""Giving every array the distribution of the training arrays, one probe design at a time."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from compendium.cohorts.geo import mirror
from compendium.errors import InputError, examples
from compendium.reading.probes import MIN_MEASURED, WHOLE_ARRAY, is_sex_or_snp

_DESIGN = "Infinium_Design_Type"
MANIFEST_450K = (
    "platforms/GPL13nnn/GPL13534/suppl/GPL13534_HumanMethylation450_15017482_v.1.1.csv.gz"
)


def read_probe_types(manifest: str | Path) -> pd.Series:
    """Read each probe's design, ``I`` or ``II``, from Illumina's manifest (CSV, or gzip of it).

    ``450K`` gets that array's manifest from GEO.
    """
    manifest = mirror.get(MANIFEST_450K) if manifest == "450K" else Path(manifest).expanduser()
    if not manifest.is_file():
        raise InputError(f"There is no manifest at {manifest}.")
    # Seven lines of heading come before the table, unless someone has taken them off.
    for heading in 7, 0:
        with suppress(pd.errors.EmptyDataError):
            wanted = ("Name", _DESIGN).__contains__
            table = pd.read_csv(manifest, skiprows=heading, usecols=wanted, dtype=str)
            if table.shape[1] == 2:
                # Controls follow the probes in the same file, and EPICv2 repeats some names.
                table = table[table[_DESIGN].isin(["I", "II"])].drop_duplicates("Name")
                return table.set_index("Name")[_DESIGN]
    raise InputError(
        f"{manifest.name} lacks the columns Name and {_DESIGN} of Illumina's CSV manifest."
    )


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
