import re

import numpy as np
import pandas as pd
import pytest

from compendium import load_clock

PUBLISHED = ["horvath", "grimage2", "dunedinpace"]


@pytest.fixture
def study(blood, tmp_path):
    """Real bloods at their 71 CpGs, with simulated values at those of the published clocks."""
    people, rng = blood.subset(blood.betas.index[:40]), np.random.default_rng(0)
    usual = pd.concat(load_clock(name).reference for name in PUBLISHED)
    usual = usual[~usual.index.duplicated() & ~usual.index.isin(load_clock("blood").sites_)]
    noisy = (usual.to_numpy() + rng.normal(0, 0.02, (len(people), len(usual)))).clip(0.01, 0.99)
    betas = people.betas.join(pd.DataFrame(noisy, people.betas.index, usual.index)).round(3)
    sheet = people.samples[["age"]].assign(sex=rng.choice(["female", "male"], len(people)))
    betas.T.to_csv(tmp_path / "betas.csv")
    sheet[::-1].to_csv(tmp_path / "sheet.csv")
    return betas, sheet


def test_the_page_gives_the_right_ages(study, follow, tmp_path):
    betas, sheet = study
    printed = follow("docs/howto/ages.md")
    ages, clocks, adults, from_python = (
        pd.read_csv(tmp_path / f"{name}.csv", index_col="sample")
        for name in ["ages", "clocks", "adults", "clocks_from_python"]
    )

    np.testing.assert_allclose(ages["age"], sheet["age"], rtol=1e-5)
    assert ages["delta_age"].abs().median() < 4
    assert ages["age"].between(ages["age_low"], ages["age_high"]).mean() > 0.75

    assert re.search(r"^dunedinpace .* 40 +runs", printed, re.M)
    assert re.search(r"^pedbe .* cannot run", printed, re.M)
    np.testing.assert_allclose(clocks["blood"], ages["predicted_age"], rtol=1e-5)
    for name in PUBLISHED:
        expected = load_clock(name).predict(betas.join(sheet))
        assert np.isfinite(expected).all()
        np.testing.assert_allclose(clocks[name], expected, rtol=1e-4)
        np.testing.assert_allclose(from_python[name], expected, rtol=1e-4)

    assert (adults["age_high"] > ages["age_high"]).all()
    clear = (sheet["age"] - 18).abs() > 5
    assert ((adults["p_older_than_18"] > 0.5) == (sheet["age"] > 18))[clear].all()
    assert float(re.search(r"R²: (\S+)", printed)[1]) > 0.9
