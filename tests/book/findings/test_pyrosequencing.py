import numpy as np
import pandas as pd
import pytest
from fixtures.pages import Page

from compendium import Cohort
from compendium.book.findings import pyrosequencing as findings
from compendium.book.stored import stored_text

METHODS = ["WKDE", "joint clock", "least squares", "blind guess"]
SCORES = pd.DataFrame([[5, 3, 4, 12], [0.5, 0.9, 0.9, np.nan]], ["median_error", "r2"], METHODS)


def panel(people, sites):
    sheet = pd.DataFrame({"age": np.linspace(19, 73, people), "study": "mine"})
    return Cohort(pd.DataFrame(0.5, sheet.index, range(sites)), sheet, "mine")


@pytest.mark.parametrize(
    ("shape", "from_arrays", "verdicts"),
    [
        ((80, 9), False, ["differs", "agrees"]),
        ((80, 9), True, ["not comparable"] * 2),
        ((312, 13), False, ["not comparable"] * 2),
    ],
)
def test_only_a_targeted_panel_of_the_papers_size_is_judged(shape, from_arrays, verdicts):
    page = Page("pyrosequencing")
    findings.claims(page, panel(*shape), SCORES, from_arrays=from_arrays)
    assert page.column("value") == {"validation_r2": 0.5, "validation_error": 5}
    assert list(page.column("verdict").values()) == verdicts


def test_a_real_panel_answers_for_itself_and_arrays_do_not():
    own, copied = Page("pyrosequencing"), Page("pyrosequencing")
    findings.answer(own, panel(40, 9), 9, SCORES, from_arrays=False)
    findings.answer(copied, panel(40, 9), 9, SCORES, from_arrays=True)
    assert "40 people to train on, WKDE has a median error of 5.0 years" in own.answered
    assert "joint clock has 3.0 years" in own.answered and not own.recalled
    assert copied.answered.startswith(stored_text("pyrosequencing", "summary"))
    assert "clock" in copied.recalled


def test_a_design_tried_in_both_experiments_counts_once():
    page = Page("pyrosequencing")
    rows = [(10, 9, "WKDE", 5), (10, 9, "joint clock", 6), (40, 9, "WKDE", 4)]
    rows += [(40, 9, "joint clock", 3), (80, 9, "WKDE", 4), (80, 9, "joint clock", 2)]
    errors = pd.DataFrame(rows, columns=["people", "sites", "method", "median_error"])
    findings.winners(page, {"people": errors, "sites": errors[2:4]}, panel(100, 9))
    assert "these 3 combinations" in page.said[0]
    assert page.said[0].endswith("joint clock in 2 and WKDE in 1.")
