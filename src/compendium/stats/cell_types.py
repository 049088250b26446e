"""Does a clock read the same age from each kind of cell?"""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from compendium.cohorts.cohort import Cohort
from compendium.cohorts.labels import cell_types, non_smokers
from compendium.errors import InputError
from compendium.models.base import Clock
from compendium.stats.case_control import compare_pair
from compendium.stats.design.factors import PERSON_WORDS, words_of
from compendium.stats.design.repeats import repeat_columns
from compendium.stats.groups import against_reference, holm


class CellStudy:
    """Sorted cells, with the ages that a `clock` reads from them.

    The types to `leave_out` are dropped and, given a `smoker_column`, all who ever smoked.
    A cohort that is neither `dated` nor `paired` is refused.

    Attributes
    ----------
    sheet : DataFrame
        The samples kept, with their ``cell_type``, ``donor``, ``predicted_age`` and ``delta_age``.
        Without a column ``donor``, one such as ``person`` or ``subject_id`` serves.
    dated : bool
        Whether ages are known, for two cell types or more.
    paired : bool
        Whether there are samples of the `reference` type, and of another.
    """

    def __init__(
        self,
        cohort: Cohort,
        clock: Clock,
        reference: str = "whole blood",
        leave_out: Sequence[str] | None = None,
        *,
        cell_column: str = "cell_type",
        smoker_column: str = "",
    ) -> None:
        self.cohort, self.clock, self.reference = cohort, clock, reference
        predicted = clock.predict_table(cohort.betas)["predicted_age"]
        sheet = cohort.samples.assign(
            cell_type=cell_types(cohort, cell_column),
            donor=_donors(cohort.samples),
            predicted_age=predicted,
            delta_age=predicted - cohort.age,
        )
        if smoker_column:
            sheet = sheet[non_smokers(cohort, smoker_column)]
        sheet = sheet[~sheet["cell_type"].isin(leave_out or [])]
        self.sheet = sheet.dropna(subset=["cell_type", "predicted_age"])
        kinds, with_ages = set(self.sheet["cell_type"]), self.sheet.dropna(subset="age")
        self.dated = with_ages["cell_type"].nunique() > 1
        self.paired = reference in kinds and len(kinds) > 1
        if not (self.dated or self.paired):
            raise InputError(
                f"{cohort.name} has {len(kinds)} cell types and {len(with_ages)} ages among the "
                f"samples kept. It needs two types, and either ages or samples of {reference!r}."
            )

    def at_equal_age(self) -> pd.DataFrame:
        """Compare each type's predicted age with that of the rest, by the robust test.

        Returns a row per type: the ``difference`` in years, its 95 % limits ``low`` and ``high``,
        ``p`` and ``holm``. A type with too few samples to test has gaps.
        """
        sheet = self.sheet.dropna(subset="age")
        kinds = sorted(set(sheet["cell_type"]))
        table = pd.DataFrame(np.nan, kinds, ["difference", "low", "high", "p"])
        for kind in kinds:
            with suppress(InputError):
                pair = sheet.assign(case=sheet["cell_type"] == kind)
                table.loc[kind] = compare_pair(pair, "predicted_age")[table.columns]
        return table.assign(holm=holm(table["p"]))

    def against_reference(self, by_donor: bool = True) -> pd.DataFrame:
        """Compare each type's predicted age with the reference's, within each ``donor`` if known.

        Returns a row per type: ``n``, the ``test``, the median ``difference``, ``p`` and ``holm``.
        """
        sheet = self.sheet if by_donor else self.sheet.assign(donor=None)
        return against_reference(sheet, "predicted_age", self.reference)


def _donors(samples: pd.DataFrame) -> pd.Series | None:
    if "donor" in samples:
        return samples["donor"]
    # A family will not do: its members' ages do not cancel.
    people = [name for name in repeat_columns(samples) if re.search(PERSON_WORDS, words_of(name))]
    return samples[people[0]] if people else None
