import re

import pandas as pd

from compendium import load_clock
from compendium.files import SOURCES

PAGE = "docs/howto/wildlife.md"


def test_a_simulated_panel_gives_its_planted_sites_and_ages(planted, tmp_path, follow):
    betas, age = planted
    panel = (100 * betas).set_axis([f"GENE_{n}" for n in range(40)], axis=1).rename_axis("sample")
    panel.assign(age=age / 2)[:90].to_csv(tmp_path / "whale_targeted_panel.csv")
    panel[90:].to_csv(tmp_path / "biopsies.csv")
    follow(PAGE)
    assert set(load_clock(tmp_path / "ten_sites.npz").sites_[:6]) <= set(panel.columns[:12])
    ages, real = pd.read_csv(tmp_path / "ages.csv", index_col=0), age[90:] / 2
    assert real.between(ages["age_low"], ages["age_high"]).mean() > 0.8
    assert ((ages["p_older_than_10"] > 0.5) == (real > 10)).mean() > 0.95


def test_the_real_whales_give_the_figures_on_the_page(studies, tmp_path, follow):
    whales = pd.read_csv(studies / "whale_targeted_panel.csv", index_col=0)
    whales.to_csv(tmp_path / "whale_targeted_panel.csv")
    whales.drop(columns="age").to_csv(tmp_path / "biopsies.csv")
    printed = follow(PAGE)
    shown = re.findall(r"^  \w.*$", (SOURCES / PAGE).read_text("utf-8"), re.M)
    assert shown and all(line in printed for line in shown)

    clock = load_clock(tmp_path / "whales.npz")
    flattered = (clock.predict(whales.drop(columns="age") / 100) - whales["age"]).abs().median()
    assert flattered < 0.6 * clock.training_["validation"]["median_error"]
