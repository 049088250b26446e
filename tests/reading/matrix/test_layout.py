import pytest

from compendium import read_cohort


@pytest.mark.parametrize("turned", [False, True])
def test_age_and_sex_inside_the_matrix(turned, clean, write, same):
    table = clean.assign(Gender=list("FMFM"), **{"Age (months)": [6, 12, 18, 24]}, bmi=22.5)
    table = table.T if turned else table
    for source in (table, write(table.to_csv())):
        cohort = read_cohort(source)
        same(cohort)
        assert list(cohort.age) == [0.5, 1, 1.5, 2]
        assert list(cohort.samples["sex"]) == ["female", "male"] * 2
        assert list(cohort.samples["bmi"]) == [22.5] * 4


def test_one_sample_under_a_title(write):
    cohort = read_cohort(write("My data\n\nname,S1\ncg1,0.1\ncg2,0.2\n"))
    assert cohort.betas.T.to_dict() == {"S1": {"cg1": 0.1, "cg2": 0.2}}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,S1,S2,S1\ncg1,0.1,0.2,0.3\n", "repeats sample ids: S1"),
        ("id,cg1\nS1,0.1\nS2,0.2\nS1,0.3\n", "Sample ids repeat in matrix: S1"),
        ("id,S1,S2\nA_CpG1,0.1,0.2\nA_CpG1,0.1,0.2\n", "repeats CpG names: A_CpG1"),
        ("id,S1,S2\ncg1,0.1,0.2\nid,S3,S4\ncg1,0.3,0.4\n", "second header (S3, S4)"),
        ("id,S1\ncg1,0.1,0.2\ncg2,0.3,0.4\n", "has 3 cells, but the header has 2"),
        ("sample,cpg,beta\nS1,cg1,0.1\nS2,cg1,0.2\n", "long table"),
        ("who,cpg,beta\nS1,cg1,0.1\nS2,cg1,0.2\nS1,cg2,0.1\nS2,cg2,0.2\n", "long table"),
        ("GSM1,GSM2\n0.1,0.2\n0.3,0.4\n", "No column of matrix.csv names the CpGs"),
        ("S1,S2\n0.1,0.2\n0.3,0.4\n", "saved without their names"),
        ("sample,age,sex\nS1,30,F\nS2,40,M\n", "give it with --samples"),
        ("id,S1,,S3\ncg1,0.1,0.2,0.3\n", "Column 3 of matrix.csv holds values but has no name"),
        ("id,cg1,cg2\nS1,0.1,0.2\n,0.3,0.4\n", "Data row 2 of matrix.csv has no sample id"),
    ],
)
def test_tables_that_would_mislead(content, cause, write, refusal):
    assert cause in refusal(write(content))
