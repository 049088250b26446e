"""What the brightness of an array tells: whether it worked, and the sex of its donor."""

import numpy as np
import pandas as pd

from compendium.errors import InputError, examples
from compendium.reading.idat import quality
from compendium.reading.probes import sex_chromosomes


def intensity_check(
    methylated: pd.DataFrame,
    unmethylated: pd.DataFrame,
    min_intensity: float = quality.MIN_INTENSITY,
    max_gap: float = quality.MAX_GAP,
) -> pd.DataFrame:
    """Apply the pacemaker paper's quality rule to two tables of signals, samples × probes.

    Returns the log₂ of each sample's median ``methylated`` and ``unmethylated`` signal, the
    ``gap`` between the second and what the first predicts, and whether it ``passes``. The paper
    gives 10.5 as the least intensity, and its code uses 10.
    """
    x, y = (_log_median(side) for side in _paired(methylated, unmethylated))
    gap = quality.intensity_gap(x, y)
    passes = quality.passes_intensity(x, y, min_intensity, max_gap)
    return pd.DataFrame({"methylated": x, "unmethylated": y, "gap": gap, "passes": passes})


def sex_from_signals(
    methylated: pd.DataFrame, unmethylated: pd.DataFrame, cutoff: float = quality.SEX_CUTOFF
) -> pd.DataFrame:
    """Tell sex as minfi does: female if the Y probes are 2^−cutoff times dimmer than the X probes.

    Returns the log₂ of the median total signal on ``X`` and on ``Y``, and ``sex``.
    """
    methylated, unmethylated = _paired(methylated, unmethylated)
    chromosome = sex_chromosomes().reindex(methylated.columns)
    table = pd.DataFrame()
    for name in "XY":
        on = chromosome == name
        if on.sum() < quality.FEWEST_SEX_PROBES:
            raise InputError(
                f"Sex needs {quality.FEWEST_SEX_PROBES} probes on {name}, "
                f"but the signals have {on.sum()}."
            )
        table[name] = _log_median(methylated.loc[:, on] + unmethylated.loc[:, on])
    sexes = [quality.sex_by_brightness(x, y, cutoff) or np.nan for x, y in table.to_numpy()]
    return table.assign(sex=pd.Series(sexes, table.index, object))


def signal_problems(samples: pd.DataFrame) -> pd.Series:
    """Say why each array of a cohort from IDAT files deserves a look, or give an empty text.

    The intensity rule's line describes blood from some laboratories. Where most arrays lie off
    it, that says something about the tissue or the scanner, and none is singled out.
    """
    problems = pd.Series("", samples.index, object)
    # A column that no sample has a value in is absent, as the intensity rule's is for 27K.
    checks = samples.reindex(columns=["failed_probes", "log_methylated", "intensity_passes"])
    fails = checks["intensity_passes"].astype("boolean").eq(False)
    if fails.any() and fails.mean() <= 0.5:
        problems[fails.fillna(False)] = "its two signals are out of balance for a 450K blood array"
    dim = fails.fillna(False) & (checks["log_methylated"] < quality.MIN_INTENSITY)
    problems[dim] = "the array is dim"
    failed = checks["failed_probes"][checks["failed_probes"] > quality.MOST_FAILED]
    problems[failed.index] = [f"{share:.0%} of its probes failed" for share in failed]
    return problems


def _paired(first: pd.DataFrame, second: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    for ours, theirs in zip(first.axes, second.axes, strict=True):
        if len(unpaired := ours.symmetric_difference(theirs)):
            raise InputError(f"Only one of the two tables of signals has {examples(unpaired)}.")
    if min(side.iloc[:, :1000].max(axis=None) for side in (first, second)) < 100:
        raise InputError("These values are too small to be signals. Give raw counts, not logs.")
    return first, second.reindex_like(first)


def _log_median(signals: pd.DataFrame) -> pd.Series:
    return signals.apply(lambda row: quality.log_median(row.dropna()), axis=1)
