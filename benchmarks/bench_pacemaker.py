"""The pacemaker's fit, the simulation grid and the cross-validated elastic net."""

import os
import time
import warnings

import numpy as np
import pandas as pd
from harness import Job, run_r
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import ElasticNet, ElasticNetCV
from statsmodels.api import OLS

from compendium import ElasticNetClock, Pacemaker
from compendium.cohorts.embedded import read_embedded
from compendium.cohorts.traits import draw_sites, simulate
from compendium.stats.power import make_grid, run_grid


def named(values):
    return pd.DataFrame(values, columns=[f"cg9{n:07}" for n in range(values.shape[1])], copy=False)


def write_brain(folder, scale):
    brain = read_embedded("brain")
    np.save(folder / "sites.npy", np.tile(brain.betas.to_numpy().T, (scale, 1)))
    np.save(folder / "age.npy", brain.age)


def write_many_people(folder, scale):
    """Few CpGs in many simulated people, where the brain has the reverse."""
    people = simulate(draw_sites(), 4000 * scale)
    np.save(folder / "sites.npy", people.betas.T.astype(float))
    np.save(folder / "age.npy", people.age)


def our_fit(folder):
    betas, age = named(np.load(folder / "sites.npy").T), np.load(folder / "age.npy")
    return lambda: Pacemaker(zero_sum=True).fit(betas, age)


def package_fit(folder):
    from EpigeneticPacemaker.EpigeneticPacemaker import EpigeneticPacemaker

    sites, age = np.load(folder / "sites.npy"), np.load(folder / "age.npy")
    return lambda: EpigeneticPacemaker().fit(sites, age)


def grid_of(people):
    return lambda folder, scale: np.save(folder / "size.npy", [scale, people])


def our_grid(folder):
    scale, size = np.load(folder / "size.npy")
    grid = make_grid(repeats=50 * scale)
    return lambda: run_grid(grid, draw_sites(), size, jobs=1)


def plain_loop(folder, share=25):
    """Time one data set in `share`, made by our simulator, and scale up."""
    from EpigeneticPacemaker.EpigeneticPacemaker import EpigeneticPacemaker

    _, size = np.load(folder / "size.npy")
    grid, sites, half = make_grid().iloc[::share], draw_sites(), size // 2

    def work():
        warnings.simplefilter("ignore", ConvergenceWarning)
        start = time.perf_counter()
        for row in grid.itertuples():
            people = simulate(
                sites, size, carrier_q=row.carrier_q, health_sd=row.health_sd, seed=row.Index
            )
            betas, age = people.betas.astype(float), people.age
            pacemaker = EpigeneticPacemaker()
            pacemaker.fit(betas[:half].T.copy(), age[:half])
            net = ElasticNet(alpha=1, l1_ratio=0.75, selection="random", max_iter=100)
            net.fit(betas[:half], age[:half])
            terms = [np.ones(size), age, np.sqrt(age), people.carrier, people.health]
            design = np.column_stack(terms if row.health_sd else terms[:-1])
            for outcome in pacemaker.predict(betas.T), net.predict(betas):
                for rows in slice(None), slice(half, None):
                    _ = OLS(outcome[rows], design[rows]).fit().pvalues
        return {"seconds": (time.perf_counter() - start) * share}

    return work


def write_array(folder, scale):
    """Simulate 500 training and 500 test samples, with age in the first column.

    One CpG in ten drifts with an age that is three years off the true one, and all of them share
    ten factors, as cell types and batches make them do.
    """
    rng, samples, sites = np.random.default_rng(0), 1000, 20_000 * scale
    age = rng.uniform(18, 90, samples)
    drift = rng.normal(0, 0.006, sites) * (rng.random(sites) < 0.1)
    logits = rng.normal(0, 0.25, (samples, sites)) + rng.uniform(-1, 1, sites)
    logits += np.outer(age - 54 + rng.normal(0, 3, samples), drift)
    logits += rng.normal(size=(samples, 10)) @ rng.normal(0, 0.05, (10, sites))
    np.save(folder / "array.npy", np.column_stack([age, expit(logits)]))


def write_batched_array(folder, scale):
    """Simulate an array on which thousands of CpGs get a weight, in the layout of `write_array`.

    A fifth of the CpGs follow age, weakly and about equally, and all share eight batch factors.
    """
    rng, samples, sites = np.random.default_rng(0), 1000, 20_000 * scale
    age = rng.uniform(18, 90, samples)
    drift = rng.choice([-1, 1], sites) * rng.uniform(0.0009, 0.001, sites)
    betas = rng.normal(0, 0.05, (samples, sites)) + rng.uniform(0.2, 0.8, sites)
    betas += np.outer(age - 54, drift * (rng.random(sites) < 0.2))
    betas += rng.normal(size=(samples, 8)) @ rng.normal(0, 0.02, (8, sites))
    np.save(folder / "array.npy", np.column_stack([age, betas.clip(0, 1)]))


def timed_net(model):
    def side(folder):
        table = np.load(folder / "array.npy", mmap_mode="r")
        betas, age = named(np.array(table[:500, 1:])), np.array(table[:500, 0])

        def work():
            start = time.perf_counter()
            model.fit(betas, age)
            seconds = time.perf_counter() - start
            gaps = model.predict(named(table[500:, 1:])) - table[500:, 0]
            return {"seconds": seconds, "error": np.sqrt(np.mean(gaps**2))}

        return work

    return side


def one_fold_of_five(folder):
    """Time the path of one fold of ElasticNetCV and scale up, leaving out its final fit."""
    table = np.load(folder / "array.npy", mmap_mode="r")[100:500]
    centred = table - table.mean(axis=0)

    def work():
        warnings.simplefilter("ignore", ConvergenceWarning)
        start = time.perf_counter()
        ElasticNetCV.path(centred[:, 1:], centred[:, 0], l1_ratio=0.75)
        return {"seconds": 5 * (time.perf_counter() - start)}

    return work


def glmnet(folder):
    table = np.load(folder / "array.npy", mmap_mode="r")
    table.tofile(folder / "array.bin")
    return lambda: run_r("glmnet.R", folder / "array.bin", *table.shape)


NET = "Cross-validated elastic net, 500 × 20,000 (simulated)"
our_net = timed_net(ElasticNetClock())
# The whole of ElasticNetCV takes minutes. WHOLE_PEERS=1 runs it, and so shows its error too.
CV_NAME, cv_net = "ElasticNetCV (one fold, scaled up)", one_fold_of_five
if os.environ.get("WHOLE_PEERS"):
    CV_NAME, cv_net = "ElasticNetCV", timed_net(ElasticNetCV(l1_ratio=0.75))
BATCHED = "Cross-validated elastic net, 500 × 20,000 with batches (simulated)"
PACKAGE = "EpigeneticPacemaker"
LOOP = "EpigeneticPacemaker, scikit-learn and statsmodels (a 25th, scaled up)"
JOBS = [
    Job("Pacemaker on embedded:brain", PACKAGE, 50, write_brain, our_fit, package_fit),
    Job("Pacemaker on 4,000 × 450", PACKAGE, 2, write_many_people, our_fit, package_fit),
    Job("Simulation grid, 1,500 sets of 500", LOOP, 10, grid_of(500), our_grid, plain_loop),
    Job("Simulation grid, 1,500 sets of 100", LOOP, 10, grid_of(100), our_grid, plain_loop),
    Job(NET, CV_NAME, 20, write_array, our_net, cv_net),
    Job(BATCHED, CV_NAME, 20, write_batched_array, our_net, cv_net),
    Job(NET, "R cv.glmnet", 2, write_array, our_net, glmnet),
    Job(BATCHED, "R cv.glmnet", 2, write_batched_array, our_net, glmnet),
]
