"""From a folder of whole IDAT pairs to noob betas, beside mepylome.

mepylome needs Python 3.12: set MEPYLOME_PYTHON to an interpreter that has it. All arrays are
simulated. Our time includes detection P and the checks on each array, and theirs does not. Both
sides have read their manifest before. The error is the largest difference between their betas.
"""

import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from harness import Job

from compendium import read_cohort
from compendium.cohorts.stand_ins.scans import made_up_betas, made_up_manifest, made_up_scans
from compendium.reading.idat.finding import Entry
from compendium.reading.idat.manifest import read_manifest
from compendium.reading.idat.scans import Scans, read_scan

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests"))
from fixtures.idat import manifest_text, padded, write_pair  # noqa: E402

REAL = Path(os.environ.get("COMPENDIUM_STUDIES", ROOT.parent / "shared/data")) / "idat"
PEER = os.environ.get("MEPYLOME_PYTHON")
PAIRS_450K, PAIRS_EPIC = 48, 16
# With two addresses for each probe of design I, this nearly fills an EPIC file.
EPIC_SITES = 815_000


def donors(manifest, addresses, measured, rng):
    """Give each of a whole array's addresses a row of the real signals."""
    rows = rng.integers(len(measured), size=len(addresses))
    for _, role in manifest.controls.groupby(manifest.controls):
        controls = role.index.intersection(addresses)
        drawn = rng.choice(controls.intersection(measured), len(controls))
        rows[np.searchsorted(addresses, controls)] = measured.get_indexer(drawn)
    for design, probes in manifest.probes.groupby("design", observed=True):
        sides = ["a"] if design == "II" else ["a", "b"]
        whole = probes[probes[sides].isin(set(measured)).all(axis=1)]
        drawn = whole.sample(len(probes), replace=True, random_state=rng)
        for side in sides:
            rows[np.searchsorted(addresses, probes[side])] = measured.get_indexer(drawn[side])
    return rows


def prepare_450k(folder, scale):
    """Give each real probe the signals of a random probe of its design, from six real bloods."""
    manifest = read_manifest(Entry.of(REAL / "manifest_450k.csv.gz"))
    addresses = read_scan(Entry.of(next((REAL / "450k_green_only").iterdir()))).addresses
    green, red = (
        pd.read_csv(REAL / f"450k_blood_signals/{colour}.csv.gz", index_col=0)
        for colour in ("green", "red")
    )
    rng = np.random.default_rng(0)
    rows = donors(manifest, addresses, green.index, rng)
    for pair in range(PAIRS_450K):
        real = (side.iloc[:, pair % 6].to_numpy()[rows] for side in (green, red))
        noisy = [(side * rng.normal(1, 0.03, len(side))).clip(0, 65_535) for side in real]
        scans = Scans(addresses, *(side.astype(np.uint16) for side in noisy))
        write_pair(folder / f"arrays/{200_000_000_000 + pair}_R01C01", scans)
    finish(folder, manifest, scale)


def prepare_epic(folder, scale):
    """Make up arrays of EPIC's size, gzipped and named as in GEO."""
    manifest = made_up_manifest(EPIC_SITES)
    # mepylome tells a CpG by its name.
    probes = manifest.probes.rename(lambda name: name.replace("site", "cg9"))
    manifest = replace(manifest, probes=probes)
    for pair in range(PAIRS_EPIC):
        scans = made_up_scans(manifest, made_up_betas(manifest, pair), female=True, seed=pair)
        stem = folder / f"arrays/GSM{pair}_{200_000_000_000 + pair}_R01C01"
        write_pair(stem, padded(scans, "EPIC"), ".idat.gz")
    finish(folder, manifest, scale)


def finish(folder, manifest, scale):
    """Write the manifest and our betas of the first pair, and repeat the pairs `scale` times."""
    (folder / "manifest.csv").write_bytes(manifest_text(manifest))
    first = read(folder, min((folder / "arrays").iterdir()), detection_p=1)
    first.betas.iloc[0].to_csv(folder / "first.csv")
    for file in list((folder / "arrays").iterdir()):
        for copy in range(1, scale):
            file.with_name(f"x{copy}_{file.name}").hardlink_to(file)


def read(folder, source, **options):
    os.environ["COMPENDIUM_CACHE"] = str(folder / "cache")
    return read_cohort(source, manifest=folder / "manifest.csv", **options)


def ours(folder):
    return lambda: read(folder, folder / "arrays")


def mepylome(folder):
    command = [PEER, Path(__file__).with_name("mepylome_noob.py"), folder]
    apart = os.environ | {"PYTHONPATH": "", "TMPDIR": str(folder), "XDG_CACHE_HOME": str(folder)}

    def work():
        run = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, env=apart)
        seconds, error = map(float, run.stdout.split()[-2:])
        return {"seconds": seconds, "error": error}

    return work


INPUTS = {f"{PAIRS_450K} 450K pairs": prepare_450k} if REAL.is_dir() else {}
INPUTS[f"{PAIRS_EPIC} gzipped EPIC pairs"] = prepare_epic
JOBS = [
    Job(f"Noob betas of {name}", "mepylome", 2, prepare, ours, mepylome)
    for name, prepare in INPUTS.items()
    if PEER
]
