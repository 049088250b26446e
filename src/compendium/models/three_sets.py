"""The pacemaker paper's training, test and validation sets, prepared alike."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Self

import pandas as pd

from compendium.arrays.cells import CELL_TYPES
from compendium.arrays.covariates import with_covariates
from compendium.arrays.quantiles import QuantileReference, read_probe_types
from compendium.cohorts.cohort import Cohort
from compendium.cohorts.holdout import hold_out
from compendium.cohorts.training import complete_enough, drop_incomplete, select
from compendium.errors import InputError
from compendium.models.base import Clock
from compendium.models.cross_fitting import score_table
from compendium.models.splits import stratified_split

_MOST_GAPS = 0.2
_FEWEST_SCORES = 3


@dataclass(frozen=True, eq=False)
class ThreeSets:
    """Samples to train on, to test on, and to validate on.

    Attributes
    ----------
    training, test : Cohort
        From the same studies, with the same mix of sexes and ages.
    set_aside : Cohort or None
        The validation samples, unless other cohorts are to be read for that.
    across_studies : bool
        Whether validation is on other studies.
    dropped : int
        The samples left out for lacking over a fifth of the CpGs.
    reference : QuantileReference or None
        What all three sets are normalised to.
    """

    training: Cohort
    test: Cohort
    set_aside: Cohort | None
    across_studies: bool
    dropped: int
    reference: QuantileReference | None = None

    @classmethod
    def split(
        cls,
        cohort: Cohort,
        n_training: int | None = None,
        test_share: float = 0.05,
        *,
        set_aside: bool = True,
        seed: int = 1,
    ) -> Self:
        """Draw at most `n_training` samples to train and test on, after any `set_aside`."""
        cohort = with_covariates(cohort)
        if set_aside:
            cohort, validation, across_studies = hold_out(cohort, n_training=n_training, seed=seed)
            drawn = cohort.samples.index
        else:
            validation, across_studies = None, True
            drawn = cohort.age.dropna().sample(frac=1, random_state=seed).index[:n_training]
        ids, sites = complete_enough(cohort, _MOST_GAPS, drawn)
        is_test = stratified_split(cohort.samples.loc[ids], test_share, random_state=seed)
        training, test = select(cohort, ids[~is_test], sites), select(cohort, ids[is_test], sites)
        return cls(training, test, validation, across_studies, len(drawn) - len(ids))

    def normalised(self, manifest: str | None, *, sex_probes: bool = False) -> Self:
        """Quantile-normalise whole arrays to the training set. Without a `manifest`, do nothing."""
        if not manifest:
            return self
        designs = read_probe_types(manifest)
        reference = QuantileReference.fit(self.training.betas, designs, sex_probes=sex_probes)
        training, test = (_normalised(part, reference) for part in (self.training, self.test))
        return replace(self, training=training, test=test, reference=reference)

    def get(self, name: object) -> Cohort | None:
        """Return the training set for ``"training"`` or None, and None for any other cohort."""
        return self.training if name in ("training", None) else None

    def validate(
        self, models: Mapping[str, Clock], cohorts: Iterable[Cohort] = ()
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Score the samples set aside and any other `cohorts`. Return their sheet and scores.

        Given a generator, only one of the cohorts is ever in memory.
        """
        parts = [] if self.set_aside is None else [self._scored(models, self.set_aside)]
        for cohort in cohorts:
            parts.append(self._scored(models, with_covariates(cohort)))
            del cohort  # before the next one is read
        if not parts:
            raise InputError("Nothing was set aside for validation, and no other cohort is given.")
        sheets, scores = zip(*parts, strict=True)
        sheet = pd.concat(sheets, ignore_index=True)
        columns = ["study", "age", "sex", *CELL_TYPES]
        return sheet.reindex(columns=columns), pd.concat(scores, ignore_index=True)

    def _scored(
        self, models: Mapping[str, Clock], cohort: Cohort
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        seen = self.training.samples.index.union(self.test.samples.index)
        if cohort.samples.index.isin(seen).any():
            raise InputError(f"{cohort.name} shares sample ids with the training cohort.")
        if self.reference is not None:
            cohort = drop_incomplete(cohort, _MOST_GAPS)
            cohort = _normalised(cohort, self.reference)
        scores = score_table(models, cohort)[cohort.age.notna()]
        if scores.iloc[:, 0].count() < _FEWEST_SCORES:
            raise InputError(f"{cohort.name} lacks ages, or the CpGs of the {scores.columns[0]}.")
        return cohort.samples.loc[scores.index].dropna(axis=1, how="all"), scores


def _normalised(cohort: Cohort, reference: QuantileReference) -> Cohort:
    return replace(cohort, betas=reference.transform(cohort.betas))
