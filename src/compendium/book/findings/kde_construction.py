"""What the chapter on density maps found."""

import pandas as pd

from compendium.book.chapter import Chapter
from compendium.book.findings import paper_design as design
from compendium.cohorts.cohort import Cohort
from compendium.models.sites import choose_sites
from compendium.models.wkde.clock import WKDEClock
from compendium.models.wkde.splits import Splits
from compendium.stats.accuracy import accuracy

_MAPS = {
    "all": "maps from all samples",
    "histogram": "maps divided by the histogram",
    "conditional": "conditional maps",
    "bins": "maps from equal numbers of every age",
}


def candidates(chapter: Chapter, training: Cohort, r2: pd.Series, n_sites: int) -> None:
    """Offer the prose the counts of CpGs. `r2` holds every CpG's, the best first."""
    chosen = r2.iloc[:n_sites]
    chapter.glue(
        n_training=len(training),
        n_candidates=len(r2),
        n_strong=(r2 > 0.7).sum(),
        n_sites=len(chosen),
        weakest=chosen.min(),
        site=r2.index[0],
    )


def bins(chapter: Chapter, clock: WKDEClock) -> None:
    """Say how many people the binned maps rest on, and which bins were short."""
    short = clock.short_bins()
    empty = sum(not count for count in short.values())
    lacking = f"There were fewer than {clock.per_bin} at the ages {', '.join(short)}"
    lacking += f", and nobody in {empty} of those bins." if empty else "."
    chapter.say(
        f"The maps rest on {clock.bin_counts_.sum():,} people. "
        + (lacking if short else "Every bin is full.")
    )


def remedies(chapter: Chapter, errors: pd.Series) -> None:
    """Rank the four kinds of map by their error with all ages counted alike."""
    chapter.say(
        f"Counting all ages alike, {_MAPS[errors.idxmin()]} do best in this run, and "
        f"{_MAPS[errors.idxmax()]} worst. The next chapters draw equal numbers, like the paper."
    )
    chapter.answer(
        f"A sum of density maps reads age with no straight line in it. With every age counted "
        f"alike, it misses its own training samples by {errors['all']:.1f} years if the maps are "
        f"built from all of them, and by {errors['bins']:.1f} if from equal numbers of every age."
    )


def claims(chapter: Chapter, splits: Splits, clock: WKDEClock) -> None:
    """Record the claims of Fig. 1, refitting the binned `clock` on every split."""
    found = pd.DataFrame(
        _measure(chapter.fit(clock, training), training) for training, *_ in splits
    )
    unlike = {
        "sites_above_07": design.chosen_sites(splits) or design.SPREAD_OF_AGES,
        "sites_above_06": design.chosen_sites(splits) or design.SPREAD_OF_AGES,
        "over_85": design.COUNT,
        "binned_samples": design.COUNT,
        "training_r2": design.SPREAD_OF_AGES,
        "training_error": design.TRAINING_AGES,
    }
    for id, reason in unlike.items():
        design.record(chapter, id, found[id], splits, reason)


def _measure(clock: WKDEClock, training: Cohort) -> dict[str, float]:
    r2 = choose_sites(training.betas, training.age, None, correlation=clock.correlation) ** 2
    scores = accuracy(training.age, clock.predict(training.betas))
    return {
        "sites_above_07": (r2 > 0.7).sum(),
        "sites_above_06": (r2 > 0.6).sum(),
        "over_85": (training.age > 85).sum(),
        "binned_samples": clock.bin_counts_.sum(),
        "training_r2": scores["r2"],
        "training_error": scores["median_error"],
    }
