from pathlib import Path

import numpy as np
import pytest

from compendium import InputError, JointClock, WKDEClock, load_clock, save_clock
from compendium.clocks.load import load_clocks


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("Horvath", "horvath"),
        ("HANNUM", "hannum"),
        ("Skin & Blood", "skin-blood"),
        ("Horvathv2", "skin-blood"),
        ("VidalBralo", "vidal-bralo"),
        ("hrsinch_phenoage", "hrsinch-phenoage"),
    ],
)
def test_published_clocks_load_as_people_spell_them(typed, name):
    assert load_clock(typed).name == name


def test_shipped_clocks_load_by_name():
    assert isinstance(load_clock("Blood"), JointClock)
    assert isinstance(load_clock("WKDE"), WKDEClock)


def test_a_path_is_a_file_even_if_it_is_named_like_a_clock(planted, tmp_path, monkeypatch):
    betas, age = planted
    clock = WKDEClock(5, weighted=False).fit(betas, age)
    monkeypatch.chdir(tmp_path)
    save_clock(clock, "hannum")
    for path in Path("hannum"), "./hannum":
        np.testing.assert_array_equal(load_clock(path).predict(betas), clock.predict(betas))
    with pytest.raises(InputError, match=r"both a clock's name and a file.*Write \./hannum"):
        load_clock("hannum")
    assert list(load_clocks("./hannum,horvath")) == ["hannum_saved", "horvath"]


def test_a_table_or_a_folder_named_like_a_clock_is_no_rival(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("hannum").write_text("sample,predicted_age\n")
    Path("blood").mkdir()
    assert list(load_clocks("hannum, Blood")) == ["hannum", "blood"]


def test_lists_keep_their_order_and_name_each_clock_once():
    assert list(load_clocks(["GrimAgeV2,horvath,", "Horvath1"])) == ["grimage2", "horvath"]
    assert list(load_clocks("hannum,all"))[:3] == ["hannum", "blood", "wkde"]
    with pytest.raises(InputError, match="No clock was named"):
        load_clocks(",")


def test_two_files_of_one_name_are_refused(planted, tmp_path):
    clock = WKDEClock(5, weighted=False).fit(*planted)
    paths = [tmp_path / folder / "lab.npz" for folder in "ab"]
    for path in paths:
        save_clock(clock, path)
    assert list(load_clocks([paths[0], str(paths[0])])) == ["lab"]
    with pytest.raises(InputError, match="would both be called lab"):
        load_clocks(paths)


def test_an_unknown_clock_lists_the_names():
    with pytest.raises(InputError, match=r"'fitage' is neither.*blood, wkde, horvath"):
        load_clock("fitage")


def test_a_saved_clock_takes_no_other_columns_name(planted, tmp_path):
    clock = WKDEClock(5, weighted=False).fit(*planted)
    for name in "check.npz", "blood_low.npz":
        save_clock(clock, tmp_path / name)
    assert list(load_clocks(tmp_path / "check.npz")) == ["check_saved"]
    assert list(load_clocks(tmp_path / "blood_low.npz")) == ["blood_low"]
    with pytest.raises(InputError, match="like a column of the clock blood"):
        load_clocks(["blood", tmp_path / "blood_low.npz"])
