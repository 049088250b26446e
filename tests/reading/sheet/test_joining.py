import numpy as np
import pytest

from compendium import read_cohort


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,age_years,age_months\nS1,2,6\n", "any of 'age_years', 'age_months'"),
        ("id;age (days)\nS1;7.305\n", "--decimal"),
        ("id,age\n,months\nS1,24\n", "row of units (months)"),
        ("id,age\nS1,2\nS1,3\n", "different rows for the same sample: S1"),
        ("id,age\nT1,2\nT2,3\n", "ids of the matrix (S1, S2, S3 and 1 more)"),
        ("child,mother,age\nS1,S2,2\nS2,S1,3\n", "any of child, mother. Choose with --id-column"),
        ("id,age,sex\nS1,30,F\nS2,4", "(S2) has 2 cells, but the header has 3"),
        ("Sentrix_ID,Sentrix_Position\n2.01869E+11,R01C01\n", "Excel has rounded"),
        ("S1,3\nS2,4\n", "starts with sample S1"),
        ("id,age\nS1,3,5\nS2,4,5\n", "has 3 cells, but the header has 2"),
        ("id,age,age\nS1,2,3\n", "columns of the same name: age"),
    ],
)
def test_an_ambiguous_sheet_is_refused(text, cause, clean, write, refusal):
    assert cause in refusal(clean, write(text))


def test_the_join_is_by_id_and_says_what_is_unmatched(clean, write, refusal):
    path = write("age,sample\n4,S4\n9,S9\n1,s1\n1,s1\n2,S2\n", "s.csv")
    cohort = read_cohort(clean, path)
    np.testing.assert_equal(cohort.age.to_numpy(), [1, 2, np.nan, 4])
    assert cohort.notes[1:] == (
        "Matched 1 ids to s.csv in spite of their spelling: S1 with s1.",
        "s.csv lacks 1 of 4 samples (S3); they are kept.",
        "s.csv has 1 more samples, which have no values.",
    )
    assert list(read_cohort(clean, path, unmatched="drop").betas.index) == ["S1", "S2", "S4"]
    assert "lacks 1 of 4 samples (S3)" in refusal(clean, path, unmatched="refuse")


def test_the_sheet_counts_over_the_matrix(clean, write):
    cohort = read_cohort(clean.assign(age=50), write("id,age\nS1,20\nS2,\n"))
    assert list(cohort.age) == [20, 50, 50, 50]
    assert "for 1 samples whose age in the matrix differs" in "".join(cohort.notes)
