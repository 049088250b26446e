import numpy as np
import pandas as pd

from compendium import read_cohort
from compendium.reading.notes import Kind


def test_a_workbook_with_two_tables_needs_a_choice(clean, tmp_path, same, refusal):
    with pd.ExcelWriter(path := tmp_path / "lab.xlsx") as book:
        pd.DataFrame({"age": [1, 2, 3, 4]}, clean.index).to_excel(book, sheet_name="people")
        clean.to_excel(book, sheet_name="betas")
    assert "people, betas. Choose with --worksheet" in refusal(path)
    cohort = read_cohort(path, path, worksheet="betas", samples_worksheet="people")
    same(cohort)
    assert list(cohort.age) == [1, 2, 3, 4]


def test_formulas_that_were_never_calculated_are_named(clean, tmp_path):
    pd.DataFrame({"age": ["=2020-1990", 40]}, ["S1", "S2"]).to_excel(path := tmp_path / "s.xlsx")
    cohort = read_cohort(clean[:2], path)
    np.testing.assert_equal(cohort.age.to_numpy(), [np.nan, 40])
    assert "formulas with no stored value (B2)" in cohort.notes_of(Kind.UNKNOWN)[0]
