"""Folding a matrix's blocks into one array, without holding it twice."""

from collections import Counter
from itertools import compress, islice, repeat
from typing import NamedTuple

import numpy as np
import pandas as pd

from compendium.errors import InputError, examples
from compendium.reading.formats.table import Wanted
from compendium.reading.matrix.blocks import Block, Matrix
from compendium.reading.notes import Kind, Note
from compendium.reading.probe_ids import PROBE

MAX_VALUES = 2_000_000_000
SINGLE_PRECISION_ABOVE = 20_000_000
_SITES_AT_ONCE = 4096


class Gathered(NamedTuple):
    """A matrix's betas, its `facts` about the samples as text, and a count of its `changes`.

    `statistics` has the columns of `array_statistics` if they were asked for, and otherwise none.
    """

    betas: pd.DataFrame
    facts: pd.DataFrame
    statistics: pd.DataFrame
    changes: Counter[Note]


def gather(matrix: Matrix, wanted: Wanted, statistics: bool) -> Gathered:
    """Read the wanted CpGs as samples × CpGs, merging replicates."""
    name, by_site = matrix.table.name, matrix.layout.cpgs_in_rows
    rows, replicates = _Rows(name), []
    sites: dict[str, None] = {}
    facts: list[pd.DataFrame] = []
    sums: dict[int, np.ndarray] = {}
    changes: Counter[Note] = Counter()
    for block in matrix.blocks(None if statistics else wanted):
        facts.append(block.facts)
        changes += block.changes
        if statistics:
            sums[block.first] = sums.get(block.first, 0) + power_sums(block.values)
            block = _only(
                block, np.array([wanted is None or s in wanted for s in block.sites], bool)
            )
        # With samples in rows, every block has the same CpGs.
        sites = sites if by_site else {}
        new = _add_sites(block.sites, sites)
        if not new.all():
            replicates.append(_only(block, ~new))
            block = _only(block, new)
        rows.add(block.values.T if by_site else block.values)
    text = _all_facts(matrix, facts)
    shape = len(text), len(sites)
    values = rows.array(shape[::-1]).T if by_site else rows.array(shape)
    betas = pd.DataFrame(values, text.index, pd.Index(list(sites), object), copy=False)
    if replicates:
        changes += _merge(values, betas.columns, replicates, matrix)
    if (described := matrix.table.samples) is not None and text.index.is_unique:
        own = described[~described.index.duplicated()].reindex(text.index, fill_value="")
        text = pd.concat([text, own], axis=1)
    whole = array_statistics(np.hstack(list(sums.values()))) if sums else {}
    return Gathered(betas, text, pd.DataFrame(whole, text.index), changes)


def power_sums(values: np.ndarray) -> np.ndarray:
    """Give each sample's count, sum and sum of squares, which add up over blocks of CpGs."""
    filled = np.nan_to_num(values)
    counts = (~np.isnan(values)).sum(axis=1)
    return np.array([counts, filled.sum(axis=1), np.einsum("ij,ij->i", filled, filled)])


def array_statistics(sums: np.ndarray) -> dict[str, np.ndarray]:
    """Turn `power_sums` into columns for the sheet."""
    count, total, squares = sums
    with np.errstate(invalid="ignore", divide="ignore"):
        mean = total / count
        sd = np.sqrt((squares - total * mean).clip(0) / (count - 1))
    return {"array_mean": mean, "array_sd": sd, "array_sites": count.astype(int)}


def stack(frames: list[pd.DataFrame], keep: np.ndarray, name: str) -> pd.DataFrame:
    """Stack the kept samples on the union of the CpGs, a slice at a time to spare memory."""
    if len(frames) == 1 and keep.all():
        return frames[0].copy(deep=False)
    sites = frames[0].columns.astype(object)
    for frame in frames[1:]:
        sites = sites.union(frame.columns, sort=False)
    check_size(count := len(sites) * int(keep.sum()), name)
    dtype = np.float32 if count > SINGLE_PRECISION_ABOVE else float
    values, first = np.full((len(sites), keep.sum()), np.nan, dtype), 0
    masks = np.split(keep, np.cumsum([len(frame) for frame in frames]))
    for frame, kept in zip(frames, masks, strict=False):
        own, places = frame.to_numpy().T, sites.get_indexer(frame.columns)
        for at in range(0, len(places), _SITES_AT_ONCE):
            some = slice(at, at + _SITES_AT_ONCE)
            values[places[some], first : first + kept.sum()] = own[some, kept]
        first += kept.sum()
    return pd.DataFrame(values.T, columns=sites, copy=False)


class _Rows:
    """An array that grows in place, where joining blocks at the end would need twice the memory."""

    def __init__(self, name: str) -> None:
        self.name, self.data = name, bytearray()
        self.dtype: np.dtype = np.dtype(float)

    def add(self, rows: np.ndarray) -> None:
        count = len(self.data) // self.dtype.itemsize + rows.size
        check_size(count, self.name)
        if count > SINGLE_PRECISION_ABOVE and self.dtype == float:
            self.data = bytearray(np.frombuffer(self.data).astype(np.float32).data)
            self.dtype = np.dtype(np.float32)
        self.data += np.ascontiguousarray(rows, self.dtype).ravel().data

    def array(self, shape: tuple[int, int]) -> np.ndarray:
        return np.frombuffer(self.data, self.dtype).reshape(shape)


def check_size(count: int, name: str) -> None:
    """Refuse more values than are held at once."""
    if count > MAX_VALUES:
        raise InputError(
            f"{name} has more than {MAX_VALUES:,} values, the most that are held at once. "
            "Read fewer files, or only some CpGs (in Python, sites= or screen=)."
        )


def _only(block: Block, marked: np.ndarray) -> Block:
    sites = list(compress(block.sites, marked))
    return block._replace(sites=sites, values=block.values[:, marked])


def _add_sites(sites: list[str], seen: dict[str, None]) -> np.ndarray:
    """Add CpGs to those `seen`, and mark the first sighting of each."""
    before = len(seen)
    seen.update(zip(sites, repeat(None)))
    if len(seen) - before == len(sites):
        return np.ones(len(sites), bool)
    added, index = list(islice(reversed(seen), len(seen) - before)), pd.Index(sites, object)
    return np.asarray(index.isin(added) & ~index.duplicated())


def _all_facts(matrix: Matrix, facts: list[pd.DataFrame]) -> pd.DataFrame:
    """Join the blocks' facts into one frame on the sample ids."""
    if matrix.layout.cpgs_in_rows:
        nothing = pd.DataFrame(index=matrix.layout.measured.names)
        return pd.concat([nothing, *(some for some in facts if not some.empty)], axis=1)
    text = pd.concat(facts)
    if matrix.layout.label is None:
        return text.set_axis([f"row {at + 1}" for at in range(len(text))])
    if len(unnamed := np.flatnonzero(text.index == "") + 1):
        raise InputError(
            f"Data row {examples(unnamed)} of {matrix.table.name} has no sample id. "
            "Give it one or, if it holds units or remarks, delete it."
        )
    return text


def _merge(
    values: np.ndarray, sites: pd.Index, replicates: list[Block], matrix: Matrix
) -> Counter[Note]:
    """Average each CpG's later replicates into `values`, in place."""
    repeated = pd.Index(list({site: None for block in replicates for site in block.sites}))
    if own := [site for site in repeated if not PROBE.fullmatch(site)]:
        raise InputError(f"{matrix.table.name} repeats CpG names: {examples(own)}.")
    if matrix.options.replicates == "first":
        return Counter({Note(Kind.CHANGED, "Kept the first replicate of {} CpGs."): len(repeated)})
    columns = sites.get_indexer(repeated)
    total, count = np.nan_to_num(values[:, columns]), 1.0 * ~np.isnan(values[:, columns])
    for block in replicates:
        rows = slice(block.first, block.first + len(block.samples))
        places = repeated.get_indexer(block.sites)
        np.add.at(total[rows].T, places, np.nan_to_num(block.values).T)
        np.add.at(count[rows].T, places, ~np.isnan(block.values).T)
    values[:, columns] = total / np.where(count > 0, count, np.nan)
    return Counter({Note(Kind.CHANGED, "Averaged the replicates of {} CpGs."): len(repeated)})
