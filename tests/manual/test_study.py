import pandas as pd
import pytest


def test_the_reports_find_what_the_page_says(studies, follow, tmp_path):
    (tmp_path / "studies").symlink_to(studies)
    follow("docs/howto/study.md")

    samples = pd.read_csv(tmp_path / "arthritis/samples.csv")
    assert list(samples["group"].value_counts()) == [354, 335]
    assert samples.loc[~samples["in_fits"], "check"].str.contains("another tissue").sum() == 2
    tests = pd.read_csv(tmp_path / "arthritis/tests.csv")
    plain, with_cells = tests.query("column == 'group'")["estimate"]
    assert with_cells < plain
    assert -1 < plain < 0
    assert (tests.query("column == 'smoking'")["p_adjusted"] > 0.05).all()

    reliability = pd.read_csv(tmp_path / "replicates/tables/reliability.csv", index_col="clock")
    assert len(reliability) == 5
    found = reliability.loc["horvath", ["icc", "residual_icc"]]
    assert list(found) == pytest.approx([0.94, 0.82], abs=0.005)
    sizes = pd.read_csv(tmp_path / "replicates/tables/sample_sizes.csv", index_col=[0, 1])
    assert sizes["people_per_arm"]["horvath", "one sample"] == 80
    assert (tmp_path / "from_python/report.html").exists()
