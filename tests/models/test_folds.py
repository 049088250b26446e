import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from compendium.models.folds import make_folds, number_clusters, number_groups


def test_whole_studies_are_left_out_and_checked_within_the_others_ages():
    study, age = np.repeat([0, 1, 2], 20), np.r_[0:20, 10:30, 10:30]
    training, checked, by_study = make_folds(age, study, np.arange(60), (3, 10))
    assert by_study
    assert [set(study[~rows]) for rows in training] == [{0}, {1}, {2}]
    assert age[checked[0]].tolist() == list(range(10, 20))


@pytest.mark.parametrize("sizes", [[60], [30, 30], [50, 5, 5]])
def test_samples_are_left_out_where_studies_cannot_be(sizes):
    study = np.repeat(range(len(sizes)), sizes)
    training, checked, by_study = make_folds(np.arange(60) % 7, study, np.arange(60), (3, 10))
    assert not by_study
    assert checked.sum(axis=1).tolist() == [12] * 5
    assert (training.sum(axis=0) == 4).all()


def test_a_person_spelt_in_two_ways_is_one_cluster():
    betas = pd.DataFrame(index=range(4))
    assert number_clusters(betas, ["Ann", "ann ", "Bo", ""]).tolist() == [0, 0, 1, 2]


@given(seed=st.integers(0, 1000), studies=st.integers(1, 12), clusters=st.integers(5, 200))
def test_no_cluster_trains_for_itself(seed, studies, clusters):
    rng = np.random.default_rng(seed)
    study, cluster = (number_groups(rng.integers(count, size=80)) for count in (studies, clusters))
    folds = make_folds(rng.uniform(0, 90, 80), study, cluster, (2, 5))
    assert 1 <= len(folds.checked) <= 5
    assert folds.checked.sum(axis=0).max() == 1
    for training, checked in zip(folds.training, folds.checked, strict=True):
        assert set(cluster[training]).isdisjoint(cluster[checked])


def test_a_sample_without_a_label_stands_alone():
    labels = np.array(["b", None, "a", np.nan, "b"], object)
    assert number_groups(labels).tolist() == [1, 2, 0, 3, 1]
