"""Every published clock on whole arrays: beside biolearn, and beside the slowest clock alone.

The arrays are simulated. biolearn's models need torch, so its side runs in the Python that
BIOLEARN_PYTHON names. Without that variable its jobs are left out.
"""

import os
import runpy
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
from harness import Job

from compendium.wheels import biolearn_file

REFERENCE = runpy.run_path(str(Path(__file__).parents[1] / "tests/reference/published_clocks.py"))
NAMES = [*REFERENCE["BIOLEARN_NAMES"].values(), "GrimAgeV1", "GrimAgeV2", "DunedinPACE"]
EPIC_PROBES = 865_000
PEER = """
import sys, time
import pandas as pd
from biolearn.data_library import GeoData
from biolearn.model_gallery import ModelGallery

path, *names = sys.argv[1:]
betas = pd.read_csv(path, index_col=0) if ".csv" in path else pd.read_parquet(path).set_index("id")
data = GeoData(pd.DataFrame({"age": 50.0, "sex": 0}, betas.columns), betas)
start = time.perf_counter()
for name in names:
    ModelGallery().get(name).predict(data)
print(time.perf_counter() - start)
"""


def medians():
    median = pd.read_csv(biolearn_file("sesame_450k_median.csv"), index_col=0)["median"]
    return median.dropna().filter(regex="^c[gh]")


def noisy_copies(folder, profile, n_samples, share_of_gaps):
    """Write a sheet, and return a table of probes × samples."""
    rng, columns = np.random.default_rng(0), {}
    for number in range(n_samples):
        betas = (profile.to_numpy() + rng.normal(0, 0.03, len(profile))).clip(0.001, 0.999)
        betas[rng.random(len(profile)) < share_of_gaps] = np.nan
        columns[f"S{number}"] = betas.astype(np.float32)
    pd.DataFrame({"age": 50, "sex": "female"}, list(columns)).to_csv(folder / "sheet.csv")
    return pl.DataFrame({"id": profile.index.tolist()} | columns).fill_nan(None)


def prepare_450k(folder, scale):
    """A CSV with every probe of every clock, and no gaps."""
    table = noisy_copies(folder, medians(), 100 if scale == 1 else 300, 0)
    table.write_csv(folder / "betas.csv", float_precision=4)


def prepare_epic(folder, scale):
    """A parquet file of EPIC's size, which lacks 7 % of 450K's probes and has gaps."""
    shared = medians().sample(frac=0.93, random_state=0)
    own = shared.sample(EPIC_PROBES - len(shared), random_state=1)
    own.index = [f"cg9{number:07}" for number in range(len(own))]
    table = noisy_copies(folder, pd.concat([shared, own]), 40 if scale == 1 else 120, 0.002)
    table.write_parquet(folder / "betas.parquet")


def matrix(folder):
    return next(folder.glob("betas.*"))


def predict(clocks, folder):
    words = ["predict", matrix(folder), "--samples", folder / "sheet.csv", "--clock", clocks]
    command = [sys.executable, "-c", "from compendium.cli import main; main()", *words]
    return lambda: subprocess.run(command, check=True, capture_output=True)


def ours_in_memory(folder):
    from compendium import read_cohort
    from compendium.clocks import formulas
    from compendium.clocks.load import load_clocks
    from compendium.clocks.several import predict_clocks

    cohort = read_cohort(matrix(folder), folder / "sheet.csv")

    def work():
        # biolearn reads its weights within the timed part, so we do too.
        formulas.formula_of.cache_clear()
        formulas.medians.cache_clear()
        return predict_clocks(load_clocks(NAMES), cohort)

    return work


def biolearn_in_memory(folder):
    command = [os.environ["BIOLEARN_PYTHON"], "-c", PEER, matrix(folder), *NAMES]
    return lambda: {"seconds": float(subprocess.check_output(command))}


INPUTS = {
    "100 450K arrays as CSV (300 in the last column)": prepare_450k,
    "40 EPIC-like arrays with gaps as parquet (120 in the last column)": prepare_epic,
}
# Zhang's clock is the slowest, since every probe must be parsed for it.
JOBS = [
    Job(
        f"predict --clock all, {name}",
        "the slowest clock alone",
        1 / 1.3,
        prepare,
        partial(predict, "all"),
        partial(predict, "zhang"),
    )
    for name, prepare in INPUTS.items()
]
if os.environ.get("BIOLEARN_PYTHON"):
    JOBS += [
        Job(
            f"{len(NAMES)} published clocks once read, {name}",
            "biolearn",
            20,
            prepare,
            ours_in_memory,
            biolearn_in_memory,
        )
        for name, prepare in INPUTS.items()
    ]
