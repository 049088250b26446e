"""Real bloods with a made-up pollutant, in place of the Michigan PBB cohort."""

import numpy as np
import pandas as pd

from compendium.cohorts.cohort import Cohort
from compendium.cohorts.stand_ins.ageing import blood
from compendium.reading.notes import Kind, Note

PLANTED_YEARS = 1.5
_PEOPLE, _AGES = 679, (23, 88.5)
_MEAN_FRACTIONS = {
    "granulocyte": 0.6, "cd4_t": 0.15, "cd8_t": 0.07, "b_cell": 0.05, "monocyte": 0.08, "nk": 0.05,
}  # fmt: skip


def pbb_stand_in(planted: bool = True, seed: int = 0) -> Cohort:
    """Draw as many adults as the real cohort has from ``embedded:blood``, and expose them.

    ``exposure`` is log-normal and rises with age, as a lasting pollutant does. If `planted`, each
    unit of its logarithm moves every CpG as `PLANTED_YEARS` of age would, which favours neither
    kind of model. The null arm has the same people and exposures, and untouched methylation.
    Sex and cell fractions are made up, and have no effect in either arm.
    """
    rng = np.random.default_rng(seed)
    adults = blood().subset(blood().age.between(*_AGES) & blood().betas.notna().all(axis=1))
    people = adults.subset(adults.samples.index[rng.choice(len(adults), _PEOPLE, replace=False)])
    log_exposure = 0.03 * (people.age - people.age.mean()) + rng.normal(0, 1.2, _PEOPLE)
    yearly_change = np.polyfit(adults.age, adults.betas, 1)[0]
    shift = np.outer(planted * PLANTED_YEARS * log_exposure, yearly_change)

    name = "simulated:pbb" if planted else "simulated:pbb_null"
    fractions = rng.dirichlet(40 * np.array(list(_MEAN_FRACTIONS.values())), _PEOPLE)
    samples = people.samples.assign(
        sex=rng.choice(["female", "male"], _PEOPLE), study=name, exposure=np.exp(log_exposure)
    ).join(pd.DataFrame(fractions, people.samples.index, list(_MEAN_FRACTIONS)))
    effect = f"adds {PLANTED_YEARS} years per unit of its logarithm" if planted else "does nothing"
    note = f"Real bloods with a made-up sex, cell mix and exposure. The exposure {effect}."
    return Cohort(
        (people.betas + shift).clip(0, 1),
        samples,
        name,
        simulated=True,
        notes=(Note(Kind.PLANTED, note),),
    )
