"""Cross-validating a clock as it is trained, so that it can say how good it is."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtr

from compendium.clocks.calibrated import are_mistakes
from compendium.cohorts.cohort import Cohort
from compendium.errors import InputError, check_choice
from compendium.models.base import Clock
from compendium.models.folds import SAMPLE_FOLDS, make_folds, number_clusters, number_groups
from compendium.models.intervals import interval_scores
from compendium.wording import count

# Two studies can check each other. More folds than for samples would only take longer.
_STUDY_FOLDS = (2, SAMPLE_FOLDS)
_SIGNIFICANCE = 0.05
_COLUMNS = ["predicted_age", "age_low", "age_high"]


def clusters_of(cohort: Cohort, column: str | None) -> np.ndarray:
    """Number the clusters that a sheet column names. Without one, every sample stands alone."""
    if column is None:
        return np.arange(len(cohort))
    check_choice("sheet column", column, cohort.samples.columns)
    return number_clusters(cohort.betas, cohort.samples[column])


def cross_validate(
    fit: Callable[[np.ndarray], Clock],
    cohort: Cohort,
    cluster: np.ndarray,
    progress: Callable[[str], None],
) -> dict[str, Any]:
    """Score the clocks that `fit` makes from some rows of a cohort on the other rows.

    Every step, the choice of CpGs and the setting of intervals too, is thus repeated in each fold.
    The result is plain enough to be saved as JSON.
    """
    age, study = cohort.age.to_numpy(float), cohort.samples["study"].astype(str).to_numpy()
    folds = make_folds(age, number_groups(study), cluster, _STUDY_FOLDS)
    parts, failures = [], []
    for number, (training, checked) in enumerate(zip(*folds[:2], strict=True), 1):
        progress(f"Validating: fold {number} of {len(folds.checked)}")
        try:
            table = fit(training).predict_table(cohort.betas[checked])
        except InputError as error:
            failures.append(str(error))
            table = pd.DataFrame(np.nan, np.flatnonzero(checked), ["predicted_age"])
        about = {"age": age[checked], "study": study[checked], "cluster": cluster[checked]}
        parts.append(table.filter(_COLUMNS).assign(guess=np.median(age[training]), **about))
    table = pd.concat(parts, ignore_index=True)
    scored = table.dropna(subset="predicted_age")
    result: dict[str, Any] = {
        "left_out": "studies" if folds.by_study else "samples",
        "folds": len(parts),
        "failed_folds": failures,
        "unanswered": len(table) - len(scored),
        "far_off": int(are_mistakes(scored, np.ptp(age)).sum()),
        "beats_guessing": _beats_guessing(scored),
    } | _scores(scored)
    if folds.by_study:
        result["studies"] = {name: _scores(part) for name, part in scored.groupby("study")}
    return result


def _scores(table: pd.DataFrame) -> dict[str, float]:
    if table.empty:
        return {"samples": 0}
    scores = {
        "samples": len(table),
        "median_error": (table["predicted_age"] - table["age"]).abs().median(),
        "guess_error": (table["guess"] - table["age"]).abs().median(),
    }
    return scores | interval_scores(table)


def _beats_guessing(table: pd.DataFrame) -> bool:
    """Whether the errors are smaller than the guess's beyond chance, by a paired t test."""
    gain = (table["guess"] - table["age"]).abs() - (table["predicted_age"] - table["age"]).abs()
    gains = gain.groupby(table["cluster"]).mean()
    if len(gains) < 2 or not gains.mean() > 0:
        return False
    return not gains.sem() or bool(
        stdtr(len(gains) - 1, -gains.mean() / gains.sem()) < _SIGNIFICANCE
    )


def describe_validation(result: dict[str, Any]) -> list[str]:
    """Put what `cross_validate` found into sentences."""
    lines = [
        f"A fold could not be trained: {text}" for text in dict.fromkeys(result["failed_folds"])
    ]
    if not result["samples"]:
        return [*lines, "No left-out sample got an age, and every use of the clock will say so."]
    left_out = "whole studies" if result["left_out"] == "studies" else "samples"
    if result.get("cluster"):
        left_out += f", with each {result['cluster']} kept together"
    lines += [
        f"Cross-validated on {result['samples']:,} samples in {result['folds']} folds, "
        f"leaving out {left_out}:",
        f"  median error {result['median_error']:.3g} years, against "
        f"{result['guess_error']:.3g} from guessing the median age",
    ]
    if "coverage" in result:
        lines.append(
            f"  coverage {100 * result['coverage']:.0f} % by the 90 % interval, "
            f"whose median width is {result['width']:.3g} years"
        )
    else:
        lines.append("  no interval; `compendium calibrate` adds one, from other samples")
    for name, scores in result.get("studies", {}).items():
        covered = f", coverage {100 * scores['coverage']:.0f} %" if "coverage" in scores else ""
        lines.append(f"  {name}: median error {scores['median_error']:.3g}{covered}")
    if result["unanswered"]:
        lines.append(f"  {count(result['unanswered'], 'more left-out sample')} got no age")
    if result["far_off"]:
        lines.append(
            f"The clock missed {count(result['far_off'], 'left-out sample')} by far more than the "
            "rest. Check the stated ages where `compendium predict` shows a large delta_age."
        )
    if result["left_out"] == "samples":
        lines.append("These figures hold for samples like these. Expect worse from another lab.")
    if not result["beats_guessing"]:
        lines.append("The clock is no better than guessing, and every use of it will say so.")
    return lines
