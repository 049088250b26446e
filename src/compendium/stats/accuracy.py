"""How close predicted ages come to real ones."""

import pandas as pd
from numpy.typing import ArrayLike

from compendium.stats.design.factors import complete_rows


def accuracy(age: ArrayLike, predicted: ArrayLike) -> pd.Series:
    """Score the samples that have both ages.

    Returns their number, the median and mean absolute error, the squared Pearson correlation, and
    the median signed error (``offset``). Whatever is undefined is NaN. Two series with the same
    ids are matched by id.
    """
    pairs = complete_rows(age=age, predicted=predicted)
    error = pairs["predicted"] - pairs["age"]
    return pd.Series(
        {
            "samples": len(pairs),
            "median_error": error.abs().median(),
            "mean_error": error.abs().mean(),
            "r2": pairs.corr().iloc[0, 1] ** 2,
            "offset": error.median(),
        }
    )
