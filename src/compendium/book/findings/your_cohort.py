"""The report's sections, shown as a chapter's outputs."""

from collections.abc import Iterable

import pandas as pd

from compendium.book.chapter import Chapter
from compendium.report.findings import AGES, SAMPLES, findings
from compendium.report.make import Report
from compendium.report.sections import clocks, repeats, samples, tests
from compendium.report.sections.blocks import Block, Table


def in_brief(chapter: Chapter, report: Report) -> None:
    """Lead the page with the findings, offer the table, and say what was read."""
    found = dict(findings(report.results))
    opening = [*report.warnings, found.pop(AGES), found.pop(SAMPLES)]
    tested = [f"{topic}. {text}" for topic, text in found.items()]
    chapter.answer("\n".join([*opening, *tested]))
    _show(chapter, report, samples.what_was_read(report.results))
    chapter.download(table_of_ages(report), "ages.csv")


def save(report: Report, folder: str) -> None:
    """Write the report's own files, if a folder was named."""
    if folder:
        report.save(folder)


def samples_to_check(chapter: Chapter, report: Report) -> None:
    """Show the checks, and the samples that they flagged."""
    _show(chapter, report, samples.checks(report.results))


def ages(chapter: Chapter, report: Report) -> None:
    """Show the clock's values, and their agreement with the stated ages."""
    _show(chapter, report, clocks.clocks(report.results))


def residuals(chapter: Chapter, report: Report) -> None:
    """Show the residuals' spread, with and without cell mix."""
    _show(chapter, report, clocks.residuals(report.results))


def groups(chapter: Chapter, report: Report) -> None:
    """Show the table and figures of each comparison."""
    results = report.results
    if not (results.question.test or results.question.event):
        chapter.say("No comparison was asked for. To get one, name a column with -p group COLUMN.")
    elif report.tests.empty:
        chapter.say("The groups could not be compared. The top of this page says why.")
    _show(chapter, report, [*tests.tests(results), *repeats.repeats(results)])


def table_of_ages(report: Report) -> pd.DataFrame:
    """Give the lead clock's own table, with its residuals, the checks, the groups and cell mix."""
    results, clock = report.results, report.lead_clock
    names = {
        f"{clock}_residual": "age_residual",
        f"{clock}_cell_residual": "cell_residual",
        "check": "unusual",
    }
    others = results.scores.values.columns.drop(clock)
    wanted = [*names, *results.question.test, *results.cells.fractions, *others, "in_fits"]
    table = results.scores.tables[clock]
    beside = report.samples.filter(dict.fromkeys(wanted)).rename(columns=names)
    return table.join(beside.drop(columns=table.columns, errors="ignore"))


def _show(chapter: Chapter, report: Report, blocks: Iterable[Block]) -> None:
    for block in blocks:
        if isinstance(block, str):
            chapter.say(block)
        elif isinstance(block, Table):
            chapter.table(block.cells, block.caption)
        else:
            for panel in block.panels:
                chapter.figure(panel.draw(), block.caption, panel.alt, data=report.results.cohort)
