"""Refit the two clocks that ship: ``python -m compendium.clocks.shipped FOLDER``."""

import argparse
from pathlib import Path

import numpy as np

from compendium.clocks.saved import check_clock_target, save_clock
from compendium.clocks.train import fit_cohort
from compendium.cohorts.cohort import Cohort
from compendium.cohorts.read import read_cohort
from compendium.errors import InputError
from compendium.models.base import Clock
from compendium.models.joint.clock import JointClock
from compendium.models.wkde.clock import WKDEClock

STUDIES = (
    *("GSE30870", "GSE36054", "GSE40279", "GSE41169", "GSE42861"),
    *("GSE51032", "GSE64495", "GSE73103", "GSE103657", "GSE154566"),
)
# Studies outside these were off by about 2.2 years (root mean square) at a misfit of about 0.85,
# which makes this much at a misfit of 1. Left-out training studies are off by far less.
LAB_OFFSET = 3.0
# More are no more accurate, and a sample's gaps cost time with the square of this.
FACTORS = 80


def read_studies(samples: str | Path | None = None) -> Cohort:
    """Read the ten training studies, with GEO's labels or those of a sheet."""
    return read_cohort([f"geo:GSE207605/{study}" for study in STUDIES], samples)


def fit_blood(everyone: Cohort) -> JointClock:
    """Fit ``blood``, which keeps every CpG so as to use whichever a file has."""
    blood = JointClock(n_sites=None, lab_offset=LAB_OFFSET)
    fit_cohort(blood, everyone)
    _lighten(blood)
    return blood


def _lighten(clock: JointClock) -> None:
    """Halve the loadings' precision, and count the weakest factors as each CpG's own noise."""
    loadings = clock.loadings_.astype(np.float16)
    weakest, clock.loadings_ = loadings[:, :-FACTORS], loadings[:, -FACTORS:]
    clock.noise_ = clock.noise_ + (weakest.astype(float) ** 2).sum(axis=1)


def fit_shipped(everyone: Cohort) -> dict[str, Clock]:
    """Fit ``blood`` to patients and controls, and ``wkde`` to controls, as its paper does."""
    controls = everyone.where({"group": "control"})
    return {"blood": fit_blood(everyone), "wkde": fit_cohort(WKDEClock(), controls)}


def main(arguments: list[str] | None = None) -> None:
    """Write ``blood.npz`` and ``wkde.npz``."""
    parser = argparse.ArgumentParser("python -m compendium.clocks.shipped", description=__doc__)
    parser.add_argument("folder", type=Path, help="where to write; the package's is data/clocks")
    parser.add_argument("--samples", help="a sheet whose `group` column marks the controls")
    options = parser.parse_args(arguments)
    paths = {name: options.folder / f"{name}.npz" for name in ("blood", "wkde")}
    try:
        for path in paths.values():
            check_clock_target(path)
        for name, clock in fit_shipped(read_studies(options.samples)).items():
            save_clock(clock, paths[name])
            print(
                f"{paths[name]}: {len(clock.sites_):,} CpGs, {clock.training_['samples']:,} samples"
            )
    except InputError as error:
        parser.exit(1, f"{error}\n")


if __name__ == "__main__":
    main()
