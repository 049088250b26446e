import numpy as np
import pandas as pd
import pytest

from compendium import load_clock
from compendium.clocks import shipped
from compendium.files import DATA
from compendium.reading.probes import is_sex_or_snp

FIVE = ["cg16867657", "cg22454769", "cg19283806", "cg11807280", "cg00329615"]


@pytest.fixture(scope="module")
def clock():
    return load_clock("blood")


@pytest.mark.parametrize("name", ["blood", "wkde"])
def test_files_are_small_and_record_their_training(name):
    assert (DATA / "clocks" / f"{name}.npz").stat().st_size < 3e6
    assert set(load_clock(name).training_["studies"]) == set(shipped.STUDIES)
    assert not is_sex_or_snp(load_clock(name).sites_).any()


def test_blood_reads_its_own_curves_from_any_panel_with_a_matching_interval(clock):
    curves = clock.trajectories().loc[25:70].iloc[::10]
    hannum = load_clock("hannum").sites_
    tables = [clock.predict_table(curves.filter(sites)) for sites in (clock.sites_, hannum, FIVE)]
    for table in tables:
        np.testing.assert_allclose(table["predicted_age"], curves.index, atol=3)
    widths = [table["age_high"] - table["age_low"] for table in tables]
    assert (np.diff(widths, axis=0) > 0).all()


def test_blood_notes_a_blank_sample(clock):
    assert "unlike" in clock.predict_table(pd.DataFrame(0.5, [0], clock.sites_))["note"][0]


def test_blood_on_a_study_that_it_never_saw(clock, studies):
    sheet = pd.read_csv(studies / "down_syndrome/samples.csv", index_col=0)
    age = sheet["age"][sheet["status"] != "test"]
    betas = pd.read_csv(studies / "down_syndrome/betas.csv", index_col=0).T
    table = clock.predict_table(betas.loc[age.index])
    assert (table["predicted_age"] - age).abs().median() < 3.5
    assert age.between(table["age_low"], table["age_high"]).mean() > 0.8


def read_study(studies, name):
    path = studies / f"geo/series/GSE207nnn/GSE207605/suppl/GSE207605_{name}.csv.gz"
    return pd.read_csv(path, index_col=0).drop("age").T[:200]


def test_blood_notes_most_mixtures_of_two_people(clock, studies):
    betas = read_study(studies, "GSE42861")
    mixed = (betas[:100] + betas[100:].to_numpy()) / 2
    assert clock.predict_table(mixed)["note"].str.contains("too well").mean() > 0.6


def test_bloods_misfit_means_the_same_from_fewer_cpgs(clock, studies):
    betas, fewer = read_study(studies, "GSE42861"), read_study(studies, "GSE73103").columns
    whole, part = (clock.predict_table(b)["misfit"].median() for b in (betas, betas.filter(fewer)))
    assert part == pytest.approx(whole, rel=0.1)


@pytest.mark.parametrize("study", ["GSE42861", "GSE40279", "GSE73103"])
def test_blood_notes_an_average_and_few_real_samples(clock, studies, study):
    betas = read_study(studies, study)
    assert "too well" in clock.predict_table(pd.DataFrame([betas.mean()]))["note"][0]
    assert (clock.predict_table(betas)["note"] != "").mean() < 0.03


def test_the_command_refits_both_from_a_mirror(planted, tmp_path, monkeypatch):
    betas, age = planted
    folder = tmp_path / "series/GSE207nnn/GSE207605/suppl"
    folder.mkdir(parents=True)
    table = pd.concat([age, betas], axis=1)
    for number, study in enumerate(shipped.STUDIES):
        table[number::10].T.to_csv(folder / f"GSE207605_{study}.csv.gz")
    group = np.where(np.arange(400) < 300, "control", "case")
    pd.DataFrame({"sample": age.index, "group": group}).to_csv(tmp_path / "s.csv", index=False)
    monkeypatch.setenv("COMPENDIUM_GEO", str(tmp_path))
    shipped.main([str(tmp_path / "out"), "--samples", str(tmp_path / "s.csv")])
    for name, samples in [("blood", 400), ("wkde", 300)]:
        fitted = load_clock(tmp_path / "out" / f"{name}.npz")
        assert fitted.training_["samples"] == samples
        assert (fitted.predict(betas[300:]) - age[300:]).abs().median() < 4


def test_the_command_keeps_a_file_that_is_no_clock(tmp_path, capsys):
    (tmp_path / "wkde.npz").write_text("mine")
    with pytest.raises(SystemExit):
        shipped.main([str(tmp_path)])
    assert "wkde.npz exists" in capsys.readouterr().err
    assert (tmp_path / "wkde.npz").read_text() == "mine"
