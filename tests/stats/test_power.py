import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import ElasticNet

from compendium import InputError
from compendium.cohorts.traits import draw_sites, simulate
from compendium.stats.moderators import moderator_test
from compendium.stats.power import (
    detection_rate,
    fit_both,
    make_grid,
    p_values,
    power_of,
    rows_for,
    run_grid,
)

SITES = draw_sites()


def test_the_default_grid_is_the_papers():
    cells = make_grid().value_counts()
    assert (len(cells), cells.sum()) == (30, 1500)
    assert (len(cells[0.995]), len(cells[1.0])) == (10, 5)


def test_both_models_match_the_libraries_that_the_authors_used():
    people = simulate(SITES, carrier_q=0.997, health_sd=0.002)
    betas, (states, ages) = people.betas.astype(float), fit_both(people)[0].T
    stored = json.loads((Path(__file__).parents[1] / "reference/pacemaker.json").read_text())
    assert_allclose(states[::20], stored["simulated states"], atol=0.01)
    net = ElasticNet(1, l1_ratio=0.75, selection="random", max_iter=100, random_state=1)
    assert_allclose(ages, net.fit(betas[:250], people.age[:250]).predict(betas), atol=0.01)


@pytest.mark.parametrize("health_sd", [0, 0.002])
@pytest.mark.parametrize("first", [0, 250])
def test_p_values_are_those_of_the_moderator_test(health_sd, first):
    people = simulate(SITES, carrier_q=0.997, health_sd=health_sd)
    scores, _ = fit_both(people)
    sheet = pd.DataFrame({"age": people.age, "carrier": people.carrier, "health": people.health})
    table = moderator_test(
        pd.DataFrame(scores)[first:], sheet, ["carrier", "health"], method="paper"
    )
    assert_allclose(p_values(people, scores, first).ravel(), table["p"], rtol=1e-6)


def test_power_is_counted_over_a_balanced_part_of_the_grid():
    results = make_grid(repeats=1).assign(model="pacemaker", analysis="all people")
    results = results.assign(binary=results["carrier_q"] == 1, health=0.5)
    assert (len(rows_for(results, "binary")), len(rows_for(results, "health"))) == (25, 10)
    assert power_of(rows_for(results, "binary"), "binary").loc["pacemaker", "all people"] == 0.8


def test_planted_effects_are_found_and_absent_ones_are_not():
    found = run_grid(make_grid([0.95], [0.02], [], 5), SITES, 200)
    assert (found[["binary", "health"]] < 0.01).all(axis=None)
    null = run_grid(make_grid([1], [0], [], 400), SITES, 100)
    assert null["health"].isna().all()
    rates = (null["binary"] < 0.05).groupby([null["analysis"], null["model"]]).mean()
    assert_allclose(rates, [0.05] * 4, atol=3 * np.sqrt(0.05 * 0.95 / 400))


def test_each_row_is_labelled_and_has_its_own_people():
    found = run_grid(make_grid([0.99, 1], [0.001], [], 15), SITES, 60, seed=3)
    assert found["binary"].is_unique
    people = simulate(SITES, 60, health_sd=0.001, seed=np.random.SeedSequence(3, spawn_key=[29]))
    row = found.query("data_set == 29 and analysis == 'test half' and model == 'pacemaker'")
    expected = [1, *p_values(people, fit_both(people)[0], 30)[0]]
    assert_allclose(row[["carrier_q", "binary", "health"]], [expected])


def test_a_rate_has_the_interval_of_rs_binom_test():
    rate = detection_rate(pd.Series([0.01] * 3 + [0.5] * 7 + [np.nan]))
    assert_allclose(rate, [10, 0.3, 0.06673951, 0.65245285], atol=1e-8)
    assert detection_rate(pd.Series([0.01, 0.5]), level=0.001)["rate"] == 0


def test_an_empty_grid_or_too_few_people_is_refused():
    with pytest.raises(InputError, match="30 settings with 0 repeats"):
        make_grid(repeats=0)
    with pytest.raises(InputError, match="at least 40 people, not 10"):
        run_grid(make_grid(), SITES, 10)
