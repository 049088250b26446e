"""The section on what was read, and on the samples to check."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from compendium.errors import examples
from compendium.figures import report as draw
from compendium.report.numbers import number, whole
from compendium.report.results import Results
from compendium.report.sections.blocks import Block, Figures, Panel, Table, formatted, marks
from compendium.wording import count

_MOST_LISTED = 30


def checks(results: Results) -> Iterator[Block]:
    """Show each check, and the samples that it flagged."""
    screening, sheet = results.screening, results.cohort.samples
    done = pd.DataFrame(
        {
            "check": check.title,
            "flagged": check.n_flagged if check.ran else None,
            "how": check.how if check.ran else f"Not checked. {check.how}",
        }
        for check in screening.checks
    )
    columns = {"Check": (str, "check"), "Flagged": (whole, "flagged"), "How": (str, "how")}
    yield Table(
        "The checks. One sample can be flagged by several.",
        formatted(done, columns),
        "checks",
        done,
    )

    flagged = pd.DataFrame(
        {
            "age": sheet["age"],
            "value": results.scores.values[results.scores.lead],
            "kept": screening.kept.map({True: "yes", False: "no"}),
            "why": screening.reasons,
        }
    )
    flagged = flagged[flagged["why"] != ""].sort_values("kept", kind="stable")
    if len(flagged):
        columns = {
            "Sample": (str, "sample"),
            "Stated age": (number, "age"),
            results.scores.lead: (number, "value"),
            "In the fits": (str, "kept"),
            "Why": (str, "why"),
        }
        caption = f"The {count(len(flagged))} to look at. Suspect a label or an array first."
        rest = len(flagged) - _MOST_LISTED
        yield Table(
            f"{caption} The CSV of samples has the other {rest:,}." if rest > 0 else caption,
            formatted(flagged[:_MOST_LISTED].rename_axis("sample").reset_index(), columns),
        )
    if "log_methylated" in sheet:
        yield Figures(
            "Each array's median signals. A dim array lies at the lower left.",
            [
                Panel(
                    "signals",
                    "A scatter plot of unmethylated against methylated signal.",
                    partial(draw.signals_figure, sheet, marks(results)),
                )
            ],
        )
    if "X" in screening.sex:
        figure = partial(draw.sex_figure, screening.sex, sheet["sex"], marks(results))
        yield Figures(
            "Each sample's X and Y probes. A point among those of the other colour is a mismatch.",
            [Panel("sex", "A scatter plot of the X score against the Y score.", figure)],
        )


def what_was_read(results: Results) -> Iterator[Block]:
    """Describe the cohort, and repeat what the reader decided."""
    cohort = results.cohort
    ages, sexes = cohort.age.dropna(), cohort.samples["sex"].value_counts().sort_index()
    facts = {
        "Samples": f"{len(cohort):,}, from {examples(cohort.studies) or cohort.name}",
        "Stated ages": f"{len(ages):,}, from {ages.min():.3g} to {ages.max():.3g} years"
        if len(ages)
        else "none",
        "Stated sex": ", ".join(f"{total:,} {sex}" for sex, total in sexes.items()) or "none",
    }
    for column, labels in results.question.groups(cohort.samples).items():
        sizes = labels.value_counts()
        facts[str(column)] = examples([f"{name} ({size:,})" for name, size in sizes.items()], 12)
    table = pd.DataFrame(facts.items(), columns=["What", "Found"])
    yield Table("Check this against what you know of the study.", table, "cohort", table)
    yield from cohort.notes
