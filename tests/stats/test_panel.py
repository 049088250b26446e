from dataclasses import replace

import pytest

from compendium.errors import InputError
from compendium.stats.panel import panel_study


def test_the_papers_design_is_copied_from_arrays(blood):
    people, more_people, more_sites, _ = panel_study(blood, from_arrays=True)
    assert list(people.betas) == ["ELOVL2", "FHL2", "CCDC102B", "MEIS1-AS3", "IGSF11"]
    assert len(people) == 80 and more_people.age.between(19, 73).all()
    assert more_sites.betas.shape == (len(more_people), 71)


def test_a_real_panel_keeps_everyone_with_an_age(blood):
    panel = replace(blood, samples=blood.samples.assign(age=blood.age.iloc[1:]))
    assert panel_study(panel).people.betas.shape == (len(blood) - 1, 71)


def test_a_person_measured_twice_cannot_both_train_and_validate(blood):
    twice = blood.subset(blood.age.index[:60])
    study = panel_study(replace(twice, samples=twice.samples.assign(person=[*range(30)] * 2)))
    assert sorted(study.more_people.samples["person"]) == [*range(30)]
    assert (len(study.people), study.repeats) == (30, 30)


@pytest.mark.parametrize(
    ("sites", "age_range", "message"),
    [("cg", [19], "two ages"), ("cg", [150, 160], "nobody aged"), ("x", [19, 73], "none of the")],
)
def test_a_design_that_cannot_be_copied_is_refused(blood, sites, age_range, message):
    arrays = replace(blood, betas=blood.betas.filter(like=sites))
    with pytest.raises(InputError, match=message):
        panel_study(arrays, from_arrays=True, age_range=age_range)
