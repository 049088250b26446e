from dataclasses import replace

import numpy as np
import pytest
from fixtures.pages import Dial, dial_training, dialled

from compendium import read_cohort
from compendium.errors import InputError
from compendium.stats.mortality import SurvivalStudy, hazard_per_sd


@pytest.fixture
def people():
    """Each year of delta age, whose SD is 5, raises the hazard by 6 %. The score does nothing."""
    rng = np.random.default_rng(0)
    age, delta = rng.uniform(50, 75, 1500), rng.normal(0, 5, 1500)
    years = rng.exponential(10 / (1.06**delta * 1.05 ** (age - 60)))
    sheet = {"age": age, "years": years.clip(max=15), "died": 1 * (years < 15)}
    sheet["clinic"] = rng.choice([1, 2, 3, np.nan], 1500)
    return dialled("people", (age + delta).clip(max=100), rng.normal(20, 1, 1500), **sheet)


def test_the_filters_leave_the_papers_numbers_of_a_stand_in():
    study = SurvivalStudy(read_cohort("simulated:lbc1921"))
    assert (len(study.given), len(study.cohort), len(study.sheet)) == (397, 394, 374)
    assert study.basic == ["age", "sex"] and study.measures == ["age"]


def test_the_models_recover_a_planted_hazard(people):
    study = SurvivalStudy(people, further=["clinic"], categorical=["clinic"])
    study.add_clock(Dial(), dial_training())
    table = study.models()
    assert study.basic == ["age"] and study.sheet["clinic"].dtype == "category"
    assert table.loc["delta_age"].index.tolist() == ["basic", "mutual", "full"]
    truth = np.repeat([1.06, 1], 3)
    assert ((table["coef"] - np.log(truth)).abs() < 3 * table["se"]).all()
    assert table.loc["delta_age", "lost"].tolist() == [0, 0, study.sheet["clinic"].isna().sum()]


def test_a_scan_keeps_the_age_related_cpgs_unless_there_is_no_clock(people):
    study = SurvivalStudy(replace(people, betas=people.betas.assign(cg3=people.betas["cg2"] ** 2)))
    assert len(study.scan(2)) == 3 and study.scan()["r_with_age"].isna().all()
    study.add_clock(Dial(), dial_training())
    scan = study.scan(2)
    assert scan["in_clock"].to_dict() == {"cg1": True, "cg2": False}
    assert scan.loc["cg1", "q"] == pytest.approx(2 * scan.loc["cg1", "p"], abs=0)
    assert len(study.scan(None)) == 3


def test_a_hazard_per_sd_is_the_same_in_any_unit(people):
    sheet = people.samples.assign(clock=100 * people.betas["cg1"], fraction=people.betas["cg1"])
    in_years, as_fraction = (hazard_per_sd(sheet, name, ["age"]) for name in ["clock", "fraction"])
    assert in_years["low"] < 1.06**5 < in_years["high"]
    assert as_fraction["hazard_ratio"] == pytest.approx(in_years["hazard_ratio"])


@pytest.mark.parametrize(
    ("changes", "settings", "message"),
    [
        ({"died": 0}, {}, "no deaths among its 1,500"),
        ({"age": np.nan}, {}, "nobody with both"),
        ({}, {"time_column": "months"}, "Unknown `time_column` 'months'"),
        ({}, {"further": ["clinik"]}, "Did you mean 'clinic'"),
    ],
)
def test_a_sheet_that_cannot_be_analysed_is_refused(people, changes, settings, message):
    with pytest.raises(InputError, match=message):
        SurvivalStudy(replace(people, samples=people.samples.assign(**changes)), **settings)
