"""Walking over a matrix a few CpGs at a time, so that a whole array is never copied."""

from collections.abc import Iterator

import numpy as np

_BLOCK_CELLS = 1_000_000


def column_slices(values: np.ndarray) -> Iterator[slice]:
    """Cut the columns into runs of about a million cells."""
    step = max(1, _BLOCK_CELLS // max(1, len(values)))
    for start in range(0, values.shape[1], step):
        yield slice(start, start + step)
