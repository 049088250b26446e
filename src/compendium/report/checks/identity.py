"""Which samples are of the same person, by their genotypes or by their methylation?"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.linalg import svd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from compendium.arrays.genotypes import same_person
from compendium.errors import examples
from compendium.report.checks.check import FEWEST_TO_COMPARE, Check, Flag
from compendium.report.checks.trend import departures

TITLE = "Duplicates and repeats"
# In real bloods, technical replicates are 0.77 alike or more. Identical twins, and one child at
# two ages, are about 0.4 alike, as are a few pairs in most large studies.
_SAME_DNA, _KIN = 0.7, 0.3
# With few CpGs strangers can be more alike than that, up to this many SDs of a correlation.
_CHANCE = 9
# On a small panel, strangers from one laboratory reach 0.95, so only a copy can be told.
_SMALL_PANEL, _COPY = 100, 0.97
_FEWEST_SITES, _MOST_SITES = 10, 1500
_FEWEST_FOR_KIN = 100
# Repeats in this share of the samples are the study's design, and no slip.
_BY_DESIGN = 0.25
_MOST_SLIPS = 6
_BLOCK = 1000


class Matches(NamedTuple):
    """Each sample's set of matching samples, named after its first; NaN where it is unknown.

    `kin` also joins twins and one person at two ages, but only in a study that is full of them.
    `evidence` is ``genotypes``, ``methylation``, or empty if neither could tell.
    """

    same: pd.Series
    kin: pd.Series
    evidence: str


def find_matches(betas: pd.DataFrame, age: pd.Series, fingerprints: pd.Series) -> Matches:
    """Match samples by their genotypes if most have them, and otherwise by their likeness."""
    by_genotype = same_person(fingerprints)
    if by_genotype.notna().mean() > 0.5 and not _in_a_crowd(by_genotype).any():
        return Matches(by_genotype, by_genotype, "genotypes")
    betas = betas.loc[:, betas.notna().mean() > 0.9]
    if len(betas) < FEWEST_TO_COMPARE or betas.shape[1] < _FEWEST_SITES:
        unknown = pd.Series(None, betas.index, object)
        return Matches(unknown, unknown, "")
    own = _own_departures(betas, age)
    chance = np.tanh(_CHANCE / np.sqrt(min(betas.shape[1], _MOST_SITES)))
    least = max(chance, _COPY if betas.shape[1] < _SMALL_PANEL else _KIN)
    first, second, likeness = _alike_pairs(own, least)
    close = likeness > _SAME_DNA
    same = _linked(betas.index, first[close], second[close])
    kin = _linked(betas.index, first, second)
    same, kin = (sets.mask(_in_a_crowd(sets), betas.index.to_series()) for sets in (same, kin))
    # In a small study, only sure matches can show that repeats are its design.
    trusted = kin if len(betas) >= _FEWEST_FOR_KIN else same
    full_of_kin = _repeated(trusted).mean() > _BY_DESIGN
    return Matches(same, kin if full_of_kin else same, "methylation")


def check_identity(
    matches: Matches, sheet: pd.DataFrame, related: pd.Series, person: pd.Series | None
) -> Check:
    """Flag matches that the sheet does not explain, and a person's samples that do not match.

    `related` names each sample's person or family, as far as the sheet tells them.
    """
    if not matches.evidence:
        how = f"It needs genotype probes, or {FEWEST_TO_COMPARE} samples with the same CpGs."
        return Check(TITLE, how, ran=False)
    same = matches.same.dropna()
    undeclared = related.groupby(matches.kin).transform("nunique") > 1
    by_design = undeclared.sum() > max(_MOST_SLIPS, _BY_DESIGN * len(sheet))
    flags = []
    for _, members in sheet.loc[same.index[_repeated(same)]].groupby(same):
        sexes_differ = members["sex"].nunique() > 1
        if related[members.index].nunique() > 1 and (sexes_differ or not by_design):
            flags += _duplicates(members, related)
    if matches.evidence == "genotypes" and person is not None:
        flags += _strangers(same.drop([flag.sample for flag in flags]), person)
    warning = ""
    if by_design:
        warning = (
            f"{undeclared.sum():,} of {len(sheet):,} samples match another by their "
            f"{matches.evidence}, as repeats of one person or identical twins do, but the sheet "
            "does not say so. The tests allow for the matches that were found. If the sheet has a "
            "column of people, name it with --person."
        )
    how = f"Compared every pair of samples by their {matches.evidence}."
    return Check(TITLE, how, flags, warning)


def joined(samples: pd.Index, labels: list[pd.Series]) -> pd.Series:
    """Join the samples that share a value of any of the `labels`, directly or through others."""
    position = pd.Series(np.arange(len(samples)), samples)
    firsts = [position.groupby(label).transform("first").fillna(position) for label in labels]
    return _linked(samples, np.tile(position, len(labels)), np.ravel(firsts).astype(int))


def _linked(samples: pd.Index, first: np.ndarray, second: np.ndarray) -> pd.Series:
    """Name each sample after the first one that a chain of pairs, given by position, leads to."""
    pairs = coo_array((np.ones(len(first)), (first, second)), shape=(len(samples),) * 2)
    _, sets = connected_components(pairs, directed=False)
    return samples.to_series().groupby(sets).transform("first")


def _repeated(sets: pd.Series) -> pd.Series:
    return sets.notna() & sets.duplicated(keep=False)


def _in_a_crowd(sets: pd.Series) -> pd.Series:
    """Mark a set so large that its samples share something else, such as filled-in values."""
    return sets.map(sets.value_counts()) > max(_MOST_SLIPS, len(sets) / 2)


def _own_departures(betas: pd.DataFrame, age: pd.Series) -> np.ndarray:
    """Return unit vectors of what sets each sample apart, less what many samples share."""
    spread = np.nanstd(betas.to_numpy(), axis=0)
    betas = betas.iloc[:, np.argsort(-spread)[:_MOST_SITES]]
    rows = _unit_rows(departures(betas, age))
    directions, sizes, _ = svd(rows - rows.mean(axis=0), full_matrices=False)
    # Cell mix and batch are large components. A pair of duplicates is one of √2 times the
    # usual size, so capping there removes the former and keeps the latter.
    return _unit_rows(directions * np.minimum(sizes, np.sqrt(2) * np.quantile(sizes, 0.75)))


def _unit_rows(rows: np.ndarray) -> np.ndarray:
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-6), np.float32)


def _alike_pairs(own: np.ndarray, least: float) -> list[np.ndarray]:
    """Give the two positions and the likeness of each pair above `least`, a block at a time."""
    found = []
    for start in range(0, len(own), _BLOCK):
        likeness = own[start : start + _BLOCK] @ own[start:].T
        first, second = np.nonzero(likeness > least)
        found.append((start + first, start + second, likeness[first, second]))
    return [np.concatenate(parts) for parts in zip(*found, strict=True)]


def _duplicates(members: pd.DataFrame, related: pd.Series) -> list[Flag]:
    """Flag one DNA under several names. If the sheet gives it two sexes or ages, one is wrong."""
    differ = members["sex"].nunique() > 1 or members["age"].max() - members["age"].min() > 1
    flags = []
    for sample in members.index:
        others = members.index[related[members.index] != related[sample]]
        reason = f"duplicate: the same DNA as {examples(others, 3)}"
        if differ:
            reason += ", whose stated age or sex differs"
        flags.append(Flag(sample, reason, failed=differ))
    return flags


def _strangers(same: pd.Series, person: pd.Series) -> list[Flag]:
    """Flag samples whose genotype is not that of most samples of their declared person."""
    people = person[same.index]
    agreeing = same.groupby([people, same]).transform("size")
    outvoted = agreeing <= same.groupby(people).transform("size") / 2
    return [
        Flag(sample, f"likely swap: its genotype is not that of person {people[sample]}'s others")
        for sample in same.index[outvoted]
    ]
