import numpy as np
import pandas as pd
import pytest

from compendium import read_cohort


@pytest.fixture
def wide():
    """Simulated betas, with so many columns that they are read by column."""
    values = np.random.default_rng(0).uniform(0.1, 0.9, (3, 2500))
    values[1, 2400] = np.nan
    return pd.DataFrame(values, ["a", "b", "c"], [f"cg{number:08}" for number in range(2500)])


@pytest.mark.parametrize("index", ["unnamed", "named", "column"])
@pytest.mark.parametrize("sites", [None, ["cg00000003", "cg00002400"]])
def test_samples_in_rows(index, sites, wide, tmp_path):
    table = wide.assign(age=[30, 40, 50], sex=list("FMF"))
    table = table if index == "unnamed" else table.rename_axis("Sample [id]")
    (table.reset_index() if index == "column" else table).to_parquet(tmp_path / "m")
    cohort = read_cohort(tmp_path / "m", sites=sites)
    pd.testing.assert_frame_equal(cohort.betas, wide[sites or wide.columns], check_names=False)
    assert cohort.age.to_dict() == {"a": 30, "b": 40, "c": 50}


def test_unwanted_columns_are_not_read(wide, tmp_path, refusal):
    wide.assign(cg00002000="fail").to_parquet(tmp_path / "m")
    assert read_cohort(tmp_path / "m", sites=["cg00002400"]).betas.shape == (3, 1)
    assert "'fail', which is not a number" in refusal(tmp_path / "m")


def test_replicates_of_a_wanted_cpg_are_found_past_the_first_columns(wide, tmp_path):
    wide.assign(cg9_TC21=0.2, cg9_BC11=0.4).to_parquet(tmp_path / "m")
    assert list(read_cohort(tmp_path / "m", sites=["cg9"]).betas["cg9"]) == pytest.approx([0.3] * 3)
