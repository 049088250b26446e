"""Does each sample read about as old as the sheet says? If not, was it swapped with another?"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.stats import siegelslopes

from compendium.clocks.about import About
from compendium.clocks.scope import impossible_ages
from compendium.reading.sheet.ages import PER_YEAR
from compendium.report.checks.check import FEWEST_TO_COMPARE, Check, Flag, flagged, robust_sd

TITLE = "Stated ages and swaps"
# Departures from the cohort's line, in units of the error that is usual at that age.
_FAR = 5
_SWAP_PARTNER = 3
_FITS = 2
_INTERVAL_SDS = 2 * 1.645
# A clock without intervals: its error's SD at birth, and its growth for each year of age.
_ERROR_AT_BIRTH, _ERROR_PER_YEAR = 1.0, 0.045
_MOST_FOR_LINE = 500
_FEWEST_IN_GROUP = 5


def check_ages(ages: pd.DataFrame, clock: About, groups: pd.DataFrame) -> Check:
    """Flag samples far from the line of predicted on stated age, and pair up likely swaps.

    `ages` is a clock's table, with ``age``. Each of the `groups` may have an offset of its own, so
    that a large effect is not taken for a mistake.
    """
    ages = ages.reindex(columns=["age", "predicted_age", "age_low", "age_high"])
    ages = ages.dropna(subset=["age", "predicted_age"])
    if len(ages) < FEWEST_TO_COMPARE:
        impossible = flagged(impossible_ages(clock, ages), "no human has its stated age")
        return Check(TITLE, f"It needs {FEWEST_TO_COMPARE} known ages.", impossible, ran=False)
    stated, predicted = ages["age"], ages["predicted_age"]
    slope, intercept = _robust_line(stated, predicted)
    departure = predicted - (intercept + slope * stated)
    for _, labels in groups.loc[ages.index].items():
        members = departure.groupby(labels, observed=True)
        large = members.transform("size") >= _FEWEST_IN_GROUP
        departure -= members.transform("median").where(large, 0)
    error = _usual_error(ages)
    error *= max(1, robust_sd(departure / error))
    # Whatever the rest of the cohort does, an age that the clock confirms is no mistake.
    doubted = (predicted - stated).abs() > _FITS * error
    z = (departure / error).where(doubted, 0)

    flags = []
    partners = dict(_swaps(z, slope * stated, error))
    for sample in z.index[(z.abs() > _FAR) | z.index.isin(partners)]:
        reason = (
            f"much {'older' if z[sample] > 0 else 'younger'} than its stated age "
            f"({predicted[sample]:.1f} against {stated[sample]:.3g})"
        )
        reason += _likely_cause(
            stated[sample], predicted[sample], error[sample], partners.get(sample)
        )
        flags.append(Flag(sample, reason))
    return Check(TITLE, f"Compared {len(ages):,} stated ages with the clock {clock.name}.", flags)


def _robust_line(stated: pd.Series, predicted: pd.Series) -> tuple[float, float]:
    """Fit repeated medians, which wrong ages cannot tilt. A narrow range of ages gets slope 1."""
    if np.ptp(stated.quantile([0.1, 0.9])) < 2 * robust_sd(predicted - stated) + 1:
        return 1.0, (predicted - stated).median()
    some = stated.sort_values().index[:: 1 + len(stated) // _MOST_FOR_LINE]
    slope = siegelslopes(predicted[some], stated[some]).slope
    return slope, (predicted - slope * stated).median()


def _usual_error(ages: pd.DataFrame) -> pd.Series:
    """The SD of each sample's error: from its interval, or else from how old it reads."""
    typical = _ERROR_AT_BIRTH + _ERROR_PER_YEAR * ages["predicted_age"].clip(lower=0)
    width = ages["age_high"] - ages["age_low"]
    return (width / _INTERVAL_SDS).where(width > 0, typical)


def _swaps(z: pd.Series, expected: pd.Series, error: pd.Series) -> Iterator[tuple[str, str]]:
    """Pair samples that are both far off, and that both fit once their ages are exchanged."""
    free = z[z.abs() > _SWAP_PARTNER].sort_values(key=np.abs, ascending=False)
    for sample in free.index[free.abs() > _FAR - 1]:
        if sample not in free.index:
            continue
        shift = expected[free.index] - expected[sample]
        own, theirs = z[sample] - shift / error[sample], free + shift / error[free.index]
        worst = np.maximum(own.abs(), theirs.abs())
        if worst.min() < _FITS:
            partner = worst.idxmin()
            free = free.drop([sample, partner])
            yield sample, partner
            yield partner, sample


def _likely_cause(stated: float, predicted: float, error: float, partner: str | None) -> str:
    if partner is not None:
        return f": likely swapped with {partner}"
    for unit, per_year in PER_YEAR.items():
        if (
            per_year > 1
            and stated > 2 * predicted
            and abs(stated / per_year - predicted) < _FITS * error
        ):
            return f": the age may be in {unit}"
    return ""
