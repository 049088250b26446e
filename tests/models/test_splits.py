import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from compendium.errors import InputError
from compendium.models.splits import stratified_split


def sheet(size, seed=0):
    rng = np.random.default_rng(seed)
    columns = {"age": rng.integers(0, 95, size), "sex": rng.choice(["female", "male", None], size)}
    return pd.DataFrame(columns, [f"S{number}" for number in range(size)])


@pytest.mark.parametrize(("size", "share", "held_out"), [(1605, 0.05, 81), (679, 0.5, 340)])
def test_gives_the_papers_counts(size, share, held_out):
    assert stratified_split(sheet(size), share).sum() == held_out


@given(st.integers(20, 400), st.floats(0.05, 0.5), st.integers(0, 99), st.integers(0, 95))
def test_every_range_of_ages_in_each_sex_gets_its_share(size, share, seed, oldest):
    samples = sheet(size, seed)
    test = stratified_split(samples, share, random_state=seed)
    for sex in "female", "male":
        part = test[(samples["sex"] == sex) & (samples["age"] <= oldest)]
        assert abs(part.sum() - test.mean() * len(part)) <= 2


def test_the_seed_matters_and_the_order_of_rows_does_not():
    samples = sheet(200)
    assert stratified_split(samples[::-1])[samples.index].equals(stratified_split(samples))
    assert not stratified_split(samples, random_state=2).equals(stratified_split(samples))


def test_families_stay_on_one_side():
    twins = sheet(200).assign(family=np.arange(200) // 2)[["age", "family"]]
    sides = stratified_split(twins, 0.5, together="family").groupby(twins["family"]).sum()
    assert sides.value_counts().to_dict() == {0: 50, 2: 50}


def test_a_family_spelt_in_two_ways_stays_on_one_side():
    names = [name for number in range(100) for name in (f"F{number}", f"f{number} ")]
    is_test = stratified_split(sheet(200).assign(family=names), 0.5, together="family").to_numpy()
    assert (is_test[::2] == is_test[1::2]).all()


def test_refuses_unknown_ages_and_an_empty_side():
    with pytest.raises(InputError, match=r"1 of 3 samples have no age \(S1\)"):
        stratified_split(sheet(3).assign(age=[1, None, 3]))
    with pytest.raises(InputError, match="share of 5 of 30 samples"):
        stratified_split(sheet(30), 5)
