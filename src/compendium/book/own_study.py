"""The study that the chapter ``your_cohort`` reports on: the user's own, or else an example."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from compendium.book.chapter import Chapter
from compendium.cohorts.cohort import Cohort
from compendium.cohorts.holdout import hold_out
from compendium.models.base import Clock
from compendium.models.joint.clock import JointClock
from compendium.reading.notes import Kind, Note
from compendium.report.make import choose_clocks, what_to_read
from compendium.report.question import column_names
from compendium.stats.acceleration import MOST_GROUPS

_TRAINING, _REPORTED = 2000, 200


class OwnStudy(NamedTuple):
    """A cohort, its clocks by name, and the arguments of `make_report` that compare its groups."""

    people: Cohort
    clocks: Mapping[str, Clock]
    comparison: dict[str, Any]


def open_study(
    chapter: Chapter,
    cohort: Any,
    samples: Any = None,
    clock: Any = "",
    group: str | Sequence[str] = "",
    control: object = "",
    seed: int = 0,
    where: Mapping[str, Any] | None = None,
    reading: Mapping[str, Any] | None = None,
) -> OwnStudy:
    """Read a cohort for its report, from the chapter's parameters of the same names.

    The shipped clocks have seen the embedded cohorts. So unless `clock` is given, such a cohort is
    split: one part trains a clock, and the other is reported on, in groups drawn by a coin.
    """
    options = {"where": where, **(reading or {})}
    if not clock and str(cohort).startswith("embedded:"):
        people, clocks = _example(chapter, chapter.read(cohort, samples, **options), seed)
        group = group or "coin"
    else:
        clocks = choose_clocks(clock or "blood")
        people = chapter.read(cohort, samples, **what_to_read(clocks) | options)
    tested = column_names(group)
    baseline = {} if control in ("", None) else dict.fromkeys(tested[:1], control)
    # Unless a control was named, a cohort that is too small to compare still gets its ages.
    comparison = {"test": tested, "baseline": baseline, "strict": bool(baseline)}
    return OwnStudy(_as_groups(people, tested), clocks, comparison)


def _example(chapter: Chapter, cohort: Cohort, seed: int) -> tuple[Cohort, Mapping[str, Clock]]:
    split = hold_out(cohort, n_training=_TRAINING, seed=seed)
    rng = np.random.default_rng(seed)
    people = split.validation.subset(rng.permutation(len(split.validation)) < _REPORTED)
    sheet = people.samples.assign(coin=rng.choice(["heads", "tails"], len(people)))
    example = (
        f"This example reports on {len(people)} samples, with a clock that was fitted to "
        f"{len(split.training):,} others. The column 'coin' is made up, by tossing one for each."
    )
    # The whole cohort's notes count samples that are not in this report.
    notes = (Note(Kind.PLANTED, example),)
    # Both parts bear one study's name, which would pass for a clock that has seen these samples.
    training = replace(split.training, samples=split.training.samples.assign(study="training"))
    return replace(people, samples=sheet, notes=notes), {
        "joint": chapter.fit(JointClock(), training)
    }


def _as_groups(people: Cohort, tested: Sequence[str]) -> Cohort:
    """Take a few numbers in a column of groups for their labels, and not for an amount."""
    numbers = people.samples.drop(columns="age").filter(tested).select_dtypes("number")
    codes = numbers.columns[numbers.nunique() <= MOST_GROUPS]
    return replace(people, samples=people.samples.astype(dict.fromkeys(codes, "category")))
