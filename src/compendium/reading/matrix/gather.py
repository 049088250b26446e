"""Folding a stream of blocks into one array, or into statistics, without holding it twice."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from compendium.errors import InputError, examples
from compendium.reading.matrix.table import Block, Matrix, Wanted
from compendium.reading.names import PROBE

MAX_VALUES = 2_000_000_000
SINGLE_PRECISION_ABOVE = 20_000_000


def _check_size(count: int, name: str) -> None:
    """Refuse to hold more values than the limit."""
    if count > MAX_VALUES:
        raise InputError(
            f"{name} has more than {MAX_VALUES:,} values, the most that are held at once. "
            "Read fewer files, or only some CpGs (in Python, sites= or screen=)."
        )


class _Rows:
    """An array that grows in place, where joining blocks at the end would need twice the memory."""

    def __init__(self, name: str) -> None:
        self.name, self.data = name, bytearray()
        self.dtype: np.dtype = np.dtype(float)

    def add(self, rows: np.ndarray) -> None:
        count = len(self.data) // self.dtype.itemsize + rows.size
        _check_size(count, self.name)
        if count > SINGLE_PRECISION_ABOVE and self.dtype == float:
            self.data = bytearray(np.frombuffer(self.data).astype(np.float32).data)
            self.dtype = np.dtype(np.float32)
        self.data += np.ascontiguousarray(rows, self.dtype).ravel().data

    def array(self, rows: int, columns: int) -> np.ndarray:
        return np.frombuffer(self.data, self.dtype).reshape(rows, columns)


def gather(matrix: Matrix, blocks: Iterable[Block]) -> tuple[pd.DataFrame, list[str]]:
    """Join blocks into samples × CpGs, merging replicates. Also return notes."""
    rows, repeats = _Rows(matrix.name), []
    sites: dict[str, int] = {}
    for block in blocks:
        if not matrix.layout.cpgs_in_rows and block.first:
            # Every block has the same CpGs.
            new = np.flatnonzero(~pd.Index(block.sites).duplicated())
        else:
            new = np.array([at for at, site in enumerate(block.sites) if _is_new(sites, site)], int)
        if len(new) < len(block.sites):
            again = np.setdiff1d(np.arange(len(block.sites)), new)
            names = [block.sites[at] for at in again]
            repeats.append(block._replace(sites=names, values=block.values[:, again]))
            block = block._replace(values=block.values[:, new])
        rows.add(block.values.T if matrix.layout.cpgs_in_rows else block.values)
    samples = matrix.facts.index
    if matrix.layout.cpgs_in_rows:
        values = rows.array(len(sites), len(samples)).T
    else:
        values = rows.array(len(samples), len(sites))
    notes = [_merge(values, sites, repeats, matrix)] if repeats else []
    return pd.DataFrame(values, samples, pd.Index(list(sites), object), copy=False), notes


def _is_new(sites: dict[str, int], site: str) -> bool:
    count = len(sites)
    return sites.setdefault(site, count) == count


def _merge(values: np.ndarray, sites: dict[str, int], repeats: list[Block], matrix: Matrix) -> str:
    repeated = {site: None for block in repeats for site in block.sites}
    if own := [site for site in repeated if not PROBE.fullmatch(site)]:
        raise InputError(f"{matrix.name} repeats CpG names: {examples(own)}.")
    if matrix.options.get("replicates") == "first":
        return f"Kept the first replicate of {len(repeated):,} CpGs."
    columns, places = [sites[site] for site in repeated], pd.Index(list(repeated))
    total, count = np.nan_to_num(values[:, columns]), 1.0 * ~np.isnan(values[:, columns])
    for block in repeats:
        rows, at = (
            slice(block.first, block.first + len(block.samples)),
            places.get_indexer(block.sites),
        )
        np.add.at(total[rows].T, at, np.nan_to_num(block.values).T)
        np.add.at(count[rows].T, at, ~np.isnan(block.values).T)
    values[:, columns] = total / np.where(count > 0, count, np.nan)
    return f"Averaged the replicates of {len(repeated):,} CpGs."


class ArrayStatistics:
    """Each sample's mean and standard deviation over all probes, gathered in passing."""

    def __init__(self) -> None:
        self._sums: dict[int, np.ndarray] = {}

    def watch(self, blocks: Iterable[Block], wanted: Wanted) -> Iterator[Block]:
        """Count every block in, and pass on its wanted CpGs."""
        for block in blocks:
            values, measured = np.nan_to_num(block.values), ~np.isnan(block.values)
            sums = [measured.sum(1), values.sum(1), np.einsum("ij,ij->i", values, values)]
            self._sums[block.first] = self._sums.get(block.first, 0) + np.array(sums)
            kept = [at for at, site in enumerate(block.sites) if wanted is None or site in wanted]
            sites = [block.sites[at] for at in kept]
            yield block._replace(sites=sites, values=block.values[:, kept])

    def columns(self) -> dict[str, np.ndarray]:
        """Return the columns for the sheet."""
        count, total, squares = np.hstack(list(self._sums.values()))
        with np.errstate(invalid="ignore", divide="ignore"):
            mean = total / count
            sd = np.sqrt((squares - total * mean).clip(0) / (count - 1))
        return {"array_mean": mean, "array_sd": sd, "array_sites": count.astype(int)}


def stack(frames: list[pd.DataFrame], keep: np.ndarray, name: str) -> pd.DataFrame:
    """Stack the kept samples on the union of the CpGs, a slice at a time to spare memory."""
    if len(frames) == 1 and keep.all():
        return frames[0].copy(deep=False)
    sites = pd.Index(pd.unique(np.concatenate([frame.columns for frame in frames])), object)
    _check_size(count := len(sites) * int(keep.sum()), name)
    dtype = np.float32 if count > SINGLE_PRECISION_ABOVE else float
    values, first = np.full((len(sites), keep.sum()), np.nan, dtype), 0
    masks = np.split(keep, np.cumsum([len(frame) for frame in frames]))
    for frame, kept in zip(frames, masks, strict=False):
        own, places = frame.to_numpy().T, sites.get_indexer(frame.columns)
        for at in range(0, len(places), 4096):
            values[places[at : at + 4096], first : first + kept.sum()] = own[at : at + 4096, kept]
        first += kept.sum()
    return pd.DataFrame(values.T, columns=sites, copy=False)
