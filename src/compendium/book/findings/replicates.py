"""The benchmark's last test: every known clock on a study that measured its samples twice."""

from typing import Any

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
    (entry,) = read_entries(chapter, [source], {}, **needs(known)).values()
    cohort = entry.cohort
    clocks = {describe_clock(clock, name).title: clock for name, clock in known.items()}
    table = retest(clocks, cohort, person)
    youngest, oldest = cohort.age.min(), cohort.age.max()
    people = f"{cohort.samples[person].nunique():,} people aged {youngest:.0f} to {oldest:.0f}"
    units = pd.Series({title: describe_clock(clocks[title]).unit for title in table.index})

    chapter.table(
        accuracy_table(table),
        f"Clocks on a study that they have not seen: {len(cohort):,} measurements of {people}. "
        "Errors and offsets are in years. Not every clock that reads in years aims at age.",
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
        f"Reliability of the {len(table)} clocks, of {len(known)}, that these data can feed. A "
        f"published clock needs {COVERED:.0%} of its CpGs.",
        store="reliability",
        data=cohort,
    )
    chapter.say(in_words(table, units), store="repeats_in_words", data=cohort)


def accuracy_table(table: pd.DataFrame) -> pd.DataFrame:
    """Keep the clocks that give ages and have not seen the cohort, the most accurate first."""
    names = {"median_error": "median error", "offset": "offset", "r2": "R²"}
    unseen = table[~table["trained"]].reindex(columns=list(names)).dropna(subset="median_error")
    return unseen.sort_values("median_error").round(2).rename(columns=names)


def reliability_table(table: pd.DataFrame, units: pd.Series) -> pd.DataFrame:
    """Word the table of `retest` for the page, the most repeatable clock first."""
    shown = {
        "CpGs found": table["sites_found"].astype(str) + " of " + table["sites"].astype(str),
        "ICC": table["icc"].round(3),
        "ICC, age taken out": table["residual_icc"].round(3),
        "median difference": table["median_difference"].map("{:.2g} ".format) + units,
    }
    return pd.DataFrame(shown).sort_values("ICC, age taken out", ascending=False)


def in_words(table: pd.DataFrame, units: pd.Series) -> str:
    """Say how far repeats differ, and what taking age out does to the ICC."""
    residual = table["residual_icc"]
    text = (
        f"The median clock has an ICC of {table['icc'].median():.2f}, and of "
        f"{residual.median():.2f} with age taken out. That second figure runs from "
        f"{residual.min():.2f} for {residual.idxmin()} to {residual.max():.2f} for "
        f"{residual.idxmax()}."
    )
    if len(years := table.loc[units == "years", "median_difference"]):
        text += (
            " Among the clocks that read in years, two measurements of one sample typically "
            f"differ by {years.min():.1f} to {years.max():.1f} years."
        )
    return text
