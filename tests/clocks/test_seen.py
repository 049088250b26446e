import pytest

from compendium import load_clock
from compendium.clocks.seen import trained_on
from compendium.models.linear import AverageClock

# One sample each of GSE42861 and GSE40279, one from between two runs of GSE40279, and no accession.
IDS = ["GSM1051525_7766130001_R01C01", "gsm989827", "GSM990127", "S4"]
AGES = [30, 40, 50, 60]


@pytest.mark.parametrize(
    ("name", "expected"),
    [("blood", [1, 1, 0, 0]), ("hannum", [0, 1, 0, 0]), ("phenoage", [0, 0, 0, 0])],
)
def test_public_clocks_know_their_samples_by_accession(people, name, expected):
    for cohort in people(AGES, IDS), people(AGES, geo_accession=IDS):
        assert trained_on(load_clock(name), cohort).tolist() == expected


def test_a_study_is_known_within_a_files_name(people):
    cohort = people(AGES, study=["gse40279_clock_cpgs", "GSE402790", "GSE40279", None])
    assert trained_on(load_clock("hannum"), cohort).tolist() == [True, False, True, False]


def test_the_embedded_blood_holds_the_shipped_clocks_samples(blood):
    assert trained_on(load_clock("wkde"), blood).all()


def test_a_users_clock_knows_studies_by_name_alone(people):
    cohort = people(AGES, IDS, study=["ours", "ours", "ours", "GSE40279"])
    clock = AverageClock(5).fit(cohort.betas, cohort.age, ["GSE40279"] * 4)
    assert trained_on(clock, cohort).tolist() == [False, False, False, True]
