"""What the chapter on sorted cells found."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from compendium.book.chapter import Chapter
from compendium.book.findings.paper_clock import unlike_the_papers
from compendium.book.findings.reader_notes import pass_on_notes
from compendium.book.findings.real_results import answer_from_stored, answer_from_this_run
from compendium.cohorts.cohort import Cohort
from compendium.figures.estimates import signed
from compendium.stats.cell_types import CellStudy
from compendium.wording import listed

Studies = Mapping[str, CellStudy]
Tables = Mapping[str, pd.DataFrame]

# The paper's median error in validation. A larger offset would decide the sign of a delta age.
_LARGEST_OFFSET = 4.0
_KINDS = {"b": "B", "cd4": "CD4 T", "cd8": "CD8 T"}


def describe(chapter: Chapter, studies: Studies) -> None:
    """Say which samples were kept, and what their clock is made of."""
    for name, study in studies.items():
        chapter.say(
            f"Of the {len(study.cohort):,} samples of {name} we keep {len(study.sheet):,}, in "
            f"{study.sheet['cell_type'].nunique()} cell types. Their clock reads "
            f"{len(study.clock.sites_)} CpGs, and learnt from "
            f"{study.clock.training_['samples']:,} other samples."
        )
    pass_on_notes(chapter, [study.cohort for study in studies.values()])


def say_if_undated(chapter: Chapter, dated: Studies) -> None:
    """Explain an empty section on delta ages."""
    if not dated:
        chapter.say("No cohort of this run gives ages, so there are no delta ages.")


def say_if_unpaired(chapter: Chapter, shifts: Tables, reference: str) -> None:
    """Explain a section on pairs that is empty, or that had to do without donors."""
    if not shifts:
        chapter.say(f"No cohort of this run has samples of {reference}, so nothing can be paired.")
    for name, table in shifts.items():
        if not _is_paired(table):
            chapter.say(
                f"{name} does not match every cell type to {reference} by a donor column. "
                "A test that is unpaired cannot tell older cells from older donors."
            )


def answer(
    chapter: Chapter,
    studies: Studies,
    trainers: Mapping[str, Cohort],
    adjusted: Tables,
    shifts: Tables,
) -> None:
    """Answer from real cells: this run's, or else the stored ones, which are then shown."""
    real = {name: study for name, study in studies.items() if not study.cohort.simulated}
    if not real:
        introduction = (
            "All the cells above are made up, and can show only whether a planted shift is found. "
            "Here are real ones, from the paper's first cohort. Their clock was trained on much "
            "older people, so expect an offset."
        )
        answer_from_stored(chapter, introduction, ["delta_age", "medians", "adjusted"])
        return
    sentences = [_best_comparison(study, adjusted, shifts) for study in real.values()]
    if any(unlike_the_papers(study.clock, trainers[name]) for name, study in real.items()):
        sentences.append(
            "Our clock has to use CpGs that follow age less closely than the paper's do, so this "
            "neither confirms nor refutes its finding."
        )
    answer_from_this_run(chapter, " ".join(sentences), [study.cohort for study in real.values()])


def claims(
    chapter: Chapter,
    studies: Studies,
    trainers: Mapping[str, Cohort],
    deltas: Tables,
    shifts: Tables,
) -> None:
    """Record the signs of the first dated cohort and of the first paired one."""
    for tables, record in [(deltas, _dated_claims), (shifts, _paired_claims)]:
        for name in list(tables)[:1]:
            unlike = unlike_the_papers(studies[name].clock, trainers[name])
            record(chapter, studies[name], tables[name], unlike)


def _dated_claims(chapter: Chapter, study: CellStudy, deltas: pd.DataFrame, unlike: str) -> None:
    chapter.claim("dated_samples", study.sheet["age"].count(), study.cohort)
    offset, shifted = study.sheet["delta_age"].median(), ""
    if abs(offset) > _LARGEST_OFFSET:
        shifted = f"The offset of the whole study, {offset:+.0f} years, decides this sign."
    for claim in ["b", "cd8"]:
        row = deltas.reindex([_KINDS[claim]]).iloc[0]
        _sign(chapter, f"{claim}_delta", row["delta age"], study.cohort, shifted or unlike)
        _sign(chapter, f"{claim}_relative", row["from the rest"], study.cohort, unlike)


def _paired_claims(chapter: Chapter, study: CellStudy, shifts: pd.DataFrame, unlike: str) -> None:
    chapter.claim("paired_samples", len(study.sheet), study.cohort)
    if study.reference != "whole blood":
        unlike = f"The paper pairs its cells with whole blood, and this run with {study.reference}."
    if not _is_paired(shifts):
        unlike = "The paper's cells share their donors, which this run's sheet does not show."
    for claim, kind in _KINDS.items():
        years = shifts["difference"].get(kind, np.nan)
        _sign(chapter, f"{claim}_paired", years, study.cohort, unlike)


def _sign(chapter: Chapter, claim: str, years: float, cells: Cohort, obstacle: str) -> None:
    note = f"{obstacle} {chapter.claims[claim].note}".strip()
    chapter.claim(claim, np.sign(years), cells, note=note, comparable=not obstacle)


def _is_paired(shifts: pd.DataFrame) -> bool:
    return bool((shifts["test"] == "paired").all())


def _best_comparison(study: CellStudy, adjusted: Tables, shifts: Tables) -> str:
    """Describe the test that best allows for the donors' ages."""
    name = study.cohort.name
    if name in shifts and _is_paired(shifts[name]):
        return _pattern(name, shifts[name], study.reference)
    if name in adjusted:
        return _pattern(name, adjusted[name], "the other types at equal age")
    return f"{name} gives neither ages nor donors, so its cell types cannot be compared fairly."


def _pattern(name: str, tests: pd.DataFrame, baseline: str) -> str:
    shifts = tests["difference"].dropna()
    if shifts.empty:
        return f"{name} has too few samples of each cell type to test."
    years = signed(shifts, 0)
    youngest, oldest = shifts.idxmin(), shifts.idxmax()
    extremes = (
        f"In {name}, {youngest} cells look youngest, at {years[youngest]} years from {baseline}, "
        f"and {oldest} cells oldest, at {years[oldest]}."
    )
    if len(found := tests.index[tests["holm"] < 0.05]):
        return f"{extremes} The shift is more than chance for {listed(found)} cells."
    return f"{extremes} But no one type's shift is more than chance could give."
