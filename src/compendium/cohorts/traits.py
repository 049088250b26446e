"""The pacemaker paper's simulation: traits that grow with age, and CpGs that follow them.

The settings are those that the authors' notebook ran, where it departs from their text.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from compendium.errors import InputError

Seed = int | np.random.SeedSequence

# Trait k of person j is scale_k · age_j^power_k · q_jk, with q_jk normal about 1.
FAMILIES = pd.DataFrame(
    [
        ("binary", 1, 100, 0.01, 0.5, 0.0, 0.0, False),
        ("curved", 20, 5, 0.1, 0.5, 0.1, 0.05, False),
        ("linear", 20, 5, 0.1, 1.0, 0.1, 0.05, False),
        ("curved, health", 10, 5, 0.1, 0.5, 0.1, 0.01, True),
        ("linear, health", 10, 5, 0.1, 1.0, 0.1, 0.01, True),
    ],
    columns=["family", "traits", "sites_each", "scale", "power", "power_sd", "q_sd", "health"],
).set_index("family")
TRAITS = FAMILIES.loc[FAMILIES.index.repeat(FAMILIES["traits"])]
_SCALE, _Q_SD, _HEALTH = TRAITS[["scale", "q_sd", "health"]].to_numpy(np.float32).T[..., None]
_MIXED_GROUPS, _MIXED_SITES = 10, 5
_MIN_CHANGE = 0.4
_NOISE_CEILINGS = (0.01, 0.025, 0.05)
_OLDEST = 100


@dataclass(frozen=True)
class Sites:
    """What all data sets of one experiment share: each trait's power, and each CpG's settings.

    A CpG follows the sum of the traits marked in row ``group`` of ``groups``.
    """

    power: np.ndarray
    groups: np.ndarray
    group: np.ndarray
    start: np.ndarray
    rate: np.ndarray
    noise: np.ndarray


class People(NamedTuple):
    """One simulated data set. ``traits`` has a column per row of `TRAITS`."""

    age: np.ndarray
    carrier: np.ndarray
    health: np.ndarray
    traits: np.ndarray
    betas: np.ndarray


def draw_sites(seed: Seed = 0) -> Sites:
    """Draw the 450 CpGs: 400 that follow one trait, and 50 that follow one of each family."""
    rng = np.random.default_rng(seed)
    place = TRAITS.groupby("family").cumcount().to_numpy()
    mixed = (place[:, None] == np.arange(_MIXED_GROUPS)) | (TRAITS.index == "binary")[:, None]
    groups = np.vstack([np.eye(len(TRAITS)), mixed.T], dtype=np.float32)
    sizes = [*TRAITS["sites_each"], *[_MIXED_SITES] * _MIXED_GROUPS]
    group = np.repeat(np.arange(len(sizes)), sizes)
    start = rng.beta(0.5, 0.5, len(group))
    tossed = (start > 0.45) & (start <= 0.55)
    rises = np.where(tossed, rng.random(len(group)) < 0.5, start < 1 - _MIN_CHANGE)
    change = rng.uniform(_MIN_CHANGE, np.where(rises, 1 - start, start))
    noise = rng.uniform(0, rng.choice(_NOISE_CEILINGS, len(group)))
    power = rng.normal(TRAITS["power"], TRAITS["power_sd"])
    return Sites(power, groups, group, start, np.where(rises, change, -change), noise)


def simulate(
    sites: Sites,
    people: int = 500,
    *,
    carrier_q: float = 1.0,
    health_sd: float = 0.0,
    seed: Seed = 0,
) -> People:
    """Draw people aged 0 to 100, their traits and their methylation.

    Half of them are carriers, whose binary trait is multiplied by `carrier_q`. Each has a
    health, normal with standard deviation `health_sd`, which is added to q in the health traits.
    """
    if people < 2 or not carrier_q > 0 or not health_sd >= 0:
        raise InputError(
            "A simulation needs at least 2 people, a carrier_q above 0 and a health_sd of 0 or "
            f"more, not {people}, {carrier_q} and {health_sd}."
        )
    # Drawing the noise is a third of an experiment's time, and this is NumPy's quickest generator.
    rng = np.random.Generator(np.random.SFC64(seed))
    age = rng.uniform(0, _OLDEST, people)
    carrier = rng.random(people) < 0.5
    health = rng.normal(0, health_sd, people)
    # Single precision halves the time, and rounds far more finely than the effects sought.
    power, start, rate, sd = (
        column.astype(np.float32)[:, None]
        for column in (sites.power, sites.start, sites.rate, sites.noise)
    )
    own_pace = rng.standard_normal((len(TRAITS), people), np.float32)
    q = 1 + _Q_SD * own_pace + _HEALTH * health.astype(np.float32)
    q[0, carrier] = carrier_q
    traits = _SCALE * age.astype(np.float32) ** power * q
    drive = sites.groups @ traits
    drive -= drive.min(axis=1, keepdims=True)
    drive /= drive.max(axis=1, keepdims=True)
    betas = drive[sites.group]
    betas *= rate
    betas += start
    noisy = rng.standard_normal(betas.shape, np.float32)
    noisy *= sd
    noisy += betas
    # The authors drop noise that would leave [0, 1]; they do not clip it.
    outside = np.flatnonzero((noisy < 0) | (noisy > 1))
    noisy.put(outside, betas.take(outside).clip(0, 1))
    return People(age, carrier, health, traits.T, noisy.T)
