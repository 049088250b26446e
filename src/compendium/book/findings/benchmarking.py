"""What the chapter that sets clocks side by side found."""

from collections.abc import Mapping, Sequence

import pandas as pd

from compendium.book.chapter import Chapter
from compendium.book.findings import paper_design as design
from compendium.book.findings.paper_design import show_stored as show_stored
from compendium.book.findings.replicates import replicates as replicates
from compendium.cohorts.cohort import Cohort
from compendium.models.base import Clock
from compendium.models.wkde.splits import Splits
from compendium.stats.benchmark import benchmark
from compendium.stats.studies import score_clocks

_FAILING_ERROR = 15
_ROBUST_IN_THE_PAPER = ["Han", "Horvath", "Skin & Blood"]
_LEADERS_IN_THE_PAPER = ["Zhang", "Skin & Blood"]
_FEWEST_STUDIES = 3
# The paper's best sizes are 81 and 125 CpGs, and a curve must run well past them to find its own.
_SHORTEST_CURVE = 250


def coverage(chapter: Chapter, published: Mapping[str, Clock], cohorts: Sequence[Cohort]) -> None:
    """Show what the data hold of each published clock."""
    found = pd.concat(score_clocks(published, cohort) for cohort in cohorts)
    by_clock = found.groupby("clock", sort=False)
    table = pd.DataFrame(
        {
            "CpGs needed": {title: len(clock.sites_) for title, clock in published.items()},
            "most found in one study": by_clock["sites"].max().astype(int),
            "studies with enough": found.dropna(subset="median_error")
            .groupby("clock")["study"]
            .nunique()
            .reindex(list(published), fill_value=0),
        }
    )
    chapter.table(table.rename_axis("clock"), "What the data hold of each published clock.")
    usable = list(table.index[table["studies with enough"] > 0])
    if len(usable) == len(published):
        chapter.say("These data hold enough CpGs for all nine.")
        return
    some = f"{len(usable)} of the nine: {', '.join(usable)}" if usable else "none of the nine"
    chapter.say(
        f"These data hold enough CpGs for {some}. Scoring all nine takes whole arrays, which the "
        "geo plan downloads."
    )


def ranking(chapter: Chapter, splits: Splits, errors: pd.DataFrame) -> None:
    """Rank the clocks trained here, which is the chapter's answer.

    `errors` has a column for each clock, and a row for each age group of each split. The index
    names the group, and the adults' sorts first.
    """
    groups = dict(list(errors.groupby(level=0)))
    leading = min(groups)
    ranked = groups[leading].median().sort_values()
    table = pd.DataFrame({group: rows.apply(design.spread) for group, rows in groups.items()})
    ranges = design.spread_in_words(splits)
    chapter.table(
        table.loc[ranked.index].rename_axis("method"),
        f"Median validation error in years of methods trained on the same people{ranges}.",
        store="methods",
        data=splits.cohort,
    )
    show_stored(chapter, splits, "methods")

    rivals = ranked.drop("WKDE").dropna()
    here = (
        f"{design.setting(splits)}, WKDE misses people {leading} by {ranked['WKDE']:.1f} "
        "years. Its rivals, trained on the same samples, miss them by "
        f"{rivals.iloc[0]:.1f} ({rivals.index[0]}) to {rivals.iloc[-1]:.1f} ({rivals.index[-1]})."
    )
    chapter.answer(design.led_by_stored(chapter, splits, here))


def sizes(chapter: Chapter, splits: Splits, curves: Sequence[pd.DataFrame]) -> None:
    """Say where the multivariable clock is at its best."""
    best, most = pd.DataFrame(map(best_sizes, curves)), curves[0].index.max()
    chapter.say(
        f"{design.setting(splits)}, the multivariable clock's lowest error is "
        f"{design.spread(best['best_error'], 2, ' years')}, with "
        f"{design.spread(best['best_error_sites'], 0)} of the {most} CpGs on offer."
    )
    show_stored(chapter, splits, "sites")


def claims(
    chapter: Chapter,
    splits: Splits,
    ours: Mapping[str, Clock],
    published: Mapping[str, Clock],
    extra: Sequence[Cohort],
    curves: Sequence[pd.DataFrame],
) -> None:
    """Record the claims of Figs. 2E–F and S3, refitting WKDE on every split."""
    rows = []
    for split, curve in zip(splits, curves, strict=True):
        wkde = {"WKDE": chapter.fit(ours["WKDE"], split.training)}
        scores = benchmark(wkde, published, split, extra)
        rows.append(failures(scores, list(published)) | best_sizes(curve))
    studies = {study for cohort in [splits.cohort, *extra] for study in cohort.studies}
    found = pd.DataFrame(rows).assign(studies=len(studies))

    unlike = design.other_design(splits)
    too_short = "Too few CpGs to look past the paper's best sizes."
    curve_unlike = unlike or (too_short if curves[0].index.max() < _SHORTEST_CURVE else "")
    too_few = f"It takes {_FEWEST_STUDIES} studies that hold the CpGs of all nine clocks."
    nine_unlike = too_few if found["fed_all"].min() < _FEWEST_STUDIES else ""
    reasons = {
        "studies": design.COUNT,
        "published_clocks": design.COUNT,
        "wkde_failures": design.other_design(splits, len(ours["WKDE"].sites_)),
        "robust_failures": nine_unlike,
        "other_failures": nine_unlike,
        "top_two": nine_unlike,
        "best_r2": curve_unlike or design.SPREAD_OF_AGES,
        "best_r2_sites": curve_unlike or design.chosen_sites(splits),
        "best_error": curve_unlike,
        "best_error_sites": curve_unlike or design.chosen_sites(splits),
    }
    for id in found.columns.intersection(list(reasons)):
        design.record(chapter, id, found[id], splits, reasons[id])


def failures(scores: pd.DataFrame, nine: Sequence[str]) -> dict[str, float]:
    """Count what the paper reads from its heatmaps. The nine compete where all can be scored."""
    errors, r2 = (
        scores.pivot(index="clock", columns="study", values=column).reindex([*nine, "WKDE"])
        for column in ("median_error", "r2")
    )
    fed_all = errors.loc[nine].dropna(axis="columns")
    found = {
        "published_clocks": errors.loc[nine].notna().any(axis="columns").sum(),
        "fed_all": fed_all.shape[1],
    }
    if errors.loc["WKDE"].notna().any():
        found["wkde_failures"] = (errors.loc["WKDE"] > _FAILING_ERROR).sum()
    if not fed_all.empty:
        failed = (fed_all > _FAILING_ERROR).any(axis="columns")
        leaders = r2[fed_all.columns].mean(axis="columns").nlargest(2).index
        found["robust_failures"] = failed[_ROBUST_IN_THE_PAPER].sum()
        found["other_failures"] = failed.drop(_ROBUST_IN_THE_PAPER).sum()
        found["top_two"] = leaders.isin(_LEADERS_IN_THE_PAPER).sum()
    return found


def best_sizes(curve: pd.DataFrame) -> dict[str, float]:
    """Return a curve's lowest error and highest R², and the numbers of CpGs that give them."""
    return {
        "best_error": curve["median_error"].min(),
        "best_error_sites": curve["median_error"].fillna(float("inf")).idxmin(),
        "best_r2": curve["r2"].max(),
        "best_r2_sites": curve["r2"].fillna(0).idxmax(),
    }
