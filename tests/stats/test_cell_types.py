import numpy as np
import pytest
from fixtures.pages import Dial, dialled

from compendium.errors import InputError
from compendium.stats.cell_types import CellStudy

KINDS = np.repeat(["Bcell", "NK", "Mono"], 20)


def test_smokers_and_unwanted_types_are_left_out():
    cells = dialled("c", [50] * 60, age=45, cell_type=KINDS, smoker=["no", "yes"] * 30)
    study = CellStudy(cells, Dial(), leave_out=["monocyte"], smoker_column="smoker")
    assert study.sheet["cell_type"].value_counts().to_dict() == {"B": 10, "NK": 10}
    assert (study.dated, study.paired) == (True, False)
    assert study.sheet["delta_age"].tolist() == pytest.approx([5] * 20)


def test_a_planted_shift_is_found_at_equal_age():
    rng = np.random.default_rng(0)
    age = rng.uniform(20, 70, 60)
    predicted = age + 8 * (KINDS == "Bcell") + rng.normal(0, 2, 60)
    table = CellStudy(dialled("c", predicted, age=age, cell_type=KINDS), Dial()).at_equal_age()
    assert table.loc["B", "low"] < 8 < table.loc["B", "high"] and table.loc["B", "holm"] < 1e-6


def test_younger_donors_do_not_pass_for_a_cell_type():
    rng, alarms = np.random.default_rng(0), []
    for _ in range(25):
        age = np.r_[rng.uniform(20, 50, 20), rng.uniform(30, 80, 40)]
        cells = dialled("c", 25 + age / 2 + rng.normal(0, 2, 60), age=age, cell_type=KINDS)
        study = CellStudy(cells, Dial())
        assert study.sheet.groupby("cell_type")["delta_age"].mean().idxmax() == "B"
        alarms.append(study.at_equal_age()["p"] < 0.05)
    assert np.mean(alarms) < 0.1


def test_a_donor_measured_twice_counts_once():
    rng, alarms = np.random.default_rng(0), []
    donor = np.repeat(range(15), 4)
    for _ in range(25):
        age, quirk = rng.uniform(20, 70, 15)[donor], rng.normal(0, 5, 15)[donor]
        predicted = age + quirk + rng.normal(0, 1, 60)
        cells = dialled("c", predicted, age=age, cell_type=KINDS, donor=donor)
        alarms.append(CellStudy(cells, Dial()).at_equal_age()["p"] < 0.05)
    assert np.mean(alarms) < 0.1


def test_a_type_too_rare_to_test_does_not_stop_the_others():
    age = np.linspace(20, 70, 60)
    cells = dialled("c", age + np.sin(age), age=age, cell_type=[*KINDS[:-1], "Treg"])
    untested = CellStudy(cells, Dial()).at_equal_age()["p"].isna()
    assert untested.index[untested].tolist() == ["Treg"]


@pytest.mark.parametrize("column", ["donor", "person", "Subject ID"])
def test_pairing_finds_a_shift_that_donors_ages_hide(column):
    own = np.linspace(20, 80, 12)
    sheet = {"cell_type": np.repeat(["WB", "NK"], 12), column: [*range(12)] * 2}
    study = CellStudy(dialled("c", np.r_[own, 1.01 * own + 2], **sheet), Dial())
    assert (study.dated, study.paired) == (False, True)
    assert study.against_reference().loc["NK", "p"] == pytest.approx(2 / 2**12)
    assert study.against_reference(by_donor=False).loc["NK", "p"] > 0.5


@pytest.mark.parametrize("sheet", [{"cell_type": KINDS}, {"cell_type": "WB", "age": 40}])
def test_cells_with_nothing_to_compare_are_refused(sheet):
    with pytest.raises(InputError, match="needs two types, and either ages or"):
        CellStudy(dialled("c", [50] * 60, **sheet), Dial())
