"""Finding round numbers other than zero that a sample has in place of its gaps.

Measured values seldom tie, so a round one that a sample repeats was filled in. As with zeros,
each sample is judged by its own values alone.
"""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from compendium.reading.matrix import scale as scales
from compendium.reading.matrix.zeros import are_methylated, are_probes
from compendium.reading.notes import Kind, Note
from compendium.reading.options import spelled

# Codes that lie outside a scale, such as a fraction of -9, are refused elsewhere.
_CODES = {"fraction": (0.5, 1), "percent": (50, 100), "m-value": (0, -9), "logit": (0, -9)}
_FEWEST, _LEAST_SHARE = 3, 0.005
# Rounded values tie too, as do the ratios of a few reads. A code ties far more than any of them.
_TIMES_OTHER_TIES = 3


def mask_gap_codes(
    fractions: np.ndarray, sites: Sequence[str], leading: Callable[[], pd.DataFrame], scale: str
) -> Counter[Note]:
    """Turn the codes in samples × `sites` into NaN, in place, and count them.

    `leading` gives the same samples' fractions at the file's first CpGs.
    """
    masked: Counter[Note] = Counter()
    codes = _CODES[scale]
    for code, fraction in zip(codes, scales.to_fractions(np.array(codes), scale), strict=True):
        if (found := fractions == fraction).any():
            found &= _use_as_code(leading(), fraction)[:, None]
            fractions[found] = np.nan
            said = (
                f"Read {{}} values of exactly {code:g} as gaps, since measured values do not tie "
                f"so often. If they were measured, give {spelled('zeros', 'keep')}."
            )
            masked[Note(Kind.CHANGED, said)] = int(found.sum())
    return masked


def _use_as_code(leading: pd.DataFrame, fraction: float) -> np.ndarray:
    """Mark the samples that have this value in place of their gaps."""
    values = leading.to_numpy()
    ties, measured = (values == fraction).sum(axis=1), np.isfinite(values).sum(axis=1)
    coded = (ties >= np.maximum(_FEWEST, _LEAST_SHARE * measured)) & (2 * ties < measured)
    if not coded.any() or not are_probes(sites := list(leading.columns)).any():
        return np.zeros(len(values), bool)
    if fraction == 1:
        # Deep sequencing gives many true ones, but only where the DNA is methylated.
        unmethylated = are_probes(sites) & ~are_methylated(sites)
        coded &= (values[:, unmethylated] == 1).sum(axis=1) >= 2
    for at in np.flatnonzero(coded):
        others = values[at][(values[at] > 0) & (values[at] != fraction)]
        other_ties = np.unique(others, return_counts=True)[1].max(initial=1)
        coded[at] = ties[at] >= _TIMES_OTHER_TIES * other_ties
    return np.asarray(coded)
