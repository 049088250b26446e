"""What the chapter on weighting found.

`scores` has a row for each ``signature``, ``clock``, ``side`` and ``split``, with the number of
``CpGs`` and the columns of `accuracy`.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from compendium.book.chapter import Chapter
from compendium.book.findings import paper_design as design
from compendium.book.findings.paper_design import show_stored, spread
from compendium.cohorts.cohort import Cohort
from compendium.models.wkde.clock import WKDEClock
from compendium.models.wkde.splits import VALIDATION_AGES, Splits

# The paper prints no number for the failure of its large clock. This is how we read "very poor".
_FAILING_DROP_IN_R2 = 0.1


def signatures(chapter: Chapter, splits: Splits, scores: pd.DataFrame) -> None:
    """Tabulate the eight clocks, and say what the weights and the extra CpGs bought."""
    show_stored(chapter, splits, "splits")
    ranges = design.spread_in_words(splits)
    caption = f"Median error in years, and R², of four clocks with few and with many CpGs{ranges}."
    chapter.table(_summary(scores), caption, store="signatures")
    show_stored(chapter, splits, "signatures")

    errors = _validation(scores, "median_error")
    best_signature, best_clock = errors.median().idxmin()
    helped = (errors["small", "weighted"] < errors["small", "unweighted"]).sum()
    how_often = f"The small clock gains in {helped} of the splits. " if len(splits) > 1 else ""
    chapter.say(
        f"{design.setting(splits)}, weighting takes the small clock's error from "
        f"{spread(errors['small', 'unweighted'])} to {spread(errors['small', 'weighted'])} years, "
        f"and the large one's from {spread(errors['large', 'unweighted'])} to "
        f"{spread(errors['large', 'weighted'])}. {how_often}The best of the eight is the "
        f"{best_signature} {best_clock} clock, at {errors.median().min():.1f}."
    )


def searches(
    chapter: Chapter, repeats: Sequence[WKDEClock], large: WKDEClock, validation: Cohort
) -> None:
    """Say how far the seeds disagree, and whether the large clock fits its training set better."""
    predictions = pd.DataFrame([clock.predict(validation.betas) for clock in repeats])
    by_seed = (predictions - validation.age.to_numpy()).abs().median(axis=1)
    movement = (predictions.max() - predictions.min()).median()
    weights = np.array([clock.weights_ for clock in repeats])
    flips = ((weights > 0).any(axis=0) & (weights < 0).any(axis=0)).sum()
    chapter.say(
        f"Over {len(repeats)} seeds the median validation error runs from {by_seed.min():.2f} to "
        f"{by_seed.max():.2f} years, and a typical person's predicted age moves over a range of "
        f"{movement:.2g} years. Of the {weights.shape[1]} weights, {flips} change sign from one "
        "seed to another."
    )

    large_loss, small_losses = large.history_[-1], [clock.history_[-1] for clock in repeats]
    if large_loss < min(small_losses):
        reading = "a closer fit, so they may be overfitting"
    else:
        reading = "no clearly closer fit, so this run shows no sign that they overfit"
    chapter.say(
        f"The large clock's search ends at a mean training error of {large_loss:.2f} years, and "
        f"the small ones' at {min(small_losses):.2f} to {max(small_losses):.2f}. "
        f"Its extra weights buy {reading}."
    )


def scarce_ages(
    chapter: Chapter, splits: Splits, age: pd.Series, delta: pd.DataFrame, scarce: tuple[int, int]
) -> None:
    """Say what thinning the `scarce` ages cost, and how the full clock does at the ends of life.

    `delta` has the delta ages of the full clock, and then those of the thinned one.
    """
    sentences = []
    if delta.iloc[:, 0].equals(delta.iloc[:, 1]):
        sentences.append("These ages were scarce already, so the two clocks are the same.")
    elif (inside := age.between(*scarce, "left")).any():
        before, after = delta[inside].abs().median()
        sentences.append(
            f"For the {inside.sum():,} people aged {scarce[0]} to {scarce[1]}, the median error "
            f"goes from {before:.1f} to {after:.1f} years."
        )
    youngest, past_oldest = VALIDATION_AGES[0], VALIDATION_AGES[1] + 1
    ends = {f"under {youngest}": age < youngest, f"of {past_oldest} or more": age >= past_oldest}
    offsets = {name: delta.iloc[:, 0][people].median() for name, people in ends.items()}
    misses = [
        f"the {ends[name].sum():,} people {name} too {'old' if offset >= 0 else 'young'} "
        f"by {abs(offset):.1f} years"
        for name, offset in offsets.items()
        if pd.notna(offset)
    ]
    if misses:
        sentences.append(f"The full clock typically makes {', and '.join(misses)}.")
    chapter.say(" ".join(sentences) or "Nobody of the scarce or extreme ages is left to test.")
    show_stored(chapter, splits, "scarce_ages")


def claims(chapter: Chapter, splits: Splits, scores: pd.DataFrame) -> None:
    """Record the claims of Figs. 2A–D and S2, and answer the chapter's question."""
    for (signature, clock, side), rows in scores.groupby(["signature", "clock", "side"]):
        unlike = _other_design(splits, scores, signature)
        reasons = {
            "r2": unlike or design.SPREAD_OF_AGES,
            "error": unlike or (design.TRAINING_AGES if side == "training" else ""),
        }
        if (clock, side) == ("unweighted", "validation"):
            reasons["error"] = unlike or design.steadied_sites(splits)
        for measure, column in {"r2": "r2", "error": "median_error"}.items():
            if (id := f"{clock}_{signature}_{side}_{measure}") in chapter.claims:
                design.record(chapter, id, rows[column], splits, reasons[measure])
    _record_large_weighted(chapter, splits, scores)
    _answer(chapter, splits, _validation(scores, "median_error")["small"])


def _other_design(splits: Splits, scores: pd.DataFrame, signature: str) -> str:
    n_sites = scores.loc[scores["signature"] == signature, "CpGs"].min()
    unlike = design.other_design(splits, n_sites, design.PAPER_SITES[signature])
    # An extract can supply 27 CpGs as strong as the paper's, but its next few hundred differ.
    return unlike or (design.chosen_sites(splits) if signature == "large" else "")


def _record_large_weighted(chapter: Chapter, splits: Splits, scores: pd.DataFrame) -> None:
    r2 = _validation(scores, "r2")
    small, large = r2["small", "weighted"], r2["large", "weighted"]
    unlike = _other_design(splits, scores, "small") or _other_design(splits, scores, "large")
    note = f"Its R² is {spread(large, 2)}, and the small clock's {spread(small, 2)}. {unlike}"
    fails = (small - large).median() > _FAILING_DROP_IN_R2
    chapter.claim(
        "weighted_large_fails", fails, splits.cohort, comparable=not unlike, note=note.strip()
    )


def _answer(chapter: Chapter, splits: Splits, errors: pd.DataFrame) -> None:
    here = (
        f"{design.setting(splits)}, the weighted clock misses by "
        f"{spread(errors['weighted'], unit=' years')} and the plain sum by "
        f"{spread(errors['unweighted'])}"
    )
    paper = " The paper has 4 and 9." if splits.by_rule else ""
    chapter.answer(design.led_by_stored(chapter, splits, f"{here}.{paper}"))


def _validation(scores: pd.DataFrame, column: str) -> pd.DataFrame:
    """Return splits × (signature, clock) of one validation score."""
    validated = scores[scores["side"] == "validation"]
    return validated.pivot(index="split", columns=["signature", "clock"], values=column)


def _summary(scores: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for (_, clock), both in scores.groupby(["signature", "clock"], sort=False):
        row = {"clock": clock, "CpGs": both["CpGs"].max()}
        for label, column, digits in [("error", "median_error", 1), ("R²", "r2", 2)]:
            for side, by_split in both.groupby("side")[column]:
                row[f"{label}, {side}"] = spread(by_split, digits)
        rows.append(row)
    return pd.DataFrame(rows)
