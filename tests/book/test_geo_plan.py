"""Every chapter of the geo plan, on a small simulated mirror with planted effects."""

import pandas as pd
import pytest
from fixtures.geo_plan import AGE_SITES, write_mirror

from compendium.book.execute import execute
from compendium.book.outputs import records
from compendium.book.plans import read_plan

PLAN = read_plan("geo")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Run a chapter with the plan's parameters, and return the notebook."""
    root = tmp_path_factory.mktemp("geo")
    write_mirror(root / "mirror")
    environment = {"COMPENDIUM_GEO": str(root / "mirror"), "COMPENDIUM_CACHE": str(root / "cache")}
    return lambda chapter, **changes: execute(chapter, PLAN[chapter] | changes, environment)


def claims(notebook):
    return pd.Series({row["id"]: row["value"] for row in records(notebook, "claims")[0]})


def test_the_planted_age_cpgs_are_found(run):
    assert claims(run("kde_construction"))["sites_above_07"] == len(AGE_SITES)


def test_the_weighted_clock_tells_the_ages_of_other_studies(run):
    found = claims(run("weighting", n_splits=2, n_seeds=2))
    assert found["weighted_small_validation_r2"] > 0.9


def test_the_sex_of_the_headers_reaches_the_variation_chapter(run):
    found = claims(run("variation_score", n_splits=2))
    assert found["sex_delta_age"] < 0.01 < found["sex_variation_score"]


def test_all_nine_published_clocks_give_ages(run):
    found = claims(run("benchmarking", n_splits=2))
    assert (found["published_clocks"], found["studies"]) == (9, 11)


def test_the_planted_shifts_of_cell_types_are_found(run):
    found = claims(run("purified_cells"))
    assert (found["dated_samples"], found["paired_samples"]) == (30, 42)
    assert found[["b_relative", "b_paired"]].eq(1).all()
    assert found[["cd8_relative", "cd4_paired", "cd8_paired"]].eq(-1).all()


def test_a_panel_cut_from_the_arrays_tells_age(run):
    assert claims(run("pyrosequencing"))["validation_r2"] > 0.9


def test_the_planted_diseases_are_found_and_no_other(run):
    found = claims(run("disease_variation"))
    assert len(found) == 10
    assert found.drop("GSE41169").lt(0.001).all() and found["GSE41169"] > 0.001


def test_the_planted_sex_effect_is_found(run):
    # One probe in seven is on X or Y here, so ranking them too would distort the planted effect.
    found = claims(run("epm_universal", sex_probes=False))
    assert (found["training_samples"], found["validation_samples"]) == (95, 200)
    assert found["sex_series"] == 4 and found["pacemaker_sex"] == 1
    assert found["pacemaker_pc2"] == 0 and found["pacemaker_r2"] > 0.9


def test_the_planted_exposure_is_found(run):
    found = claims(run("pbb_moderators"))
    assert found["samples"] == 80 and found["pacemaker_p"] < 1e-6


def test_the_joint_clock_answers_from_the_series(run):
    answers = [
        record for record in records(run("joint_clock"), "store") if record["name"] == "answer"
    ]
    assert "GSE103657" in answers[0]["data"][0]
