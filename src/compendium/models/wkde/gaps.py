"""How much of its weight a WKDE clock can lose to missing CpGs, found by trying."""

from collections.abc import Callable

import numpy as np

_SHARES_TRIED = np.arange(10) / 10
_TRIALS = 1000
_TOLERATED_GROWTH = 1.5
# The limit is measured on training samples, which flatter it, so it never goes past half.
_MOST_MISSING = 0.5


def errors_with_gaps(
    predict: Callable[[np.ndarray], np.ndarray],
    values: np.ndarray,
    age: np.ndarray,
    weight_shares: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """Return rows of a share of the weight, and the mean error once that much is removed.

    Each trial takes one sample of `values` and removes its CpGs in a random order.
    """
    drawn = np.resize(rng.permutation(len(age)), _TRIALS)
    values, age = values[drawn], age[drawn]
    order = rng.random(values.shape).argsort(axis=1)
    lost_by_then = np.empty(values.shape)
    np.put_along_axis(lost_by_then, order, weight_shares[order].cumsum(axis=1), axis=1)

    errors = []
    for share in _SHARES_TRIED:
        with_gaps = np.where(lost_by_then <= share, np.nan, values)
        # The mean notices the few trials that lose a key CpG; the median would not.
        errors.append(np.nanmean(np.abs(predict(with_gaps) - age)))
    return np.column_stack([_SHARES_TRIED, errors])


def tolerated_share(gap_errors: np.ndarray, age_step: float) -> float:
    """Return the largest share up to which the error has grown by no more than half."""
    shares, errors = gap_errors.T
    # An error below one step of the grid is luck, and no standard to hold the rest to.
    standard = max(errors[0], age_step)
    tolerable = (errors <= _TOLERATED_GROWTH * standard) & (shares <= _MOST_MISSING)
    return float(shares[np.logical_and.accumulate(tolerable)].max(initial=0))
