"""Which samples are not independent: those of one person, one family or a declared cluster."""

import re

import numpy as np
import pandas as pd

from compendium.cohorts.spelling import spellings
from compendium.errors import InputError, check_choice, examples
from compendium.stats.design.factors import FAMILY_WORDS, PERSON_WORDS, words_of

_NAME_OF_IDS = re.compile(
    rf"(twin |study )?({PERSON_WORDS}|{FAMILY_WORDS})( ?(id|no|nr|num|number|code|name))?"
    r"|(subj|indiv|fam|p|f) ?id"
)
# A column named patient may hold yes and no, or a few diagnoses.
_FEWEST_IDS = 3
_MOST_SAMPLES_PER_ID = 20


def repeat_columns(samples: pd.DataFrame) -> list[str]:
    """List the columns, such as ``person`` or ``family_id``, in which someone occurs twice."""
    found = []
    for name in samples.columns:
        if _NAME_OF_IDS.fullmatch(words_of(name)):
            sizes = _labels(samples[name]).value_counts()
            are_ids = len(sizes) >= _FEWEST_IDS and sizes.median() <= _MOST_SAMPLES_PER_ID
            if are_ids and sizes.max() > 1:
                found.append(name)
    return found


def clusterings(
    samples: pd.DataFrame, declared: list[str], noticed: list[str]
) -> dict[str, np.ndarray]:
    """Number the clusters of each column. Only a `noticed` one may have gaps.

    One whose clusters all lie inside another's, as people do in families, is left out.
    """
    for name in declared:
        check_choice("sheet column", name, samples.columns)
        if (unknown := _labels(samples[name]).isna()).any():
            raise InputError(
                f"{unknown.sum():,} samples have no {name} ({examples(samples.index[unknown])}). "
                "Give each of them a value of its own if it stands alone."
            )
    numbered: dict[str, np.ndarray] = {}
    for name in [*declared, *noticed]:
        own = cluster_numbers(samples[name])
        if not any(_lies_inside(own, other) for other in numbered.values()):
            numbered = {
                key: other for key, other in numbered.items() if not _lies_inside(other, own)
            }
            numbered[name] = own
    return numbered


def cluster_numbers(column: pd.Series) -> np.ndarray:
    """Number the labels of a column. A sample without one stands alone."""
    numbers = pd.factorize(_labels(column))[0]
    return np.where(numbers < 0, len(numbers) + np.arange(len(numbers)), numbers)


def _labels(column: pd.Series) -> pd.Series:
    """Spell labels alike. Numbers already are."""
    return column if pd.api.types.is_numeric_dtype(column) else spellings(column)


def _lies_inside(inner: np.ndarray, outer: np.ndarray) -> bool:
    return len(set(zip(inner, outer, strict=True))) == len(set(inner))
