from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from compendium import Cohort
from compendium.book.chapter import Chapter
from compendium.book.findings import epm_simulation, epm_universal, pbb_moderators
from compendium.cohorts.traits import draw_sites
from compendium.models.clusters import select_sites
from compendium.models.three_sets import ThreeSets
from compendium.stats.exposures import Exposures
from compendium.stats.power import ANALYSES, MODELS, make_grid


class Listener(Chapter):
    """Keeps what a chapter would show."""

    def __init__(self, name):
        super().__init__(name)
        self.said, self.tables, self.recalled = [], [], []

    def say(self, text, **options):
        self.said.append(text)

    def table(self, table, caption, **options):
        self.tables.append(table)

    def stored(self, name):
        self.recalled.append(name)

    def found(self, name):
        return self._rows[name]["value"], self._rows[name]["verdict"]


def results_with(pacemaker_p, net_p, grid=None):
    """Return `run_grid`'s table, as if each model always gave one p-value."""
    grid = make_grid(repeats=2) if grid is None else grid
    return pd.concat(
        grid.assign(analysis=analysis, model=model, binary=p, health=p)
        for analysis in ANALYSES
        for model, p in zip(MODELS, [pacemaker_p, net_p], strict=True)
    )


@pytest.mark.parametrize(("straight", "depends"), [((0.5, 0.01), True), ((0.01, 0.5), False)])
def test_the_lead_is_said_to_depend_on_shape_only_if_it_turns(straight, depends):
    chapter, curved = Listener("epm_simulation"), results_with(0.01, 0.5)
    epm_simulation.shapes(chapter, curved, {0.5: curved, 1: results_with(*straight)}, 0.05)
    assert "100% of the data sets, and an elastic-net clock in 0%" in chapter._answer
    assert ("depends on the shape" in chapter._answer) == depends


@pytest.mark.parametrize(
    ("pacemaker_ps", "people", "verdict"),
    [
        ([0.03, 0.04], 500, "agrees"),
        ([0.1, 0.2], 500, "differs"),
        ([0.1, 0.2], 99, "not comparable"),
    ],
)
def test_the_papers_mean_p_is_judged_by_the_spread_of_fresh_draws(pacemaker_ps, people, verdict):
    chapter = Listener("epm_simulation")
    fresh = pd.DataFrame([epm_simulation.reported(results_with(p, 0.3)) for p in pacemaker_ps])
    epm_simulation.claims(chapter, draw_sites(), results_with(0.01, 0.3), fresh, people, 50)
    assert chapter.found("binary_pacemaker_mean") == (pytest.approx(np.mean(pacemaker_ps)), verdict)
    assert chapter.found("wide_health")[0] == 1
    assert chapter.found("percent_per_step") == (pytest.approx(0.1, rel=0.01), "differs")


def test_a_grid_without_a_null_says_so():
    chapter = Listener("epm_simulation")
    epm_simulation.false_positives(chapter, results_with(0.5, 0.5, make_grid([0.99])), 0.05)
    assert "cannot measure false positives" in chapter.said[0]


@pytest.fixture
def people(planted):
    betas, age = planted
    sheet = pd.DataFrame({"age": age, "sex": np.nan, "study": "A"}, betas.index)
    return Cohort(betas, sheet, "A")


def moderator_rows(p_by_factor):
    return pd.DataFrame(
        {"study": study, "model": model, "factor": factor, "p": p}
        for factor, ps in p_by_factor.items()
        for study, p in enumerate(ps)
        for model in ["pacemaker", "cluster net", "full net"]
    )


@pytest.mark.parametrize(("across", "order"), [(True, "agrees"), (False, "not comparable")])
def test_only_what_other_studies_can_judge_gets_a_verdict(people, across, order):
    chapter, sets = (
        Listener("epm_universal"),
        replace(ThreeSets.split(people), across_studies=across),
    )
    r2 = pd.DataFrame({"validation": {"pacemaker": 0.5, "cluster net": 0.6, "full net": 0.7}})
    effects = moderator_rows({"PC1": [0, 0, 1], "PC3": [0, 1, 1], "sex": [0, 0, np.nan]})
    detections = epm_universal.detections(effects, 0.0038)
    chosen = select_sites(people.betas, people.age)
    epm_universal.claims(chapter, sets, people.samples, chosen, r2, detections)
    assert chapter.found("pacemaker_pc1") == (1, "agrees")
    assert chapter.found("pacemaker_pc3") == (0, "differs")
    assert chapter.found("cluster_pc1") == (1, "differs")
    assert chapter.found("full_pc1") == (1, "not comparable")
    assert chapter.found("pacemaker_sex") == (1, "not comparable")
    assert chapter.found("pacemaker_r2") == (0.5, "not comparable")
    assert chapter.found("training_samples") == (len(sets.training), "not comparable")
    assert chapter.found("nets_ahead") == (2, order)
    epm_universal.answer(chapter, sets, people.samples, r2, detections)
    assert "mix of cells, 3 of 6 are significant for the pacemaker" in chapter._answer
    assert "as often as the pacemaker to PC1, PC3, sex." in chapter._answer


def test_a_sheet_with_nothing_to_test_gets_the_stored_results(people):
    chapter, sets = Listener("epm_universal"), ThreeSets.split(people)
    nothing = moderator_rows({"sex": [np.nan]})
    epm_universal.moderators(chapter, sets, people.samples, nothing, 0.0038)
    epm_universal.sex(chapter, nothing)
    assert chapter.recalled == ["moderators", "sex"]
    epm_universal.answer(chapter, sets, people.samples, None, epm_universal.detections(nothing, 1))
    assert "GSE40279" in chapter._answer


def test_the_answer_rests_on_corrected_p_values():
    effects = pd.DataFrame(
        {"study": "A", "model": MODELS, "term": "dose", "estimate": [-1, 1], "p": 0.01}
    )
    assert pbb_moderators.verdict(effects.assign(p_adjusted=0.06)).startswith("neither")
    assert pbb_moderators.verdict(effects.assign(p_adjusted=[0.01, 0.06])).startswith(
        "the pacemaker's score shifts with dose (lower), and the elastic net's score shifts with "
        "nothing tested"
    )


@pytest.mark.parametrize(("study", "verdict"), [("GSE116339", "differs"), ("A", "not comparable")])
def test_only_the_michigan_cohort_judges_the_pbb_numbers_and_a_count_never(people, study, verdict):
    chapter = Listener("pbb_moderators")
    sheet = people.samples.assign(study=study, **{"pbb-153": np.arange(400) % 7})
    people = replace(people, samples=sheet)
    scores = pd.DataFrame(dict.fromkeys(MODELS, people.age + sheet["pbb-153"] + np.arange(400) % 2))
    is_test = pd.Series(np.arange(400) < 200, sheet.index)
    effects = Exposures(sheet, "pbb-153").test(scores[is_test], "paper")
    selection = select_sites(people.betas, people.age)
    pbb_moderators.claims(chapter, people, is_test, selection, scores, effects)
    assert chapter.found("samples") == (400, "not comparable")
    assert chapter.found("net_test_r2")[1] == verdict
    assert ("pacemaker_p" in chapter._rows) == (study == "GSE116339")
