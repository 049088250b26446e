import pandas as pd
import pytest

from compendium import read_cohort


@pytest.fixture
def sheet(clean, write):
    """Give the samples of the clean betas, joined to a sheet of this text."""
    return lambda text, **options: read_cohort(clean, write(text, "s.csv"), **options).samples


@pytest.fixture
def with_column(clean, write):
    """Give the cohort of as many clean samples as a sheet's one column has cells."""

    def with_column(name, cells, **options):
        table = pd.DataFrame({name: cells}, clean.index[: len(cells)].rename("id"))
        return read_cohort(clean[: len(cells)], write(table.to_csv(), "s.csv"), **options)

    return with_column
