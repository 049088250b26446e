"""Simulated cohorts with a planted truth, for where no real cohort is at hand.

A stand-in shows that an analysis finds what is there and nothing else. It is never evidence.
"""

from collections.abc import Callable
from functools import partial

from compendium.cohorts.cohort import Cohort
from compendium.cohorts.stand_ins.cells import cells_stand_in
from compendium.cohorts.stand_ins.disease import disease_stand_in
from compendium.cohorts.stand_ins.pbb import pbb_stand_in
from compendium.cohorts.stand_ins.survival import survival_stand_in
from compendium.errors import check_choice

_STAND_INS: dict[str, Callable[[], Cohort]] = {
    "pbb": partial(pbb_stand_in, planted=True),
    "pbb_null": partial(pbb_stand_in, planted=False),
    "cells": partial(cells_stand_in, "Made-up sorted cells", paired=False),
    "paired_cells": partial(cells_stand_in, "Made-up paired cells", paired=True, seed=1),
    "scattered": partial(disease_stand_in, "Made-up scatter", scatter=20),
    "shifted": partial(disease_stand_in, "Made-up shift", shift=10, seed=1),
    "unaffected": partial(disease_stand_in, "Made-up null", seed=2),
    "treated": partial(
        disease_stand_in, "Made-up therapy", scatter=30, treated=40, known_age=False, seed=3
    ),
    "cases_only": partial(disease_stand_in, "Made-up cases", scatter=30, controls=0, seed=4),
    "lbc1921": partial(survival_stand_in, "Made-up cohort aged 79", born=1921),
    "lbc1936": partial(survival_stand_in, "Made-up cohort aged 70", born=1936),
    "lbc1921_null": partial(survival_stand_in, "Made-up null aged 79", born=1921, planted=False),
    "lbc1936_null": partial(survival_stand_in, "Made-up null aged 70", born=1936, planted=False),
}


def read_stand_in(name: str) -> Cohort:
    """Make the cohort that ``simulated:NAME`` names. It is the same on every call."""
    check_choice("simulated cohort", name, _STAND_INS)
    return _STAND_INS[name]()
