"""Following a page of the manual as a reader would. Each page's test says what must come of it."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from compendium.files import SOURCES

SHELLS = {"sh": ["bash", "-euc"], "python": [sys.executable, "-c"]}


@pytest.fixture
def folder(blood, tmp_path):
    """Holds betas.csv and sheet.csv: real values and ages, with made-up labels of no effect."""
    some, rng = blood.subset(blood.betas.index[:300]), np.random.default_rng(0)
    some.betas.T.to_csv(tmp_path / "betas.csv")
    some.samples.assign(
        sex=rng.choice(["female", "male"], 300),
        study=np.repeat(["A", "B", "C"], 100),
        group=rng.choice(["control", "case"], 300),
        exposure=rng.lognormal(size=300),
        family=np.arange(300) // 3,
    ).to_csv(tmp_path / "sheet.csv")
    return tmp_path


@pytest.fixture
def follow(tmp_path):
    """Run a page's sh blocks and then its python blocks, and return all that they print."""

    def run(page):
        text = (SOURCES / page).read_text("utf-8")
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        printed = []
        for kind, shell in SHELLS.items():
            if blocks := re.findall(rf"^```{kind}\n(.*?)^```$", text, re.M | re.S):
                done = subprocess.run(
                    [*shell, "".join(blocks)],
                    cwd=tmp_path,
                    env=os.environ | {"PATH": path, "MPLBACKEND": "Agg"},
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                    encoding="utf-8",
                )
                assert done.returncode == 0, done.stdout
                printed.append(done.stdout)
        assert printed, f"{page} has no block to run"
        return "".join(printed)

    return run
