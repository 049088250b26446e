import pytest

from compendium import read_cohort
from compendium.reading.notes import Kind


def test_sex(sheet):
    sexes = sheet("id,Gender\nS1,F\nS2,male\nS3,NA\nS4,unknown\n")["sex"]
    assert list(sexes.dropna()) == ["female", "male"]
    coded = sheet("id,q7\nS1,2\nS2,1\n", sex_column="q7", sex_codes="1=male, 2=female")
    assert list(coded["sex"].dropna()) == ["female", "male"]


def test_samples_are_chosen_by_sex_as_the_sheet_spelt_it(clean):
    table = clean.assign(sex=list("FMFM"))
    assert list(read_cohort(table, where={"sex": "F"}).samples.index) == ["S1", "S3"]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("sex, 1=m, 2=f:ch1", [2, 1]),
        ("Sex (0=F,1=M)", [0, 1]),
        ("sex [male=0; female=1]", [1, 0]),
        ("gender(1=male)", [0, 1]),
        ("Sex_M1_F2", [2, 1]),
        ("Female", [1, 0]),
        ("is_male", [False, True]),
        ("sex", ["2 - Female", "Male (1)"]),
        ("Sex at birth", ["F", "M"]),
    ],
)
def test_codes_that_explain_themselves_are_believed(name, cells, with_column):
    assert list(with_column(name, cells).samples["sex"]) == ["female", "male"]


@pytest.mark.parametrize(("name", "cells"), [("Sex", [0, 1]), ("sex", [1, 2]), ("Female", [1, 2])])
def test_bare_codes_are_not_guessed_and_stop_nothing(name, cells, with_column):
    cohort = with_column(name, cells)
    assert cohort.samples["sex"].isna().all()
    assert any("--sex-codes" in note for note in cohort.notes_of(Kind.UNKNOWN))


def test_choosing_by_an_unread_sex_says_why_it_is_unknown(clean, write, refusal):
    assert "--sex-codes" in refusal(clean, write("id,sex\nS1,1\nS2,2\n"), where={"sex": "F"})
