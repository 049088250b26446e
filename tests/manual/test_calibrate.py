import pandas as pd


def test_a_planted_offset_is_removed_from_other_samples(folder, follow):
    sheet = pd.read_csv(folder / "sheet.csv", index_col=0)
    sheet.assign(age=sheet["age"] + 8).to_csv(folder / "sheet.csv")
    follow("docs/howto/calibrate.md")
    ages = pd.read_csv(folder / "ages.csv")
    assert len(ages) == 100
    assert abs(ages["delta_age"].median()) < 1.5
    assert ages["age"].between(ages["age_low"], ages["age_high"]).mean() > 0.8
