import numpy as np
import pandas as pd


def test_a_cpg_that_foresees_death_in_a_users_cohort_tops_the_scan(folder, follow):
    sheet = pd.read_csv(folder / "sheet.csv", index_col=0)
    site = pd.read_csv(folder / "betas.csv", index_col=0).loc["cg19283806", sheet.index.astype(str)]
    percent = 100 * (site - site.mean()).fillna(0).to_numpy()
    lived = np.random.default_rng(0).exponential(20 / 0.93**percent)
    sheet.assign(years=np.minimum(lived, 30), died=lived < 30).to_csv(folder / "sheet.csv")

    printed = follow("docs/lothian.md")
    best = pd.read_csv(folder / "deaths/cox_scan_1.csv").iloc[0]
    assert best["site"] == "cg19283806" and best["low"] < 0.93 < best["high"]
    assert "In betas, a year of delta age" in (folder / "deaths/lbc_survival.html").read_text(
        "utf-8"
    )
    assert "GLOBAL" in printed
