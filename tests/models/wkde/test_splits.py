from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from compendium import Cohort, InputError
from compendium.cohorts.holdout import hold_out
from compendium.models.wkde.splits import paper_splits

LIFE = np.arange(1, 101, 0.25)
ADULTS = np.arange(20, 70, 0.5)


def cohort_of(**ages):
    rows = [(study, float(age)) for study, people in ages.items() for age in people]
    samples = pd.DataFrame(rows, columns=["study", "age"]).rename(index="S{}".format)
    return Cohort(pd.DataFrame({"cg1": 0.5}, samples.index), samples, "made up")


def fewest_in_a_bin(age):
    return np.histogram(age, [*range(0, 95, 5), 200])[0].min()


def test_the_only_study_of_children_and_of_the_old_always_trains():
    splits = paper_splits(cohort_of(A=LIFE, B=ADULTS, C=ADULTS, D=ADULTS, E=ADULTS))
    validated = {tuple(split.validation.studies) for split in splits}
    assert validated == set(combinations("BCDE", 2))
    assert splits.by_rule and "6 splits of these 5 studies" in splits.describe()


@given(st.integers(0, 1000), st.integers(285, 600))
def test_every_split_has_full_bins_and_the_papers_ages(seed, n_training):
    wide = np.arange(0, 105, 0.25)
    splits = paper_splits(cohort_of(A=wide, B=wide, C=wide), n_training=n_training, seed=seed)
    assert len(splits) == 3
    for training, validation, across_studies in splits:
        assert across_studies and len(training) == n_training
        assert fewest_in_a_bin(training.age) >= 15
        assert training.age.between(1, 101.99).all()
        assert (validation.age.min(), validation.age.max()) == (2, 79.75)


def test_a_study_with_nobody_of_the_validated_ages_never_validates():
    splits = paper_splits(cohort_of(A=LIFE, B=LIFE, old=np.arange(85, 100)))
    assert sorted(split.validation.studies for split in splits) == [["A"], ["B"]]


@pytest.mark.parametrize("n_studies", [12, 21])
def test_too_many_splits_give_a_seeded_sample_with_the_most_even_first(n_studies):
    cohort = cohort_of(**{f"study{number}": LIFE[::3] for number in range(n_studies)})
    first, again, other = (
        [split.validation.studies for split in paper_splits(cohort, seed=seed, n_splits=4)]
        for seed in (0, 0, 1)
    )
    assert first == again != other and len(first) == 4
    assert first == sorted(first, key=len, reverse=True)


def test_one_person_short_in_one_bin_falls_back_on_a_single_split_and_says_so():
    cohort = cohort_of(A=np.delete(LIFE, range(36, 42)), B=ADULTS, C=ADULTS)
    splits = paper_splits(cohort)
    assert fewest_in_a_bin(cohort.age) == 14
    assert not splits.by_rule and "does not meet the rule" in splits.describe()
    assert [split.validation.studies for split in splits] == [["B"]]


@pytest.mark.parametrize(("named", "by_rule"), [("B", True), ("A", False)])
def test_named_studies_give_the_split_of_hold_out_judged_by_the_rule(named, by_rule):
    cohort = cohort_of(A=LIFE, B=ADULTS, C=ADULTS)
    splits = paper_splits(cohort, named)
    (split,) = splits
    assert split.training.samples.equals(hold_out(cohort, named, 1029).training.samples)
    assert splits.by_rule == by_rule


def test_one_study_is_split_at_random():
    splits = paper_splits(cohort_of(A=LIFE))
    assert len(splits) == 1 and not splits.by_rule and not splits[0].across_studies


def test_refuses_no_splits_and_no_ages():
    with pytest.raises(InputError, match="n_splits"):
        paper_splits(cohort_of(A=LIFE), n_splits=0)
    with pytest.raises(InputError, match="0 samples of known age"):
        paper_splits(cohort_of(A=[np.nan] * 30))
