"""The section on the tests."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from compendium.clocks.catalogue import CALENDAR_AGE
from compendium.figures import report as draw
from compendium.report.effects import MAIN, SIZES, WITH_CELLS, WITH_FAILED
from compendium.report.findings import notes_on_tests
from compendium.report.numbers import interval, number, p_value, whole
from compendium.report.results import Results
from compendium.report.sections.blocks import (
    Block,
    Columns,
    Figures,
    Panel,
    Table,
    formatted,
    marks,
)
from compendium.stats.design.factors import read_column
from compendium.stats.follow_up import follow_up
from compendium.wording import listed

_MODELS = {MAIN: "without cell mix", WITH_CELLS: "with cell mix"}
_ESTIMATES = {"group": "Difference", "amount": "Slope", "survival": "Hazard ratio per SD"}
_THIRDS = ["lowest third", "middle third", "highest third"]
_FEWEST_FOR_THIRDS = 3


def tests(results: Results) -> Iterator[Block]:
    """Give a table and a figure for each term, and then the data behind them."""
    table = results.tests
    if table.empty:
        return
    yield "Each estimate has its 95 % confidence interval (CI)."
    if (total := table["p"].count()) > 1:
        yield f"The corrected p is Holm's, over all {total:,} tests of this report."
    about = results.scores.about
    if calendar := [name for name in about if about[name].kind == CALENDAR_AGE]:
        yield (
            f"A clock built for calendar age ({listed(calendar)}) was trained to ignore how people "
            "of one age differ. It may miss what a clock built for health or pace of ageing finds."
        )
    yield from notes_on_tests(table)
    terms = [rows for _, rows in table.groupby("term", sort=False) if rows["p"].notna().any()]
    yield Figures(
        "The estimates and their 95 % CIs. Each is scaled by the clock's standard deviation (SD) "
        "at equal age, so that clocks in different units can be compared.",
        [_effects(f"effect_{place}", rows) for place, rows in enumerate(terms, 1)],
    )
    for rows in terms:
        term, adjusted_for = rows.iloc[0][["term", "adjusted_for"]]
        yield Table(f"{term}. Adjusted for {adjusted_for}.", _cells(rows, results))
        if "p_all" in rows:
            with_failed = rows.assign(**{name: rows[f"{name}_all"] for name in WITH_FAILED})
            cells = _cells(with_failed, results)
            yield Table("The same, with the failed samples put back.", cells, folded=True)
    if behind := list(_data_behind(results)):
        yield Figures(f"The data behind the tests, for the clock {results.scores.lead}.", behind)


def _cells(rows: pd.DataFrame, results: Results) -> pd.DataFrame:
    """Give each clock a row, with its two models side by side."""
    kind, of_change = rows.iloc[0][["kind", "visits"]]
    with_cells = rows[rows["model"] == WITH_CELLS].set_index("clock").add_prefix("cell_")
    rows = rows[rows["model"] == MAIN].join(with_cells, on="clock")
    if kind != "survival":
        rows["clock"] = [f"{name} ({results.scores.about[name].unit})" for name in rows["clock"]]

    def estimate(size: float, low: float, high: float) -> str:
        return f"{number(size, signed=kind != 'survival')} ({interval(low, high)})"

    def p_values(plain: float, corrected: float) -> str:
        return f"{p_value(plain)} ({p_value(corrected)})"

    columns: Columns = {
        "Clock": (str, "clock"),
        "People" if of_change else "Samples": (whole, "samples"),
        "Events": (whole, "events"),
        f"{_ESTIMATES[kind]} (95 % CI)": (estimate, "estimate", "low", "high"),
        "p (corrected)": (p_values, "p", "p_adjusted"),
        "With cell mix": (estimate, "cell_estimate", "cell_low", "cell_high"),
        "Its p (corrected)": (p_values, "cell_p", "cell_p_adjusted"),
    }
    return formatted(rows, columns)


def _effects(name: str, rows: pd.DataFrame) -> Panel:
    title, kind = rows.iloc[0][["term", "kind"]]
    rows = rows.assign(model=rows["model"].map(_MODELS))
    if kind == "survival":
        label, none = _ESTIMATES[kind], 1
    else:
        label, none = f"{_ESTIMATES[kind]} (SDs at equal age)", 0
        rows[SIZES] = rows[SIZES].div(rows["sd"], axis=0)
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
