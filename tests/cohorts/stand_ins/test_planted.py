"""Each stand-in's effect is found by the chapter's own analysis, and its null arm stays null."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from compendium.cohorts.stand_ins import read_stand_in
from compendium.cohorts.stand_ins.cells import SHIFTS, cells_stand_in
from compendium.cohorts.stand_ins.disease import disease_stand_in
from compendium.cohorts.stand_ins.survival import (
    PER_PERCENT,
    PER_YEAR_OF_SCATTER,
    PLANTED_SITE,
    survival_stand_in,
)
from compendium.cohorts.training import drop_incomplete, unrelated
from compendium.errors import InputError
from compendium.models.wkde.clock import WKDEClock
from compendium.stats.disease import compare_cases
from compendium.stats.follow_up import follow_up
from compendium.stats.groups import rank_sum, signed_rank
from compendium.stats.survival import cox_model, cox_scan


@pytest.fixture(scope="module")
def scored(blood):
    training = unrelated(blood, [], 1029)
    clock = WKDEClock(generations=30).fit(training.betas, training.age)
    return lambda cohort: cohort.samples.join(clock.predict_table(cohort.betas))


def assert_nominal(p):
    assert stats.binomtest(int((np.array(p) < 0.05).sum()), len(p), 0.05).pvalue > 0.01
    assert stats.kstest(p, "uniform").pvalue > 0.01


def compare(sheet, column):
    return compare_cases(sheet[column], sheet["age"], sheet["group"] == "case")


@pytest.mark.parametrize("name", ["cells", "paired_cells", "treated", "cases_only", "lbc1936_null"])
def test_stand_ins_are_labelled_and_repeatable(name):
    cohort = read_stand_in(name)
    assert cohort.simulated
    assert cohort.name.startswith("Made-up")
    assert cohort.betas.equals(read_stand_in(name).betas)


def test_an_unknown_name_lists_the_known():
    with pytest.raises(InputError, match="Did you mean 'scattered'"):
        read_stand_in("scatter")


def test_no_clock_trains_on_the_donors(blood):
    assert len(unrelated(blood, [read_stand_in("scattered")], None)) == len(blood) - 120


def test_scatter_raises_the_score_and_a_shift_raises_the_age(scored):
    scattered = compare(scored(read_stand_in("scattered")), "variation_score")
    assert scattered["low"] > 0
    assert scattered["auc"] > 0.8
    assert compare(scored(read_stand_in("shifted")), "predicted_age")["low"] > 0
    many = scored(disease_stand_in("shift", shift=10, cases=1000, controls=1000))
    assert compare(many, "predicted_age")["difference"] == pytest.approx(10, abs=2)


def test_treatment_lowers_the_score(scored):
    sheet = scored(read_stand_in("treated")).dropna(subset="treatment")
    treated = sheet["treatment"] == "treated"
    assert compare_cases(sheet["variation_score"], sheet["predicted_age"], treated)["high"] < 0


def test_the_null_disease_stays_null(scored):
    sheets = (scored(disease_stand_in("null", seed=seed)) for seed in range(100))
    assert_nominal([compare(sheet, "variation_score")["p"] for sheet in sheets])


def test_shifted_cell_types_are_found_and_the_others_stay_null(scored):
    shifts, paired_p, unpaired_p = [], [], []
    for seed in range(60):
        sheet = scored(cells_stand_in("paired", paired=True, seed=seed))
        ages = sheet.pivot(index="donor", columns="cell_type", values="predicted_age")
        shifts.append(ages.sub(ages["whole blood"], axis=0).mean())
        paired_p.append(signed_rank(ages["NK"] - ages["whole blood"]).pvalue)
        sheet = scored(cells_stand_in("sorted", paired=False, seed=seed))
        delta = (sheet["predicted_age"] - sheet["age"]).groupby(sheet["cell_type"])
        shifts.append(delta.mean() - delta.mean()["NK"])
        unpaired_p.append(rank_sum(delta.get_group("NK"), delta.get_group("monocyte")).pvalue)
    for found in (shifts[::2], shifts[1::2]):
        assert pd.DataFrame(found).mean()[list(SHIFTS)].to_dict() == pytest.approx(SHIFTS, abs=2.5)
    assert_nominal(paired_p)
    assert_nominal(unpaired_p)


@pytest.mark.parametrize(
    ("name", "people", "deaths", "age", "sd"),
    [("lbc1921", 374, 367, 79.11, 0.59), ("lbc1936", 721, 285, 69.56, 0.84)],
)
def test_survival_has_the_published_shape_and_the_planted_hazards(
    scored, name, people, deaths, age, sd
):
    cohort = drop_incomplete(read_stand_in(name))
    sheet = follow_up(scored(cohort))
    assert (len(sheet), sheet["died"].sum()) == (people, deaths)
    assert [sheet["age"].mean(), sheet["age"].std()] == pytest.approx([age, sd], abs=0.1)
    assert cox_scan(cohort.betas, sheet)["p"].idxmin() == PLANTED_SITE
    assert cox_model(sheet, ["variation_score", "age", "sex"]).table["low"].iloc[0] > 1
    sheet = sheet.assign(site=100 * cohort.betas[PLANTED_SITE])
    fit = cox_model(sheet, ["site", "true_scatter", "age", "sex", "smoking"]).table[:2]
    assert (abs(fit["coef"] - np.log([PER_PERCENT, PER_YEAR_OF_SCATTER])) < 3 * fit["se"]).all()


def test_the_null_survival_cohort_stays_null(scored):
    p = []
    for seed in range(100):
        cohort = survival_stand_in("null", born=1921, planted=False, seed=seed)
        sheet = follow_up(scored(cohort))
        tested = cohort.betas[[PLANTED_SITE]].assign(score=sheet["variation_score"] / 100)
        p.append(cox_scan(tested, sheet)["p"])
    for column in np.transpose(p):
        assert_nominal(column)
