"""How often the pacemaker and an elastic net detect a moderator planted in simulated people."""

from collections.abc import Sequence
from functools import partial
from itertools import product

import numpy as np
import pandas as pd

from compendium.cohorts.traits import People, Sites, simulate
from compendium.errors import InputError
from compendium.models.elastic_net import descend
from compendium.models.pacemaker import fit_lines, solve_states
from compendium.parallel import run_all
from compendium.stats.linear.least_squares import LeastSquares
from compendium.stats.linear.regression import two_sided_p

FACTORS = ("binary", "health")
MODELS = ("pacemaker", "elastic net")
ANALYSES = ("all people", "test half")
_MIN_PEOPLE = 40
# A data set takes milliseconds, which is too little to send to a worker alone.
_BATCH = 25


def make_grid(
    carrier_q: Sequence[float] = (0.995, 0.99625, 0.9975, 0.99875, 1),
    health_sd: Sequence[float] = (0, 0.0025, 0.005, 0.0075, 0.01),
    finer_health_sd: Sequence[float] = (0.00025, 0.0005, 0.001, 0.0015, 0.002),
    repeats: int = 50,
) -> pd.DataFrame:
    """Return a row of settings for each data set; by default, the paper's 1,500.

    Every `carrier_q` meets every `health_sd`, and the first also meets `finer_health_sd`.
    """
    cells = [*product(carrier_q, health_sd), *product(carrier_q[:1], finer_health_sd)]
    if not cells or repeats < 1:
        raise InputError(f"The grid is empty: {len(cells)} settings with {repeats} repeats each.")
    settings = np.repeat(np.array(cells, dtype=float), repeats, axis=0)
    return pd.DataFrame(settings, columns=["carrier_q", "health_sd"])


def run_grid(
    grid: pd.DataFrame,
    sites: Sites,
    people: int = 500,
    seed: int = 0,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Simulate each row of a grid, train both models on half, and test the two moderators.

    Returns a row per ``data_set``, ``model`` and ``analysis``, with the grid's settings and the
    p-values ``binary`` and ``health``. The latter is NaN where health does not vary.
    """
    if people < _MIN_PEOPLE:
        raise InputError(f"A data set needs at least {_MIN_PEOPLE} people, not {people}.")
    rows = list(enumerate(grid[["carrier_q", "health_sd"]].to_numpy().tolist()))
    batches = [rows[start : start + _BATCH] for start in range(0, len(rows), _BATCH)]
    found = run_all(partial(_run_batch, sites, people, seed), batches, jobs, scheduler)
    index = pd.MultiIndex.from_product(
        [grid.index, ANALYSES, MODELS], names=["data_set", "analysis", "model"]
    )
    table = pd.DataFrame(np.concatenate(found), index, list(FACTORS))
    return table.reset_index().join(grid, on="data_set")


def fit_both(people: People) -> tuple[np.ndarray, np.ndarray]:
    """Train `MODELS` on the first half as the authors did. Return all scores, and the weights.

    People are drawn independently, so the first half is a random half.
    """
    half = len(people.age) // 2
    betas, age = people.betas[:half], people.age[:half]
    rates, intercepts = fit_lines(betas.astype(float), age, zero_sum=True)
    means = betas.mean(axis=0)
    weights = descend(betas - means, age - age.mean(), alpha=1, l1_ratio=0.75, max_iter=100)
    states = solve_states(people.betas, rates.astype(betas.dtype), intercepts)
    predicted = people.betas @ weights + (age.mean() - means @ weights)
    return np.c_[states, predicted], np.c_[rates / (rates @ rates), weights]


def p_values(people: People, scores: np.ndarray, first: int = 0) -> np.ndarray:
    """Test carrier and health, beside age and √age, in the people from `first` onwards.

    Returns a row for each column of `scores`. This is `moderator_test` by the paper's method,
    without its reading of a sheet, which would take longer than everything else in the grid.
    """
    age, factors = people.age[first:], np.column_stack([people.carrier, people.health])[first:]
    varies = np.ptp(factors, axis=0) > 0
    matrix = np.column_stack([factors[:, varies], age, np.sqrt(age), np.ones(len(age))])
    fit, places = LeastSquares.of_simple(scores[first:], matrix), np.arange(varies.sum())
    errors = np.array([own.error for own in fit.classical_errors(places)])
    p = np.full((scores.shape[1], len(FACTORS)), np.nan)
    p[:, varies] = two_sided_p(fit.coefficients[places].T, errors, np.asarray(fit.spare))
    return p


def detection_rate(p: pd.Series, level: float = 0.05) -> pd.Series:
    """Return the share of p-values below `level`, with its exact 95 % binomial interval."""
    from scipy.stats import binomtest

    test = binomtest(int((p < level).sum()), int(p.count()))
    low, high = test.proportion_ci()
    return pd.Series({"data sets": test.n, "rate": test.statistic, "low": low, "high": high})


def power_of(results: pd.DataFrame, factor: str, level: float = 0.05) -> pd.DataFrame:
    """Return the share of data sets in which a factor is detected, as `MODELS` × `ANALYSES`."""
    tested = results.dropna(subset=factor)
    shares = (tested[factor] < level).groupby([tested["model"], tested["analysis"]]).mean()
    return shares.unstack().reindex(index=MODELS, columns=ANALYSES)


def rows_for(results: pd.DataFrame, factor: str) -> pd.DataFrame:
    """Keep the rows in which each size of a factor meets the same sizes of the other one."""
    if factor == "health":
        return results[results["carrier_q"] == results["carrier_q"].iloc[0]].dropna(subset=factor)
    partners = results.groupby("health_sd")["carrier_q"].transform("nunique")
    return results[partners == results["carrier_q"].nunique()]


def _run_batch(
    sites: Sites, size: int, seed: int, rows: list[tuple[int, list[float]]]
) -> np.ndarray:
    found = []
    for number, (carrier_q, health_sd) in rows:
        stream = np.random.SeedSequence(seed, spawn_key=[number])
        people = simulate(sites, size, carrier_q=carrier_q, health_sd=health_sd, seed=stream)
        scores, _ = fit_both(people)
        found += [p_values(people, scores), p_values(people, scores, size // 2)]
    return np.concatenate(found)
