"""Splitting studies into training and validation as the WKDE paper's design asks.

The paper trains on seven studies of people aged 1 to 101, with at least 15 people in each of
19 age bins. It validates on six other studies, of people aged 2 to 79. The rule here asks for the
same ages and bins, and looks at nothing but ages, so no error can sway it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from compendium.cohorts.cohort import Cohort
from compendium.cohorts.holdout import FEWEST_SAMPLES, Holdout, hold_out, shared_sites
from compendium.errors import InputError, examples
from compendium.models.wkde.maps import BIN_STARTS, age_bins, age_grid

TRAINING_AGES = (1, 101)
VALIDATION_AGES = (2, 79)
PER_BIN = 15
# Each study doubles the ways to split. Past this many studies, only a random draw is searched.
_MOST_STUDIES_LISTED = 19
_WAYS_DRAWN = 20_000


@dataclass(frozen=True, eq=False)
class Splits:
    """Several splits of one cohort. Index it or loop over it to get each as a `Holdout`.

    Attributes
    ----------
    cohort : Cohort
        The samples of known age, at the CpGs that every study measured.
    ids : list
        The ids of the training and of the validation samples of each split.
    qualifying : int
        How many splits were found to meet the rule. It is 0 if the one split here does not.
    """

    cohort: Cohort
    ids: list[tuple[pd.Index, pd.Index]]
    qualifying: int

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, number: int) -> Holdout:
        # Made on demand, since each split copies the betas.
        training, validation = (self.cohort.subset(side) for side in self.ids[number])
        if set(training.studies) & set(validation.studies):
            return Holdout(training, validation, across_studies=False)
        return Holdout(_named_by_studies(training), _named_by_studies(validation), True)

    def __iter__(self) -> Iterator[Holdout]:
        return (self[number] for number in range(len(self)))

    @property
    def by_rule(self) -> bool:
        """Whether these splits follow the paper's design."""
        return self.qualifying > 0

    def describe(self) -> str:
        """Say in a few sentences which splits these are, and what the first one holds."""
        first = self[0]
        if not first.across_studies:
            return first.describe()
        if not self.by_rule:
            return f"{first.describe()} That split does not meet the rule of the paper's design."
        if len(self) == 1:
            return f"{first.describe()} That split meets the rule of the paper's design."
        run = "all of them" if len(self) == self.qualifying else f"{len(self)}, drawn at random"
        return (
            f"We found {self.qualifying:,} splits of these {len(self.cohort.studies)} studies that "
            f"meet the rule of the paper's design, and run {run}. The first, which serves as the "
            f"example, trains on {len(first.training):,} samples of "
            f"{', '.join(first.training.studies)} and validates on {len(first.validation):,} of "
            f"{', '.join(first.validation.studies)}."
        )


def paper_splits(
    cohort: Cohort,
    validation_studies: Sequence[str] | str = (),
    n_training: int | None = 1029,
    seed: int = 0,
    n_splits: int = 10,
) -> Splits:
    """Return the splits of a cohort's studies that follow the WKDE paper's design.

    More than half of the studies train, on people aged 1 to 101, with at least 15 in each
    five-year bin to 90 and 15 older than that. At least a third validate, on people aged 2 to 79.
    The splits with the most validation studies, which are nearest to the paper's, come first.

    If `validation_studies` are named, or no split meets the rule, the result holds the one split
    that `hold_out` makes.

    Parameters
    ----------
    cohort : Cohort
    validation_studies : sequence of str
    n_training : int or None
        At most this many samples train. They are drawn so that the bins stay full.
    seed : int
    n_splits : int
        If more splits than this meet the rule, this many are drawn at random.
    """
    if n_splits < 1:
        raise InputError(f"n_splits must be 1 or more, not {n_splits}.")
    cohort = shared_sites(cohort.subset(cohort.age.notna()))
    rng = np.random.default_rng(seed)
    room_for_bins = n_training is None or n_training >= PER_BIN * len(BIN_STARTS)
    if room_for_bins and not validation_studies:
        found = _qualifying(cohort.samples, _ways_to_split(cohort.studies, rng))
        if len(found):
            drawn = found.sample(min(n_splits, len(found)), random_state=rng).sort_index()
            in_order = drawn.iloc[np.argsort(-drawn.sum(axis=1).to_numpy(), kind="stable")]
            ids = [
                _ids(cohort.samples, validates.index[validates], n_training, seed)
                for _, validates in in_order.iterrows()
            ]
            return Splits(cohort, ids, len(found))
    split = hold_out(cohort, validation_studies, n_training, seed)
    ids = [(split.training.samples.index, split.validation.samples.index)]
    return Splits(cohort, ids, int(_meets_rule(split)))


def _named_by_studies(cohort: Cohort) -> Cohort:
    return replace(cohort, name=examples(cohort.studies) or cohort.name)


def _ways_to_split(studies: list[str], rng: np.random.Generator) -> pd.DataFrame:
    """Return a row for each way to split, which marks the studies that validate."""
    if len(studies) > _MOST_STUDIES_LISTED:
        marks = rng.integers(2, size=(_WAYS_DRAWN, len(studies)), dtype=bool)
        return pd.DataFrame(marks, columns=studies).drop_duplicates()
    binary_digits = np.arange(2 ** len(studies))[:, None] >> np.arange(len(studies)) & 1
    return pd.DataFrame(binary_digits.astype(bool), columns=studies)


def _qualifying(samples: pd.DataFrame, ways: pd.DataFrame) -> pd.DataFrame:
    """Keep the rows of `ways` that meet the rule."""
    studies, validates = ways.columns, ways.to_numpy(dtype=bool)
    can_train = samples[_aged(samples, TRAINING_AGES)]
    people_by_bin = pd.crosstab(can_train["study"].to_numpy(), _bins(can_train)).reindex(
        index=studies, columns=range(len(BIN_STARTS)), fill_value=0
    )
    bins_are_full = (~validates @ people_by_bin.to_numpy(dtype=float) >= PER_BIN).all(axis=1)

    can_validate = _aged(samples, VALIDATION_AGES).groupby(samples["study"], observed=True).sum()
    too_small = (can_validate[studies] < FEWEST_SAMPLES).to_numpy()
    all_can_validate = ~(validates & too_small).any(axis=1)

    validating = validates.sum(axis=1)
    like_the_paper = (3 * validating >= len(studies)) & (2 * validating < len(studies))
    return ways[bins_are_full & all_can_validate & like_the_paper]


def _ids(
    samples: pd.DataFrame, validation_studies: pd.Index, n_training: int | None, seed: int
) -> tuple[pd.Index, pd.Index]:
    """Return the ids that train and that validate. Those who fill the bins are drawn first."""
    left_out = samples["study"].isin(validation_studies)
    pool = samples[~left_out & _aged(samples, TRAINING_AGES)].sample(frac=1, random_state=seed)
    fills_a_bin = pool.groupby(_bins(pool)).cumcount() < PER_BIN
    drawn = pool.index[fills_a_bin].append(pool.index[~fills_a_bin])[:n_training]
    ids = samples.index
    return ids[ids.isin(drawn)], ids[left_out & _aged(samples, VALIDATION_AGES)]


def _meets_rule(split: Holdout) -> bool:
    training, validation = split.training.samples, split.validation.samples
    if not (_aged(training, TRAINING_AGES).all() and _aged(validation, VALIDATION_AGES).all()):
        return False
    samples = pd.concat([training, validation])
    studies = pd.Index(samples["study"].dropna().unique())
    way = pd.DataFrame([studies.isin(split.validation.studies)], columns=studies)
    return split.across_studies and not _qualifying(samples, way).empty


def _aged(samples: pd.DataFrame, ages: tuple[int, int]) -> pd.Series:
    """Mark the people whose age in whole years lies in a range."""
    return np.floor(samples["age"]).between(*ages)


def _bins(samples: pd.DataFrame) -> np.ndarray:
    return age_bins(samples["age"].to_numpy(), age_grid(TRAINING_AGES[1]))
