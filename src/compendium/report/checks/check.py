"""What a check on samples returns."""

from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd
from scipy.stats import median_abs_deviation

# With fewer samples, the cohort cannot say what is usual.
FEWEST_TO_COMPARE = 9


class Flag(NamedTuple):
    """Why a sample deserves a look. One that has `failed` is kept out of the fits."""

    sample: str
    reason: str
    failed: bool = True


@dataclass(frozen=True)
class Check:
    """One check: what it looked at, or why it could not, and what it found.

    A `warning` is about the whole cohort, and stands in place of a flag on most samples.
    """

    title: str
    how: str
    flags: list[Flag] = field(default_factory=list)
    warning: str = ""
    ran: bool = True

    @property
    def n_flagged(self) -> int:
        """How many samples it flagged."""
        return len({flag.sample for flag in self.flags})


def flagged(marks: pd.Series, reason: str, *, failed: bool = True) -> list[Flag]:
    """Give each marked sample the same reason."""
    return [Flag(sample, reason, failed) for sample in marks.index[marks]]


def robust_sd(values: pd.Series) -> float:
    """Estimate a standard deviation in a way that outliers do not inflate."""
    return float(median_abs_deviation(values, scale="normal", nan_policy="omit"))
