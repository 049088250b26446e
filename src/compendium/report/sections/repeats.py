"""The section on repeated samples, and on planning a trial."""

from collections.abc import Iterator
from functools import partial

from compendium.report.repeats import BEFORE_AND_AFTER, NOISE_ALONE, ONE_SAMPLE
from compendium.report.results import Results
from compendium.report.sections.blocks import Block, Columns, Table, formatted
from compendium.report.wording import interval, number, whole

_DESIGNS = {
    ONE_SAMPLE: "compares the arms once, at equal age",
    BEFORE_AND_AFTER: "compares each person's change, which varies as it did in this study",
    NOISE_ALONE: "compares each person's change if technical noise were all that varied, so a "
    "real trial needs more people",
}


def repeats(results: Results) -> Iterator[Block]:
    """Show the changes between visits, the replicates' agreement, and the sizes of a trial."""
    if len(results.changes):
        columns: Columns = {
            "Clock": (str, "clock"),
            "Visits": (str, "visits"),
            "Arm": (str, "arm"),
            "People": (whole, "people"),
            "Mean change": (partial(number, signed=True), "mean"),
            "SD": (number, "sd"),
        }
        caption = "Each clock's change since the first visit, in its own unit and not adjusted."
        yield Table(caption, formatted(results.changes, columns), "changes", results.changes)
    if len(results.reliability):
        columns = {
            "Clock": (str, "clock"),
            "Sets": (whole, "people"),
            "ICC": (_icc, "icc", "low", "high"),
            "ICC at equal age": (_icc, "residual_icc", "residual_low", "residual_high"),
            "Median difference": (number, "median_difference"),
        }
        yield Table(
            "How well technical replicates agree: the intraclass correlation (ICC) with its 95 % "
            "limits. A wide range of ages inflates the plain ICC, and a test depends on that at "
            "equal age. The difference is in the clock's own unit.",
            formatted(results.reliability.reset_index(), columns),
            "reliability",
            results.reliability,
        )
    if len(sizes := results.sample_sizes):
        columns = {
            "Clock": (str, "clock"),
            "Effect": (
                lambda size, clock: f"{size:g} {results.scores.about[clock].unit}",
                "effect",
                "clock",
            ),
            "Design": (str, "design"),
            "SD": (number, "sd"),
            "People per arm": (whole, "people_per_arm"),
        }
        designs = [f"“{name.capitalize()}” {_DESIGNS[name]}." for name in sizes["design"].unique()]
        yield Table(
            "How many people each of two arms needs, for 80 % power at two-sided p < 0.05 with one "
            f"clock. {' '.join(designs)} Half the effect needs four times as many.",
            formatted(sizes, columns),
            "sample_sizes",
            sizes,
        )


def _icc(icc: float, low: float, high: float) -> str:
    return f"{icc:.3f} ({interval(low, high)})"
