from pathlib import Path

import pytest

from compendium.book.inputs import input_stamps, series_in


@pytest.mark.parametrize(
    "parameters",
    [
        {"cohort": "scans/chip/a_Grn.idat"},
        {"cohort": "scans"},
        {"cohort": [{"source": "scans"}]},
        {"clock": "blood, scans/chip/a_Grn.idat"},
    ],
)
def test_a_changed_file_is_noticed_however_it_is_named(parameters, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    file = Path("scans/chip/a_Grn.idat")
    file.parent.mkdir(parents=True)
    file.write_text("one")
    before = input_stamps(parameters)
    assert input_stamps(parameters) == before
    file.write_text("another")
    assert input_stamps(parameters) != before


def test_text_that_is_no_path_names_nothing():
    assert input_stamps({"label": ["", "x" * 5000, "a\0b", "~nobody_at_all/x"]}) == [""]


def test_series_are_found_in_nested_parameters():
    parameters = {"cohort": ["GEO:GSE1", {"source": "geo:GSE2"}], "samples": "geo.csv", "seed": 1}
    assert series_in(parameters) == ["GEO:GSE1", "geo:GSE2"]
