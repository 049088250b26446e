from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from compendium import Cohort, InputError, Pacemaker
from compendium.models.three_sets import ThreeSets


@pytest.fixture
def people(planted):
    betas, age = planted
    sheet = pd.DataFrame({"age": age, "sex": np.nan, "study": ["A", "B"] * 200}, betas.index)
    return Cohort(betas, sheet, "planted")


def test_another_study_validates_and_a_gappy_sample_is_counted(people):
    people.betas.iloc[0, 5:] = np.nan
    sets = ThreeSets.split(people, test_share=0.1)
    assert (len(sets.training), len(sets.test), sets.dropped) == (179, 20, 1)
    assert sets.across_studies and sets.training.studies == ["A"]
    model = Pacemaker(12).fit(sets.training.betas, sets.training.age)
    sheet, scores = sets.validate({"pacemaker": model})
    assert set(sheet["study"]) == {"B"} and scores["pacemaker"].corr(sheet["age"]) > 0.9


def test_validation_refuses_training_samples_and_cohorts_without_ages(people):
    first, rest = (people.where({"study": study}) for study in "AB")
    sets = ThreeSets.split(first, 100, set_aside=False)
    models = {"pacemaker": Pacemaker(12).fit(sets.training.betas, sets.training.age)}
    assert len(sets.validate(models, [rest])[1]) == 200
    with pytest.raises(InputError, match="shares sample ids"):
        sets.validate(models, [first])
    with pytest.raises(InputError, match="lacks ages, or the CpGs of the pacemaker"):
        sets.validate(models, [replace(rest, samples=rest.samples.assign(age=np.nan))])
