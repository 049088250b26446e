"""The benchmark's last test: every known clock on a study that measured its samples twice."""

from typing import Any

import numpy as np
import pandas as pd

from compendium.book.chapter import Chapter
from compendium.book.entries import read_entries
from compendium.clocks.about import describe_clock
from compendium.clocks.load import load_clocks
from compendium.clocks.several import needs
from compendium.figures import benchmarking as draw
from compendium.stats.benchmark import COVERED, retest


def replicates(chapter: Chapter, source: Any, person: str) -> None:
    """Show the clocks' accuracy and reliability in the cohort `source`, or else the stored ones."""
    if not source:
        chapter.say("This run has no repeated measurements. Here is a real study that does.")
        for name in ["unseen", "repeats", "reliability", "repeats_in_words"]:
            chapter.stored(name)
        return
    known = load_clocks("all")
    cohorts, _ = read_entries(chapter, [source], {}, **needs(known))
    (cohort,) = cohorts.values()
    clocks = {describe_clock(clock, name).title: clock for name, clock in known.items()}
    table = retest(clocks, cohort, person)
    youngest, oldest = cohort.age.min(), cohort.age.max()
    people = f"{cohort.samples[person].nunique():,} people aged {youngest:.0f} to {oldest:.0f}"
    units = pd.Series({title: describe_clock(clocks[title]).unit for title in table.index})

    chapter.table(
        accuracy_table(table),
        f"Clocks on a study that none is known to have been trained on: {len(cohort):,} "
        f"measurements of {people}. Errors and offsets are in years. Not every clock that reads "
        "in years aims at age.",
        store="unseen",
        data=cohort,
    )
    chapter.figure(
        draw.repeats(table),
        f"How well each clock repeats when the same samples of {people} are measured again. An "
        "ICC of 1 is perfect. The lines are 95 % limits.",
        alt="A dot plot with a row for each clock, and two intraclass correlations in each row.",
        store="repeats",
        data=cohort,
    )
    chapter.table(
        reliability_table(table, units),
        f"How well repeats of one sample agree, for the {len(table)} of our {len(known)} clocks "
        f"that can run on these data. A published clock needs {100 * COVERED:.0f} % of its CpGs.",
        store="reliability",
        data=cohort,
    )
    chapter.say(in_words(table, units), store="repeats_in_words", data=cohort)


def accuracy_table(table: pd.DataFrame) -> pd.DataFrame:
    """Keep the clocks that give ages and have not seen the cohort, the most accurate first."""
    unseen = table[~table["trained"]].dropna(subset="median_error").sort_values("median_error")
    shown = {
        "CpGs found": _sites_found(unseen),
        "median error": unseen["median_error"].map("{:.1f}".format),
        "offset": unseen["offset"].map("{:+.1f}".format).replace("-", "−", regex=True),
        "R²": unseen["r2"].map("{:.2f}".format),
    }
    return pd.DataFrame(shown)


def reliability_table(table: pd.DataFrame, units: pd.Series) -> pd.DataFrame:
    """Word the table of `retest` for the page, the most repeatable clock first."""
    table = table.sort_values("residual_icc", ascending=False)
    difference = table["median_difference"].map(_two_digits)
    shown = {
        "CpGs found": _sites_found(table),
        "ICC": table["icc"].map("{:.2f}".format),
        "ICC after taking out age": table["residual_icc"].map("{:.2f}".format),
        "median difference": difference + " " + units[table.index].replace("score", "points"),
    }
    return pd.DataFrame(shown)


def _sites_found(table: pd.DataFrame) -> pd.Series:
    return table["sites_found"].map("{:,}".format) + table["sites"].map(" of {:,}".format)


def _two_digits(value: float) -> str:
    return np.format_float_positional(value, 2, fractional=False, trim="-")


def in_words(table: pd.DataFrame, units: pd.Series) -> str:
    """Say how far repeats differ, and what taking age out does to the ICC."""
    residual = table["residual_icc"]
    text = (
        f"The median clock has an ICC of {table['icc'].median():.2f}, and of "
        f"{residual.median():.2f} after taking out age. That second figure runs from "
        f"{residual.min():.2f} for {residual.idxmin()} to {residual.max():.2f} for "
        f"{residual.idxmax()}."
    )
    if len(years := table.loc[units == "years", "median_difference"]):
        text += (
            " Among the clocks that read in years, two measurements of one sample typically "
            f"differ by {years.min():.1f} to {years.max():.1f} years."
        )
    return text
