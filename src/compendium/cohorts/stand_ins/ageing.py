"""How the embedded blood CpGs move with age, so that a stand-in can make any CpG older."""

from functools import cache

import numpy as np
import pandas as pd

from compendium.cohorts.cohort import Cohort
from compendium.cohorts.embedded import read_embedded
from compendium.reading.notes import Kind, Note


@cache
def blood() -> Cohort:
    """The real samples that stand-ins start from. Treat them as read-only."""
    return read_embedded("blood")


def expected(age: np.ndarray) -> np.ndarray:
    """Return the usual methylation for people × CpGs of ages, or for one column of them."""
    return np.asarray((_basis(age.clip(0)) * _trajectories()).sum(axis=-1))


def donors(n: int, rng: np.random.Generator) -> Cohort:
    """Draw real adults. The sheet names each as a ``donor``, so that no clock trains on them."""
    adults = blood().samples.index[blood().age.between(25, 70)]
    chosen = blood().subset(rng.choice(adults, n, replace=False))
    return Cohort(chosen.betas, chosen.samples.assign(donor=chosen.samples.index), chosen.name)


def aged(people: Cohort, years: np.ndarray) -> np.ndarray:
    """Move each value along its CpG's trajectory by `years`, keeping the person's own residual."""
    age = people.age.to_numpy()[:, None]
    return np.asarray(people.betas.to_numpy() + expected(age + years) - expected(age))


def stand_in(name: str, values: np.ndarray, sheet: pd.DataFrame, planted: str) -> Cohort:
    """Label values at the blood CpGs as simulated, with a note of what was planted."""
    ids = pd.Index([f"simulated{row + 1:04}" for row in range(len(sheet))], name="sample")
    betas = pd.DataFrame(values.clip(0, 1), ids, blood().betas.columns)
    sheet = sheet.set_axis(ids).assign(study=name)
    note = Note(Kind.PLANTED, f"Planted: {planted}.")
    return Cohort(betas, sheet, name, simulated=True, notes=(note,))


def _basis(age: np.ndarray) -> np.ndarray:
    return np.stack([np.ones_like(age), age, np.log1p(age / 2)], axis=-1)


@cache
def _trajectories() -> np.ndarray:
    basis, values = _basis(blood().age.to_numpy()), blood().betas.to_numpy().T
    return np.array([np.linalg.lstsq(basis[~np.isnan(v)], v[~np.isnan(v)])[0] for v in values])
