"""What the brightness of an array tells: whether it worked, and the sex of its donor."""

import numpy as np
import pandas as pd

from compendium.errors import InputError, examples
from compendium.reading.probes import sex_chromosomes

# The authors' line, to the digits of their code.
_SLOPE, _INTERCEPT = 0.6673252, 3.71840352


def intensity_check(
    methylated: pd.DataFrame,
    unmethylated: pd.DataFrame,
    min_intensity: float = 10.5,
    max_gap: float = 0.4,
) -> pd.DataFrame:
    """Apply the pacemaker paper's quality rule to two tables of signals, samples × probes.

    Returns the log₂ of each sample's median ``methylated`` and ``unmethylated`` signal, the
    ``gap`` between the second and what the first predicts, and whether it ``passes``. The paper
    gives 10.5 as the least intensity, and its code uses 10.
    """
    x, y = (_log_median(side) for side in _paired(methylated, unmethylated))
    gap = y - (_SLOPE * x + _INTERCEPT)
    passes = (x >= min_intensity) & (gap.abs() < max_gap)
    return pd.DataFrame({"methylated": x, "unmethylated": y, "gap": gap, "passes": passes})


def sex_from_signals(
    methylated: pd.DataFrame, unmethylated: pd.DataFrame, cutoff: float = -2
) -> pd.DataFrame:
    """Tell sex as minfi does: female if the Y probes are 2^−cutoff times dimmer than the X probes.

    Returns the log₂ of the median total signal on ``X`` and on ``Y``, and ``sex``.
    """
    methylated, unmethylated = _paired(methylated, unmethylated)
    chromosome = sex_chromosomes().reindex(methylated.columns)
    table = pd.DataFrame()
    for name in "XY":
        if (found := (on := chromosome == name).sum()) < 10:
            raise InputError(f"Sex needs 10 probes on {name}, but the signals have {found}.")
        table[name] = _log_median(methylated.loc[:, on] + unmethylated.loc[:, on])
    gap = table["Y"] - table["X"]
    return table.assign(sex=(gap < cutoff).map({True: "female", False: "male"}).where(gap.notna()))


def _paired(first: pd.DataFrame, second: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    for ours, theirs in zip(first.axes, second.axes, strict=True):
        if len(unpaired := ours.symmetric_difference(theirs)):
            raise InputError(f"Only one of the two tables of signals has {examples(unpaired)}.")
    if min(side.iloc[:, :1000].max(axis=None) for side in (first, second)) < 100:
        raise InputError("These values are too small to be signals. Give raw counts, not logs.")
    return first, second.reindex_like(first)


def _log_median(signals: pd.DataFrame) -> pd.Series:
    return np.log2(signals.median(axis=1).clip(lower=1))
