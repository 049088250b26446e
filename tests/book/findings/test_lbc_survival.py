from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from fixtures.pages import Dial, Page, dial_training, dialled

from compendium.book.findings import lbc_survival as findings
from compendium.book.findings.lbc_survival.nhanes import hazard_ratios
from compendium.book.stored import stored_text
from compendium.cohorts.nhanes import CELLS, SCORES, read_nhanes
from compendium.errors import InputError
from compendium.figures.lbc_survival import chosen_site
from compendium.stats.mortality import PAPER_SITE, SurvivalStudy


def study(name, per_year, simulated=False):
    """Each year of variation score, which is also the paper's CpG, multiplies the hazard."""
    rng = np.random.default_rng(0)
    age, score = rng.normal(79, 0.6, 374), rng.normal(20, 4, 374)
    sheet = {"age": age, "years": 2 + rng.exponential(4 / per_year ** (score - 20)), "died": 1}
    cohort = dialled(name, age + rng.normal(0, 4, 374), score, simulated, **sheet)
    betas = cohort.betas.assign(**{PAPER_SITE: cohort.betas["cg2"]})
    found = SurvivalStudy(replace(cohort, betas=betas))
    found.add_clock(Dial(), dial_training())
    return {name: found}


def claims(studies):
    page = Page("lbc_survival")
    papers = {name: one.models(method="paper") for name, one in studies.items()}
    findings.claims(page, studies, papers, 491)
    return page.column("verdict"), page.column("value")


@pytest.mark.parametrize(("per_year", "verdict"), [(0.9, "agrees"), (1.1, "differs")])
def test_a_lothian_cohort_is_judged_by_its_effects_and_not_by_its_size(per_year, verdict):
    verdicts, values = claims(study("LBC1921", per_year))
    assert values["LBC1921_score_hazard_ratio"] == pytest.approx(per_year, abs=0.03)
    assert {verdicts[f"LBC1921_{c}"] for c in ["score_p", "both_p", "site_p"]} == {verdict}
    assert (values["LBC1921_people"], verdicts["LBC1921_people"]) == (374, "not comparable")
    assert "LBC1921_full_p" not in verdicts and "overlap" not in verdicts


def test_an_overlap_among_fewer_cpgs_than_the_papers_is_not_comparable():
    verdicts, values = claims(study("LBC1921", 0.9) | study("LBC1936", 0.9))
    assert (values["overlap"], verdicts["overlap"]) == (1, "not comparable")


def test_another_cohort_settles_no_claim():
    assert claims(study("mine", 0.9)) == ({}, {})


@pytest.mark.parametrize(
    ("simulated", "n_sites", "start"),
    [(False, 1, "In mine, a year"), (True, 1, "From NHANES. "), (False, 27, "From NHANES. ")],
)
def test_only_a_whole_clock_on_real_people_answers(simulated, n_sites, start):
    page, studies = Page("lbc_survival"), study("mine", 0.9, simulated)
    findings.answer(page, studies, n_sites, {"mine": studies["mine"].models()}, "From NHANES.")
    assert page.answered.startswith(start)
    assert page.answered.endswith("stays untested.") == ("NHANES" in start)


def test_shared_hits_are_counted_against_chance():
    page = Page("lbc_survival")
    first = pd.DataFrame({"p": [0.01] * 4 + [0.5] * 6, "coef": 1, "r_with_age": [-1, 1] * 5})
    second = first.assign(p=[0.01] * 3 + [0.5] * 5 + [0.01] * 2, coef=[1, 1, -1] + [1] * 7)
    findings.replication(page, {"one": first, "two": second})
    assert "share 3 of their hits, where unrelated lists would share 2.0" in page.said[0]
    assert page.said[0].endswith("the same in both for 2 of 3.")
    assert "5 of 10 lose" in page.said[1] and page.said[1].endswith("2 of 3.")


def test_the_site_drawn_is_the_wanted_one_or_the_papers_or_the_best():
    studies, scan = study("mine", 0.9), pd.DataFrame({"p": [0.2, 0.1]}, ["cg1", "cg2"])
    assert chosen_site(studies, scan, "cg1") == "cg1"
    assert chosen_site(studies, scan, "") == PAPER_SITE
    del studies["mine"].cohort.betas[PAPER_SITE]
    assert chosen_site(studies, scan, "") == "cg2"


def test_without_nhanes_its_stored_results_are_shown():
    page = Page("lbc_survival")
    assert findings.show_nhanes(page, "").startswith(stored_text("lbc_survival", "nhanes_summary"))
    assert "nhanes_ratios" in page.recalled


def test_a_score_that_works_through_smoking_loses_its_effect_given_smoking(tmp_path):
    rng, size = np.random.default_rng(0), 500
    table = pd.DataFrame(rng.normal(size=(size, 15)), columns=[*SCORES["column"], *CELLS])
    table["DunedinPoAm"] += 2 * table["PACKYRSMort"]
    months = rng.exponential(100 / 2 ** table["PACKYRSMort"]).clip(max=240)
    male = rng.random(size) < 0.5
    facts = {"age": rng.integers(50, 86, size), "sex": np.where(male, "M", "F")}
    facts |= {"XY_Estimation": 1 + male, "permth_exm": months, "mortstat": 1 * (months < 240)}
    table.assign(**facts).to_csv(tmp_path / "nhanes.csv")
    page = Page("lbc_survival")
    summary = findings.show_nhanes(page, str(tmp_path / "nhanes.csv"))
    assert f"500 Americans of the NHANES survey, of whom {(months < 240).sum()} died" in summary
    assert "takes most from DunedinPoAm" in page.said[-1]
    assert page.tables[0].loc["Smoking score"].isna().tolist() == [False, False, True, False]


def test_the_real_survey_gives_the_ratios_of_an_independent_fit(studies):
    sheet = read_nhanes(studies / "nhanes_1999_2002.csv.gz")
    ratios = hazard_ratios(sheet)["age and sex"]["hazard_ratio"]
    assert (len(sheet), sheet["died"].sum()) == (2532, 1361)
    expected = {"Horvath": 1.14, "Hannum": 1.14, "PhenoAge": 1.24, "GrimAge2": 1.54}
    assert ratios[list(expected)].to_dict() == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize(("text", "message"), [("", "Cannot read"), ("a,b\n1,2\n", "lacks")])
def test_another_table_is_not_taken_for_nhanes(tmp_path, text, message):
    (tmp_path / "other.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_nhanes(tmp_path / "other.csv")


@pytest.mark.parametrize(("wanted", "said"), [(491, 1), (2, 0), (None, 0)])
def test_a_scan_that_the_training_set_narrows_is_explained(wanted, said):
    page, studies = Page("lbc_survival"), study("mine", 1)
    findings.say_if_narrow(page, studies, {"mine": studies["mine"].scan(wanted)}, wanted)
    assert (
        sum("covers only 2 of the 3 CpGs" in text for text in page.said) == len(page.said) == said
    )
