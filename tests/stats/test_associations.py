from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from compendium.errors import InputError
from compendium.stats.associations import associations
from compendium.stats.linear.regression import corrected
from compendium.stats.moderators import moderator_test
from compendium.stats.survival import cox_model

PEOPLE = pd.read_csv(Path(__file__).parents[1] / "reference/survival/people.csv", index_col=0)
SURVIVAL = {"time": "years", "event": "died"}


def test_every_row_is_that_of_its_own_test_and_all_are_corrected_together():
    scores = PEOPLE[["score", "cg2"]]
    table = associations(scores, PEOPLE, ["smoking", "bmi"], adjust="sex", **SURVIVAL)
    assert table["kind"].tolist() == ["group"] * 4 + ["amount"] * 2 + ["survival"] * 2
    groups = moderator_test(scores, PEOPLE, "smoking", adjust="sex")
    np.testing.assert_allclose(table["p"][:4], groups["p"])
    cox = cox_model(PEOPLE, ["cg2", "age", "sex"])
    last = table.iloc[-1]
    np.testing.assert_allclose(
        list(last[["estimate", "low", "high", "p", "hazards_p"]]),
        [
            *cox.table.loc["cg2", ["hazard_ratio", "low", "high", "p"]],
            cox.proportionality["p"]["cg2"],
        ],
        rtol=1e-5,
    )
    assert (last["samples"], last["events"]) == (cox.people, cox.deaths)
    np.testing.assert_allclose(table["p_adjusted"], corrected(table["p"].to_numpy()))


@pytest.mark.parametrize("sheet", [PEOPLE.drop(columns="age"), PEOPLE.assign(age=18)])
def test_without_a_spread_of_ages_the_means_are_compared(sheet):
    table = associations(PEOPLE["score"], sheet, "sex", **SURVIVAL)
    means = PEOPLE.groupby("sex")["score"].mean()
    assert table["estimate"][0] == pytest.approx(means["female"] - means["male"])
    assert table["p"].notna().all()


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({}, {"test": "smokin"}, "Did you mean 'smoking'"),
        ({"arm": ["a"] * 119 + ["b"]}, {"test": "arm"}, "Cannot test arm: .* b is a group of one"),
        ({"arm": "a"}, {"test": "arm"}, "Cannot test arm: it does not vary"),
        ({"arm": PEOPLE["sex"]}, {"test": "arm", "adjust": "sex"}, r"arm: .*other terms \(sex\)"),
        ({"bmi": np.nan}, {"test": "sex", "adjust": "bmi"}, "no sample has a value for bmi"),
        ({"died": 0}, SURVIVAL, "Cannot test died: .*Only 0 of the 120"),
        ({}, {"time": "years"}, "both a column of times and a column of events"),
    ],
)
def test_what_cannot_be_tested_is_named(change, options, message):
    with pytest.raises(InputError, match=message):
        associations(PEOPLE["score"], PEOPLE.assign(**change), **options)


def test_covariates_that_repeat_each_other_are_named_and_change_nothing():
    sheet = PEOPLE.assign(weight=3 * PEOPLE["bmi"])
    twice, once = (
        associations(sheet["score"], sheet, "sex", adjust=adjust, **SURVIVAL)
        for adjust in [["bmi", "weight"], ["bmi"]]
    )
    np.testing.assert_allclose(twice["p"], once["p"], rtol=1e-6)
    assert twice["note"].str.contains("bmi, weight are collinear").all()


def test_a_plate_on_which_nobody_died_does_not_stop_the_test():
    spared = PEOPLE.index[PEOPLE["died"] == 0][:4]
    sheet = PEOPLE.assign(plate=np.where(PEOPLE.index.isin(spared), 9, PEOPLE.index % 3))
    found = associations(sheet["score"], sheet, adjust="plate", **SURVIVAL)
    without = associations(sheet["score"].drop(spared), sheet, adjust="plate", **SURVIVAL)
    assert found["p"][0] == pytest.approx(without["p"][0], rel=1e-4)


def test_nhanes_gives_its_known_hazard_ratios(studies):
    sheet = pd.read_csv(studies / "nhanes_1999_2002.csv.gz")
    known = {"HorvathAge": 1.14, "HannumAge": 1.14, "PhenoAge": 1.24, "GrimAge2Mort": 1.54}
    follow = {"time": "permth_exm", "event": "mortstat", "time_unit": "months"}
    table = associations(sheet[list(known)], sheet, adjust="sex", **follow)
    np.testing.assert_allclose(table["estimate"] ** table["sd"], list(known.values()), atol=0.005)
