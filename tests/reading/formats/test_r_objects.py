import pytest

from compendium import read_cohort


@pytest.mark.parametrize(
    "name", ["matrix", "samples_in_rows", "ascii", "data_frame", "tibble", "data_table"]
)
def test_a_table_with_its_sheet(name, objects, as_written):
    cohort = read_cohort(objects / f"{name}.rds", objects / "people.rds")
    as_written(cohort, with_people=True)
    assert cohort.samples["seen"]["S2"] == "2020-02-01"


@pytest.mark.parametrize("name", ["experiment", "expression_set", "ratio_set", "methyl_set"])
def test_a_container_brings_its_samples(name, objects, as_written):
    as_written(read_cohort(objects / f"{name}.rds"), with_people=True)
    as_written(read_cohort(objects / "matrix.rds", objects / f"{name}.rds"), with_people=True)


def test_a_workspace_may_hold_functions_and_models(objects, as_written):
    path = objects / "workspace.RData"
    as_written(cohort := read_cohort(path, path), with_people=True)
    assert "Read betas of workspace.RData." in cohort.notes


def test_several_matrices_need_a_choice(objects, as_written, refusal):
    path = objects / "two_matrices.rda"
    assert "betas, raw. Choose with --part" in refusal(path)
    as_written(read_cohort(path, part="raw"), with_people=False, share=0.5)
    path = objects / "list.rds"
    as_written(read_cohort(path, path, part="beta"), with_people=True)


def test_raw_channels_and_cut_off_files_are_refused(objects, write, refusal):
    assert "RGChannelSet" in refusal(objects / "channels.rds")
    assert "is cut off" in refusal(write((objects / "ascii.rds").read_bytes()[:100]))
    assert "is cut off" in refusal(write((objects / "matrix.rds").read_bytes()[:100]))
