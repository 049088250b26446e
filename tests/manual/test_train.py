import pandas as pd

from compendium import load_clock


def test_the_clocks_are_validated_on_left_out_studies(folder, follow):
    printed = follow("docs/howto/train.md")
    found = load_clock(folder / "my_clock.npz").training_["validation"]
    assert list(found["studies"]) == ["A", "B", "C"]
    assert found["median_error"] < 4 < 10 < found["guess_error"]
    assert f"median error {found['median_error']:.3g} years" in printed

    controls = load_clock(folder / "controls.npz").training_
    assert controls["validation"]["cluster"] == "family"
    assert controls["samples"] == (pd.read_csv(folder / "sheet.csv")["group"] == "control").sum()
    assert load_clock(folder / "from_python.npz").sites_.size == 30
