"""From a sample sheet to what a Cox model needs: times, deaths and coded covariates."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from compendium.cohorts.spelling import spellings
from compendium.errors import InputError, check_choice, examples
from compendium.stats.factors import numbers_or_levels

_PER_YEAR = {"years": 1, "months": 12, "days": 365.25}
_LONGEST_YEARS = 125
FEWEST_DEATHS = 5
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
    check_choice("time unit", unit, _PER_YEAR)
    for column in (time, event):
        check_choice("sheet column", column, samples.columns)
    years = pd.to_numeric(samples[time], errors="coerce") / _PER_YEAR[unit]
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
    # Like R, treat times that differ only by rounding as tied.
    sheet = samples.assign(years=years.round(9), died=died).dropna(subset=["years", "died"])
    return sheet[(sheet["died"] == 0) | (sheet["years"] >= skip_years)]


class Design(NamedTuple):
    """The rows without gaps, and which covariate each coded column belongs to."""

    columns: pd.DataFrame
    terms: np.ndarray
    years: np.ndarray
    died: np.ndarray


def design(sheet: pd.DataFrame, covariates: Sequence[str]) -> Design:
    """Code the covariates as R does: numbers as they are, text against its first level."""
    covariates = list(dict.fromkeys(covariates))
    for column in ["years", "died", *covariates]:
        check_choice("sheet column", column, sheet.columns)
    sheet = sheet.assign(**{name: _typed(sheet[name]) for name in covariates})
    rows = sheet.dropna(subset=["years", "died", *covariates])
    if not rows["died"].isin([0, 1]).all():
        raise InputError("Column 'died' must hold 1 or 0. follow_up recodes it.")
    _check_deaths(sheet, rows, covariates, FEWEST_DEATHS)
    coded = [_code(rows[name], rows["died"]) for name in covariates]
    columns = pd.concat([rows[[]], *coded], axis=1)
    _check_deaths(sheet, rows, covariates, columns.shape[1] + 1)
    terms = np.repeat(covariates, [part.shape[1] for part in coded]) if coded else np.array([])
    left = np.linalg.qr(((columns - columns.mean()) / columns.std()).to_numpy(float), mode="r")
    if (redundant := np.abs(np.diag(left)) < 1e-6).any():
        raise InputError(
            f"{examples(columns.columns[redundant])} can be worked out from the covariates "
            "before it, so their effects cannot be told apart. Leave one out."
        )
    return Design(columns, terms, rows["years"].to_numpy(float), rows["died"].to_numpy(bool))


def _check_deaths(sheet: pd.DataFrame, rows: pd.DataFrame, names: list[str], needed: int) -> None:
    if (deaths := int(rows["died"].sum())) < needed:
        gaps = [f"{name} ({n:,})" for name, n in sheet[names].isna().sum().items() if n]
        raise InputError(
            f"Only {deaths} of the {len(rows):,} people left have died; this Cox model needs at "
            f"least {needed} deaths."
            + (f" Rows were lost to gaps in {examples(gaps)}." * bool(gaps))
        )


def _typed(column: pd.Series) -> pd.Series:
    values = numbers_or_levels(column)
    if values.dtype == float:
        return values
    # Levels come in alphabetical order, unless the column declares one.
    order = spellings(pd.Series(column.astype("category").cat.categories)).dropna().unique()
    declared = isinstance(column.dtype, pd.CategoricalDtype)
    return values.astype(pd.CategoricalDtype(order if declared else sorted(order)))


def _code(values: pd.Series, died: pd.Series) -> pd.DataFrame:
    name, numeric = values.name, values.dtype == float
    values = values if numeric else values.cat.remove_unused_categories()
    if values.nunique() < 2:
        raise InputError(
            f"Covariate {name!r} is {values.iloc[0]} for all {len(values):,} people. Leave it out."
        )
    if not numeric or values.nunique() == 2:
        deaths = died.groupby(values, observed=True).sum()
        if not deaths.all():
            raise InputError(
                f"Nobody with {name} = {examples(deaths.index[deaths == 0])} died, so that hazard "
                "cannot be estimated. Merge it with another level, or leave the covariate out."
            )
    if numeric:
        return values.to_frame()
    return pd.get_dummies(values, prefix=name, prefix_sep=": ", drop_first=True, dtype=float)
