"""Where each probe's two signals lie in the files of one kind of array."""

from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from compendium.errors import InputError
from compendium.reading.idat.manifest import Manifest, places_in
from compendium.reading.idat.platforms import platform_of
from compendium.reading.idat.scans import Scans
from compendium.reading.probes import genotype_probes, sex_chromosomes

# Design II reads methylated in green and unmethylated in red. Design I reads both in one colour.
COLOURS = {"II": ("green", "red"), "Grn": ("green", "green"), "Red": ("red", "red")}


class Readings(NamedTuple):
    """The methylated and unmethylated signal of some probes, or their places in a file."""

    methylated: np.ndarray
    unmethylated: np.ndarray


class Layout:
    """A manifest laid over a file's addresses. Probes that the file lacks are left out.

    Attributes
    ----------
    addresses, platform
        The files' addresses, and the kind of array if that is known.
    probes : Index
        The probes' names, one design after another, and then the genotype probes likewise.
    in_manifest_order : ndarray
        The places in `probes`, in the order of the manifest.
    n_methylation : int
        How many of them are not genotype probes.
    groups : list of (slice, str)
        Each run of `probes` with one design, and that design.
    controls : dict
        The places in a file of the controls of each role.
    on_x, on_y, genotypes : ndarray
        The places in `probes` of those on X, those on Y, and `genotype_probes` (-1 if absent).
    """

    def __init__(self, manifest: Manifest, addresses: np.ndarray) -> None:
        self.addresses = addresses.copy()
        self.platform = platform_of(len(addresses)) or manifest.platform
        table, place_of = manifest.probes, partial(places_in, addresses)
        single = (table["design"] == "II").to_numpy()
        unmethylated = place_of(table["a"])
        methylated = np.where(single, unmethylated, place_of(table["b"]))
        genotype = np.array([name[:2] == "rs" for name in table.index], bool)
        present = (methylated >= 0) & (unmethylated >= 0)

        self.groups: list[tuple[slice, str]] = []
        rows = np.empty(0, int)
        for kind in ~genotype, genotype:
            for design in COLOURS:
                members = np.flatnonzero(present & kind & (table["design"] == design))
                self.groups.append((slice(len(rows), len(rows) + len(members)), design))
                rows = np.concatenate([rows, members])
        self.probes = table.index[rows]
        self.in_manifest_order = np.argsort(rows)
        self.n_methylation = int((present & ~genotype).sum())
        self._places = Readings(methylated[rows], unmethylated[rows])

        places = pd.Series(place_of(manifest.controls.index), manifest.controls.to_numpy())
        self.controls = {role: at.to_numpy() for role, at in places[places >= 0].groupby(level=0)}
        if len(self.controls) < 3 or any(run.start == run.stop for run, _ in self.groups[1:3]):
            raise InputError(
                f"{manifest.name} and the IDAT files share too little for noob, which needs "
                "probes of design I in both colours, and negative and normalisation controls."
            )

        chromosome = sex_chromosomes()
        self.on_x, self.on_y = (
            np.flatnonzero(self.probes.isin(chromosome.index[chromosome == name])) for name in "XY"
        )
        snps = {
            name: at
            for at, name in enumerate(self.probes[self.n_methylation :], self.n_methylation)
        }
        self.genotypes = np.array([snps.get(name, -1) for name in genotype_probes()])

    def raw_signals(self, scans: Scans) -> Readings:
        """Pick each probe's two signals out of the scans."""
        signals = Readings(*np.empty((2, len(self.probes)), np.uint16))
        for run, design in self.groups:
            for side, places, colour in zip(signals, self._places, COLOURS[design], strict=True):
                side[run] = getattr(scans, colour)[places[run]]
        return signals

    def in_band(self, raw: Readings, colour: str) -> np.ndarray:
        """Collect the signals that the methylation probes give in a colour."""
        return np.concatenate(
            [
                side[run]
                for run, design in self.groups[: len(COLOURS)]
                for side, own in zip(raw, COLOURS[design], strict=True)
                if own == colour
            ]
        )

    def out_of_band(self, scans: Scans, colour: str) -> np.ndarray:
        """Collect the background: what a colour shows at the other colour's design I probes."""
        other = "Red" if colour == "green" else "Grn"
        run = next(run for run, design in self.groups if design == other)
        return np.concatenate([getattr(scans, colour)[places[run]] for places in self._places])
