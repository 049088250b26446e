import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from compendium import Cohort, InputError, Pacemaker, read_cohort
from compendium.models.clusters import select_sites
from compendium.models.cross_fitting import cross_fit
from compendium.stats.exposures import Exposures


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


def test_the_verdict_on_ex_smokers_does_not_hang_on_the_seed(studies, monkeypatch):
    """On one split each, these four seeds gave corrected p-values from 0.03 to 1."""
    monkeypatch.setenv("COMPENDIUM_GEO", str(studies / "geo"))
    people = read_cohort("geo:GSE207605/GSE42861", samples=studies / "blood_samples.csv")
    exposures, pacemaker = Exposures(people.samples, "smoking"), Pacemaker(None, zero_sum=True)

    def train(half):
        chosen = select_sites(half.betas, half.age, pacemaker).narrow(half)
        return {"pacemaker": clone(pacemaker).fit(chosen.betas, chosen.age)}

    tests = [exposures.test(cross_fit(train, people, random_state=seed)) for seed in [1, 2, 3, 4]]
    found = pd.concat(tests).query("term == 'ex vs never'")
    assert (found["p_adjusted"] > 0.05).all()
    assert found["estimate"].std() < found["error"].mean() / 4
