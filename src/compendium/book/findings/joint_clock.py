"""What the chapter on the joint clock found."""

from collections.abc import Mapping

import pandas as pd
from sklearn.base import clone

from compendium.book.chapter import Chapter
from compendium.book.stored import stored_text
from compendium.cohorts.cohort import Cohort
from compendium.figures.joint_clock import scores_by_count
from compendium.models.base import Clock
from compendium.models.evaluation import leave_one_study_out
from compendium.models.wkde.splits import Splits
from compendium.stats.studies import summarise_studies

_ADULT = 18
_FEWEST_STUDIES = 3
_HEADINGS = {
    "samples": "samples",
    "median_error": "median error",
    "offset": "offset",
    "width": "interval width",
    "coverage": "coverage, %",
}


def by_hand(chapter: Chapter, scores: pd.DataFrame) -> None:
    """Offer the prose the coverage of the two clocks that were built by hand."""
    coverage = scores["coverage, %"]
    chapter.glue(
        separate_coverage=round(coverage["separate"]), joint_coverage=round(coverage["together"])
    )


def like_for_like(chapter: Chapter, splits: Splits, wkde: Clock, joint: Clock) -> None:
    """Compare the two clocks on every split, and answer the chapter's question."""
    rows = []
    for training, validation, _ in splits:
        theirs = chapter.fit(wkde, training).predict_table(validation.betas)
        ours = chapter.fit(joint, training).predict_table(validation.betas)
        rows.append(compare(theirs, ours, validation.age))
    scores = pd.concat(rows).groupby(level=0, sort=False)
    middle = scores.median()
    if not splits[0].across_studies:
        chapter.say("This run has no second study to validate on, so these results are stored.")
        chapter.stored("left_out_ages")
        chapter.stored("like_for_like")
        chapter.answer(
            f"{stored_text(chapter.name, 'answer')} That is the stored result on real studies. "
            f"In this run's random split, {verdict(middle)}"
        )
        return
    text = "{:.1f}".format
    cells = middle.map(text)
    if len(splits) > 1:
        cells += " (" + scores.min().map(text) + " to " + scores.max().map(text) + ")"
    chapter.table(
        cells.rename_axis("people"),
        "WKDE and the joint clock, with the same training samples and the same number of CpGs, on "
        "studies that they never saw. Errors and widths are in years. Where there are several "
        "splits, a cell holds their median and their range.",
        store="like_for_like",
        data=splits.cohort,
    )
    chapter.answer(f"On studies that neither clock has seen, {verdict(middle)}")


def compare(wkde: pd.DataFrame, joint: pd.DataFrame, age: pd.Series) -> pd.DataFrame:
    """Score both clocks' tables in a row each for adults, minors and everyone, if there are any."""
    rows = {}
    groups = {"adults": age >= _ADULT, "minors": age < _ADULT, "everyone": age.notna()}
    for people, among in groups.items():
        if among.any():
            theirs, ours = (
                summarise_studies(table.assign(age=age, study=people)[among]).iloc[0]
                for table in (wkde, joint)
            )
            rows[people] = {
                "WKDE's median error": theirs["median_error"],
                "joint clock's median error": ours["median_error"],
                "its coverage, %": 100 * ours["coverage"],
                "its interval width": ours["width"],
            }
    return pd.DataFrame(rows).T


def verdict(scores: pd.DataFrame) -> str:
    """Put the first row of `compare` into words, which follow an opening phrase."""
    theirs, ours, coverage, width = scores.iloc[0]
    return (
        f"the joint clock misses the age of {scores.index[0]} by a median of {ours:.1f} years, "
        f"and WKDE by {theirs:.1f}. Its 90 % interval is about {width:.0f} years wide, and holds "
        f"{coverage:.0f} % of their ages."
    )


def each_study_left_out(chapter: Chapter, cohort: Cohort, joint: Clock) -> None:
    """Show the joint clock on each study that it never saw, the oldest people first."""
    if len(cohort.studies) < _FEWEST_STUDIES:
        chapter.say("That takes three studies or more, so this result is stored.")
        chapter.stored("left_out")
        return
    study = cohort.samples["study"]
    table = chapter.cached(leave_one_study_out, clone(joint), cohort.betas, cohort.age, study)
    scores = summarise_studies(table)[list(_HEADINGS)]
    scores["coverage"] *= 100
    scores.insert(0, "median age", cohort.age.groupby(study).median())
    chapter.table(
        scores.sort_values("median age", ascending=False).rename(columns=_HEADINGS),
        f"The joint clock, with up to {joint.n_sites} CpGs, on each left-out study. Ages, errors, "
        "offsets and widths are in years.",
        store="left_out",
        data=cohort,
    )


def with_fewer_sites(chapter: Chapter, splits: Splits, thinned: Mapping[int, pd.DataFrame]) -> None:
    """Say how coverage fares as CpGs go missing, and add the real studies' figure if need be."""
    coverage = 100 * scores_by_count(thinned, splits[0].validation.age)["coverage"]
    if len(coverage):
        chapter.say(
            f"From {coverage.index[0]} to {coverage.index[-1]} CpGs, coverage lies between "
            f"{coverage.min():.0f} and {coverage.max():.0f} %."
        )
    if not splits[0].across_studies:
        chapter.say("Here is the same check across real studies.")
        chapter.stored("calibration")


def misfit(chapter: Chapter, misfits: Mapping[str, pd.Series], limit: float) -> None:
    """Say how the misfit of the real, the mislabelled and the average samples differs."""
    real, spoilt = misfits["real"], misfits["mislabelled"]
    chapter.say(
        f"The median misfit is {real.median():.1f} for the real samples, {spoilt.median():.1f} for "
        f"the mislabelled ones and {misfits['average'].median():.1f} for their average. The clock "
        f"writes a note above {limit:.1f}, which {100 * (real > limit).mean():.0f} % of the real "
        f"samples and {100 * (spoilt > limit).mean():.0f} % of the mislabelled ones exceed. It "
        "also notes a sample that fits more closely than its own training samples did."
    )
