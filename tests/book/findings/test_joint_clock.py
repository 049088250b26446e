import numpy as np
import pandas as pd
import pytest
from fixtures.pages import Page

from compendium import Cohort, JointClock, WKDEClock
from compendium.book.findings import joint_clock as findings
from compendium.figures.joint_clock import losing_sites
from compendium.models.wkde import paper_splits


def in_studies(planted, names):
    betas, age = planted
    return Cohort(betas, pd.DataFrame({"age": age, "study": np.resize(names, len(age))}), "mine")


def off_by(age, error, reach=3):
    predicted = age + error
    return pd.DataFrame(
        {"predicted_age": predicted, "age_low": predicted - reach, "age_high": predicted + reach}
    )


def test_adults_come_first_and_are_scored_apart_from_minors():
    age = pd.Series([5.0, 10, 30, 40, 50, 60])
    scores = findings.compare(off_by(age, [9, 9, 4, 4, 4, 4]), off_by(age, [0, 0, 2, 2, 2, 7]), age)
    assert list(scores.index) == ["adults", "minors", "everyone"]
    assert scores.loc["adults"].tolist() == [4, 2, 75, 6]
    assert "adults by a median of 2.0 years, and WKDE by 4.0" in findings.verdict(scores)


@pytest.mark.parametrize("names", [["A"], ["A", "B", "C"]])
def test_only_left_out_studies_answer_for_themselves(planted, names):
    page, splits = Page("joint_clock"), paper_splits(in_studies(planted, names), names[2:], 200)
    findings.like_for_like(page, splits, WKDEClock(5, weighted=False), JointClock(5))
    findings.each_study_left_out(page, splits.cohort, JointClock(5))
    if len(names) == 1:
        assert page.recalled == ["left_out_ages", "like_for_like", "left_out"]
        assert "random split" in page.answered
    else:
        assert not page.recalled and "stored" not in page.answered
        assert sorted(page.tables[1].index) == names


def test_counts_of_cpgs_that_give_no_age_are_left_out_of_the_coverage(planted):
    page, splits = Page("joint_clock"), paper_splits(in_studies(planted, ["A"]), n_training=200)
    age = splits[0].validation.age
    thinned = {1: off_by(age, np.nan), 4: off_by(age, np.resize([0, 9], 200)), 8: off_by(age, 0)}
    findings.with_fewer_sites(page, splits, thinned)
    assert page.said[0] == "From 4 to 8 CpGs, coverage lies between 50 and 100 %."


def test_the_slider_widens_the_interval_until_no_age_is_given(planted):
    betas, age = planted
    clock = JointClock(12).fit(betas[1:], age[1:])
    person = betas.iloc[0][clock.sites_]
    fewer = pd.DataFrame({count: person.iloc[:count] for count in (1, 4, 12)}).T
    figure = losing_sites(clock.distribution(fewer), clock.predict_table(fewer), age.iloc[0])
    assert [step.title for step in figure.steps] == ["12 CpGs", "4 CpGs"]
    many, few = (step.curves[0] for step in figure.steps)
    assert np.ptp(few.x) > np.ptp(many.x)
    assert np.trapezoid(few.y, few.x) == pytest.approx(0.9, abs=0.03)
