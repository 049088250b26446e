"""What the chapter on the variation score in disease found."""

from collections.abc import Mapping

import pandas as pd

from compendium.book.chapter import Chapter
from compendium.book.findings.paper_clock import unlike_the_papers
from compendium.book.findings.reader_notes import pass_on_notes
from compendium.book.findings.real_results import answer_from_stored, answer_from_this_run
from compendium.stats.case_control import CaseControlStudy
from compendium.wording import listed

Studies = Mapping[str, CaseControlStudy]


def describe(chapter: Chapter, studies: Studies, n_sites: int) -> None:
    """Pass on what the reader noted, and say who was left out and which clock fell short."""
    pass_on_notes(chapter, [study.cohort for study in studies.values()])
    for name, study in studies.items():
        if lost := len(study.cohort) - len(study.sheet):
            chapter.say(
                f"Of the {len(study.cohort):,} samples of {name}, {lost:,} are in none of the "
                "groups compared, or lack an age or a score."
            )
        if len(study.clock.sites_) != n_sites:
            chapter.say(f"The clock of {name} has {len(study.clock.sites_)} CpGs.")


def answer(chapter: Chapter, studies: Studies, tests: pd.DataFrame, misfits: pd.DataFrame) -> None:
    """Answer from real patients: this run's, or else the stored ones, which are then shown."""
    real = [study for study in studies.values() if not study.cohort.simulated]
    if not real:
        introduction = (
            "All diseases above are made up, and show only what the scores respond to. Here are "
            "three real ones. The cohorts of Down syndrome and schizophrenia are the paper's own, "
            "and it did not study arthritis."
        )
        answer_from_stored(chapter, introduction, ["scores", "effects", "p_values", "separation"])
        return
    own = tests.loc[[label for study in real for label in study.pairs()]]
    summary = _verdicts(own) + _separation(own, misfits)
    answer_from_this_run(chapter, summary, [study.cohort for study in real])


def claims(chapter: Chapter, studies: Studies, papers: pd.DataFrame) -> None:
    """Record the p-values of the paper's own analysis, for the studies that it names."""
    for name, study in studies.items():
        for label in study.pairs():
            treated = label != name
            claim = "_".join([*study.cohort.studies, *(["treated"] if treated else [])])
            if claim in chapter.claims:
                # The paper's significant results are a rise in cases, and a fall under treatment.
                row = papers.loc[label]
                chapter.claim(
                    claim,
                    row["p"],
                    study.cohort,
                    note=unlike_the_papers(study.clock, study.training),
                    same_direction=row["d"] < 0 if treated else row["d"] > 0,
                )


def _verdicts(tests: pd.DataFrame) -> str:
    if tests.empty:
        return "No cohort of this run has two groups to compare, so nothing was tested."
    found = tests[tests["holm"] < 0.05]
    changes = [
        f"{abs(row['difference']):.1f} years {'higher' if row['difference'] > 0 else 'lower'} "
        f"in {label}"
        for label, row in found.iterrows()
    ]
    others = listed(tests.index.difference(found.index, sort=False))
    if not changes:
        return f"At the same age, the variation score shows no clear change in {others}."
    rest = f" It shows no clear change in {others}." if others else ""
    return f"At the same age, the variation score is {listed(changes)}.{rest}"


def _separation(tests: pd.DataFrame, misfits: pd.DataFrame) -> str:
    """Say how well the two scores tell individuals apart, where the variation score does best."""
    raised = tests[(tests["holm"] < 0.05) & (tests["difference"] > 0)]
    if raised.empty:
        return ""
    best = raised["auc"].idxmax()
    return (
        f" In {best}, a case scores higher than a control in {raised.loc[best, 'auc']:.0%} of "
        f"pairs, and has the higher misfit to the joint clock in {misfits.loc[best, 'auc']:.0%}."
    )
