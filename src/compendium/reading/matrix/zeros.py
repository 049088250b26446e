"""Telling the zeros that stand for gaps from those that were measured.

Programs that cannot store a gap write 0, and a clock takes that at its word. An array does give
exact zeros, once its background is subtracted, but only at probes that are hardly methylated.
A sequencer gives them anywhere. Each sample is judged by its own values alone.
"""

import lzma
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
import pandas as pd

from compendium.files import DATA
from compendium.reading.notes import Kind, Note
from compendium.reading.options import spelled
from compendium.reading.probe_ids import PROBE

# Programs move 0 and 1 inwards by up to this much, so that they can take a logit.
_NUDGE = 1.01e-6
# A file of percentages with fewer CpGs than this is a targeted panel, and no array.
_LARGEST_PANEL = 50
# An array all but never gives exactly 1, and a sequencer often does.
_ONES_OF_SEQUENCING = 0.05
# With this many impossible zeros, and this share of them, a sample has all its gaps written as 0.
_CODED_COUNT, _CODED_SHARE = 2, 0.005

_MASKED = Note(
    Kind.CHANGED,
    "Read {} zeros as gaps, since an array does not give 0 there. "
    f"If they were measured, as by sequencing, give {spelled('zeros', 'keep')}.",
)
_MASKED_ON_REQUEST = Note(Kind.CHANGED, "Read {} zeros as gaps.")


def mask_zeros(
    fractions: np.ndarray,
    sites: Sequence[str],
    leading: Callable[[], pd.DataFrame],
    scale: str,
    choice: str | None,
) -> Counter[Note]:
    """Turn the zeros of samples × `sites` that stand for gaps into NaN, in place, and count them.

    `leading` gives the same samples' fractions at the file's first CpGs.
    """
    zeros = _is_at(0, fractions)
    if choice == "keep" or not zeros.any():
        return Counter()
    if choice is None:
        places = np.flatnonzero(zeros.any(axis=0))
        zeros[:, places] &= _cannot_be_zero([sites[at] for at in places.tolist()], leading(), scale)
    fractions[zeros] = np.nan
    return Counter({_MASKED_ON_REQUEST if choice else _MASKED: int(zeros.sum())})


def _cannot_be_zero(sites: list[str], leading: pd.DataFrame, scale: str) -> np.ndarray:
    """Mark, as samples × `sites`, where a zero is a gap."""
    probes = are_probes(sites)
    if not probes.any() or (scale == "percent" and leading.shape[1] < _LARGEST_PANEL):
        return np.zeros((len(leading), len(sites)), bool)
    values, measured = leading.to_numpy(), leading.count(axis=1).to_numpy()
    from_array = _is_at(1, values).sum(axis=1) <= _ONES_OF_SEQUENCING * measured
    impossible = (_is_at(0, values) & are_methylated(list(leading.columns))).sum(axis=1)
    coded = impossible >= np.maximum(_CODED_COUNT, _CODED_SHARE * measured)
    return np.asarray(from_array[:, None] & np.where(coded[:, None], probes, are_methylated(sites)))


def _is_at(end: int, fractions: np.ndarray) -> np.ndarray:
    return np.asarray((fractions >= end - _NUDGE) & (fractions <= end + _NUDGE))


def are_probes(sites: list[str]) -> np.ndarray:
    """Mark an array's probes, but for those of genotypes, where 0 is one of three values."""
    return np.array([site[0] == "c" and bool(PROBE.fullmatch(site)) for site in sites], bool)


def are_methylated(sites: list[str]) -> np.ndarray:
    """Mark the probes that are not known to be all but unmethylated."""
    unmethylated = _unmethylated_probes()
    return are_probes(sites) & np.array([site not in unmethylated for site in sites], bool)


@cache
def _unmethylated_probes() -> frozenset[str]:
    """The probes of 450K whose median beta is below 0.1."""
    packed = (DATA / "probes" / "unmethylated.txt.xz").read_bytes()
    return frozenset(lzma.decompress(packed).decode().split())
