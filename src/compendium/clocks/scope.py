"""Whether a sheet's ages and tissues are those that a clock is for."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from compendium.clocks.about import About
from compendium.clocks.published import LIFESPAN, outside

_TISSUE_COLUMN = re.compile(r"(sample.?|source.?)?tissue(.?type|.?source)?(.ch1)?", re.I)
# These hold a tissue in some sheets, and a group or a hospital in others.
_SOURCE_COLUMN = re.compile(
    r"(source(.?name)?|(sample|specimen|cell).?(type|source)|specimen|material)(.ch1)?", re.I
)
_NAMES_A_TISSUE = re.compile(
    r"\b(blood|pbmcs?|saliva|buccal|skin|fibroblasts?|brain|cortex|cerebellum|placenta|adipose"
    r"|liver|muscle|lung|kidney|colon|breast|heart|marrow|sperm|semen|tumou?r)\b",
    re.I,
)
_NO_TISSUE = re.compile(r"[\W\d]*|n/?a|nan|none|unknown|missing|other", re.I)
# How sheets spell the tissues of data/published/clocks.csv.
_TISSUE_WORDS = {
    "blood": r"blood|buffy|le[ou]+[ck]ocyte|mononuclear|lymphocyte|granulocyte|monocyte|neutrophil"
    r"|guthrie|\b(pbmcs?|pbls?|pb|wb|wbcs?|dbs|cd\d+|[tb].?cells?|nk)\b",
    "cord blood": r"cord|blood.?spot|guthrie|neonat|newborn",
    "buccal cells": r"buccal|cheek",
    "saliva": r"saliva",
    "skin": r"skin|derm|fibroblast|keratinocyte",
    "cortex": r"cort(ex|ical)|brain|gyrus|pfc",
    "placenta": r"placent|chorion|vill",
    "adipose": r"adipo|fat",
}


def impossible_ages(about: About, samples: pd.DataFrame) -> pd.Series:
    """Mark the stated ages that no human has. A user's own clock may be for whales."""
    age = samples["age"].to_numpy(dtype=float)
    return pd.Series(about.public & ((age < LIFESPAN[0]) | (age > LIFESPAN[1])), samples.index)


def other_ages(about: About, samples: pd.DataFrame) -> np.ndarray:
    """Mark the stated ages that are possible, but outside the clock's range."""
    if about.ages is None:
        return np.zeros(len(samples), bool)
    age = samples["age"].to_numpy(dtype=float)
    return np.asarray(outside(age, about.ages) & ~impossible_ages(about, samples).to_numpy())


def other_tissues(about: About, samples: pd.DataFrame) -> pd.Series:
    """Give each sample's stated tissue if the clock is not for it, and otherwise NaN."""
    stated = stated_tissues(samples)
    if about.tissue in ("", "any") or stated.isna().all():
        return pd.Series(np.nan, samples.index, object)
    words = (_TISSUE_WORDS.get(tissue, re.escape(tissue)) for tissue in about.tissue.split(", "))
    suited = re.compile("|".join(words), re.I)
    others = [label for label in stated.dropna().unique() if not suited.search(_spaced(label))]
    return stated.where(stated.isin(others))


def stated_tissues(samples: pd.DataFrame) -> pd.Series:
    """Give each sample's tissue as the sheet spells it, or NaN."""
    for labels in _columns(samples, _TISSUE_COLUMN):
        return labels.mask(labels.str.fullmatch(_NO_TISSUE))
    for labels in _columns(samples, _SOURCE_COLUMN):
        tissues = [label for label in labels.unique() if _NAMES_A_TISSUE.search(_spaced(label))]
        if tissues:
            return labels.where(labels.isin(tissues))
    return pd.Series(np.nan, samples.index, object)


def _columns(samples: pd.DataFrame, header: re.Pattern[str]) -> Iterator[pd.Series]:
    """Yield, as text, the columns that have such a header."""
    for column in samples:
        if header.fullmatch(str(column).strip()):
            cells = samples[column]
            yield cells.astype(str).str.strip().mask(cells.isna(), "")


def _spaced(label: str) -> str:
    return label.replace("_", " ")
