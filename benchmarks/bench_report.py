"""A report beside ``compendium predict`` with the same clocks, on simulated studies."""

import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
from harness import Job

from compendium.clocks.load import BEST_KNOWN, load_clocks
from compendium.clocks.several import needs
from compendium.report.make import what_to_read
from compendium.wheels import biolearn_file

N_SAMPLES = 700
# A report may take three times as long as the ages alone.
TARGET = 1 / 3


def write_study(folder, n_samples, sites):
    """Write each CpG's usual value, with a drift of its own in age and some noise."""
    rng = np.random.default_rng(0)
    sheet = pd.DataFrame(
        {
            "age": rng.uniform(20, 80, n_samples).round(1),
            "sex": rng.choice(["female", "male"], n_samples),
            "group": rng.choice(["control", "case"], n_samples),
            "dose": rng.lognormal(size=n_samples).round(2),
            "plate": np.arange(n_samples) // 96,
        },
        [f"S{number}" for number in range(n_samples)],
    )
    sheet.to_csv(folder / "sheet.csv", index_label="sample")
    medians = pd.read_csv(biolearn_file("sesame_450k_median.csv"), index_col=0)["median"]
    usual = medians.reindex(sites).fillna(0.5).to_numpy(np.float32)
    hannum = load_clocks("hannum")["hannum"]
    drift = 0.003 * np.sign(hannum.weights.reindex(sites, fill_value=0)).to_numpy(np.float32)
    betas = 0.03 * rng.standard_normal((len(sites), n_samples), np.float32)
    betas += usual[:, None] + np.outer(drift, sheet["age"].to_numpy(np.float32) - 50)
    table = pl.DataFrame(betas.clip(0.001, 0.999), list(sheet.index), orient="row")
    table.insert_column(0, pl.Series("probe", sites)).write_csv(
        folder / "betas.csv", float_precision=3
    )


def prepare_blood(folder, scale):
    write_study(folder, N_SAMPLES * scale, needs(load_clocks("blood"))["sites"])


def prepare_all(folder, scale):
    sites = what_to_read(load_clocks(BEST_KNOWN))["sites"]
    write_study(folder, N_SAMPLES * scale, list(dict.fromkeys(sites)))


def command(name, clocks, *options):
    words = [name, "betas.csv", "--samples", "sheet.csv", "--clock", ",".join(clocks), *options]
    call = [sys.executable, "-c", "from compendium.cli import main; main()", *words]
    return lambda folder: lambda: subprocess.run(call, cwd=folder, check=True, capture_output=True)


def job(name, prepare, clocks):
    report = command("report", clocks, "--test", "group,dose", "--adjust", "plate")
    return Job(name, "`predict`", TARGET, prepare, report, command("predict", clocks))


JOBS = [
    job("`report`, 700 × 2,374, one clock", prepare_blood, ["blood"]),
    job("`report`, 700 × 29,000, eight clocks", prepare_all, BEST_KNOWN),
]
