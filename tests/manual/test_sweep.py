import re

import pandas as pd
import pytest


def test_the_default_repeats_the_first_run_and_another_value_does_not(folder, follow):
    printed = re.findall(r"(\d+) CpGs: median error ([\d.]+)", follow("docs/howto/sweep.md"))
    errors = {int(sites): float(error) for sites, error in printed}
    first = pd.read_csv(folder / "first/claims.csv", index_col=["chapter", "id"])["value"]
    assert errors[27] == pytest.approx(first["kde_construction", "training_error"], abs=0.051)
    assert errors[3] != errors[27] and 1 < errors[3] < 10
