"""Setting samples aside to judge a clock on."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from compendium.cohorts.cohort import Cohort
from compendium.errors import InputError, check_choice

FEWEST_SAMPLES = 10


class Holdout(NamedTuple):
    """Training and validation samples, and whether they come from different studies."""

    training: Cohort
    validation: Cohort
    across_studies: bool

    @property
    def sides(self) -> dict[str, Cohort]:
        """The training and the validation samples, by name."""
        return {"training": self.training, "validation": self.validation}

    def describe(self) -> str:
        """Say in a sentence how the samples were divided, and what that is worth."""
        training, validation = f"{len(self.training):,} samples", f"{len(self.validation):,}"
        if self.across_studies:
            seen, unseen = ", ".join(self.training.studies), ", ".join(self.validation.studies)
            return (
                f"This run trains on {training} of {seen} and validates on {validation} of "
                f"{unseen}: a test across studies."
            )
        return (
            f"This run trains on {training} drawn at random and validates on the other "
            f"{validation}. Both sides share their laboratories and batches, so this is an easier "
            "test than the paper's, which validates on other studies."
        )


def hold_out(
    cohort: Cohort,
    validation_studies: Sequence[str] | str = (),
    n_training: int | None = None,
    seed: int = 0,
) -> Holdout:
    """Divide the samples of known age, keeping the CpGs that every study measured.

    The named studies validate. If none is named, every second study does, or, with only one study,
    a random half or more. At most `n_training` samples, drawn at random, train.
    """
    cohort = shared_sites(cohort.subset(cohort.age.notna()))
    if len(cohort) < 2 * FEWEST_SAMPLES:
        raise InputError(
            f"{cohort.name} has {len(cohort)} samples of known age; "
            f"{2 * FEWEST_SAMPLES} are needed."
        )
    named = (
        [validation_studies] if isinstance(validation_studies, str) else list(validation_studies)
    )
    for study in named:
        check_choice("study", study, cohort.studies)
    left_out = cohort.samples["study"].isin(named or cohort.studies[1::2]).to_numpy()
    pool = np.random.default_rng(seed).permutation(np.flatnonzero(~left_out))
    if not (across_studies := bool(left_out.any())):
        pool = pool[: len(pool) // 2]
    trains = np.isin(np.arange(len(cohort)), pool[:n_training])
    validates = left_out if across_studies else ~trains
    for purpose, count in [("train", trains.sum()), ("validate", validates.sum())]:
        if count < FEWEST_SAMPLES:
            raise InputError(
                f"Only {count} samples are left to {purpose} on; {FEWEST_SAMPLES} are needed."
            )
    return Holdout(cohort.subset(trains), cohort.subset(validates), across_studies)


def shared_sites(cohort: Cohort) -> Cohort:
    """Drop the CpGs that a whole study lacks."""
    shared = cohort.betas.notna().groupby(cohort.samples["study"]).any().all()
    if not shared.any() and len(cohort):
        raise InputError(f"The studies of {cohort.name} have no CpG in common.")
    return cohort if shared.all() else replace(cohort, betas=cohort.betas.loc[:, shared])
