"""How many people and CpGs a targeted assay needs."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from compendium.errors import InputError
from compendium.models.base import Clock
from compendium.models.joint.clock import JointClock
from compendium.models.linear import MultivariableClock
from compendium.models.wkde.clock import WKDEClock
from compendium.stats.accuracy import accuracy

_FEWEST = 10
_MOST_TESTED = 500


def even_in_age(age: pd.Series, n: int, rng: np.random.Generator) -> pd.Index:
    """Choose `n` people whose ages are as evenly spread as the cohort allows.

    The range is cut into `n` equal steps, and each gets the person nearest to a random age in it.
    """
    if not _FEWEST <= n < age.count():
        raise InputError(
            f"Cannot train on {n} of {age.count()} people of known age: at least {_FEWEST} must "
            "train, and some must be left to validate."
        )
    shuffled = age.dropna().sample(frac=1, random_state=rng)
    wanted = age.min() + (age.max() - age.min()) * (np.arange(n) + rng.random(n)) / n
    distances = np.abs(np.subtract.outer(wanted, shuffled.to_numpy()))
    return shuffled.index[linear_sum_assignment(distances)[1]]


def errors_by_design(
    betas: pd.DataFrame,
    age: pd.Series,
    designs: Sequence[tuple[int, int]],
    repeats: int = 3,
    seed: int = 0,
) -> pd.DataFrame:
    """Return the median error of WKDE, the joint clock and least squares for each (people, CpGs).

    Each repeat sets aside a random quarter, 500 at most, to test every design. The CpGs are chosen
    on the training people alone. Designs that the cohort is too small for are left out.
    """
    rng, rows = np.random.default_rng(seed), []
    for repeat in range(repeats):
        tested = age.sample(min(len(age) // 4, _MOST_TESTED), random_state=rng)
        rest = age.drop(tested.index)
        for people, sites in designs:
            if people >= len(rest) or sites > betas.shape[1]:
                continue
            chosen = even_in_age(rest, people, np.random.default_rng([seed, repeat]))
            for method, clock in _rival_clocks(sites, seed).items():
                clock.fit(betas.loc[chosen], age[chosen])
                scores = accuracy(tested, clock.predict(betas.loc[tested.index]))
                rows.append((people, sites, method, scores["median_error"]))
    return pd.DataFrame(rows, columns=["people", "sites", "method", "median_error"])


def _rival_clocks(n_sites: int, seed: int = 0) -> dict[str, Clock]:
    return {
        "WKDE": WKDEClock(n_sites, random_state=seed),
        "joint clock": JointClock(n_sites),
        "least squares": MultivariableClock(n_sites),
    }
