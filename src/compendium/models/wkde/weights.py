"""Searching for the weights of a WKDE clock, which is nearly all of the time of a fit."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from threadpoolctl import threadpool_limits

from compendium.models.wkde.genetic import minimise
from compendium.parallel import thread_count

# A population's curves for this many samples stay in a core's own cache.
_BLOCK = 6


def search_weights(
    rows: np.ndarray,
    age: np.ndarray,
    grid: np.ndarray,
    rng: np.random.Generator,
    population_size: int,
    generations: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the best weights, and the best mean absolute error of each generation.

    `rows` is samples × CpGs × ages: the row of each map at the sample's methylation.
    """
    n_samples, n_sites, n_ages = rows.shape
    # Each block is CpGs × (samples · ages), so one product scores a whole population on it.
    starts = range(0, n_samples, _BLOCK)
    blocks = [rows[at : at + _BLOCK].transpose(1, 0, 2).reshape(n_sites, -1) for at in starts]
    # The error of every sample at every age, flat, because looking it up there is fastest.
    errors = np.abs(age[:, None] - grid).ravel()
    offsets = np.arange(n_samples) * n_ages
    threads = thread_count()
    shares = np.array_split(np.arange(len(blocks)), threads)

    def losses_of(population: np.ndarray) -> np.ndarray:
        weights = population.astype(np.float32)
        peaks = np.empty((len(weights), n_samples), np.intp)

        def score(share: np.ndarray) -> None:
            for number in share:
                curves = (weights @ blocks[number]).reshape(len(weights), -1, n_ages)
                peaks[:, starts[number] : starts[number] + _BLOCK] = curves.argmax(axis=2)

        if len(weights):
            list(pool.map(score, shares))
        return np.asarray(errors[peaks + offsets].mean(axis=1))

    # The products are too small for BLAS to share out, so its threads take whole blocks instead.
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(threads) as pool:
        return minimise(losses_of, n_sites, rng, population_size, generations)
