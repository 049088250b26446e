import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from compendium import InputError, load_clock, save_clock
from compendium.clocks.calibrated import CalibratedClock
from compendium.clocks.saved import METHODS, clock_class

FORMAT_1 = Path(__file__).parents[1] / "reference/format_1"
FORMAT_2 = Path(__file__).parents[1] / "reference/format_2"
FILES = [*sorted(FORMAT_1.glob("*.npz")), *sorted(FORMAT_2.glob("*.npz"))]
every_file = pytest.mark.parametrize("path", FILES, ids=lambda p: f"{p.parent.name}-{p.stem}")
INTERVAL = ["predicted_age", "age_low", "age_high"]


@pytest.fixture
def saved(r_samples, tmp_path):
    betas, table = r_samples
    save_clock(clock_class("wkde")(3, weighted=False).fit(betas, table["age"]), tmp_path / "clock")
    return tmp_path / "clock"


@pytest.mark.parametrize("method", METHODS)
def test_a_clock_comes_back_whole(r_samples, tmp_path, method):
    betas, table = r_samples
    clock = clock_class(method)().fit(betas, table["age"], np.repeat(["A", "B"], 30))
    save_clock(clock, tmp_path / "clock")
    loaded = load_clock(tmp_path / "clock")
    pd.testing.assert_frame_equal(loaded.predict_table(betas), clock.predict_table(betas))
    assert (loaded.training_["samples"], loaded.training_["studies"]) == (60, ["A", "B"])


@pytest.mark.parametrize("method", METHODS)
def test_a_format_1_file_still_gives_its_ages(r_samples, method):
    """These files were saved by the first release. Never remake them."""
    expected = pd.read_csv(FORMAT_1 / "ages.csv")[method]
    np.testing.assert_allclose(
        load_clock(FORMAT_1 / f"{method}.npz").predict(r_samples[0]), expected, rtol=1e-6
    )


def test_a_format_1_joint_clock_keeps_its_intervals_when_opened_and_saved_again(
    r_samples, tmp_path
):
    """The first release computed these, with and without gaps."""
    expected = pd.read_csv(FORMAT_1.with_name("format_1_intervals.csv"))
    clock = load_clock(FORMAT_1 / "joint.npz")
    save_clock(clock, tmp_path / "again")
    for opened in (clock, load_clock(tmp_path / "again")):
        table = opened.predict_table(expected[r_samples[0].columns], older_than=18)
        np.testing.assert_allclose(table[[*INTERVAL, "misfit"]], expected[[*INTERVAL, "misfit"]])
        assert ((table["p_older_than_18"] > 0.95) == (table["age_low"] > 18)).all()


@pytest.mark.parametrize("method", [*METHODS, "calibrated"])
def test_a_format_2_file_still_gives_its_ages_and_intervals(r_samples, method):
    """These files were saved when the format was new. Never remake them."""
    table = load_clock(FORMAT_2 / f"{method}.npz").predict_table(r_samples[0]).filter(INTERVAL)
    expected = pd.read_csv(FORMAT_2 / "ages.csv").query("method == @method")
    np.testing.assert_allclose(table, expected[table.columns], rtol=1e-6)


@pytest.mark.parametrize("name", ["blood", "hannum"])
def test_a_calibrated_clock_comes_back_whole(name, tmp_path):
    inner = load_clock(name)
    curves = load_clock("blood").trajectories().loc[20:80].iloc[::3]
    betas = curves.reindex(columns=inner.sites_).fillna(0.3).reset_index(drop=True)
    clock = CalibratedClock(inner).fit(betas, curves.index + np.resize([1, -2, 4], len(curves)))
    save_clock(clock, tmp_path / "clock")
    loaded = load_clock(tmp_path / "clock")
    pd.testing.assert_frame_equal(loaded.predict_table(betas), clock.predict_table(betas))
    assert loaded.calibration_ == clock.calibration_


@every_file
def test_a_flipped_bit_is_refused_unless_it_changes_nothing(path, tmp_path):
    whole, spoilt = path.read_bytes(), tmp_path / "spoilt.npz"
    rng, refused = np.random.default_rng(0), 0
    # Half of the flips hit the zip's directory, which has no checksum.
    for place in [*rng.integers(len(whole), size=20), *-rng.integers(1, 400, 20)]:
        content = bytearray(whole)
        content[place] ^= 1 << rng.integers(8)
        spoilt.write_bytes(content)
        try:
            load_clock(spoilt)
        except InputError as error:
            refused += "damaged" in str(error)
        else:
            with np.load(path) as before, np.load(spoilt) as after:
                np.testing.assert_equal(dict(after), dict(before))
    assert refused >= 15


@every_file
def test_a_missing_or_misshapen_array_is_named(path, tmp_path):
    with np.load(path) as archive:
        whole = dict(archive)
    for name in whole.keys() - {"compendium_clock"}:
        rest = {other: array for other, array in whole.items() if other != name}
        spoilt = [
            rest | {name: whole[name][None]},
            rest | {name: np.full(whole[name].shape, np.nan)},
        ]
        # Files of format 1 lack the one, and the others may have any length.
        spoilt += [rest] * (name != "profile_covariance_")
        spoilt += [rest | {name: whole[name][:-1]}] * (name not in ("history_", "gap_errors_"))
        for arrays in spoilt:
            np.savez(tmp_path / "spoilt.npz", **arrays)
            with pytest.raises(InputError, match=r"is damaged \(.*_"):
                load_clock(tmp_path / "spoilt.npz")


@pytest.mark.parametrize(
    "change",
    [
        {"format": "1"},
        {"method": "unknown"},
        {"settings": {"colour": 1}},
        {"settings": None},
        {"learned": {}},
        {"learned": []},
    ],
)
def test_a_spoilt_header_is_refused(change, tmp_path):
    with np.load(FORMAT_1 / "pacemaker.npz") as archive:
        arrays = dict(archive)
    arrays["compendium_clock"] = json.dumps(json.loads(str(arrays["compendium_clock"])) | change)
    np.savez(tmp_path / "spoilt.npz", **arrays)
    with pytest.raises(InputError, match="is damaged"):
        load_clock(tmp_path / "spoilt.npz")


def test_a_later_format_asks_for_an_upgrade(saved):
    with np.load(saved) as archive:
        header = json.loads(str(archive["compendium_clock"])) | {"format": 99}
    np.savez(saved.with_suffix(".npz"), compendium_clock=json.dumps(header))
    with pytest.raises(InputError, match=r"format 99.*upgrade"):
        load_clock(saved.with_suffix(".npz"))


@pytest.mark.parametrize(
    "spoil", [lambda whole: whole[:2000], lambda whole: b"", lambda whole: pickle.dumps({})]
)
def test_other_files_are_named_as_not_clocks(saved, spoil):
    saved.write_bytes(spoil(saved.read_bytes()))
    with pytest.raises(InputError, match="not a saved clock"):
        load_clock(saved)


def test_saving_replaces_a_clock_but_nothing_else(saved, tmp_path):
    clock = load_clock(saved)
    save_clock(clock, saved)
    (tmp_path / "betas.csv").write_text("mine")
    with pytest.raises(InputError, match="exists and is not a saved clock"):
        save_clock(clock, tmp_path / "betas.csv")
    assert (tmp_path / "betas.csv").read_text() == "mine"


@pytest.mark.parametrize("exclude", ["rising", {"rising"}, pd.Index(["rising"])])
def test_any_way_of_naming_a_cpg_to_exclude_works_and_saves(r_samples, tmp_path, exclude):
    betas, table = r_samples
    clock = clock_class("wkde")(weighted=False, exclude=exclude).fit(betas, table["age"])
    save_clock(clock, tmp_path / "clock")
    assert set(load_clock(tmp_path / "clock").sites_) == {"falling", "heavy"}
