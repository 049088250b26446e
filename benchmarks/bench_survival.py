"""One Cox model per CpG, adjusted for age and sex, at the size of the larger Lothian cohort."""

import numpy as np
import pandas as pd
from harness import Job, run_r

PEOPLE, SITES = 721, 2000


def prepare(folder, scale):
    rng = np.random.default_rng(0)
    betas = rng.beta(20, 20, (PEOPLE, SITES * scale)).round(4)
    sheet = pd.DataFrame(
        {"age": rng.normal(69.6, 0.8, PEOPLE), "sex": rng.choice(["female", "male"], PEOPLE)}
    )
    hazard = np.exp(0.4 * (sheet["sex"] == "male") - 4 * (betas[:, 0] - 0.5))
    days = np.ceil(8000 * (rng.exponential(size=PEOPLE) / hazard) ** 0.5)
    sheet = sheet.assign(years=days.clip(upper=5200) / 365.25, died=(days < 5200).astype(int))
    betas[rng.random(betas.shape) < 0.01] = np.nan
    sheet.to_csv(folder / "sheet.csv", index=False)
    betas.tofile(folder / "betas.bin")


def prepare_registry(folder, scale):
    """Many people and few deaths, heavily tied in whole years, with skewed betas and no gaps."""
    rng, people = np.random.default_rng(0), 5000
    sheet = pd.DataFrame(
        {"age": rng.uniform(30, 80, people), "sex": rng.choice(["female", "male"], people)}
    )
    years = np.ceil(rng.exponential(200 * np.exp(-0.08 * (sheet["age"] - 55))))
    sheet = sheet.assign(years=years.clip(max=12), died=(years <= 12).astype(int))
    sheet.to_csv(folder / "sheet.csv", index=False)
    rng.beta(1, 12, (people, 300 * scale)).tofile(folder / "betas.bin")


def ours(folder):
    from compendium.stats.survival import cox_scan

    sheet = pd.read_csv(folder / "sheet.csv")
    betas = pd.DataFrame(np.fromfile(folder / "betas.bin").reshape(len(sheet), -1))
    return lambda: cox_scan(betas, sheet)


def loop_in_r(function):
    return lambda folder: lambda: run_r("cox_loop.R", folder, function)


INPUTS = {
    f"Cox scan, {PEOPLE} people × {SITES:,} CpGs": prepare,
    "Cox scan, 5,000 people × 300 CpGs, tied": prepare_registry,
}
JOBS = [
    Job(name, peer_name, target, write, ours, loop_in_r(function))
    for name, write in INPUTS.items()
    for peer_name, function, target in [
        ("a loop over R's coxph", "coxph", 10),
        ("a loop over R's bare coxph.fit", "coxph.fit", 2),
    ]
]
