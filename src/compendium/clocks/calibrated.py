"""A clock corrected for one laboratory, from a few of its samples of known age."""

from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.optimize import least_squares
from scipy.special import betaincinv, stdtrit

from compendium.errors import InputError
from compendium.models.base import Clock, check_frame, per_sample
from compendium.models.folds import number_clusters
from compendium.models.intervals import DEGREES_OF_FREEDOM, LEVEL, IntervalClock
from compendium.models.remarks import Concern, with_remark

# The largest of nine errors is just enough for a 90 % interval.
MIN_SAMPLES = 10
# A slope is fitted if the ages span this many years, or this share of the clock's own ages...
WIDE_YEARS = 30
WIDE_SHARE = 0.5
# ...and its standard error is at most this share of it.
SLOPE_PRECISION = 0.15
# A steeper or flatter line is a mistake of units or of samples, not a laboratory's habit.
SLOPE_LIMITS = (1 / 3, 3)
# A fitted slope is trusted this share of the span beyond the known ages.
SLOPE_MARGIN = 0.1
# Published clocks are for humans, and record no range of trained ages.
_HUMAN_LIFESPAN = 120
_FOLDS = 20
# Errors over this many times the median error count only in proportion, not squared.
_HUBER_MEDIANS = 2
# A stated age is taken for a mistake if it is off by this many median errors, and also by this
# share of the clock's own ages.
MISTAKE_MEDIANS = 6
MISTAKE_SHARE = 0.1
_TINY = 1e-6


class Line(NamedTuple):
    """Real age ≈ intercept + slope × the clock's age."""

    intercept: float
    slope: float


class CalibratedClock(IntervalClock):
    """Any clock of age, corrected for one laboratory and given an interval that holds there.

    The correction is a robust line through the samples of known age, or only an offset if their
    ages are too alike to show a slope. The interval covers 90 % of the errors that the samples
    have when each is left out of that line. If `clock` has intervals, they are scaled, and so
    still widen with age, gaps and misfit. Otherwise all have one width.

    Parameters
    ----------
    clock : Clock
        A fitted or published clock, which is left as it is.

    Attributes
    ----------
    intercept_, slope_ : float
        The corrected age is ``intercept_ + slope_ × age``.
    width_ : float
        The factor on the clock's own intervals or, if it has none, half the width in years.
    trusted_ages_ : list of float
        Predictions outside these ages are noted.
    calibration_ : dict
        The samples' number and ages, their error before and after, and how sure the correction is.
    mistaken : tuple of str
        The samples that were left out because their stated age is far off. They are not saved.
    """

    calibration_: dict[str, Any]
    mistaken: tuple[str, ...] = ()

    def __init__(self, clock: Clock) -> None:
        self.clock = clock

    def __sklearn_clone__(self) -> Self:
        return type(self)(self.clock)

    @property
    def sites_(self) -> np.ndarray:  # type: ignore[override]
        return self.clock.sites_

    @property
    def training_(self) -> dict[str, Any]:  # type: ignore[override]
        return self.clock.training_

    @property
    def inputs(self) -> tuple[str, ...]:
        """What the inner clock needs beside its CpGs."""
        return self.clock.inputs

    def fit(
        self,
        betas: pd.DataFrame,
        age: ArrayLike,
        study: ArrayLike | None = None,
        cluster: ArrayLike | None = None,
        **inputs: Any,
    ) -> Self:
        """Learn the correction from the samples that have both a known and a predicted age.

        Samples with the same `cluster`, such as a person, are left out together and count as one.
        """
        table = self._uncorrected(betas, **inputs)
        table["age"] = per_sample(check_frame(betas), age, "age").astype(float)
        table["cluster"] = number_clusters(betas, cluster)
        known = _usable(table)
        mistaken = are_mistakes(known, self._own_span())
        self.mistaken = tuple(known.index[mistaken].astype(str))
        known = _usable(known[~mistaken]).sort_values("age", kind="stable")
        clusters = known["cluster"].factorize()[0]
        independent = int(clusters.max() + 1)
        real, predicted, reach = known[["age", "predicted_age", "reach"]].to_numpy().T

        wide = self._is_wide(real)
        if wide:
            _check_follows(real, predicted)
        with_slope = wide and _slope_error(real, predicted) <= SLOPE_PRECISION
        line = _fit_line(real, predicted, reach, with_slope)
        errors = np.abs(_left_out_errors(real, predicted, reach, clusters, with_slope))
        self.intercept_, self.slope_ = line
        self.width_ = max(_conformal_limit(errors / reach, independent), _TINY)
        # Few samples leave the scale unsure, which fattens the tails.
        self.degrees_of_freedom_ = 1 / (1 / DEGREES_OF_FREEDOM + 1 / independent)

        width, span = 2 * self.width_ * float(np.median(reach)), float(np.ptp(real))
        # People all of one age must not be noted for the clock's usual error.
        margin = max(SLOPE_MARGIN * span if with_slope else 0, (width - span) / 2)
        self.trusted_ages_ = [float(real[0] - margin), float(real[-1] + margin)]
        self.calibration_ = {
            "samples": len(real),
            "independent": independent,
            "age_range": [float(real[0]), float(real[-1])],
            "wide": wide,
            "with_slope": with_slope,
            "error_before": float(np.median(np.abs(real - predicted))),
            "error_after": float(np.median(errors)),
            "width": width,
        } | _certainty(real, predicted, line, independent)
        if self.clock.has_interval:
            self.calibration_["coverage_before"] = float((np.abs(real - predicted) <= reach).mean())
            self.calibration_["width_before"] = 2 * float(np.median(reach))
        return self

    def _uncorrected(self, betas: pd.DataFrame, **inputs: Any) -> pd.DataFrame:
        if isinstance(self.clock, IntervalClock):
            return self.clock._point_table(betas, **inputs)
        return self.clock.predict_table(betas, **inputs).assign(reach=1.0)

    def _point_table(self, betas: pd.DataFrame, **inputs: Any) -> pd.DataFrame:
        table = self._uncorrected(betas, **inputs)
        age = self.intercept_ + self.slope_ * table["predicted_age"]
        age = age.clip(lower=self._earliest_age())
        outside = age.notna() & ~age.between(*self.trusted_ages_)
        text = "outside the ages that it was calibrated on ({:.3g} to {:.3g})"
        texts = np.where(outside, text.format(*self.calibration_["age_range"]), "")
        note = with_remark(table["note"], Concern.SCOPE, texts)
        return table.assign(predicted_age=age, reach=self.width_ * table["reach"], note=note)

    def _age_span(self) -> tuple[float, float]:
        youngest, oldest = self.calibration_["age_range"]
        oldest = max(oldest, *self.training_.get("age_range", [_HUMAN_LIFESPAN]))
        return youngest, oldest + self.calibration_["width"]

    def _is_wide(self, real: np.ndarray) -> bool:
        """Whether sorted ages span enough for a slope, even without the youngest and the oldest."""
        return bool(real[-2] - real[1] >= min(WIDE_YEARS, WIDE_SHARE * self._own_span()))

    def _own_span(self) -> float:
        return float(np.ptp(self.training_.get("age_range", [0, _HUMAN_LIFESPAN])))


def are_mistakes(table: pd.DataFrame, span: float) -> np.ndarray:
    """Mark the stated ages that no usual error explains, such as 0 for unknown.

    `span` is the length in years of the clock's own range of ages.
    """
    error = table["predicted_age"] - table["age"]
    off = (error - error.median()).abs()
    relative = off / table.get("reach", 1)
    return np.asarray(
        (relative > MISTAKE_MEDIANS * relative.median()) & (off > MISTAKE_SHARE * span)
    )


def _usable(table: pd.DataFrame) -> pd.DataFrame:
    known = table.dropna(subset=["age", "predicted_age"])
    if (count := known["cluster"].nunique()) < MIN_SAMPLES:
        refused = table["note"][table["age"].notna() & table["predicted_age"].isna()]
        why = ""
        if len(refused):
            why = f" {len(refused):,} more got no age. The first one's note: {refused.iloc[0]}."
        repeats = ", counting each person or family once" if count < len(known) else ""
        raise InputError(
            f"Calibrating needs at least {MIN_SAMPLES} samples of known age, and 20 are better. "
            f"There are {count}{repeats}.{why}"
        )
    return known


def _check_follows(real: np.ndarray, predicted: np.ndarray) -> None:
    """Refuse a wide range of ages that the clock does not follow, or follows on another scale."""
    error = _slope_error(real, predicted)
    if not error < 1 / stdtrit(len(real) - 2, 0.95):
        raise InputError(
            f"The clock's ages do not follow the stated ones in these {len(real):,} samples. "
            "Check that the ages belong to the samples, and that the clock suits the tissue."
        )
    slope = real.std() / predicted.std()
    if not SLOPE_LIMITS[0] <= slope <= SLOPE_LIMITS[1]:
        raise InputError(
            f"The stated ages spread {slope:.2g} times as widely as the clock's. Check their unit "
            "(--age-unit), and that the clock suits the species and the tissue."
        )


def _slope_error(real: np.ndarray, predicted: np.ndarray) -> float:
    """Return the standard error of the slope as a share of it, or infinity if it does not rise."""
    # Ranks, so that one mislabelled sample decides nothing.
    ranks = pd.DataFrame({"real": real, "predicted": predicted}).corr("spearman")
    r = float(ranks.to_numpy()[0, 1])
    return float(np.sqrt(max(0, 1 - r**2) / (len(real) - 2)) / r) if r > 0 else np.inf


def _fit_line(real: np.ndarray, predicted: np.ndarray, reach: np.ndarray, with_slope: bool) -> Line:
    """Fit by Huber's loss, in which a swapped sample counts for little."""
    design = np.c_[np.ones(len(real)), predicted][:, : 1 + with_slope]
    shift = real - predicted

    def residuals(terms: np.ndarray) -> np.ndarray:
        return np.asarray((design @ terms - shift) / reach)

    terms = np.r_[np.median(shift), 0][: 1 + with_slope]
    # The second round judges what is an outlier by the first round's line.
    for _ in range(2):
        bend = _HUBER_MEDIANS * max(np.median(np.abs(residuals(terms))), _TINY)
        terms = least_squares(residuals, terms, loss="huber", f_scale=bend).x
    return Line(float(terms[0]), 1 + float(terms[1]) if with_slope else 1.0)


def _left_out_errors(
    real: np.ndarray,
    predicted: np.ndarray,
    reach: np.ndarray,
    cluster: np.ndarray,
    with_slope: bool,
) -> np.ndarray:
    """Correct each sample by a line that has not seen it."""
    folds, errors = cluster % _FOLDS, np.empty(len(real))
    for fold in np.unique(folds):
        out = folds == fold
        line = _fit_line(real[~out], predicted[~out], reach[~out], with_slope)
        errors[out] = line.intercept + line.slope * predicted[out] - real[out]
    return errors


def _conformal_limit(errors: np.ndarray, independent: int) -> float:
    """Return what a new error stays under 90 % of the time, if it is as likely to take any rank."""
    level = min(1, LEVEL * (1 + 1 / independent))
    return float(np.quantile(errors, level, method="interpolated_inverted_cdf"))


def _certainty(real: np.ndarray, predicted: np.ndarray, line: Line, count: int) -> dict[str, Any]:
    """Give the shift at the samples' mean age, and 95 % margins for it, the slope and coverage."""
    corrected = line.intercept + line.slope * predicted
    freedom = count - 1 - (line.slope != 1)
    margin = stdtrit(freedom, 0.975) * np.sqrt(((corrected - real) ** 2).mean() / freedom)
    rank = LEVEL * (count + 1)
    return {
        "shift": float((corrected - predicted).mean()),
        "shift_margin": float(margin),
        "slope_margin": float(margin / predicted.std()) if line.slope != 1 else 0.0,
        "coverage_range": betaincinv(rank, count + 1 - rank, [0.025, 0.975]).tolist(),
    }
