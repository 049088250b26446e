"""A small targeted panel: a user's own, or the WKDE paper's design copied from array values."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from compendium.cohorts.cohort import Cohort
from compendium.errors import InputError
from compendium.stats.design.repeats import cluster_numbers, repeat_columns

# The usual array probe for each gene of the paper's panel.
GENES = {
    "cg16867657": "ELOVL2",
    "cg22454769": "FHL2",
    "cg19283806": "CCDC102B",
    "cg11807280": "MEIS1-AS3",
    "cg00329615": "IGSF11",
    "cg18618815": "COL1A1",
    "cg17861230": "PDE4C",
    "cg02228185": "ASPA",
    "cg25809905": "ITGA2B",
}


class PanelStudy(NamedTuple):
    """A study of a panel, and the larger data from which a bigger one can be planned.

    Attributes
    ----------
    people : Cohort
        The people of the study, at the sites of the panel.
    more_people : Cohort
        Everyone of a suitable age, at the sites of the panel.
    more_sites : Cohort
        The same people, at every site that was measured.
    repeats : int
        The samples left out because an earlier one is of the same person or family.
    """

    people: Cohort
    more_people: Cohort
    more_sites: Cohort
    repeats: int


def panel_study(
    measured: Cohort,
    *,
    from_arrays: bool = False,
    n_people: int | None = 80,
    age_range: Sequence[float] = (19, 73),
    seed: int = 0,
) -> PanelStudy:
    """Make a study of all who have an age or, `from_arrays`, copy the paper's design.

    The copy draws `n_people` within `age_range`, and keeps the probes of the paper's genes.
    Each person or family keeps one sample, so that a clock is never tested on someone it knows.
    """
    dated = measured.subset(measured.age.notna())
    strangers = _one_sample_each(dated)
    repeats = len(dated) - len(strangers)
    if not from_arrays:
        return PanelStudy(strangers, strangers, strangers, repeats)
    if len(age_range or []) != 2:
        raise InputError("`age_range` takes two ages, such as [19, 73].")
    youngest, oldest = age_range
    suitable = strangers.subset(strangers.age.between(youngest, oldest))
    if not len(suitable):
        raise InputError(
            f"{measured.name} has nobody aged {youngest} to {oldest}. Widen `age_range`."
        )
    panel = replace(suitable, betas=suitable.betas.filter(list(GENES)).rename(columns=GENES))
    if panel.betas.columns.empty:
        raise InputError(
            f"{measured.name} has none of the panel's probes. "
            "Give it as `cohort` to use its own sites."
        )
    drawn = panel.age.sample(frac=1, random_state=seed).index[:n_people]
    return PanelStudy(panel.subset(drawn), panel, suitable, repeats)


def _one_sample_each(cohort: Cohort) -> Cohort:
    for column in repeat_columns(cohort.samples):
        owners = pd.Series(cluster_numbers(cohort.samples[column]), cohort.samples.index)
        cohort = cohort.subset(~owners.duplicated())
    return cohort
