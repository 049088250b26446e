import numpy as np
import pandas as pd
import pytest
from fixtures.pages import Dial, dial_training, dialled

from compendium.errors import InputError
from compendium.stats.case_control import CaseControlStudy, compare_arms, share_significant

AGE = np.tile(np.linspace(25, 75, 30), 3)
GROUP = np.repeat(["control", "ill", "ill"], 30)
SCORE = 15 + AGE / 10 + np.repeat([0, 2, 0.5], 30) + np.random.default_rng(0).normal(0, 0.2, 90)


def study(settings=None, **sheet):
    cohort = dialled("trial", AGE + 3, SCORE, **({"age": AGE, "group": GROUP} | sheet))
    return CaseControlStudy(cohort, Dial(), dial_training(), **(settings or {}))


def test_cases_meet_controls_and_the_treated_meet_the_untreated():
    trial = study({"treated": "drug"}, treatment=np.repeat(["none", "none", "drug"], 30))
    tests = compare_arms({"trial": trial}, "variation_score")
    assert tests["difference"].to_dict() == pytest.approx(
        {"trial": 2, "trial, treated": -1.5}, abs=0.1
    )
    assert tests["holm"].min() == pytest.approx(2 * tests["p"].min(), abs=0)
    assert trial.above_training().to_dict() == pytest.approx(
        {"control": 0, "case": 2, "treated": 0.5}, abs=0.1
    )


def test_if_one_arm_lacks_ages_everyone_gets_the_predicted_age():
    undated = study(age=np.where(GROUP == "control", np.nan, AGE))
    assert not undated.dated and undated.sheet["age"].tolist() == pytest.approx(AGE + 3)
    assert undated.healthy["age"].equals(undated.healthy["predicted_age"])


def test_a_few_missing_ages_cost_only_those_samples():
    dated = study(age=[np.nan, *AGE[1:]])
    assert dated.dated and len(dated.sheet) == 89


def test_measuring_everyone_twice_gives_no_narrower_limits():
    def width(cohort):
        trial = CaseControlStudy(cohort, Dial(), dial_training())
        row = compare_arms({"trial": trial}, "variation_score").iloc[0]
        return row["high"] - row["low"]

    twice = {"age": np.tile(AGE, 2), "group": np.tile(GROUP, 2), "person": [*range(90)] * 2}
    repeated = dialled("trial", twice["age"], np.tile(SCORE, 2), **twice)
    assert width(repeated) == pytest.approx(width(study().cohort), rel=0.05)


def test_a_cohort_of_cases_alone_has_no_test():
    alone = study({"cases_only": True}, group="ill")
    assert compare_arms({"trial": alone}, "variation_score").empty


def test_an_error_names_the_comparison():
    with pytest.raises(InputError, match="trial: Only 2 controls"):
        compare_arms({"trial": study(group=["control"] * 2 + ["ill"] * 88)}, "variation_score")


def test_a_bend_with_age_fools_the_papers_test_and_seldom_the_robust_one():
    rng, shams = np.random.default_rng(0), []
    for _ in range(40):
        age = np.r_[rng.uniform(1, 70, 150), rng.uniform(55, 90, 50)]
        score = 22 - (age - 45) ** 2 / 400 + rng.normal(0, 0.5, 200)
        shams.append(pd.DataFrame({"age": age, "score": score, "case": np.arange(200) >= 150}))
    assert share_significant(shams, "score", "paper") > 0.9
    assert share_significant(shams, "score") < 0.15
    assert np.isnan(share_significant([shams[0].assign(case=False)], "score"))
