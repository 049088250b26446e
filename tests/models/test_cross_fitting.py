import numpy as np
import pandas as pd
import pytest

from compendium import Cohort, InputError, Pacemaker
from compendium.models.cross_fitting import cross_fit


@pytest.fixture
def people(planted):
    betas, age = planted
    sheet = pd.DataFrame({"age": age, "person": np.arange(400) // 2}, betas.index)
    return Cohort(betas, sheet, "planted")


def test_nobody_is_scored_by_a_model_that_saw_them_or_their_other_sample(people):
    class Memory:
        def __init__(self, half):
            self.seen = half.samples["person"]

        def predict(self, betas):
            return people.samples["person"][betas.index].isin(self.seen).astype(float)

    def train(half):
        return {"seen": Memory(half)}

    assert cross_fit(train, people, 3, together="person")["seen"].tolist() == [0] * 400
    assert cross_fit(train, people, 3)["seen"].mean() > 0.3


def test_repeats_make_scores_depend_less_on_the_seed(people):
    def train(half):
        return {"state": Pacemaker(20).fit(half.betas[:30], half.age[:30])}

    def wobble(repeats):
        one, other = (cross_fit(train, people, repeats, random_state=seed) for seed in [1, 2])
        return (one - other)["state"].std()

    assert wobble(10) < wobble(1) / 2


def test_no_repeats_are_refused(people):
    with pytest.raises(InputError, match="at least 1 repeat, not 0"):
        cross_fit(dict, people, 0)
