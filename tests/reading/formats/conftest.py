from pathlib import Path

import numpy as np
import pytest


@pytest.fixture
def objects():
    """The folder of files that R and anndata wrote."""
    return Path(__file__).parents[2] / "reference/objects"


@pytest.fixture
def as_written():
    """Assert that a cohort holds what the scripts in `objects` wrote, at this `share` of it."""

    def as_written(cohort, with_people, share=1):
        betas = np.arange(1, 13).reshape(3, 4) / 16 * share
        betas[2, 1] = np.nan
        np.testing.assert_allclose(cohort.betas, betas)
        assert list(cohort.betas.index) == ["S1", "S2", "S3"]
        assert list(cohort.betas) == [f"cg{number:08}" for number in range(1, 5)]
        if with_people:
            assert cohort.age.dropna().to_dict() == {"S1": 30, "S3": 50}
            assert cohort.samples["sex"].dropna().to_dict() == {"S1": "male", "S2": "female"}
            assert cohort.samples["town"].dropna().to_dict() == {"S1": "Köln", "S3": "Oslo"}

    return as_written
