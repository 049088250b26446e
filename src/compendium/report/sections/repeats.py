"""The section on repeated samples, and on planning a trial."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from compendium.figures import report as draw
from compendium.report.numbers import amount, interval, number, whole
from compendium.report.repeats import DESIGNS
from compendium.report.results import Results
from compendium.report.sections.blocks import Block, Columns, Figures, Panel, Table, formatted


def repeats(results: Results) -> Iterator[Block]:
    """Show the changes between visits, the replicates' agreement, and the sizes of a trial."""
    if len(results.changes):
        yield _changes(results.changes)
        yield _change_figures(results)
    if len(results.reliability):
        yield _reliability(results.reliability)
    if len(results.sample_sizes):
        yield _sizes(results)


def _changes(table: pd.DataFrame) -> Table:
    columns: Columns = {
        "Clock": (str, "clock"),
        "Visits": (str, "visits"),
        "Arm": (str, "arm"),
        "People": (whole, "people"),
        "Mean change": (partial(number, signed=True), "mean"),
        "SD": (number, "sd"),
    }
    caption = "Each clock's change since the first visit, in its own unit and not adjusted."
    return Table(caption, formatted(table, columns), "changes", table)


def _change_figures(results: Results) -> Figures:
    clock, panels = results.scores.lead, []
    label = f"Change ({results.scores.about[clock].unit})"
    by_visit = results.person_changes[clock].groupby("visits", sort=False)
    for place, (visits, change) in enumerate(by_visit, 1):
        arm = pd.Series(change.index.get_level_values("arm"), name=visits)
        unmarked = pd.Series("", arm.index)
        figure = partial(draw.groups_figure, change.reset_index(drop=True), arm, unmarked, label)
        panels.append(Panel(f"change_{place}", f"Change in {clock} from {visits}, by arm.", figure))
    return Figures(f"Each person's change in the clock {clock}, with quartiles.", panels)


def _reliability(table: pd.DataFrame) -> Table:
    columns: Columns = {
        "Clock": (str, "clock"),
        "Sets": (whole, "people"),
        "ICC": (_icc, "icc", "low", "high"),
        "ICC at equal age": (_icc, "residual_icc", "residual_low", "residual_high"),
        "Median difference": (number, "median_difference"),
    }
    caption = (
        "How well technical replicates agree: the intraclass correlation (ICC) with its 95 % CI. "
        "A wide range of ages inflates the plain ICC, so the one at equal age is what matters for "
        "a test. The difference is in the clock's own unit."
    )
    return Table(caption, formatted(table.reset_index(), columns), "reliability", table)


def _icc(icc: float, low: float, high: float) -> str:
    return f"{icc:.3f} ({interval(low, high)})"


def _sizes(results: Results) -> Table:
    table = results.sample_sizes
    units = [results.scores.about[clock].unit for clock in table["clock"]]
    columns: Columns = {
        "Clock": (str, "clock"),
        "Effect": (amount, "effect", "unit"),
        "Design": (str, "design"),
        "SD": (number, "sd"),
        "People per arm": (whole, "people_per_arm"),
    }
    designs = [
        f"“{name.capitalize()}” compares {DESIGNS[name]}." for name in table["design"].unique()
    ]
    caption = (
        "How many people each of two arms needs, for 80 % power at two-sided p < 0.05 with one "
        f"clock. {' '.join(designs)} Half the effect needs four times as many."
    )
    return Table(caption, formatted(table.assign(unit=units), columns), "sample_sizes", table)
