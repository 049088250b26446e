import numpy as np
import pandas as pd
import pytest

from compendium import read_cohort
from compendium.cohorts import writing


@pytest.mark.parametrize("out", ["betas.csv", "betas.parquet"])
def test_percentages_in_any_layout_come_out_as_the_clean_matrix(
    out, command, clean, write, monkeypatch
):
    monkeypatch.setattr(writing, "_BLOCK_CELLS", 16)
    clean.iloc[1, 2] = np.nan
    source = write((100 * clean).assign(age=[10, 20, 30, 40]).to_csv(sep=";", decimal=","))
    assert command("betas", source, "--out", out, "--samples-out", "sheet.csv")[0] == 0
    written = pd.read_csv(out, index_col=0) if out.endswith("csv") else pd.read_parquet(out)
    pd.testing.assert_frame_equal(written.T, clean, check_names=False)
    again = read_cohort(out, "sheet.csv")
    np.testing.assert_allclose(again.betas, clean)
    assert list(again.age) == [10, 20, 30, 40]


def test_only_an_untouched_output_is_replaced(command, clean, write, tmp_path):
    source, out = write(clean.to_csv()), tmp_path / "betas.csv"
    assert [command("betas", source, "--out", out)[0] for _ in range(2)] == [0, 0]
    assert "an input of this run" in command("betas", out, "--out", out)[2]
    out.write_text(edited := out.read_text() + "age,1,2,3,4\n")
    for options in ["--out", out], ["--out", "new.csv", "--samples-out", out]:
        assert "Choose another name" in command("betas", source, *options)[2]
    assert out.read_text() == edited
    assert "in .parquet or .csv" in command("betas", source, "--out", "betas.xlsx")[2]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["betas.csv", "matrix.csv"]


def test_names_stay_text_and_made_up_values_say_so(clean, tmp_path):
    cohort = read_cohort(clean.rename({"S1": "=1+1"}))
    made_up = type(cohort)(cohort.betas, cohort.samples, "made up", simulated=True)
    writing.write_matrix(made_up, path := tmp_path / "betas.csv", ".csv")
    assert path.read_text().startswith("cpg (simulated),'=1+1,S2")
    np.testing.assert_allclose(read_cohort(path).betas, clean)
