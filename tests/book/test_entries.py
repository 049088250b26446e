from dataclasses import replace

import matplotlib as mpl
import pytest

from compendium import read_cohort
from compendium.book.chapter import Chapter
from compendium.book.entries import read_entries, training_sets
from compendium.errors import InputError


@pytest.fixture
def chapter():
    with mpl.rc_context():
        yield Chapter("disease_variation")


def test_a_mapping_overrides_the_chapter_for_its_own_cohort(chapter):
    own = {
        "source": "simulated:shifted",
        "name": "Mine",
        "study": "S",
        "further": "bmi",
        "where": {},
    }
    cohorts, settings = read_entries(
        chapter, ["simulated:shifted", own], {"further": []}, where={"group": "case"}
    )
    assert {name: (len(one), one.studies, settings[name]) for name, one in cohorts.items()} == {
        "Made-up shift": (60, ["Made-up shift"], {"further": []}),
        "Mine": (120, ["S"], {"further": ["bmi"]}),
    }


@pytest.mark.parametrize(
    ("entries", "message"), [([], "empty"), (["simulated:shifted"] * 2, "called 'Made-up shift'")]
)
def test_no_cohort_is_lost_silently(chapter, entries, message):
    with pytest.raises(InputError, match=message):
        read_entries(chapter, entries, {})


def test_a_switch_must_be_true_or_false(chapter):
    entry = {"source": "simulated:shifted", "cases_only": "no"}
    with pytest.raises(InputError, match="cases_only must be true or false, not 'no'"):
        read_entries(chapter, [entry], {"cases_only": False})


def test_too_many_cohorts_are_refused_before_any_is_read(chapter):
    with pytest.raises(InputError, match="at most 2 cohorts, not 3"):
        read_entries(chapter, ["no.csv", "such.csv", "file.csv"], {}, most=2)


def test_each_training_set_has_its_cohorts_cpgs_and_none_of_anyones_donors(blood):
    whole, other = read_cohort("simulated:shifted"), read_cohort("simulated:scattered")
    narrow = replace(other, betas=other.betas.iloc[:, :5])
    found = training_sets(blood, {"whole": whole, "narrow": narrow}, 4000)
    assert [one.betas.shape for one in found.values()] == [(4000, 71), (4000, 5)]
    assert not found["whole"].samples.index.isin(narrow.samples["donor"]).any()


def test_a_cohort_from_another_assay_is_refused_or_leaves_all_without_a_clock(blood):
    usual = read_cohort("simulated:shifted")
    cohorts = {"usual": usual, "other": replace(usual, betas=usual.betas.add_prefix("x"))}
    assert training_sets(blood, cohorts, 100, required=False) == {}
    with pytest.raises(InputError, match="measures none"):
        training_sets(blood, cohorts, 100)
