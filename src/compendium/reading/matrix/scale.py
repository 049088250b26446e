"""Deciding one scale for a whole file, and turning its values into fractions."""

from collections import Counter

import numpy as np
import pandas as pd

from compendium.errors import InputError, examples
from compendium.reading.notes import Kind, Note
from compendium.reading.options import spelled

WORDS = {
    "fraction": "fractions",
    "percent": "percentages",
    "m-value": "M-values",
    "logit": "logits",
}
LOGARITHMIC = ("m-value", "logit")
# Some normalisations push a fraction slightly past 0 or 1.
_SLACK = 0.1
_LARGEST_M = 30
# M-values that are all positive stay below this.
_LARGEST_USUAL_M = 15
_SCALE_OPTION = spelled("scale", "|".join(WORDS))


def find_scale(leading: pd.DataFrame, name: str, percent_signs: bool) -> str:
    """Decide from the file's first values, given as samples × CpGs."""
    # A zero or a gap is the same on the scales of fractions and of percentages.
    telling = leading.where(np.isfinite(leading) & (leading != 0)).dropna(axis=1, how="all")
    values = telling.to_numpy()[telling.notna().to_numpy()]
    if not values.size:
        return "fraction"
    if _are_m_values(values):
        if min(leading.shape) > 2 and (leading.mean().abs() < 0.01).mean() > 0.9:
            raise InputError(f"Each CpG of {name} is centred on zero. Give the values as measured.")
        return "m-value"
    above = telling > 1 + _SLACK
    if not percent_signs and (above.sum().sum() < values.size / 4 or above.any().mean() <= 0.5):
        return "fraction"
    if np.median(values) > 100:
        raise InputError(
            f"The values of {name} reach {values.max():g}, like signals or counts. Signals need "
            "columns named like 'S1 Methylated Signal' and 'S1 Unmethylated Signal', and read "
            "counts like S1_meth and S1_unmeth."
        )
    if percent_signs or values.max() > _LARGEST_USUAL_M:
        return "percent"
    raise InputError(
        f"The values of {name} run from {values.min():g} to {values.max():g}, so they could be "
        f"percentages or M-values. Say which with {_SCALE_OPTION}."
    )


def refuse_unclear_base(scale: str, title: str) -> None:
    """Refuse M-values under a `title` that calls them logits, since the two look alike."""
    if scale == "m-value" and "logit" in title.lower():
        raise InputError(
            f"{title} could hold M-values, which are logits to base 2, or natural logits. "
            f"Say which with {spelled('scale', 'm-value|logit')}."
        )


def _are_m_values(values: np.ndarray) -> bool:
    negative = values[values < -_SLACK]
    # One whole number below zero, such as -9, is a code for a gap.
    if len(np.unique(negative)) < 2 and not (negative % 1).any():
        return False
    outside = (values > 1 + _SLACK).mean() + len(negative) / len(values)
    return bool(outside > 0.1 and np.abs(values).max() < _LARGEST_M)


def check_one_scale(values: pd.DataFrame, scale: str, name: str) -> None:
    """Refuse samples that hold fractions at CpGs where the others are far from any fraction."""
    if scale == "fraction" or values.empty:
        return
    far = values.abs() > (10 if scale == "percent" else 1.5)
    telling = values.loc[:, far.sum() >= 0.5 * values.count()]
    fractions = ((values >= 0) & (values <= 1)).sum(axis=1) == values.count(axis=1)
    odd = fractions & (telling.count(axis=1) >= 2) & (values.max(axis=1) > 0)
    if odd.any():
        raise InputError(
            f"{name} holds {WORDS[scale]}, but {examples(values.index[odd])} look like fractions. "
            f"Put all samples on one scale, or insist with {spelled('scale', scale)}."
        )


def to_fractions(values: np.ndarray, scale: str) -> np.ndarray:
    """Convert values. Those out of range stay out of range."""
    if scale == "fraction":
        return values
    # R's NA is a kind of NaN that makes arithmetic warn.
    with np.errstate(invalid="ignore"):
        if scale == "percent":
            return values / 100
        coded = np.isfinite(values) & (np.abs(values) > 2 * _LARGEST_M)
        power = np.exp2 if scale == "m-value" else np.exp
        return np.where(coded, values, 1 / (1 + power(-values.clip(-100, 100))))


def _has_overshoot(percentages: np.ndarray) -> bool:
    """Tell what a normalisation pushed out of range from a code such as -1, which is whole."""
    return bool((percentages > 0).any() or (percentages.round(6) % 1).any())


def into_range(
    fractions: np.ndarray,
    samples: list[str],
    sites: list[str],
    scale: str,
    action: str | None,
    name: str,
) -> tuple[np.ndarray, Counter[Note]]:
    """Clip, drop or refuse the values outside 0 to 1, as `action` says, and count them."""
    outside = (fractions < 0) | (fractions > 1)
    if not outside.any():
        return fractions, Counter()
    far = np.abs(fractions - 0.5) > 0.5 + _SLACK
    if scale == "percent" and not _has_overshoot(fractions[outside] * 100):
        far = outside
    if action == "refuse" or (action is None and far.any()):
        sample, site = np.argwhere(far if far.any() else outside)[0]
        shown = fractions[sample, site] * (100 if scale == "percent" else 1)
        who = f"sample {samples[sample]}" if samples[sample] else "a sample"
        raise InputError(
            f"{name} was read as {WORDS[scale]}, but {who} has {shown:g} at "
            f"{sites[site]}. If the scale is another, give {_SCALE_OPTION}; to drop such values, "
            f"{spelled('out_of_range', 'gap')}; if the row or column holds no methylation, "
            f"{spelled('not_cpgs')}."
        )
    done = "Turned {} values into gaps" if action == "gap" else "Clipped {} values"
    changes = Counter({Note(Kind.CHANGED, f"{done} that lay outside the scale."): outside.sum()})
    inside = np.where(outside, np.nan, fractions) if action == "gap" else fractions.clip(0, 1)
    return inside, changes
