"""Reading times and deaths from a sample sheet."""

import re

import pandas as pd

from compendium.cohorts.spelling import spellings
from compendium.errors import InputError, check_choice, examples
from compendium.reading.sheet.ages import PER_YEAR
from compendium.stats.design.factors import words_of

_LONGEST_YEARS = 125
_NAME_OF_SURVIVORS = re.compile(r"(is |still )?(censored|alive|living|survived|survivor)")
_DIED = dict.fromkeys(["1", "true", "yes", "dead", "died", "deceased"], 1.0)
_DIED |= dict.fromkeys(["0", "false", "no", "alive", "living", "censored"], 0.0)


def follow_up(
    samples: pd.DataFrame,
    time: str = "years",
    event: str = "died",
    unit: str = "years",
    skip_years: float = 2,
) -> pd.DataFrame:
    """Return the sheet with ``years`` and ``died``, less those who died within `skip_years`.

    People whose time or outcome is unknown are left out too.
    """
    check_choice("time unit", unit, PER_YEAR)
    for column in (time, event):
        check_choice("sheet column", column, samples.columns)
    years = pd.to_numeric(samples[time], errors="coerce") / PER_YEAR[unit]
    if (wrong := samples[time].notna() & ~years.between(0, _LONGEST_YEARS)).any():
        raise InputError(
            f"Column {time!r} must hold the time since sampling in {unit}, but it holds "
            f"{examples(samples.loc[wrong, time])}. Correct these, or name another unit."
        )
    outcome = spellings(samples[event])
    died = outcome.map(_DIED)
    if (wrong := outcome.notna() & died.isna()).any():
        raise InputError(
            f"Column {event!r} must hold 1 for a death and 0 otherwise, but it holds "
            f"{examples(samples.loc[wrong, event].unique())}. Recode it."
        )
    if _NAME_OF_SURVIVORS.fullmatch(words_of(event)) and outcome.isin(["1", "true", "yes"]).any():
        raise InputError(
            f"Column {event!r} would be read with 1 for a death, but its name says the opposite. "
            "Give a column such as 'died', with 1 for a death and 0 otherwise."
        )
    if (died == 0).any() and not years[died == 0].count() and years.count():
        raise InputError(
            f"None of the {(died == 0).sum():,} people without the event has a time in {time!r}. "
            "Give each the time for which they were followed."
        )
    # Like R, treat times that differ only by rounding as tied.
    sheet = samples.assign(years=years.round(9), died=died).dropna(subset=["years", "died"])
    return sheet[(sheet["died"] == 0) | (sheet["years"] >= skip_years)]
