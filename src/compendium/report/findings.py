"""The findings in sentences. Each is read off the tables, so the two cannot disagree."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from compendium.clocks.catalogue import CALENDAR_AGE
from compendium.errors import examples
from compendium.models.remarks import remarks_of
from compendium.report.effects import MAIN
from compendium.report.measures import FEWEST_TO_SCORE
from compendium.report.numbers import SIGNIFICANT, amount, interval, number, p_value, percent
from compendium.report.repeats import DESIGNS
from compendium.report.results import Results
from compendium.wording import count, listed

SAMPLES, AGES = "Samples", "Ages"
_MOST_NAMED = 4


class Finding(NamedTuple):
    """A topic, and a few sentences on it."""

    topic: str
    text: str


def findings(results: Results) -> list[Finding]:
    """List what was found: the tests first, since they are what was asked."""
    found = [
        Finding(term, " ".join(_about_test(rows, results)))
        for term, rows in results.tests.groupby("term", sort=False)
    ]
    if len(results.changes):
        found.append(Finding("Change", _about_change(results)))
    if len(results.reliability):
        found.append(Finding("Reliability", _about_reliability(results.reliability)))
    if len(results.sample_sizes):
        found.append(Finding("Size of a trial", _about_sizes(results)))
    found.append(Finding(SAMPLES, " ".join(_about_samples(results))))
    return [*found, Finding(AGES, _about_ages(results))]


def notes_on_tests(tests: pd.DataFrame) -> Iterator[str]:
    """Say once what was assumed in reading the sheet, and what could not be tested."""
    notes = tests.loc[tests["p"].notna(), "note"]
    said = dict.fromkeys(remark.text for note in notes for remark in remarks_of(note))
    yield from (f"In the tests, {text}." for text in said)
    for (term, note), rows in tests[tests["p"].isna()].groupby(["term", "note"], sort=False):
        yield f"No p-value for {listed(rows['clock'].unique())}: {term} {note}."


def _about_test(rows: pd.DataFrame, results: Results) -> Iterator[str]:
    if rows["p"].isna().all():
        yield f"This could not be tested: it {rows['note'].iloc[0]}."
        return
    models = rows.dropna(subset="p").groupby("model", sort=False)
    if rows["clock"].nunique() > 1 and not (rows["p"] < SIGNIFICANT).any():
        both = ", with or without cell mix" if models.ngroups > 1 else ""
        yield f"Adjusted for {rows['adjusted_for'].iloc[0]}{both}, no clock shows an effect."
    else:
        for model, part in models:
            adjusted = part["adjusted_for"].iloc[0] if model == MAIN else "cell mix too"
            yield f"Adjusted for {adjusted}, {_verdict(part, results)}."
    if len(clocks := _changed_by_failed_samples(rows)):
        yield f"With the failed samples put back, the verdict changes for {examples(clocks)}."
    if results.cohort.age.isna().all() and not rows["visits"].iloc[0]:
        yield "Without stated ages, an effect may only mean that some people are older."
    if len(changing := rows.loc[rows["hazards_p"] < SIGNIFICANT / len(rows), "clock"].unique()):
        yield f"For {listed(changing)}, the ratio changes over the follow-up, so it is an average."


def _verdict(rows: pd.DataFrame, results: Results) -> str:
    ranked = rows.sort_values("p")
    firm = ranked[ranked["p_adjusted"] < SIGNIFICANT]
    weak = ranked[ranked["p"] < SIGNIFICANT].drop(firm.index)
    if len(firm):
        verdict = f"there is an effect in {_effects(firm, results)}"
        if len(weak):
            verdict += f", and before correction also in {listed(weak['clock'])}"
        return verdict
    if len(weak):
        return f"no effect survives correction, though one shows in {_effects(weak, results)}"
    if len(rows) == 1:
        return f"no effect shows in {_effects(rows, results)}"
    return "no clock shows an effect"


def _effects(rows: pd.DataFrame, results: Results) -> str:
    named = []
    for row in rows[:_MOST_NAMED].itertuples():
        size = f"{number(row.estimate, signed=True)} {results.scores.about[row.clock].unit}"
        if row.kind == "survival":
            size = f"hazard ratio {number(row.estimate)} per SD"
        elif row.kind == "amount":
            size += " per unit"
        p = f"p = {p_value(row.p)}"
        if row.p_adjusted != row.p:
            p += f", corrected {p_value(row.p_adjusted)}"
        named.append(f"{row.clock} ({size}, 95 % CI {interval(row.low, row.high)}; {p})")
    if (rest := len(rows) - _MOST_NAMED) > 0:
        named.append(count(rest, "more clock"))
    return f"{'the clock' if len(rows) == 1 else 'the clocks'} {listed(named)}"


def _changed_by_failed_samples(tests: pd.DataFrame) -> list[str]:
    if "p_adjusted_all" not in tests:
        return []
    differs = (tests["p_adjusted"] < SIGNIFICANT) != (tests["p_adjusted_all"] < SIGNIFICANT)
    return list(tests.loc[differs, "clock"].unique())


def _about_samples(results: Results) -> Iterator[str]:
    screening = results.screening
    total, flagged = count(len(results.cohort)), (screening.reasons != "").sum()
    if flagged:
        raised = [check for check in screening.checks if check.flags]
        causes = [f"{check.title.lower()}: {check.n_flagged:,}" for check in raised]
        verb = "deserve" if flagged > 1 else "deserves"
        yield f"Of {total}, {flagged:,} {verb} a second look ({'; '.join(causes)})."
    else:
        yield f"Of {total}, none deserves a second look."
    if failed := (~screening.kept).sum():
        yield f"The fits leave out the {failed:,} that failed."
    if "p_adjusted_all" in results.tests and not _changed_by_failed_samples(results.tests):
        yield f"Putting {'them' if failed > 1 else 'it'} back changes no verdict."
    if skipped := [check.title.lower() for check in screening.checks if not check.ran]:
        yield f"Not checked: {'; '.join(skipped)}."


def _about_ages(results: Results) -> str:
    clock = results.scores.lead
    about, table = results.scores.about[clock], results.scores.tables[clock]
    values = results.scores.values[clock][results.screening.kept].dropna()
    if values.empty:
        return f"The clock {clock} reads only samples that failed a check."
    reading = number(values.iloc[0]) if len(values) == 1 else interval(values.min(), values.max())
    text = f"The clock {clock} reads {reading} {about.unit}"
    if len(values) == 1 and "age_low" in table:
        low, high = table.loc[values.index[0], ["age_low", "age_high"]]
        text += f" (90 % interval {interval(low, high)})"
    if clock not in results.accuracy.index:
        return f"{text}."
    scores = results.accuracy.loc[clock]
    side = "above" if scores["offset"] > 0 else "below"
    text += f", typically {number(abs(scores['offset']))} years {side} the stated age."
    if not scores["scored"] and not about.public:
        # A study is by default named after its file, and many files are called betas.csv.
        return (
            f"{text} It was trained on a study of the same name, so its accuracy is not scored. "
            "If these are other samples, give them another name in the sheet's column study."
        )
    if not scores["scored"]:
        return f"{text} It was trained on this study, so its accuracy is not scored."
    if scores["scored"] >= FEWEST_TO_SCORE and about.kind == CALENDAR_AGE:
        text += f" Its median error is {number(scores['median_error'])} years."
    if pd.notna(scores["coverage"]):
        text += f" Its 90 % intervals hold {percent(scores['coverage'])} of the stated ages."
    return text


def _about_change(results: Results) -> str:
    clock, table = results.scores.lead, results.changes
    visits, unit = table["visits"].iloc[-1], results.scores.about[clock].unit
    rows = table[(table["clock"] == clock) & (table["visits"] == visits)]
    arms = [
        f"{number(row.mean, signed=True)} {unit} in {row.arm} "
        f"({count(row.people, 'person', 'people')})"
        for row in rows.itertuples()
    ]
    return f"From {visits}, the clock {clock} changes on average by {listed(arms)}."


def _about_reliability(table: pd.DataFrame) -> str:
    at_equal_age = "residual_icc" in table
    icc = table["residual_icc" if at_equal_age else "icc"].dropna().sort_values()
    ends = [f"{icc[clock]:.2f} for {clock}" for clock in {**icc[:1], **icc[-1:]}]
    return (
        f"In {table['people'].max():,} sets of technical replicates, the intraclass correlation "
        f"{'at equal age ' if at_equal_age else ''}{'runs from' if len(ends) > 1 else 'is'} "
        f"{' to '.join(ends)}."
    )


def _about_sizes(results: Results) -> str:
    table = results.sample_sizes
    clock = results.scores.lead if results.scores.lead in set(table["clock"]) else table["clock"][0]
    rows = table[table["clock"] == clock]
    needs = [
        f"{row.people_per_arm:,} people if it compares {DESIGNS[row.design]}"
        for row in rows.itertuples()
    ]
    effect = amount(rows["effect"].iloc[0], results.scores.about[clock].unit)
    return f"To find {effect} with {clock}, a trial needs in each arm {'; or '.join(needs)}."
