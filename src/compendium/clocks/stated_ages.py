"""Noticing that a sheet's ages are in another unit or order, by how they miss the clocks'."""

from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd

from compendium.clocks import scope
from compendium.clocks.about import About, describe_clock
from compendium.clocks.catalogue import CALENDAR_AGE
from compendium.clocks.predict import suspect
from compendium.cohorts.cohort import Cohort
from compendium.errors import examples
from compendium.models.base import Clock
from compendium.reading.sheet.ages import PER_YEAR

# Another unit is blamed if ages are this far off, and it would remove most of that.
_OFF_FOR_UNIT, _LEFT_BY_UNIT = 4, 1 / 3
_FAR_OFF = 20
_FEWEST_FOR_ORDER = 10
_WEAK_CORRELATION = 0.4
_SDS_BETWEEN_DECILES = 2.56
# A good clock's usual error, in years.
_ERROR_AT_BIRTH, _ERROR_PER_YEAR = 1.2, 0.07


class Fault(NamedTuple):
    """What seems wrong, as the `kind` and `text` of a caution."""

    kind: str
    text: str


def fault_of_stated_ages(
    clocks: Mapping[str, Clock],
    cohort: Cohort,
    tables: Mapping[str, pd.DataFrame],
) -> Fault | None:
    """Give the likeliest reason why the sheet's ages are wrong, if the clocks' tables show one."""
    abouts = {name: describe_clock(clocks[name], name) for name in tables}
    judges = {
        name: _trusted_ages(about, tables[name], cohort.age)
        for name, about in abouts.items()
        if _can_judge(about)
        and (about.suits_blood or len(abouts) == 1)
        and not clocks[name].training_.get("no_better_than_guessing")
    }
    errors = pd.DataFrame(judges, cohort.age.index).sub(cohort.age, axis=0).abs().median().dropna()
    if len(errors):
        # The sheet is at fault only if even the clock that agrees best with it says so.
        name = errors.idxmin()
        pairs = pd.DataFrame({"stated": cohort.age, "predicted": judges[name]}).dropna()
        if found := _wrong_unit(pairs, name) or _wrong_order(pairs, name) or _far_off(pairs, name):
            return found
    for about in abouts.values():
        if len(ages := cohort.age[scope.impossible_ages(about, cohort.samples)]):
            listed = examples([f"{sample} ({age:g})" for sample, age in ages.items()])
            text = (
                f"No human has the stated age of {listed}. Check for a slip, a code for "
                "unknown, or another unit (--age-unit)."
            )
            return Fault("impossible_age", text)
    return None


def _can_judge(about: About) -> bool:
    """Whether a clock follows calendar age closely, without being told it as GrimAge is."""
    follows_age = about.kind in (CALENDAR_AGE, "health") and about.is_age
    return follows_age and "age" not in about.inputs and not about.caveat


def _trusted_ages(about: About, table: pd.DataFrame, stated: pd.Series) -> pd.Series:
    ages = table["predicted_age"].mask(suspect(table))
    # A health clock reads children as far too young, which would pass for ages in months.
    if about.kind == "health" and about.ages:
        return ages.mask(stated < about.ages[0])
    return ages


def _wrong_unit(pairs: pd.DataFrame, name: str) -> Fault | None:
    # Zero is the same in every unit, so newborns would outvote the others.
    pairs = pairs[pairs["stated"] >= 1]
    if pairs.empty:
        return None

    def error(per_year: float) -> float:
        return float((pairs["stated"] / per_year - pairs["predicted"]).abs().median())

    unit = min(PER_YEAR, key=lambda unit: error(PER_YEAR[unit]))
    if error(1) < _OFF_FOR_UNIT or error(PER_YEAR[unit]) > _LEFT_BY_UNIT * error(1):
        return None
    return Fault(
        "age_unit",
        f"The stated ages may be in {unit}. As years they miss those of {name} by a median of "
        f"{error(1):.1f} years, and as {unit} by {error(PER_YEAR[unit]):.1f}. "
        f"If so, add --age-unit {unit}.",
    )


def _wrong_order(pairs: pd.DataFrame, name: str) -> Fault | None:
    # Ranks and deciles, so that one absurd age neither raises nor hides this.
    spread = (pairs.quantile(0.9) - pairs.quantile(0.1)) / _SDS_BETWEEN_DECILES
    # Among people of much the same age, a clock's own error leaves little correlation.
    usual_error = _ERROR_AT_BIRTH + _ERROR_PER_YEAR * pairs["stated"].median()
    if len(pairs) < _FEWEST_FOR_ORDER or spread["stated"] < usual_error or not spread["predicted"]:
        return None
    # A swap or two can wreck the correlation of a small cohort, while the other ages fit.
    delta = pairs["predicted"] - pairs["stated"]
    if (delta - delta.median()).abs().median() < usual_error / 2:
        return None
    if (r := pairs.rank().corr().iloc[0, 1]) >= _WEAK_CORRELATION:
        return None
    return Fault(
        "age_order",
        f"The stated ages hardly follow those of {name} (rank correlation {r:.2f}), so they may "
        "belong to other samples. Was the age column sorted on its own, or shifted by a row?",
    )


def _far_off(pairs: pd.DataFrame, name: str) -> Fault | None:
    if abs(offset := (pairs["predicted"] - pairs["stated"]).median()) < _FAR_OFF:
        return None
    return Fault(
        "age_offset",
        f"The ages of {name} differ from the stated ones by a median of {offset:+.0f} years. "
        "Check the age column and its unit, and that the clock suits the tissue and ages.",
    )
