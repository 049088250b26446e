"""The findings in sentences. Each is read off the tables, so the two cannot disagree."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from compendium.errors import examples
from compendium.report.effects import MAIN
from compendium.report.measures import FEWEST_TO_SCORE
from compendium.report.results import Results
from compendium.report.scores import CALENDAR_AGE
from compendium.report.wording import SIGNIFICANT, count, interval, listed, number, p_value, percent

_MOST_NAMED = 4


class Finding(NamedTuple):
    """A topic, and a few sentences on it."""

    topic: str
    text: str


def findings(results: Results) -> list[Finding]:
    """List what was found: the tests first, since they are what was asked."""
    found = [
        Finding(title, " ".join(_about_test(rows, results)))
        for title, rows in comparisons(results.tests)
    ]
    found += [Finding("Samples", _about_samples(results)), Finding("Ages", _about_ages(results))]
    if len(results.reliability):
        found.append(Finding("Reliability", _about_reliability(results.reliability)))
    return found


def comparisons(tests: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """Split the table of tests by term, and give each part a title."""
    for (column, term, visits), rows in tests.groupby(["column", "term", "visits"], sort=False):
        title = {
            "group": f"{column}: {term}",
            "amount": f"{column}, per unit",
            "survival": f"Time to {column}",
        }[rows["kind"].iloc[0]]
        yield (f"{title}, in change from {visits}" if visits else title), rows


def _about_test(rows: pd.DataFrame, results: Results) -> Iterator[str]:
    if rows["p"].isna().all():
        yield f"This could not be tested: it {rows['note'].iloc[0]}."
        return
    total = count(results.tests["p"].count(), "test")
    for model, part in rows.dropna(subset="p").groupby("model", sort=False):
        adjusted = f"for {part['adjusted_for'].iloc[0]}" if model == MAIN else "for cell mix too"
        yield f"Adjusted {adjusted}, {_verdict(part, results, total)}."
    if "p_adjusted_all" in rows:
        yield _with_failed(rows, results)
    if results.cohort.age.isna().all() and not rows["visits"].iloc[0]:
        yield "Without stated ages, an effect may only mean that some people are older."
    if len(changing := rows.loc[rows["hazards_p"] < SIGNIFICANT / len(rows), "clock"].unique()):
        yield f"For {listed(changing)}, the ratio changes over the follow-up, so it is an average."


def _verdict(rows: pd.DataFrame, results: Results, total: str) -> str:
    ranked = rows.sort_values("p")
    firm = ranked[ranked["p_adjusted"] < SIGNIFICANT]
    weak = ranked[ranked["p"] < SIGNIFICANT].drop(firm.index)
    clauses = []
    if len(firm):
        clauses.append(
            f"there is an effect that survives the correction for {total} in "
            f"{_effects(firm, results)}"
        )
    if len(weak):
        clauses.append(
            f"p is under {SIGNIFICANT} only before the correction for {total} in "
            f"{_effects(weak, results)}"
        )
    if clauses:
        return "; ".join(clauses)
    if len(rows) == 1:
        return f"no effect shows in {_effects(rows, results)}"
    return f"no clock shows an effect; the nearest is {_effects(ranked[:1], results)}"


def _effects(rows: pd.DataFrame, results: Results) -> str:
    named = []
    for row in rows[:_MOST_NAMED].itertuples():
        size = f"{number(row.estimate, signed=True)} {results.scores.about[row.clock].unit}"
        if row.kind == "survival":
            size = f"hazard ratio {number(row.estimate)} per SD"
        limits = interval(row.low, row.high)
        named.append(f"{row.clock} ({size}, 95 % limits {limits}, p = {p_value(row.p)})")
    rest = len(rows) - _MOST_NAMED
    return listed([*named, *[count(rest, "more clock")] * (rest > 0)])


def _with_failed(rows: pd.DataFrame, results: Results) -> str:
    failed = count((~results.screening.kept).sum(), "failed sample")
    differs = (rows["p_adjusted"] < SIGNIFICANT) != (rows["p_adjusted_all"] < SIGNIFICANT)
    if not differs.any():
        return f"Putting back the {failed} changes no verdict after correction."
    clocks = examples(rows.loc[differs, "clock"].unique())
    return f"Putting back the {failed} changes the verdict for {clocks}."


def _about_samples(results: Results) -> str:
    screening = results.screening
    total, flagged = len(results.cohort), (screening.reasons != "").sum()
    text = f"Of {count(total)}, {flagged or 'none'} {'deserve' if flagged > 1 else 'deserves'}"
    text += " a second look."
    if failed := (~screening.kept).sum():
        text += f" The fits leave out {'all ' if failed == flagged > 2 else ''}{failed:,}."
    if skipped := [check.title.lower() for check in screening.checks if not check.ran]:
        text += f" These data allow no check of: {'; '.join(skipped)}."
    return text


def _about_ages(results: Results) -> str:
    clock = results.scores.lead
    about, table = results.scores.about[clock], results.scores.tables[clock]
    values = results.scores.values[clock][results.screening.kept].dropna()
    if len(values) == 1:
        text = f"The clock {clock} reads {number(values.iloc[0])} {about.unit}"
        if "age_low" in table:
            text += (
                f" (90 % interval {interval(*table.loc[values.index[0], ['age_low', 'age_high']])})"
            )
    else:
        text = f"The clock {clock} reads {interval(values.min(), values.max())} {about.unit}"
    if clock not in results.accuracy.index:
        return f"{text}."
    scores = results.accuracy.loc[clock]
    side = "above" if scores["offset"] > 0 else "below"
    text += f", typically {number(abs(scores['offset']))} years {side} the stated age."
    if not scores["scored"]:
        return f"{text} It was trained on this study, so its accuracy is not scored."
    if scores["scored"] >= FEWEST_TO_SCORE and about.kind == CALENDAR_AGE:
        text += f" Its median error is {number(scores['median_error'])} years."
    if pd.notna(scores["coverage"]):
        text += f" Its 90 % intervals hold {percent(scores['coverage'])} of the stated ages."
    return text


def _about_reliability(table: pd.DataFrame) -> str:
    column = "residual_icc" if "residual_icc" in table else "icc"
    icc = table[column].dropna().sort_values()
    ends = dict.fromkeys([*icc.index[:1], *icc.index[-1:]])
    values = " to ".join(f"{icc[clock]:.2f} for {clock}" for clock in ends)
    return (
        f"In {table['people'].max():,} sets of technical replicates, the intraclass correlation "
        f"{'at equal age ' * (column != 'icc')}{'runs from' if len(ends) > 1 else 'is'} {values}."
    )
