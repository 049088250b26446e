import numpy as np
import pandas as pd

from compendium.figures.estimates import signed, with_limits


def test_signs_are_true_minus_signs_and_zero_has_no_minus():
    assert signed(pd.Series([-1.26, -0.01]), 1).tolist() == ["−1.3", "+0.0"]


def test_limits_follow_the_estimate_and_a_gap_stays_one():
    table = pd.DataFrame({"ratio": [1.234, np.nan], "low": 1, "high": 1.5})
    assert with_limits(table, "ratio", ".2f").tolist() == ["1.23 (1.00 to 1.50)", None]
