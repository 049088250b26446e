import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lifelines import CoxPHFitter
from lifelines.datasets import load_rossi

from compendium.errors import InputError
from compendium.stats.cox.data import cox_data
from compendium.stats.follow_up import follow_up
from compendium.stats.survival import cox_model, cox_scan, extremes

SITES = ["cg1", "cg2", "cg3"]


def from_r(name):
    return pd.read_csv(Path(__file__).parents[1] / f"reference/survival/{name}.csv", index_col=0)


def lifelines_fit(beta, sheet):
    """Fit one CpG from lifelines' own start, with its stopping rule made strict."""
    frame = sheet[["years", "died", "age"]].assign(cpg=100 * beta, male=sheet["sex"] == "male")
    strict = {"precision": 1e-12, "r_precision": 1e-16}
    fit = CoxPHFitter().fit(frame.dropna(), "years", "died", fit_options=strict)
    return fit.summary.loc["cpg", ["coef", "se(coef)", "p"]].to_numpy(float)


@pytest.fixture
def people():
    return from_r("people")


def test_model_and_hazards_check_equal_r(people):
    fit = cox_model(people, ["age", "sex", "smoking", "bmi"])
    np.testing.assert_allclose(fit.table, from_r("cox"), rtol=1e-6)
    np.testing.assert_allclose(fit.proportionality, from_r("zph"), rtol=1e-6)
    assert list(fit.table.index) == [
        "age",
        "sex: female",
        "smoking: current",
        "smoking: former",
        "bmi",
    ]
    assert list(fit.proportionality.index) == list(from_r("zph").index)
    assert (fit.people, fit.lost, fit.deaths) == (111, 9, people.dropna(subset="bmi")["died"].sum())


def test_hazards_check_equals_r_on_the_rossi_data():
    sheet = follow_up(load_rossi(), "week", "arrest", skip_years=0)
    p = cox_model(sheet, ["fin", "age", "prio"]).proportionality["p"]
    np.testing.assert_allclose(p, [0.800524, 0.011902, 0.471392, 0.067665], atol=1e-6)


def test_a_cohort_with_almost_no_survivors_raises_no_warning(people):
    survivors = people.index[people["sex"] == "female"][:7]
    fit = cox_model(people.assign(died=~people.index.isin(survivors)), ["age", "sex"])
    assert fit.deaths == 113


def test_scan_equals_r_with_ties_and_gaps(people):
    scan = cox_scan(people[SITES], people)
    np.testing.assert_allclose(scan.iloc[:, :6], from_r("scan"), rtol=1e-6)
    assert scan["people"].tolist() == [120, 95, 120]


@settings(max_examples=8)
@given(st.integers(0, 1000), st.sampled_from([1, 5, 10]))
def test_scan_equals_lifelines_whatever_the_ties_gaps_and_order(seed, tie):
    rng, sheet = np.random.default_rng(seed), from_r("people")
    sheet["years"] = (sheet["years"] + rng.random(120)) // (tie / 5)
    betas = sheet[SITES].mask(rng.random((120, 3)) < 0.2).sample(frac=1, random_state=seed)
    found = cox_scan(betas, sheet).loc["cg2", ["coef", "se", "p"]].to_numpy(float)
    np.testing.assert_allclose(found, lifelines_fit(betas["cg2"], sheet), atol=1e-6, rtol=0)


def test_scan_equals_lifelines_on_real_leukaemia(studies):
    betas = pd.read_csv(studies / "tcga_laml/betas.csv.gz", index_col=0).T
    samples = pd.read_csv(studies / "tcga_laml/samples.csv", index_col=0)
    sheet = follow_up(samples, "days", unit="days", skip_years=0)
    scan = cox_scan(betas, sheet).sort_values("p")
    assert len(sheet) == 180
    assert scan["p"].notna().all()
    for site, row in scan[::130].iterrows():
        found = row[["coef", "se", "p"]].to_numpy(float)
        np.testing.assert_allclose(found, lifelines_fit(betas[site], sheet), atol=1e-6, rtol=0)


def test_scan_survives_an_outlier_that_makes_newton_overshoot(people):
    first = people[people["died"] == 1]["years"].idxmin()
    spiked = (people["cg1"] / 50).mask(people.index == first, 0.95)
    scan = cox_scan(spiked.to_frame(), people)
    expected = cox_model(people.assign(cpg=100 * spiked), ["cpg", "age", "sex"]).table
    np.testing.assert_allclose(scan.iloc[0, :6].astype(float), expected.loc["cpg"], atol=1e-6)


def test_a_cpg_without_an_estimate_gets_a_note_and_spoils_no_other(people):
    odd = people[SITES].assign(
        constant=0.3,
        empty=np.nan,
        separating=people["died"] * 0.5,
        as_age=people["age"] / 100,
        survivors=people["cg1"].where(people["died"] == 0),
    )
    scan = cox_scan(odd, people)
    assert scan["p"].notna().tolist() == [True] * 3 + [False] * 5
    assert scan.loc["survivors", "note"] == "fewer than 5 deaths"
    assert scan.loc["separating", "note"].startswith("no finite estimate")
    pd.testing.assert_frame_equal(scan[:3], cox_scan(people[SITES], people))


def test_scan_needs_no_covariates(people):
    expected = cox_model(people.assign(cg1=100 * people["cg1"]), ["cg1"]).table
    np.testing.assert_allclose(cox_scan(people[["cg1"]], people, []).iloc[:, :6], expected, 1e-6)


def test_scan_never_copies_the_array(people):
    betas = pd.DataFrame(np.random.default_rng(0).random((120, 30_000)), people.index)
    tracemalloc.start()
    scan = cox_scan(betas, people)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < betas.to_numpy().nbytes
    assert (scan["p"] < 0.05).mean() == pytest.approx(0.05, abs=0.01)


def test_people_without_betas_are_named(people):
    with pytest.raises(InputError, match="no betas: 120"):
        cox_scan(people[SITES][:-1], people)


def test_a_covariate_that_orders_the_deaths_is_refused(people):
    with pytest.raises(InputError, match="age, oracle has no finite estimate"):
        cox_model(people.assign(oracle=people["years"]), ["age", "oracle"])


def test_extremes_take_a_share_at_each_end():
    values = pd.Series([*range(100), np.nan], name="score")
    assert extremes(values).value_counts().to_dict() == {"lowest 10 %": 10, "highest 10 %": 10}
    assert len(extremes(values, 0.25)) == 50
    assert extremes(pd.Series([0] + [1] * 30)).value_counts().tolist() == [30, 1]
    with pytest.raises(InputError, match="score does not vary"):
        extremes(values * 0)
    with pytest.raises(InputError, match="not 10"):
        extremes(values, 10)


def test_scan_takes_nullable_numbers_but_not_percentages_or_repeated_ids(people):
    betas = people[SITES]
    pd.testing.assert_frame_equal(cox_scan(betas.convert_dtypes(), people), cox_scan(betas, people))
    with pytest.raises(InputError, match="fractions from 0 to 1"):
        cox_scan(100 * betas, people)
    with pytest.raises(InputError, match=r"occur twice: 1\."):
        cox_scan(pd.concat([betas, betas[:1]]), people)


def test_clustered_errors_are_rs_with_a_small_allowance(people):
    expected = pd.read_csv(Path(__file__).parents[1] / "reference/robust_cox.csv", index_col=0)
    fit = cox_model(people.assign(pair=np.arange(120) // 2), ["age", "score"])
    np.testing.assert_allclose(fit.table["coef"], expected["coef"], rtol=1e-6)
    assert (fit.table["se"] / expected["se"]).between(1, 1.06).all()
    assert fit.notes == ("samples that share a pair are treated as a cluster",)

    data = cox_data(people.assign(pair=np.arange(120) // 2), ["age", "score"])
    model = data.x[None], (expected["coef"].to_numpy() * data.spread)[None], data.everyone
    shifts = np.linalg.solve(data.risks.derivatives(*model)[2], data.risks.residuals(*model)[0])
    by_pair = pd.DataFrame(shifts[0].T / data.spread).groupby(data.design.clusters["pair"]).sum()
    np.testing.assert_allclose(np.sqrt((by_pair**2).sum()), expected["se"], rtol=1e-6)


def test_a_clustered_scan_equals_the_clustered_model(people):
    people["batch"] = np.arange(120) % 8
    scan = cox_scan(people[SITES].assign(constant=0.5), people, cluster="batch")
    model = cox_model(
        people.assign(cpg=100 * people["cg2"]), ["cpg", "age", "sex"], cluster="batch"
    )
    np.testing.assert_allclose(scan.iloc[1, :6].astype(float), model.table.loc["cpg"], rtol=1e-5)


def test_a_term_that_rests_on_one_batch_gets_no_p_value(people):
    people = people.assign(batch=np.arange(120) % 8, treated=np.arange(120) % 8 == 0)
    fit = cox_model(people, ["treated", "age"], cluster="batch")
    assert fit.table["p"].isna().tolist() == [True, False]
    assert fit.notes == ("treated: true rests on a single batch",)


def test_a_bent_clock_does_not_stand_in_for_a_bent_hazard():
    rng = np.random.default_rng(0)
    age = rng.uniform(30, 90, 1000)
    bend = (age - 60).clip(0) ** 2
    death = rng.exponential(20 / np.exp(0.004 * bend))
    sheet = pd.DataFrame({"age": age, "years": death.clip(max=15), "died": death < 15})
    sheet["clock"] = age - 0.01 * bend + rng.normal(0, 2, 1000)
    assert cox_model(sheet, ["clock", "age"], method="paper").table.loc["clock", "p"] < 1e-4
    table = cox_model(sheet, ["clock", "age"]).table
    assert table.loc["clock", "p"] > 0.05 and "age: bend 3" in table.index
    scan = cox_scan(sheet[["clock"]] / 100, sheet, ["age"])
    assert scan.loc["clock", "p"] == pytest.approx(table.loc["clock", "p"], rel=1e-4)


def test_only_the_cpgs_that_bend_with_age_get_its_curve():
    rng = np.random.default_rng(0)
    age = rng.uniform(30, 90, 400)
    death = rng.exponential(20 / np.exp(0.05 * (age - 60)))
    sheet = pd.DataFrame({"age": age, "years": death.clip(max=15), "died": death < 15})
    percent = pd.DataFrame({"straight": age, "bent": age - 0.01 * (age - 60).clip(0) ** 2}) / 2
    percent += rng.normal(0, 1, percent.shape)
    scan = cox_scan(percent / 100, sheet, ["age"])
    for name, rows in {"straight": 2, "bent": 6}.items():
        table = cox_model(sheet.join(percent), [name, "age"]).table
        assert len(table) == rows
        assert scan.loc[name, "p"] == pytest.approx(table.loc[name, "p"], rel=1e-4)
