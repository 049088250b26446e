import numpy as np
import pandas as pd
import pytest
from fixtures.pages import Dial, Page, dial_training, dialled

from compendium.book.findings import purified_cells as findings
from compendium.book.stored import stored_text
from compendium.stats.cell_types import CellStudy

AGE = np.tile(np.linspace(20, 60, 10), 4)
KINDS = np.repeat(["B", "CD8 T", "CD4 T", "whole blood"], 10)
SIGNS = ["b_delta", "cd8_delta", "b_relative", "cd8_relative"]
TRAINERS = {"mine": dial_training()}


def cells(name, b=8, offset=0, simulated=False, **sheet):
    predicted = AGE + offset + np.repeat([b, -8, -2, 0], 10) + np.sin(np.arange(40)) / 2
    return CellStudy(dialled(name, predicted, 20, simulated, cell_type=KINDS, **sheet), Dial())


def medians_of(study):
    medians = study.sheet.groupby("cell_type")["delta_age"].median()
    return pd.DataFrame({"delta age": medians, "from the rest": medians - medians.median()})


def judged(study, noise=1):
    page, name = Page("purified_cells"), study.cohort.name
    deltas = {name: medians_of(study)} if study.dated else {}
    shifts = {} if study.dated else {name: study.against_reference()}
    findings.claims(page, {name: study}, {name: dial_training(noise)}, deltas, shifts)
    return page.column("verdict")


@pytest.mark.parametrize(
    ("planted", "noise", "verdicts"),
    [
        ({}, 1, ["agrees"] * 4),
        ({"b": -5}, 1, ["differs", "agrees", "differs", "agrees"]),
        ({"offset": 15}, 1, ["not comparable"] * 2 + ["agrees"] * 2),
        ({"b": -5}, 30, ["not comparable"] * 4),
        ({"simulated": True}, 1, ["stand-in only"] * 4),
    ],
    ids=["as the paper", "against it", "an offset", "a weak clock", "a stand-in"],
)
def test_a_sign_is_judged_only_if_our_set_up_cannot_explain_it(planted, noise, verdicts):
    found = judged(cells("GSE110554", age=AGE, **planted), noise)
    assert [found[claim] for claim in SIGNS] == verdicts


def test_paired_signs_are_judged_and_a_count_is_not():
    assert judged(cells("GSE224807", donor=[*range(10)] * 4)) == {
        "paired_samples": "not comparable",
        "b_paired": "agrees",
        "cd4_paired": "agrees",
        "cd8_paired": "agrees",
    }


def test_real_cells_answer_for_themselves():
    page, study = Page("purified_cells"), cells("mine", donor=[*range(10)] * 4)
    findings.answer(page, {"mine": study}, TRAINERS, {}, {"mine": study.against_reference()})
    assert page.answered == (
        "In mine, CD8 T cells look youngest, at −8 years from whole blood, and B cells oldest, at "
        "+8. The shift is more than chance for B, CD4 T and CD8 T cells."
    )
    assert not page.recalled


def test_whole_blood_from_older_people_does_not_make_every_cell_type_young():
    age = AGE + 30 * (KINDS == "whole blood")
    study = CellStudy(
        dialled("mine", age + np.sin(np.arange(40)), age=age, cell_type=KINDS), Dial()
    )
    page, unpaired = Page("purified_cells"), study.against_reference()
    assert (unpaired["holm"] < 0.05).all()
    findings.answer(
        page, {"mine": study}, TRAINERS, {"mine": study.at_equal_age()}, {"mine": unpaired}
    )
    assert page.answered.endswith("no one type's shift is more than chance could give.")


def test_a_weak_clock_is_no_test_of_the_paper():
    page, study = Page("purified_cells"), cells("mine", age=AGE)
    weak = {"mine": dial_training(30)}
    findings.answer(page, {"mine": study}, weak, {"mine": study.at_equal_age()}, {})
    assert page.answered.endswith("neither confirms nor refutes its finding.")


def test_made_up_cells_leave_the_answer_to_the_stored_ones():
    page = Page("purified_cells")
    findings.answer(page, {"mine": cells("mine", simulated=True, age=AGE)}, TRAINERS, {}, {})
    assert page.answered.startswith(stored_text("purified_cells", "summary"))
    assert "medians" in page.recalled


def test_cells_with_neither_ages_nor_donors_get_no_verdict():
    page, study = Page("purified_cells"), cells("mine")
    shifts = {"mine": study.against_reference()}
    findings.say_if_unpaired(page, shifts, "whole blood")
    findings.answer(page, {"mine": study}, TRAINERS, {}, shifts)
    assert page.said[0].startswith("mine does not match every cell type to whole blood")
    assert page.answered.endswith("cannot be compared fairly.")
    assert set(judged(study).values()) == {"not comparable"}
