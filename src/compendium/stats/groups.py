"""Comparing groups of samples, with the conventions of R's tests."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

from compendium.errors import InputError, check_choice
from compendium.stats.linear.regression import corrected

FEWEST_PER_GROUP = 3
_EXACT_BELOW = 50


class RankTest(NamedTuple):
    """R's W or V, and the two-sided p-value."""

    statistic: float
    pvalue: float


def rank_sum(x: ArrayLike, y: ArrayLike) -> RankTest:
    """Compare two groups as R's ``wilcox.test(x, y)`` does, leaving out gaps.

    The test is exact if both groups are under 50 and nothing ties. SciPy's default differs.
    """
    first, second = _measured(x, "first group"), _measured(y, "second group")
    exact = max(len(first), len(second)) < _EXACT_BELOW and not _ties(np.r_[first, second])
    result = stats.mannwhitneyu(first, second, method="exact" if exact else "asymptotic")
    return RankTest(float(result.statistic), float(result.pvalue))


def signed_rank(differences: ArrayLike) -> RankTest:
    """Test paired differences against zero as R's ``wilcox.test(differences)`` does."""
    given = _measured(differences, "list of differences")
    moved = given[given != 0]
    if not len(moved):
        return RankTest(0.0, np.nan)
    exact = len(given) == len(moved) < _EXACT_BELOW and not _ties(np.abs(moved))
    result = stats.wilcoxon(moved, correction=True, method="exact" if exact else "approx")
    return RankTest(float(stats.rankdata(np.abs(moved))[moved > 0].sum()), float(result.pvalue))


def holm(p: pd.Series) -> pd.Series:
    """Adjust p-values for their number, as R's ``p.adjust`` does. Gaps do not count."""
    return pd.Series(corrected(p.to_numpy(float)), p.index)


def against_reference(sheet: pd.DataFrame, column: str, reference: str) -> pd.DataFrame:
    """Compare a column between each ``cell_type`` and the reference type, with Holm's correction.

    The test is paired over the people (``donor``) who gave both, if they are at least half of the
    smaller group. Otherwise it is a rank-sum test, so that a stray pair does not displace the rest.
    """
    sheet = sheet.dropna(subset=column).astype({"cell_type": object})
    check_choice("reference cell type", reference, sheet["cell_type"].unique())
    values = sheet.groupby("cell_type")[column]
    by_donor = sheet.assign(donor=sheet.get("donor")).groupby(["donor", "cell_type"])[column].mean()
    by_donor = by_donor.unstack().reindex(columns=list(values.groups))
    base, rows = values.get_group(reference), {}
    for kind, own in values:
        pairs = (by_donor[kind] - by_donor[reference]).dropna()
        if len(pairs) and 2 * len(pairs) >= by_donor[[kind, reference]].count().min():
            rows[kind] = len(pairs), "paired", pairs.median(), signed_rank(pairs).pvalue
        else:
            rows[kind] = (
                len(own),
                "unpaired",
                own.median() - base.median(),
                rank_sum(own, base).pvalue,
            )
    table = pd.DataFrame.from_dict(rows, "index", columns=["n", "test", "difference", "p"])
    return table.drop(reference).assign(holm=lambda tested: holm(tested["p"]))


def _measured(values: ArrayLike, name: str) -> np.ndarray:
    numbers = np.asarray(values, dtype=float)
    if not np.isfinite(numbers).any():
        raise InputError(f"The {name} has no measured value, so there is nothing to compare.")
    return numbers[np.isfinite(numbers)]


def _ties(values: np.ndarray) -> bool:
    return len(np.unique(values)) < len(values)
