"""The joint clock's fit against an exact Gaussian process, and what gaps cost ``blood``."""

import numpy as np
import pandas as pd
from harness import Job

from compendium import JointClock, load_clock, read_cohort
from compendium.models.gaussian_process import GaussianProcessClock


def real_blood(folder, scale):
    blood = read_cohort("embedded:blood")
    table = blood.betas.assign(age=blood.age, study=0)
    pd.concat([table] * scale, ignore_index=True).to_parquet(folder / "training.parquet")


def eight_studies(folder, scale):
    """Simulated: as large, but with batches, random gaps, and a fit for each left-out study."""
    rng, count = np.random.default_rng(0), 8085 * scale
    age, study = rng.uniform(0, 90, count), rng.integers(8, size=count)
    values = rng.uniform(0.3, 0.7, 71) + np.outer(age - 45, rng.normal(0, 0.002, 71))
    values += rng.normal(0, 0.02, (8, 71))[study] + rng.normal(0, 0.04, values.shape)
    betas = pd.DataFrame(values).add_prefix("cg900000").mask(rng.random(values.shape) < 0.01)
    betas.assign(age=age, study=study).to_parquet(folder / "training.parquet")


def fitting(clock, folder):
    betas = pd.read_parquet(folder / "training.parquet")
    age, study = betas.pop("age"), betas.pop("study")
    return lambda: clock.fit(betas, age, study)


def joint_fit(folder):
    return fitting(JointClock(71), folder)


def gaussian_process_fit(folder):
    return fitting(GaussianProcessClock(71), folder)


def write_samples(folder, count, share_of_sites):
    """Simulated: the clock's own curves, with noise."""
    rng, curves = np.random.default_rng(0), load_clock("blood").trajectories().loc[:90]
    betas = curves.sample(count, replace=True, random_state=rng).reset_index(drop=True)
    betas = betas.sample(frac=share_of_sites, axis=1, random_state=rng)
    (betas + rng.normal(0, 0.03, betas.shape)).clip(0, 1).to_parquet(folder / "betas.parquet")


def every_site(folder, scale):
    write_samples(folder, 1000 * scale, 1)


def some_sites(folder, scale):
    write_samples(folder, 300 * scale, 0.4)


def predicting(folder, missing):
    clock, betas = load_clock("blood"), pd.read_parquet(folder / "betas.parquet")
    betas = betas.mask(np.random.default_rng(1).random(betas.shape) < missing)
    return lambda: clock.predict_table(betas)


def with_gaps(folder):
    return predicting(folder, 0.3)


def without_gaps(folder):
    return predicting(folder, 0)


FITS = {"real blood": real_blood, "eight simulated studies": eight_studies}
PREDICTIONS = {"1,000 × 2,374": every_site, "300 × 950": some_sites}
JOBS = [
    *(
        Job(
            f"Joint clock fit, 8,085 × 71, {name}",
            "an exact Gaussian process",
            20,
            prepare,
            joint_fit,
            gaussian_process_fit,
        )
        for name, prepare in FITS.items()
    ),
    *(
        Job(
            f"blood with 30 % gaps, {name}",
            "itself, with none",
            1 / 3,
            prepare,
            with_gaps,
            without_gaps,
        )
        for name, prepare in PREDICTIONS.items()
    ),
]
