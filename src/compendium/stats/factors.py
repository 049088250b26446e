"""A column of a sample sheet, as numbers for a regression."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from compendium.cohorts.spelling import spelling, spellings
from compendium.errors import InputError, check_choice, examples

_USUAL_BASELINES = ("control", "never", "no", "false", "male")


def exposure_scales(column: pd.Series) -> tuple[pd.DataFrame, list[str]]:
    """Return a factor ``as given`` and, if it is an amount, ``logged``, and say what was done.

    As in the pacemaker paper, text among numbers, such as "<LOD", becomes a gap.
    """
    numbers = _numbers(column)
    if numbers is None:
        return column.to_frame("as given"), []
    scales, notes = numbers.to_frame("as given"), []
    if len(text := column[numbers.isna()].dropna()):
        notes.append(
            f"Left out {len(text):,} values that are not numbers: {examples(text.unique())}."
        )
    if numbers.min() >= 0 and numbers.nunique() > 2:
        floor = numbers[numbers > 0].min() / 2
        scales["logged"] = np.log(numbers.clip(lower=floor))
        if zeros := (numbers == 0).sum():
            notes.append(f"For the logarithm, {zeros:,} zeros count as {floor:.3g}.")
    return scales, notes


def _numbers(column: pd.Series) -> pd.Series | None:
    """Read a column as numbers if most of it is. Categories and truth values never are."""
    if pd.api.types.infer_dtype(column) in ("categorical", "boolean"):
        return None
    if pd.api.types.is_numeric_dtype(column):
        return column.astype(float)
    codes, values = pd.factorize(column)
    parsed = np.r_[pd.to_numeric(values, errors="coerce").to_numpy(float, na_value=np.nan), np.nan]
    numbers = pd.Series(parsed[codes], column.index, name=column.name)
    return numbers if numbers.count() >= column.count() / 2 else None


def numbers_or_levels(column: pd.Series) -> pd.Series:
    """Read a column as floats if it is mostly numbers, and otherwise as `spellings` levels."""
    if (numbers := _numbers(column)) is None:
        return spellings(column)
    if len(odd := spellings(column[~np.isfinite(numbers)]).dropna()):
        raise InputError(
            f"{column.name} is mostly numbers, but {len(odd):,} values are not: "
            f"{examples(column[odd.index].unique())}. Make them numbers or blanks."
        )
    return numbers


def regression_terms(column: pd.Series, baseline: str | None) -> pd.DataFrame:
    """Turn a column into one column of numbers, or into an indicator for each other level."""
    name, text = column.name, numbers_or_levels(column) if baseline is None else spellings(column)
    if text.dtype == float:
        return text.to_frame()
    counts = text.value_counts().sort_index()
    if len(counts) > max(10, text.count() / 3):
        raise InputError(
            f"{name} has {len(counts):,} different texts in {text.count():,} samples "
            f"({examples(counts.index, 3)}). Write amounts as plain numbers, or merge levels."
        )
    usual = [level for level in _USUAL_BASELINES if level in counts] + [counts.idxmax()]
    base = usual[0] if baseline is None else spelling(baseline)
    check_choice(f"level of {name}", base, counts.index)
    levels = counts.index.drop(base) if len(counts) > 1 else counts.index
    codes = counts.index.get_indexer(text)[:, None]
    indicators = np.where(codes < 0, np.nan, codes == counts.index.get_indexer(levels))
    return pd.DataFrame(indicators, column.index, [f"{level} vs {base}" for level in levels])


def complete_rows(**columns: ArrayLike) -> pd.DataFrame:
    """Set numbers side by side, without gaps: series by id if they have the same ids."""
    series = [values for values in columns.values() if isinstance(values, pd.Series)]
    if all(
        s.index.is_unique and s.index.symmetric_difference(series[0].index).empty for s in series
    ):
        columns |= {
            name: values.loc[series[0].index]
            for name, values in columns.items()
            if isinstance(values, pd.Series)
        }
    return pd.DataFrame({name: np.asarray(v, float) for name, v in columns.items()}).dropna()
