import pandas as pd


def test_the_example_finds_no_difference_between_made_up_groups(folder, follow):
    row = next(line for line in follow("docs/statistics.md").splitlines() if "case vs" in line)
    estimate, low, high, p = pd.to_numeric(row.split()[-4:])
    assert -2 < low < min(estimate, 0) <= max(estimate, 0) < high < 2
    assert p > 0.05
