"""The section on the tests."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from compendium.figures import report as draw
from compendium.report.effects import MAIN, WITH_CELLS
from compendium.report.findings import comparisons
from compendium.report.results import Results
from compendium.report.scores import CALENDAR_AGE
from compendium.report.sections.blocks import Block, Figures, Panel, Table, formatted, marks
from compendium.report.wording import count, interval, listed, number, p_value, whole
from compendium.stats.factors import read_column
from compendium.stats.follow_up import follow_up

_MODELS = {MAIN: "without cell mix", WITH_CELLS: "with cell mix"}
_THIRDS = ["lowest third", "middle third", "highest third"]
_FEWEST_FOR_THIRDS = 3


def tests(results: Results) -> Iterator[Block]:
    """Give a table and a figure for each term, and then the data behind them."""
    table = results.tests
    if table.empty:
        return
    yield (
        "Each estimate has its 95 % limits. The corrected p is Holm's, over "
        f"{'the' if table['p'].count() == 1 else 'all'} {count(table['p'].count(), 'test')} here."
    )
    about = results.scores.about
    if calendar := [name for name in about if about[name].kind == CALENDAR_AGE]:
        yield (
            f"A clock built for calendar age ({listed(calendar)}) was trained to ignore how people "
            "of one age differ. It may miss what a clock built for health or pace of ageing finds."
        )
    panels = []
    for place, (title, rows) in enumerate(comparisons(table), 1):
        if rows["p"].notna().any():
            yield _table(title, rows, results)
            panels.append(_effects(f"effect_{place}", title, rows))
    yield from _notes(table)
    yield Figures(
        "The estimates and their 95 % limits. Each is scaled by the clock's standard deviation "
        "(SD) at equal age, so that clocks in different units can be compared.",
        panels,
    )
    if behind := list(_data_behind(results)):
        yield Figures(f"The data behind the tests, for the clock {results.scores.lead}.", behind)


def _table(title: str, rows: pd.DataFrame, results: Results) -> Table:
    survival = rows["kind"].iloc[0] == "survival"
    estimate = number if survival else partial(number, signed=True)
    rows = rows.assign(
        cells=rows["model"].map({MAIN: "no", WITH_CELLS: "yes"})
        if rows["model"].nunique() > 1
        else None,
        unit=None if survival else [results.scores.about[clock].unit for clock in rows["clock"]],
    )
    order = list(results.scores.about)
    rows = rows.sort_values("clock", key=lambda clocks: clocks.map(order.index), kind="stable")
    columns = {
        "Clock": (str, "clock"),
        "With cell mix": (str, "cells"),
        "People" if rows["visits"].iloc[0] else "Samples": (whole, "samples"),
        "Events": (whole, "events"),
        "Hazard ratio per SD" if survival else "Estimate": (estimate, "estimate"),
        "Unit": (str, "unit"),
        "95 % limits": (interval, "low", "high"),
        "p": (p_value, "p"),
        "Corrected p": (p_value, "p_adjusted"),
        "With failed samples": (
            lambda size, p: f"{estimate(size)} (corrected p {p_value(p)})",
            "estimate_all",
            "p_adjusted_all",
        ),
    }
    adjusted_for = rows.loc[rows["model"] == MAIN, "adjusted_for"].iloc[0]
    return Table(f"{title}. Adjusted for {adjusted_for}.", formatted(rows, columns))


def _notes(table: pd.DataFrame) -> Iterator[str]:
    """Say once what was assumed in reading the sheet, and what could not be estimated."""
    for column, rows in table.groupby("column", sort=False):
        said = rows.loc[rows["p"].notna(), "note"].str.split("; ").explode()
        if len(notes := said[said != ""].unique()):
            yield f"In the tests of {column}: {'; '.join(notes)}."
    for (term, note), rows in table[table["p"].isna()].groupby(["term", "note"], sort=False):
        yield f"No estimate for {listed(rows['clock'].unique())}: {term} {note}."


def _effects(name: str, title: str, rows: pd.DataFrame) -> Panel:
    rows = rows.assign(model=rows["model"].map(_MODELS))
    if rows["kind"].iloc[0] == "survival":
        label, none = "Hazard ratio per SD", 1
    else:
        label, none = "Estimate (SDs at equal age)", 0
        rows[["estimate", "low", "high"]] = rows[["estimate", "low", "high"]].div(
            rows["sd"], axis=0
        )
    alt = f"{title}: each clock's estimate with its limits."
    return Panel(name, alt, partial(draw.effects_figure, rows, title, label, none))


def _data_behind(results: Results) -> Iterator[Panel]:
    question, sheet, clock = results.question, results.cohort.samples, results.scores.lead
    values = results.at_equal_age.get(clock, results.scores.values[clock])
    what = "Residual" if clock in results.residuals else "Value"
    label = f"{what} ({results.scores.about[clock].unit})"
    groups = question.groups(sheet)
    across_people = results.tests.loc[results.tests["visits"] == "", "column"].unique()
    for place, column in enumerate(question.test, 1):
        if column not in across_people:
            continue
        if column in groups:
            figure = partial(draw.groups_figure, values, groups[column], marks(results), label)
        else:
            amount = read_column(sheet[column]).values
            figure = partial(draw.amount_figure, values, amount, marks(results), label)
        yield Panel(f"column_{place}", f"{what} of {clock} against {column}.", figure)
    if question.event and values.nunique() >= _FEWEST_FOR_THIRDS:
        kept = sheet[results.screening.kept]
        followed = follow_up(kept, question.time, question.event, "days", skip_years=0)
        outcomes = pd.DataFrame(
            {"time": pd.to_numeric(kept[question.time]), "event": followed["died"]}
        ).dropna()
        thirds = pd.qcut(values[outcomes.index].rank(method="first"), 3, _THIRDS)
        title = f"{question.event}, by thirds of the {what.lower()}"
        figure = partial(draw.survival_figure, outcomes, thirds, title, question.time)
        yield Panel("survival", f"Survival curves by thirds of {clock}.", figure)
