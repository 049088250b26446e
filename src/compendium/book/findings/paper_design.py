"""What the chapters on the WKDE paper share: which figures compare with its own, and why not.

Every reason here is a property of the data or the set-up. None depends on a result.
"""

import pandas as pd

from compendium.book.chapter import Chapter
from compendium.book.stored import stored_ledger, stored_text
from compendium.models.wkde.splits import Splits
from compendium.reading.probes import is_whole_array

PAPER_SITES = {"small": 27, "large": 491}
SPREAD_OF_AGES = "R² depends on how the cohort's ages are spread, and ours are not the paper's."
TRAINING_AGES = "The error differs with age, and our training set has its own mix of ages."
COUNT = "This describes the data, and is no finding."
_CHOSEN_SITES = "The paper picks from a whole array; this cohort holds only chosen CpGs."
_STEADIED_SITES = (
    "The paper blames CpGs that shift between studies. This cohort holds only chosen CpGs, and "
    "choosing can weed those out."
)


def other_design(splits: Splits, n_sites: int = 27, published: int = 27) -> str:
    """Say how a run departs from the paper's design, or nothing if it does not."""
    if not splits[0].across_studies:
        return "A random split is an easier test than the paper's."
    if not splits.by_rule:
        return "This split does not follow the paper's design."
    return "" if n_sites == published else "This run has another number of CpGs."


def chosen_sites(splits: Splits) -> str:
    """Say so if the cohort is an extract, in which counts of CpGs mean something else."""
    return "" if is_whole_array(splits.cohort.betas.shape[1]) else _CHOSEN_SITES


def steadied_sites(splits: Splits) -> str:
    """Say so if the cohort is an extract, which cannot show a failure that unsteady CpGs cause."""
    return _STEADIED_SITES if chosen_sites(splits) else ""


def record(
    chapter: Chapter, id: str, by_split: pd.Series, splits: Splits, unlike: str = ""
) -> None:
    """Record a claim as the median over the splits. `unlike` makes it not comparable."""
    note = unlike
    if not unlike and by_split.nunique() > 1:
        note = (
            f"The median of {by_split.count()} splits, which run from "
            f"{by_split.min():.3g} to {by_split.max():.3g}."
        )
    elif not unlike and by_split.count() > 1:
        note = f"It is the same in all {by_split.count()} splits."
    chapter.claim(id, by_split.median(), splits.cohort, comparable=not unlike, note=note)


def spread(by_split: pd.Series, digits: int = 1, unit: str = "") -> str:
    """Write the median over the splits and, if they differ, their range."""
    median, low, high = (f"{value:.{digits}f}" for value in by_split.agg(["median", "min", "max"]))
    return f"{median}{unit}" if low == high else f"{median}{unit} ({low} to {high})"


def spread_in_words(splits: Splits) -> str:
    """End the caption of a table whose cells come from `spread`."""
    return ": the median of the splits, and their range" if len(splits) > 1 else ""


def setting(splits: Splits) -> str:
    """Begin a sentence with the kind of test that these splits are."""
    if len(splits) > 1:
        return f"On unseen studies, over {len(splits)} splits that follow the paper's design"
    return "On this run's " + ("left-out studies" if splits[0].across_studies else "random split")


def stored_values(chapter: Chapter) -> pd.Series:
    """Return the values of a chapter's claims in the stored run, by id."""
    return stored_ledger([chapter.name]).set_index("id")["value"]


def led_by_stored(chapter: Chapter, splits: Splits, answer: str) -> str:
    """Put the stored answer before one that is not by the paper's design."""
    if splits.by_rule:
        return answer
    stored = stored_text(chapter.name, "answer")
    return f"{stored} That is a stored result, from real studies. {answer}"


def show_stored(chapter: Chapter, splits: Splits, *names: str) -> None:
    """Follow a result that is not by the paper's design with stored ones that are."""
    if not splits.by_rule:
        chapter.say("Here is the same from real studies, split as the paper's design asks.")
        for name in names:
            chapter.stored(name)
