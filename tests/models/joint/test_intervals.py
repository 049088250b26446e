import numpy as np
import pytest

from compendium.models.joint.intervals import fit_widening, inner_folds


def test_recovers_a_planted_growth_of_the_errors():
    rng = np.random.default_rng(0)
    life = rng.random(5000)
    ratio = np.abs(rng.normal(size=5000)) * np.exp(life)
    slopes = fit_widening(np.c_[np.ones(5000), life], ratio, np.ones(5000))
    np.testing.assert_allclose(slopes, [np.log(1.645), 1], atol=0.1)


def test_whole_studies_are_left_out_and_checked_within_the_others_ages():
    study, age = np.repeat([0, 1, 2], 20), np.r_[0:20, 10:30, 10:30]
    training, checked = inner_folds(age, study)
    assert [set(study[~rows]) for rows in training] == [{0}, {1}, {2}]
    assert not (training & checked).any()
    assert age[checked[0]].tolist() == list(range(10, 20))


@pytest.mark.parametrize("sizes", [[60], [30, 30], [50, 5, 5]])
def test_samples_are_left_out_where_studies_cannot_be(sizes):
    training, checked = inner_folds(np.arange(60) % 7, np.repeat(range(len(sizes)), sizes))
    assert checked.sum(axis=1).tolist() == [12] * 5
    assert (training.sum(axis=0) == 4).all()
