"""Every published clock on whole arrays: beside biolearn, and beside the slowest clock alone.

biolearn's models need torch, so its side runs in the Python that BIOLEARN_PYTHON names. Without
that variable its job is left out.
"""

import os
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
from harness import Job

from compendium.wheels import biolearn_file

REFERENCE = runpy.run_path(str(Path(__file__).parents[1] / "tests/reference/published_clocks.py"))
NAMES = [*REFERENCE["BIOLEARN_NAMES"].values(), "GrimAgeV1", "GrimAgeV2", "DunedinPACE"]
PEER = """
import sys, time
import numpy as np, pandas as pd
from biolearn.data_library import GeoData
from biolearn.model_gallery import ModelGallery

arrays = np.load(sys.argv[1])
betas = pd.DataFrame(arrays["betas"].T, arrays["sites"])
data = GeoData(pd.DataFrame({"age": 50.0, "sex": 0}, betas.columns), betas)
start = time.perf_counter()
for name in sys.argv[2:]:
    ModelGallery().get(name).predict(data)
print(time.perf_counter() - start)
"""


def whole_arrays(n_samples):
    median = pd.read_csv(biolearn_file("sesame_450k_median.csv"), index_col=0)["median"].dropna()
    noise = np.random.default_rng(0).standard_normal((n_samples, len(median)), np.float32)
    betas = (median.to_numpy(np.float32) + 0.03 * noise).clip(0.001, 0.999)
    # A gap makes both sides read their reference values.
    betas[0, ::200] = np.nan
    return betas, median.index.to_numpy(str)


def prepare_arrays(folder, scale):
    betas, sites = whole_arrays(30 * scale)
    np.savez(folder / "arrays.npz", betas=betas, sites=sites)


def ours(folder):
    from compendium import Cohort
    from compendium.clocks import formulas, several
    from compendium.clocks.load import load_clocks

    arrays = np.load(folder / "arrays.npz")
    betas = pd.DataFrame(arrays["betas"], columns=arrays["sites"])
    samples = pd.DataFrame({"age": 50.0, "sex": "female", "study": "simulated"}, betas.index)

    def work():
        formulas.formula_of.cache_clear()
        formulas.medians.cache_clear()
        return several.predict_clocks(load_clocks(NAMES), Cohort(betas, samples, "simulated"))

    return work


def peer(folder):
    command = [os.environ["BIOLEARN_PYTHON"], "-c", PEER, folder / "arrays.npz", *NAMES]
    return lambda: {"seconds": float(subprocess.check_output(command))}


def prepare_file(folder, scale):
    betas, sites = whole_arrays(100 if scale == 1 else 300)
    ids = [f"S{number}" for number in range(len(betas))]
    table = pl.DataFrame(betas.T, ids, orient="row").insert_column(0, pl.Series("probe", sites))
    table.fill_nan(None).write_csv(folder / "betas.csv", float_precision=4)
    pd.DataFrame({"age": 50, "sex": "female"}, ids).to_csv(folder / "sheet.csv")


def predict(folder, clock):
    words = ["predict", "betas.csv", "--samples", "sheet.csv", "--clock", clock]
    command = [sys.executable, "-c", "from compendium.cli import main; main()", *words]
    return lambda: subprocess.run(command, cwd=folder, check=True, capture_output=True)


def all_clocks(folder):
    return predict(folder, "all")


def slowest_alone(folder):
    """Zhang's clock, for which every probe must be parsed."""
    return predict(folder, "zhang")


JOBS = [
    Job(
        "predict --clock all, 100 whole arrays (300 in the last column)",
        "the slowest clock alone",
        1 / 1.3,
        prepare_file,
        all_clocks,
        slowest_alone,
    )
]
if os.environ.get("BIOLEARN_PYTHON"):
    name = f"{len(NAMES)} published clocks, 30 whole arrays"
    JOBS.append(Job(name, "biolearn", 20, prepare_arrays, ours, peer))
