"""Reading a column of a sample sheet as an amount or as levels."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from compendium.cohorts.spelling import one_spelling, spelling, spellings
from compendium.errors import InputError, check_choice, examples
from compendium.reading.sex_words import MALE, sex_of
from compendium.stats.design.detection_limits import lowest_amount, stand_in

_USUAL_BASELINES = (
    *("control", "controls", "ctrl", "healthy", "normal", "placebo", "untreated", "unexposed"),
    *("never", "never smoker", "non-smoker", "nonsmoker", "none", "no", "false", "0"),
)
PERSON_WORDS = "person|donor|subject|patient|participant|individual|volunteer|animal"
FAMILY_WORDS = "family|household|pair|twinpair|litter"
_LABEL_WORDS = (
    "plate|batch|chip|beadchip|slide|array|sentrix|barcode|position|well|row|col|column|lane|run"
    "|lab|laboratory|centre|center|site|clinic|study|cohort|wave|visit|group|arm"
    "|status|type|category|ethnicity|race|diagnosis"
)
_NAME_OF_LABELS = re.compile(
    rf"(?!.*\b(in|per|of|on|since|from|to)\b)(.* )?({_LABEL_WORDS}|{PERSON_WORDS}|{FAMILY_WORDS})"
    r"( ?(id|no|nr|num|number|code))?"
)
# Adjusting for levels removes all that a slope would, and these few cost little.
_MOST_CODES = 12
_SAMPLES_PER_CODE = 10
_LARGE_MISSING_CODES, _NEGATIVE_MISSING_CODES = (999, 9999, 99999), (-9, -99)
_NUMBER_AND_UNIT = r"^\s*(?P<number>-?\d*\.?\d+)\s*(?P<unit>[a-zA-Zµμ%][a-zA-Zµμ/²]*2?)\s*$"


class Column(NamedTuple):
    """Floats for an amount or text for levels, and what was assumed in reading them."""

    values: pd.Series
    notes: list[str]

    @property
    def is_amount(self) -> bool:
        """Whether the column gets a slope."""
        return bool(self.values.dtype == float)


def read_column(column: pd.Series, *, as_levels: bool = False, nuisance: bool = False) -> Column:
    """Read mostly numbers as an amount, and anything else as levels.

    Whole numbers are levels if the name says so (``plate``, ``Sentrix_ID``), or if they are a few
    codes in a `nuisance` column, which is only adjusted for.
    """
    amounts = None if as_levels else _amounts(column)
    if amounts is None:
        return Column(one_spelling(column), [])
    unread = column[~np.isfinite(amounts.values) & column.notna()]
    if _are_labels(amounts.values, nuisance) and not amounts.notes:
        return Column(one_spelling(column), [f"the numbers of {column.name} are read as levels"])
    if len(unread) and len(odd := spellings(unread).dropna()):
        raise InputError(
            f"{column.name} is mostly numbers, but {len(odd):,} values are not: "
            f"{examples(unread[odd.index].unique())}. Make them numbers or blanks."
        )
    return _without_missing_codes(amounts)


def words_of(name: object) -> str:
    """Spell a column's name as plain words: ``SamplePlate_2`` is "sample plate"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name))
    return " ".join(re.findall(r"[a-z]+", spaced.casefold())).removesuffix(" ch")


def names_labels(name: object) -> bool:
    """Whether a column's name says that its values are labels, even if they are numbers."""
    return bool(_NAME_OF_LABELS.fullmatch(words_of(name)))


def choose_baseline(column: pd.Series, counts: pd.Series, given: object = None) -> str:
    """Return the level that the others are compared with, among those in `counts`.

    It is the one `given`; else the first of a categorical column with an order of its own; else
    a usual baseline, such as control or never; else male; else the commonest.
    """
    levels = {spelling(level): level for level in counts.index}
    if given is not None:
        if spelling(given) not in levels:
            check_choice(f"level of {column.name}", given, counts.index)
        return str(levels[spelling(given)])
    men = [key for key in levels if sex_of(key) == MALE] if all(map(sex_of, levels)) else []
    for key in [*_declared_order(column), *_USUAL_BASELINES, *men]:
        if key in levels:
            return str(levels[key])
    return str(counts.idxmax())


def exposure_scales(column: pd.Series) -> tuple[pd.DataFrame, list[str]]:
    """Return a factor ``as given`` and, if it is an amount, ``logged``, and say what was done.

    As in the pacemaker paper, text that stands for no number becomes a gap.
    """
    amounts = _amounts(column)
    if amounts is None or _are_labels(amounts.values, nuisance=False):
        return column.to_frame("as given"), []
    text = column[amounts.values.isna()].dropna()
    numbers, rules = _without_missing_codes(amounts)
    notes = [f"{rule[0].upper()}{rule[1:]}." for rule in rules]
    scales = numbers.to_frame("as given")
    if len(text):
        notes.append(
            f"Left out {len(text):,} values that are not numbers: {examples(text.unique())}."
        )
    if numbers.min() >= 0 and numbers.nunique() > 2:
        floor = lowest_amount(numbers)
        scales["logged"] = np.log(numbers.clip(lower=floor))
        if zeros := (numbers == 0).sum():
            notes.append(f"For the logarithm, {zeros:,} zeros count as {floor:.3g}.")
    return scales, notes


def as_numbers(column: pd.Series) -> pd.Series:
    """Return a column as floats, or say what else it holds."""
    numbers = pd.to_numeric(column, errors="coerce").astype(float)
    if (wrong := numbers.isna() & column.notna()).any():
        raise InputError(
            f"{column.name} must hold numbers, but it holds {examples(column[wrong].unique(), 3)}."
        )
    return numbers


def complete_rows(**columns: ArrayLike) -> pd.DataFrame:
    """Set numbers side by side, without gaps: series by id if they have the same ids."""
    return side_by_side(**columns).astype(float).dropna()


def side_by_side(**columns: ArrayLike) -> pd.DataFrame:
    """Make a table of columns: series by id if they have the same ids, and else by position."""
    lengths = {name: np.size(values) for name, values in columns.items()}
    if len(set(lengths.values())) > 1:
        found = examples(f"{name} has {length:,}" for name, length in lengths.items())
        raise InputError(f"Each sample needs one value of each, but {found}.")
    series = {name: values for name, values in columns.items() if isinstance(values, pd.Series)}
    ids = [values.index for values in series.values()]
    if all(own.is_unique and own.symmetric_difference(ids[0]).empty for own in ids):
        columns |= {name: values.loc[ids[0]] for name, values in series.items()}
    return pd.DataFrame({name: np.asarray(values) for name, values in columns.items()})


def _amounts(column: pd.Series) -> Column | None:
    """Read a column as numbers if most of it is. Categories and truth values never are."""
    if pd.api.types.infer_dtype(column) in ("categorical", "boolean"):
        return None
    if pd.api.types.is_numeric_dtype(column):
        return Column(column.astype(float), [])
    codes, texts = pd.factorize(column)
    if not names_labels(column.name):
        texts = _without_shared_unit(texts)
    measured = pd.Series(pd.to_numeric(texts, errors="coerce").to_numpy(float, na_value=np.nan))
    if not measured.count():
        return None
    numbers, rules = measured.to_numpy().copy(), []
    for code in np.flatnonzero(measured.isna()):
        numbers[code] = stand_in(str(texts[code]), measured)
        if np.isfinite(numbers[code]):
            rules.append(f"{texts[code]} ({(codes == code).sum():,}) counts as {numbers[code]:.3g}")
    amounts = pd.Series(np.r_[numbers, np.nan][codes], column.index, name=column.name)
    if amounts.count() < column.count() / 2:
        return None
    return Column(amounts, [f"in {column.name}, {examples(rules)}"] if rules else [])


def _without_shared_unit(texts: pd.Index) -> pd.Index:
    """Read "70 kg" as 70, unless there are few enough texts to be arms, such as doses."""
    if len(texts) <= _MOST_CODES:
        return texts
    parts = texts.astype(str).str.extract(_NUMBER_AND_UNIT)
    if parts["unit"].nunique() != 1:
        return texts
    return texts.where(parts["unit"].isna().to_numpy(), parts["number"].to_numpy())


def _without_missing_codes(amounts: Column) -> Column:
    """Make gaps of a code such as -9 or 999, if it lies far from all the other values."""
    values, notes = amounts.values, list(amounts.notes)
    is_code = values.abs().isin(_LARGE_MISSING_CODES) | values.isin(_NEGATIVE_MISSING_CODES)
    if not is_code.any() or (rest := values[~is_code].dropna()).nunique() < 2:
        return amounts
    low, high = rest.min(), rest.max()
    is_far = ~values.between(low - (high - low), high + (high - low))
    missing = is_code & (is_far | ((values < 0) & (low >= 0)))
    for code, count in values[missing].value_counts().items():
        notes.append(f"in {values.name}, {code:g} ({count:,}) is taken for a missing value")
    return Column(values.mask(missing), notes)


def _are_labels(numbers: pd.Series, nuisance: bool) -> bool:
    values = numbers.to_numpy()
    measured = values[np.isfinite(values)]
    codes = np.unique(measured)
    # The slope between two codes that are one apart is their contrast.
    if len(codes) < 2 or np.ptp(codes) == 1 or (codes % 1).any():
        return False
    are_few = len(codes) <= min(_MOST_CODES, max(3, len(measured) / _SAMPLES_PER_CODE))
    return names_labels(numbers.name) or (nuisance and are_few)


def _declared_order(column: pd.Series) -> list[str | None]:
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return []
    categories = column.cat.categories
    # astype("category") sorts the levels, which declares nothing.
    if categories.is_monotonic_increasing and not column.cat.ordered:
        return []
    return [spelling(level) for level in categories]
