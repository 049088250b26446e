import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import settings

from compendium.cli import main
from compendium.cohorts.embedded import read_embedded
from compendium.wheels import embedded_folder

pytest_plugins = ["fixtures.browser", "fixtures.files", "fixtures.geo"]

settings.register_profile("quick", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def isolated(tmp_path_factory):
    """Keep tests away from the user's cache, and from GEO."""
    with pytest.MonkeyPatch.context() as patch:
        # The wheels never change, so one download serves every test.
        patch.setenv("COMPENDIUM_EMBEDDED", str(embedded_folder()))
        patch.setenv("COMPENDIUM_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("COMPENDIUM_GEO", str(tmp_path_factory.mktemp("empty_mirror")))
        yield


@pytest.fixture(scope="session")
def studies():
    """The folder of real studies, which is not part of the repository."""
    folder = Path(os.environ.get("COMPENDIUM_STUDIES", Path(__file__).parents[2] / "shared/data"))
    if not folder.is_dir():
        pytest.skip("the real studies are absent; set COMPENDIUM_STUDIES to their folder")
    return folder


@pytest.fixture(scope="session")
def blood():
    return read_embedded("blood")


@pytest.fixture
def planted():
    """Simulated betas and ages: 12 CpGs follow age, and the 28 after them are noise."""
    rng = np.random.default_rng(0)
    age = rng.uniform(0, 95, 400)
    rates = np.r_[rng.choice([-1, 1], 12) * rng.uniform(0.4, 0.7, 12), np.zeros(28)]
    values = 0.5 + np.outer(age / 100 - 0.5, rates) + rng.normal(0, 0.02, (400, 40))
    ids = [f"S{number}" for number in range(400)]
    betas = pd.DataFrame(values, ids, [f"cg9{number:07}" for number in range(40)])
    return betas, pd.Series(age, ids, name="age")


@pytest.fixture(scope="session")
def r_samples():
    """Three simulated CpGs and ages, and R's answers for them."""
    table = pd.read_csv(Path(__file__).parent / "reference/wkde_samples.csv")
    return table[["rising", "falling", "heavy"]], table


@pytest.fixture
def command(monkeypatch, capsys, tmp_path):
    """Run the command line in a scratch folder; give its exit code, stdout and stderr."""

    def run(*words):
        monkeypatch.setattr("sys.argv", ["compendium", *map(str, words)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    monkeypatch.chdir(tmp_path)
    return run
