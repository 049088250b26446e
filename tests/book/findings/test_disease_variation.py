import numpy as np
import pytest
from fixtures.pages import Dial, Page, dial_training, dialled

from compendium.book.findings import disease_variation as findings
from compendium.book.stored import stored_text
from compendium.stats.case_control import CaseControlStudy, compare_arms

AGE = np.tile(np.linspace(25, 75, 30), 3)
SHEET = {
    "age": AGE,
    "group": np.repeat(["control", "ill", "ill"], 30),
    "treatment": np.repeat(["none", "none", "drug"], 30),
}


def study(name, ill, treated=None, simulated=False):
    score = 20 + np.repeat([0, ill, ill if treated is None else treated], 30) + np.sin(AGE) / 2
    cohort = dialled(name, AGE, score, simulated, **SHEET)
    drug = None if treated is None else "drug"
    return {name: CaseControlStudy(cohort, Dial(), dial_training(), treated=drug)}


@pytest.mark.parametrize(
    ("planted", "verdicts"),
    [
        (("GSE52588", 2), {"GSE52588": "agrees"}),
        (("GSE52588", -2), {"GSE52588": "differs"}),
        (("GSE41169", 0), {"GSE41169": "agrees"}),
        (("GSE41169", 2), {"GSE41169": "differs"}),
        (("GSE152710", 2, 0), {"GSE152710": "agrees", "GSE152710_treated": "agrees"}),
        (("GSE152710", 2, 4), {"GSE152710": "agrees", "GSE152710_treated": "differs"}),
        (("mine", 2), {}),
    ],
)
def test_a_claim_needs_its_own_study_and_the_papers_direction(planted, verdicts):
    page, studies = Page("disease_variation"), study(*planted)
    findings.claims(page, studies, compare_arms(studies, "variation_score", method="paper"))
    assert page.column("verdict") == verdicts


def test_the_answer_gives_the_real_effects_and_leaves_out_stand_ins():
    page = Page("disease_variation")
    studies = study("A", 2) | study("B", 0) | study("C", 3, simulated=True)
    tests = compare_arms(studies, "variation_score")
    findings.answer(page, studies, tests, tests.assign(auc=0.6))
    assert page.answered == (
        "At the same age, the variation score is 2.0 years higher in A. "
        "It shows no clear change in B. In A, a case scores higher than a control in 100% of "
        "pairs, and has the higher misfit to the joint clock in 60%."
    )


def test_made_up_diseases_leave_the_answer_to_the_stored_ones():
    page, studies = Page("disease_variation"), study("C", 3, simulated=True)
    tests = compare_arms(studies, "variation_score")
    findings.answer(page, studies, tests, tests)
    assert page.answered.startswith(stored_text("disease_variation", "summary"))
    assert "effects" in page.recalled
