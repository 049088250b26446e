import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from compendium import Cohort
from compendium.cohorts.training import complete_enough, drop_incomplete, measured_in, unrelated
from compendium.errors import InputError


@pytest.fixture
def pool(blood):
    first = blood.subset(blood.samples.index[:300])
    return replace(first, samples=first.samples.assign(study=np.repeat(["A", "B", "C"], 100)))


def disguised(cohort, noise):
    """The same samples under other ids and another study."""
    betas = (cohort.betas + noise).round(3).add_prefix("x", axis=0)
    return replace(
        cohort, betas=betas, samples=cohort.samples.assign(study="Z").set_axis(betas.index)
    )


def test_a_study_is_left_out_if_it_shares_a_name_an_id_or_a_samples_values(pool):
    one = pool.subset(pool.samples.index[150:151])
    stranger = disguised(one, noise=0.05)
    assert unrelated(pool, [stranger], None).studies == ["A", "B", "C"]
    for related in [
        disguised(one, noise=0),
        replace(stranger, samples=stranger.samples.assign(study="B")),
        replace(stranger, samples=stranger.samples.assign(donor=one.samples.index)),
        replace(stranger, samples=stranger.samples.set_axis(one.samples.index)),
    ]:
        assert unrelated(pool, [stranger, related], None).studies == ["A", "C"]


def test_a_pool_without_studies_loses_only_the_copies(pool):
    unlabelled = replace(pool, samples=pool.samples.assign(study="all"))
    assert len(unrelated(unlabelled, [disguised(pool.where({"study": "A"}), 0)], None)) == 200


def test_the_draw_follows_its_size_and_seed(pool):
    first, second = (unrelated(pool, [], 50, seed).samples.index for seed in (0, 1))
    assert len(first) == 50
    assert not first.equals(second)


def test_training_on_the_cohort_itself_is_refused(pool):
    with pytest.raises(InputError, match=r"0 samples of known age.*leaving out 300"):
        unrelated(pool, [pool], 100)


def test_only_measured_cpgs_are_kept(pool):
    narrow = replace(pool, betas=pool.betas.iloc[:, :3].assign(**{pool.betas.columns[0]: np.nan}))
    assert measured_in(narrow, pool).betas.columns.equals(pool.betas.columns[1:3])
    with pytest.raises(InputError, match="none of the 71 CpGs"):
        measured_in(replace(pool, betas=pool.betas.add_prefix("other")), pool)


def test_bad_cpgs_go_first_so_that_they_cost_no_samples(pool):
    betas = pool.betas.iloc[:, :12].fillna(0.5)
    betas.iloc[:31, :2] = betas.iloc[:30, 2] = betas.iloc[-1, 3:5] = np.nan
    gappy = replace(pool, betas=betas)
    assert drop_incomplete(gappy).betas.equals(betas.iloc[:-1, 2:])
    assert drop_incomplete(gappy, 0.5).betas.equals(betas)
    with pytest.raises(InputError, match="Nothing is left"):
        drop_incomplete(replace(pool, betas=betas * np.nan))


def test_dropping_gaps_from_whole_arrays_takes_one_copy_at_most():
    values = np.random.default_rng(0).random((100, 100_000), np.float32)
    whole = Cohort(pd.DataFrame(values), pd.DataFrame(index=range(100)), "whole")
    assert drop_incomplete(whole) is whole
    values[:20, 7] = values[3, 50_000:] = np.nan
    tracemalloc.start()
    kept = drop_incomplete(whole)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.2 * values.nbytes
    assert kept.betas.equals(whole.betas.drop(index=3, columns=7))
    ids, sites = complete_enough(whole, 0.1, among=pd.Index([99, 3, *range(20, 60)]))
    assert (list(ids[:2]), sites.all()) == ([99, 20], True)
