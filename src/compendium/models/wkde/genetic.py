"""The genetic algorithm of the R package EmiR, with a whole population scored at a time."""

from collections.abc import Callable

import numpy as np

_LIMIT = 10.0
_KEEP = 0.4
_MUTATION = 0.1


def minimise(
    losses_of: Callable[[np.ndarray], np.ndarray],
    n_genes: int,
    rng: np.random.Generator,
    population_size: int = 150,
    generations: int = 100,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the best genes found in [−10, 10], and the best loss of each generation.

    `losses_of` takes individuals × genes. The random start counts as the first generation.
    """
    population = rng.uniform(-_LIMIT, _LIMIT, (population_size, n_genes))
    losses = losses_of(population)
    history = [losses.min()]
    for _ in range(generations - 1):
        order = np.argsort(losses, kind="stable")
        ranked, losses = population[order], losses[order]
        population = _mutate(_breed(ranked, rng), rng)
        changed = (population != ranked).any(axis=1)
        losses[changed] = losses_of(population[changed])
        history.append(losses.min())
    return population[losses.argmin()], np.array(history)


def _breed(ranked: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Replace all but the best 40 % with blends of two survivors, drawn by rank."""
    size, n_genes = ranked.shape
    kept = int(_KEEP * size)
    pairs = (size - kept + 1) // 2
    odds = np.arange(kept, 0, -1)
    mothers, fathers = ranked[rng.choice(kept, (2, pairs), p=odds / odds.sum())]
    step = rng.random((pairs, n_genes)) * (fathers - mothers)
    return np.concatenate([ranked[:kept], mothers + step, fathers - step])[:size]


def _mutate(population: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Redraw random genes of anyone but the best individual, survivors included."""
    size, n_genes = population.shape
    events = int(_MUTATION * size * n_genes)
    victims, genes = rng.integers(1, size, events), rng.integers(0, n_genes, events)
    population[victims, genes] = rng.uniform(-_LIMIT, _LIMIT, events)
    return population
