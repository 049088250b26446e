import re

import numpy as np
import pandas as pd

from compendium import load_clock
from compendium.files import SOURCES

PAGE = "docs/howto/forensic.md"


def check_page(panel, folder, follow):
    """Follow the page with every fourth sample as a trace that no step has seen."""
    traces = panel[::4]
    panel.drop(traces.index).to_csv(folder / "human_targeted_panel.csv")
    traces.drop(columns=["age", "split"]).to_csv(folder / "traces.csv")
    follow(PAGE)
    ages = pd.read_csv(folder / "ages.csv", index_col=0)
    assert (ages["predicted_age"] - traces["age"]).abs().median() < 3
    assert traces["age"].between(ages["age_low"], ages["age_high"]).mean() > 0.85
    assert ((ages["p_older_than_21"] > 0.975) == (ages["age_low"] > 21)).all()
    assert load_clock(folder / "checked.npz").calibration_["coverage_before"] > 0.8


def test_a_simulated_panel_gives_its_planted_ages(planted, tmp_path, follow):
    betas, age = planted
    panel = (100 * betas.iloc[:, :13]).set_axis([f"GENE_{n}" for n in range(13)], axis=1)
    split = np.resize(["train", "train", "test"], len(age))
    check_page(panel.assign(age=age, split=split).rename_axis("sample"), tmp_path, follow)


def test_the_real_panel_gives_the_figures_on_the_page(studies, tmp_path, follow, command):
    path = studies / "human_targeted_panel.csv"
    check_page(pd.read_csv(path, index_col=0), tmp_path, follow)
    _, _, said = command("train", path, "--where", "split=train", "--method", "joint", "--out", "p")
    shown = re.findall(r"^  \w.*$", (SOURCES / PAGE).read_text("utf-8"), re.M)
    assert shown and all(line in said for line in shown)
