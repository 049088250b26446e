import io
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from compendium import load_clock


@pytest.fixture
def files(planted, tmp_path):
    betas, age = planted
    betas[:120].T.to_csv(tmp_path / "betas.csv")
    sheet = age[:120].to_frame().assign(group=["control", "case"] * 60)
    sheet[::-1].rename_axis("sample").to_csv(tmp_path / "sheet.csv")
    return "betas.csv", "--samples", "sheet.csv"


@pytest.fixture
def trained(command, files):
    assert command("train", *files, "--method", "wkde", "--sites", 6, "--out", "clock")[0] == 0
    return "--clock", "clock"


@pytest.mark.parametrize(
    ("method", "own"),
    [
        ("wkde", {"variation_score"}),
        ("joint", {"age_low", "age_high", "misfit"}),
        ("pacemaker", {"state"}),
        ("elastic-net", set()),
    ],
)
def test_train_then_predict_recovers_planted_ages(command, files, method, own):
    code, out, said = command("train", *files, "--method", method, "--sites", 8, "--out", "clock")
    assert (code, out) == (0, "")
    assert "Trained on 120 samples" in said
    table = pd.read_csv(io.StringIO(command("predict", *files, "--clock", "clock")[1]))
    assert set(table) == own | {
        "sample",
        "predicted_age",
        "age",
        "delta_age",
        "sites_used",
        "sites_missing",
        "note",
    }
    assert table["delta_age"].abs().median() < 5
    assert table["sites_used"].max() <= 8


def test_where_and_seed_change_the_clock(command, files):
    train = [
        "train",
        *files,
        "--method",
        "wkde",
        "--sites",
        4,
        "--where",
        "group=control",
        "--out",
        "clock",
    ]
    said = command(*train)[2]
    assert "Trained on 60 samples" in said
    assert "Age bins with fewer than 15 people: 0–5" in said
    first = command("predict", "betas.csv", "--clock", "clock")[1]
    command(*train, "--seed", 1)
    assert command("predict", "betas.csv", "--clock", "clock")[1] != first
    assert "delta_age" not in first


def test_out_replaces_its_own_table_but_not_the_users_file(command, files, trained):
    assert [command("predict", *files, *trained, "--out", "ages.csv")[:2] for _ in range(2)] == [
        (0, "")
    ] * 2
    before = Path("sheet.csv").read_bytes()
    code, _, said = command("predict", *files, *trained, "--out", "sheet.csv")
    assert (code, Path("sheet.csv").read_bytes()) == (1, before)
    assert "sheet.csv exists" in said


def test_out_spares_an_edited_table_and_one_that_is_an_input(command, files, trained):
    command("predict", *files, *trained, "--out", "ages.csv")
    written = Path("ages.csv").read_text()
    again = command("predict", "betas.csv", "--samples", "ages.csv", *trained, "--out", "ages.csv")
    assert "is an input of this run" in again[2]
    Path("ages.csv").write_text(edited := written.replace("S1,", "S1 (rerun),"))
    assert command("predict", *files, *trained, "--out", "ages.csv")[0] == 1
    assert Path("ages.csv").read_text() == edited


@pytest.fixture
def hannums(tmp_path):
    """A file with the CpGs of Hannum's clock, but for four."""
    usual = load_clock("hannum").reference[4:]
    pd.DataFrame({"A": usual, "B": usual + 0.01}).to_csv(tmp_path / "hannum.csv")
    return "hannum.csv"


def test_repeated_clocks_all_run_and_are_named(command, hannums):
    code, out, said = command("predict", hannums, "--clock", "hannum", "--clock", "blood")
    assert (code, out.partition("\n")[0]) == (0, "sample,hannum,blood,blood_low,blood_high,note")
    assert "Clocks: hannum (Hannum 2013, years), blood (years)" in said


def test_a_clock_that_cannot_run_is_skipped_only_under_all(command, hannums):
    code, out, said = command("predict", hannums, "--clock", "all")
    assert (code, "hannum" in out, "lin" in out) == (0, True, False)
    assert "Skipped lin: only" in said
    code, out, said = command("predict", hannums, "--clock", "hannum,lin")
    assert (code, out) == (1, "")
    assert "gets a result from lin" in said


@pytest.mark.parametrize(("clocks", "prefix"), [("blood", "age"), ("blood,hannum", "blood")])
def test_a_level_sets_the_interval_and_the_probability_agrees(command, hannums, clocks, prefix):
    def first_row(*options):
        out = command("predict", hannums, "--clock", clocks, *options)[1]
        return pd.read_csv(io.StringIO(out)).iloc[0]

    usual, wide = first_row(), first_row("--level", 0.99)
    assert wide[f"{prefix}_low"] < usual[f"{prefix}_low"] - 1
    low = round(usual[f"{prefix}_low"], 2)
    row = first_row("--older-than", low, "--older-than", 100)
    assert row[f"p_older_than_{low:g}"] == pytest.approx(0.95, abs=0.002)
    assert row["p_older_than_100"] < 0.01


def test_an_output_that_cannot_be_written_is_named(command, hannums):
    code, _, said = command("predict", hannums, "--out", f"{hannums}/ages.csv")
    assert code == 1
    assert f"Cannot write {hannums}/ages.csv" in said
    assert said.startswith("Error")


def test_the_flag_that_a_refusal_names_moves_its_limit(command, hannums):
    assert "4 of 71 CpGs took reference" in command("predict", hannums, "--clock", "hannum")[1]
    code, _, said = command("predict", hannums, "--clock", "hannum", "--max-missing", 0.05)
    assert code == 1
    assert "the limit is 5% (--max-missing)" in said


def test_clocks_lists_what_a_file_supports(command, hannums):
    assert "commercial use restricted" in command("clocks")[1]
    table = pd.read_csv(io.StringIO(command("clocks", hannums, "--csv")[1]), index_col="clock")
    assert table.loc["hannum", ["CpGs", "found", "results"]].tolist() == [71, 67, 2]
    assert table.loc["dunedinpace", "status"].startswith("cannot run")


@pytest.mark.parametrize("method", ["wkde", "joint", "pacemaker", "elastic-net"])
def test_no_clock_is_saved_from_a_sheet_whose_ages_were_sorted_alone(command, files, method):
    sheet = pd.read_csv("sheet.csv")
    sheet.assign(age=sorted(sheet["age"])).to_csv("sheet.csv", index=False)
    code, _, said = command("train", *files, "--method", method, "--out", "clock")
    assert (code, Path("clock").exists()) == (1, False)
    assert "In the 120 samples of betas, no CpG follows age" in said


def test_predict_tells_of_trained_studies_and_of_untrained_ages(command, files, trained):
    sheet = pd.read_csv("sheet.csv", index_col=0)
    sheet.loc["S3", "age"] = 120
    sheet.to_csv("sheet.csv")
    _, out, said = command("predict", *files, *trained, "--out", "-")
    assert "trained on a study called betas" in said
    notes = pd.read_csv(io.StringIO(out), index_col=0)["note"].dropna()
    assert list(notes.index[notes.str.contains("stated age is outside")]) == ["S3"]


def test_a_file_without_the_cpgs_gives_no_output(command, trained):
    Path("other.csv").write_text("id,A,B\ncg00000029,0.1,0.2\ncg00000108,0.8,0.9\n")
    code, _, said = command("predict", "other.csv", *trained, "--out", "ages.csv")
    assert (code, Path("ages.csv").exists()) == (1, False)
    assert "cg00000029" in said
    assert "it lacks cg9" in said


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("predict absent.csv", "absent.csv"),
        ("predict betas.csv --clock horvat", "horvath"),
        ("predict betas.csv --clock horvath --older-than 18", "compendium calibrate"),
        ("predict betas.csv --out .", "not a plain file"),
        ("predict betas.csv --level 95", "0.95"),
        ("predict betas.csv --older-than -3", "an age in years"),
        ("predict betas.csv --max-shift 3", "--max-shift is for published clocks"),
        ("predict betas.csv --where control", "COLUMN=VALUE"),
        ("predict betas.csv --scale percnt", "Did you mean 'percent'"),
        ("predict betas.csv --out ages.xlsx", "plain CSV, so ages.xlsx would not open"),
        ("predict betas.csv --samples sheet.csv --where group=case --where group=contol", "contol"),
        ("train betas.csv --method wkde --out c", "age"),
        ("train betas.csv --method kde --out c", "wkde, joint, pacemaker, elastic-net"),
        ("run weigting", "Did you mean 'weighting'"),
        ("run weighting -p n_site 3", "Did you mean 'n_sites'"),
        ("run weighting -p n_sites many", "n_sites must be a whole number"),
        ("run weighting -p n_sites", "-p NAME VALUE"),
        ("build --plan absent", "embedded, geo"),
    ],
)
def test_bad_input_gets_one_message(command, files, words, message):
    code, out, said = command(*words.split())
    assert (code, out) == (1, "")
    assert message in said.partition("Error: ")[2]


def test_help_loads_no_scientific_library():
    script = "import sys, compendium.cli; print({'numpy', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
