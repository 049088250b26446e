import h5py
import numpy as np
import pytest

from compendium import read_cohort


@pytest.mark.parametrize("name", ["dense", "sparse"])
def test_either_way_round(name, objects, as_written):
    as_written(read_cohort(objects / f"{name}.h5ad"), with_people=True)
    as_written(read_cohort(objects / "matrix.rds", objects / f"{name}.h5ad"), with_people=True)


def test_a_layer_is_chosen(objects, as_written, refusal):
    as_written(read_cohort(objects / "dense.h5ad", part="raw"), with_people=True, share=0.5)
    assert "raw" in refusal(objects / "dense.h5ad", part="noob")


def test_other_hdf5_files_and_cut_off_ones_are_refused(objects, write, refusal, tmp_path):
    with h5py.File(tmp_path / "other.h5", "w") as store:
        store["betas"] = np.ones((2, 2))
    assert "not one of AnnData" in refusal(tmp_path / "other.h5")
    assert "cut off" in refusal(write((objects / "dense.h5ad").read_bytes()[:5000]))
