"""Storing a build's results, and telling when they have gone stale."""

import nbformat
import pytest
from nbformat import v4

from compendium.book.stale import stale_results
from compendium.book.stored import store


@pytest.fixture
def build(tmp_path):
    def build(error=4.0, verdict="agrees", sentence="It misses by 4.00 years.", name="errors"):
        about = {"data": ["GSE1"], "simulated": False}
        records = [
            {"store": about | {"name": name, "caption": "Errors", "table": f"a,b\nx,{error}\n"}},
            {"store": about | {"name": "answer", "caption": sentence}},
            {"store": about | {"name": "made_up", "caption": "No", "simulated": True}},
            {"claims": [{"id": "error", "value": error, "verdict": verdict, "data": "other"}]},
        ]
        shown = [v4.new_output("display_data", metadata={"compendium": one}) for one in records]
        cell = v4.new_code_cell(outputs=shown, metadata={"tags": ["injected-parameters"]})
        (tmp_path / "notebooks").mkdir(exist_ok=True)
        nbformat.write(v4.new_notebook(cells=[cell]), tmp_path / "notebooks/weighting.ipynb")
        return tmp_path

    store(build(), tmp_path / "stored")
    return build


def test_storing_replaces_a_chapters_results_and_keeps_nothing_simulated(build, tmp_path):
    store(build(name="misses"), tmp_path / "stored")
    names = sorted(path.name for path in tmp_path.glob("stored/weighting/*"))
    assert names == ["answer.json", "claims.csv", "misses.csv", "misses.json"]


def test_a_change_in_the_last_digit_is_not_stale(build, tmp_path):
    fresh = build(error=4.01, sentence="It misses by 4.01 years.")
    assert stale_results(fresh, tmp_path / "stored") == []


def test_each_changed_number_verdict_and_sentence_is_named(build, tmp_path):
    fresh = build(error=7.5, verdict="differs", sentence="It misses by 7.5 years.")
    assert stale_results(fresh, tmp_path / "stored") == [
        "weighting/answer.json: the text was It misses by 4.00 years., and is now "
        "It misses by 7.5 years.",
        "weighting/claims.csv: error was 4 (agrees), and is now 7.5 (differs)",
        "weighting/errors.csv: row 1 was x | 4.0, and is now x | 7.5",
    ]
