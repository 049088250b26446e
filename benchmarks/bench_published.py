"""Published clocks on whole arrays that are already in memory.

biolearn's models need torch, so its side runs in the Python that BIOLEARN_PYTHON names. Without
that variable there is no job.
"""

import os
import subprocess

import numpy as np
import pandas as pd
from harness import Job

from compendium import load_clock
from compendium.wheels import biolearn_file

NAMES = ["Horvathv1", "Hannum", "PhenoAge", "HRSInCHPhenoAge", "Horvathv2", "Lin", "VidalBralo"]
PEER = """
import sys, time
import numpy as np, pandas as pd
from biolearn.data_library import GeoData
from biolearn.model_gallery import ModelGallery

arrays = np.load(sys.argv[1])
data = GeoData(pd.DataFrame(), pd.DataFrame(arrays["betas"].T, arrays["sites"]))
start = time.perf_counter()
for name in sys.argv[2:]:
    ModelGallery().get(name).predict(data)
print(time.perf_counter() - start)
"""


def prepare(folder, scale):
    sites = pd.read_csv(biolearn_file("sesame_450k_median.csv"))["Probe_ID"].to_numpy(str)
    betas = np.random.default_rng(0).random((30 * scale, len(sites)), np.float32)
    # A gap makes both sides read their reference values.
    betas[0, ::200] = np.nan
    np.savez(folder / "arrays.npz", betas=betas, sites=sites)


def ours(folder):
    from compendium.clocks import published

    arrays = np.load(folder / "arrays.npz")
    betas = pd.DataFrame(arrays["betas"], columns=arrays["sites"])

    def work():
        published._read_weights.cache_clear()
        published._read_medians.cache_clear()
        return [load_clock(name).predict(betas) for name in NAMES]

    return work


def peer(folder):
    command = [os.environ["BIOLEARN_PYTHON"], "-c", PEER, folder / "arrays.npz", *NAMES]
    return lambda: {"seconds": float(subprocess.check_output(command))}


JOB = Job("Seven published clocks, 30 whole arrays", "biolearn", 2, prepare, ours, peer)
JOBS = [JOB] if os.environ.get("BIOLEARN_PYTHON") else []
