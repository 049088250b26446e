"""What the chapter on a small panel found."""

from collections.abc import Mapping

import pandas as pd

from compendium.book.chapter import Chapter
from compendium.book.findings.reader_notes import pass_on_notes
from compendium.book.findings.real_results import answer_from_stored, answer_from_this_run
from compendium.cohorts.cohort import Cohort
from compendium.models.base import Clock
from compendium.stats.panel import GENES, PanelStudy
from compendium.wording import listed

_PAPER_PEOPLE = 80


def describe(chapter: Chapter, study: PanelStudy, *, from_arrays: bool) -> None:
    """Say who is in the study, and what was measured."""
    people, sites = study.people, study.people.betas.columns
    if from_arrays:
        measured = f"array values for {len(sites)} of the nine genes: {', '.join(sites)}."
    else:
        measured = f"a panel of {len(sites):,} sites."
    chapter.say(
        f"This run has {len(people):,} people aged {people.age.min():.0f} to "
        f"{people.age.max():.0f}, and {measured}"
    )
    if study.repeats:
        chapter.say(
            "We keep the first sample of each person or family, so that no clock is tested on "
            f"someone it knows. That leaves out {study.repeats:,}."
        )
    pass_on_notes(chapter, [people])


def compare_spreads(chapter: Chapter, training: Cohort, validation: Cohort) -> None:
    """Say what the even split did to the ages."""
    chapter.say(
        f"Here ages have a standard deviation of {training.age.std():.1f} years in training, and "
        f"of {validation.age.std():.1f} in validation."
    )


def intervals(chapter: Chapter, joint: Clock, validation: Cohort) -> None:
    """Say how wide the joint clock's intervals are, and how many hold the real age."""
    given = joint.predict_table(validation.betas).dropna(subset="predicted_age")
    covered = validation.age[given.index].between(given["age_low"], given["age_high"])
    width = (given["age_high"] - given["age_low"]).median()
    chapter.say(
        f"The joint clock also gives each person a 90 % interval. Here the typical one is "
        f"{width:.0f} years wide, and {covered.sum():,} of {len(covered):,} hold the real age.",
        data=validation,
        store="intervals",
    )


def winners(chapter: Chapter, errors: Mapping[str, pd.DataFrame], people: Cohort) -> None:
    """Count the designs in which each method has the smallest error."""
    tables = [table for table in errors.values() if len(table)]
    if not tables:
        return
    means = pd.concat(tables).pivot_table("median_error", ["people", "sites"], "method")
    wins = means.idxmin(axis=1).value_counts()
    counts = listed(f"{method} in {count}" for method, count in wins.items())
    chapter.say(
        f"Of these {len(means)} combinations of people and sites, the most accurate method is "
        f"{counts}.",
        data=people,
        store="winners",
    )


def answer(
    chapter: Chapter, training: Cohort, n_sites: int, scores: pd.DataFrame, *, from_arrays: bool
) -> None:
    """Answer from a real panel: this run's, or else the stored one, which is then shown."""
    if from_arrays:
        introduction = (
            "Nothing above was measured by a targeted assay. Here is the same analysis of one that "
            "was: a forensic panel of 13 sites, read by sequencing in the blood of 312 adults."
        )
        results = ["clock", "scores", "intervals", "planning", "winners"]
        answer_from_stored(chapter, introduction, results)
        return
    error = scores.loc["median_error"]
    summary = (
        f"From {n_sites} sites of a targeted panel and {len(training):,} people to train on, WKDE "
        f"has a median error of {error['WKDE']:.1f} years, where a blind guess has "
        f"{error['blind guess']:.1f}. On the same people the joint clock has "
        f"{error['joint clock']:.1f} years, and least squares {error['least squares']:.1f}."
    )
    answer_from_this_run(chapter, summary, [training])


def claims(chapter: Chapter, people: Cohort, scores: pd.DataFrame, *, from_arrays: bool) -> None:
    """Record WKDE's accuracy, which is judged only on a panel of the paper's size."""
    alike = not from_arrays and people.betas.shape == (_PAPER_PEOPLE, len(GENES))
    note = (
        "The paper measured nine sites in 80 people by pyrosequencing; "
        "this run has other measurements."
    )
    for claim, score in {"validation_r2": "r2", "validation_error": "median_error"}.items():
        value = scores.loc[score, "WKDE"]
        chapter.claim(claim, value, people, comparable=alike, note="" if alike else note)
