import pandas as pd


def test_each_way_finds_a_planted_exposure(folder, follow):
    sheet = pd.read_csv(folder / "sheet.csv", index_col=0)
    # Whoever is said to be younger than they are reads older than their age.
    exposure = (sheet["family"] % 5 + 1.0).where(sheet["age"] > 10, 1)
    sheet = sheet.assign(exposure=exposure, age=sheet["age"] - 2 * (exposure - 1), study="A")
    sheet.to_csv(folder / "sheet.csv")
    printed = follow("docs/howto/exposure.md")

    first = pd.read_csv(folder / "report/tests.csv").iloc[0]
    assert list(first[["clock", "term", "clustered_by"]]) == ["blood", "exposure", "family"]
    assert 1.3 < first["estimate"] < 2.7
    trained = pd.read_csv(folder / "exposure/exposure_effects.csv")
    assert set(trained["model"]) == {"pacemaker", "elastic net"}
    assert (trained["low"] > 0).all()
    *_, estimate, _, _, _ = printed.splitlines()[-1].split()
    assert 1.3 < float(estimate) < 2.7
