"""Calibrating a clock on a cohort, and saying what that changed."""

from compendium.clocks.about import describe_clock
from compendium.clocks.calibrated import CalibratedClock
from compendium.clocks.predict import inputs_for
from compendium.clocks.validation import clusters_of
from compendium.cohorts.cohort import Cohort
from compendium.errors import InputError, examples
from compendium.models.base import Clock


def calibrate_clock(clock: Clock, cohort: Cohort, cluster: str | None = None) -> CalibratedClock:
    """Fit a clock of age to a laboratory, from ten or more of its samples of known age.

    A clock that is calibrated already starts again from the one that it corrects. Samples that
    share a value of the sheet column `cluster`, such as a person, count as one.
    """
    if isinstance(clock, CalibratedClock):
        clock = clock.clock
    check_calibratable(clock)
    if cohort.age.isna().all():
        raise InputError(f"{cohort.name} has no ages to calibrate on. Give a sheet with --samples.")
    clusters, inputs = clusters_of(cohort, cluster), inputs_for(clock, cohort)
    calibrated = CalibratedClock(clock).fit(cohort.betas, cohort.age, cluster=clusters, **inputs)
    calibrated.calibration_ |= {"cohort": cohort.name, "simulated": cohort.simulated}
    return calibrated


def check_calibratable(clock: Clock) -> None:
    """Refuse a clock whose result is no estimate of an unknown age."""
    about = describe_clock(clock)
    if not about.is_age:
        raise InputError(
            f"Only a clock of age can be calibrated, and {about.title} is not one: its unit "
            f"is {about.unit}."
        )
    if "age" in clock.inputs:
        raise InputError(
            f"{about.title} is computed from the stated age, so it cannot be calibrated against it."
        )


def describe_calibration(clock: CalibratedClock) -> list[str]:
    """Say what the calibration changed, and how sure that is."""
    facts = clock.calibration_
    ages = "{:.3g} to {:.3g}".format(*facts["age_range"])
    samples = f"{facts['samples']:,} samples"
    if facts["independent"] < facts["samples"]:
        samples += f" ({facts['independent']:,} without repeats)"
    lines = [
        f"Calibrated {describe_clock(clock.clock).title} on {samples} aged {ages}.",
        f"Offset: ages move by {facts['shift']:+.2f} years on average, give or take "
        f"{facts['shift_margin']:.2f} (95 % confidence).",
        f"Slope: {_slope(clock)}",
        f"Median error: {facts['error_before']:.2f} years before, and {facts['error_after']:.2f} "
        "after, with each sample left out of its own correction.",
    ]
    if clock.mistaken:
        lines.append(
            f"Left out {len(clock.mistaken):,} more, whose stated ages are too far off to be "
            f"right: {examples(clock.mistaken)}. Check their ages and labels."
        )
    interval = f"The 90 % interval is typically {facts['width']:.1f} years wide."
    if "width_before" in facts:
        interval += (
            f" Before, it was {facts['width_before']:.1f} years wide and held "
            f"{100 * facts['coverage_before']:.0f} % of these ages."
        )
    lowest, highest = (100 * share for share in facts["coverage_range"])
    return [
        *lines,
        interval,
        f"From this many samples, its true coverage is between {lowest:.0f} and {highest:.0f} % "
        "(95 % confidence).",
        f"Predictions outside the calibrated ages, {ages}, will get a note.",
    ]


def _slope(clock: CalibratedClock) -> str:
    facts = clock.calibration_
    if facts["with_slope"]:
        return (
            f"a year of the clock now counts as {clock.slope_:.2f}, give or take "
            f"{facts['slope_margin']:.2f}."
        )
    reason = (
        "the clock follows these ages too loosely for this many samples to measure it"
        if facts["wide"]
        else "the range of ages is too narrow to show one"
    )
    return f"unchanged, since {reason}. Only the offset and the width are corrected."
