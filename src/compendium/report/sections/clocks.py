"""The sections on the clocks: their values, their accuracy, their agreement and cell mix."""

import re
from collections.abc import Iterator
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from compendium.errors import examples
from compendium.figures import report as draw
from compendium.report.numbers import number, percent, whole
from compendium.report.results import Results
from compendium.report.sections.blocks import Block, Figures, Panel, Table, formatted, marks
from compendium.wording import listed

_LISTED_SAMPLES = 20


def clocks(results: Results) -> Iterator[Block]:
    """Describe each clock, draw its values, and say what holds for all of its samples."""
    scores = results.scores
    yield _descriptions(results)
    yield Figures(
        "Each clock's value for every sample. Where there is a grey line, value and stated age are "
        "equal on it. A line through a point is its 90 % interval.",
        [
            Panel(
                f"clock_{place}_{re.sub('[^a-z0-9]+', '_', name.lower())[:40]}",
                f"A chart of each sample's value for {name}.",
                partial(values_figure, results, name),
            )
            for place, name in enumerate(scores.tables, 1)
        ],
    )
    if len(results.cohort) <= _LISTED_SAMPLES:
        values = scores.values.map(number).rename_axis("Sample").reset_index()
        yield Table("Each sample's values.", values)
    if len(results.accuracy):
        yield _accuracy(results.accuracy)
    yield from (caution.text for caution in scores.lesser_cautions)
    if skipped := scores.predictions.skipped:
        table = pd.DataFrame(skipped.items(), columns=["Clock", "Why"])
        caption = f"Why these data cannot support {examples(skipped, 8)}."
        yield Table(caption, table, "clocks_not_run", table, folded=True)


def values_figure(results: Results, clock: str) -> Figure:
    """Draw one clock's values."""
    about = results.scores.about[clock]
    limits = results.scores.tables[clock].reindex(columns=["age_low", "age_high"])
    table = limits.set_axis(["low", "high"], axis=1)
    table = table.assign(value=results.scores.values[clock], age=results.cohort.age)
    return draw.values_figure(table, marks(results), clock, about.unit, about.is_age)


def _descriptions(results: Results) -> Table:
    scores, kept = results.scores, results.screening.kept
    table = pd.DataFrame(
        {
            "clock": name,
            "title": about.title,
            "built_for": about.kind,
            "unit": about.unit,
            "samples": scores.values[name][kept].count(),
            "mean": scores.values[name][kept].mean(),
            "sd": scores.values[name][kept].std(),
            "sites_used": scores.tables[name]["sites_used"].median(),
            "sites": len(scores.predictions.clocks[name].sites_),
        }
        for name, about in scores.about.items()
    )
    columns = {
        "Clock": (str, "clock"),
        "Built for": (str, "built_for"),
        "Unit": (str, "unit"),
        "Samples": (whole, "samples"),
        "Mean": (number, "mean"),
        "SD": (number, "sd"),
        "CpGs found": ("{:,.0f} of {:,}".format, "sites_used", "sites"),
    }
    return Table("The clocks that ran.", formatted(table, columns), "clocks", table)


def _accuracy(accuracy: pd.DataFrame) -> Table:
    columns = {
        "Clock": (str, "clock"),
        "Offset": (partial(number, signed=True), "offset"),
        "Median error": (number, "median_error"),
        "R²": (number, "r2"),
        "Inside the 90 % interval": (percent, "coverage"),
        "Interval's width": (number, "width"),
    }
    caption = (
        "Agreement with the stated ages, in years. The offset is the median of value less age. "
        "Laboratories alone shift it by a few years, so it does not show faster or slower ageing."
    )
    if (accuracy["scored"] < accuracy["samples"]).any():
        caption += " A clock is not scored on a study that it was trained on."
    return Table(caption, formatted(accuracy.reset_index(), columns), "accuracy", accuracy)


def residuals(results: Results) -> Iterator[Block]:
    """Show the residuals' spread, what cell mix explains of it, and how the clocks agree."""
    kept, cells = results.screening.kept, results.cells
    if results.residuals.shape[1]:
        spread = pd.DataFrame(
            {"sd": results.residuals[kept].std(), "cell_sd": results.cell_residuals[kept].std()}
        ).reindex(results.residuals.columns.rename("clock"))
        columns = {
            "Clock": (str, "clock"),
            "SD at equal age": (number, "sd"),
            "SD at equal age and cell mix": (number, "cell_sd"),
        }
        yield Table(
            "The spread of each clock's residual, in its own unit. The residual is what a straight "
            "line in age leaves of the value, and it ranks the people of this study.",
            formatted(spread.reset_index(), columns),
            "residuals",
            spread,
        )
    else:
        yield "Residuals need about ten samples with a stated age."
    if cells.source:
        source = "the sheet gives" if cells.source == "sheet" else "were estimated from the CpGs"
        figure = partial(draw.cells_figure, cells.fractions, marks(results))
        yield Figures(
            f"The cell fractions that {source}, with their medians and quartiles.",
            [Panel("cells", "A box plot for each of six cell types.", figure)],
        )
    else:
        yield "Nothing is adjusted for cell mix: the sheet gives none, and none could be estimated."
    agreement = results.agreement
    if len(agreement) > 1 and agreement.notna().all(axis=None):
        of = "residuals" if results.residuals.shape[1] else "values"
        alt = f"A grid of the correlations between {listed(agreement.index)}."
        yield Figures(
            f"How the clocks agree: the correlation of their {of}. Clocks that agree little "
            "measure different things, and need not give the same answer.",
            [Panel("agreement", alt, partial(draw.agreement_figure, agreement))],
        )
