import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import t

from compendium import InputError
from compendium.models.intervals import IntervalClock


class Known(IntervalClock):
    """Reads its ages and their reaches straight from the table."""

    degrees_of_freedom_ = 7

    def __init__(self, oldest=100):
        self.oldest = oldest

    def _point_table(self, betas):
        return betas.assign(note="")

    def _age_span(self):
        return 0, self.oldest


def people(ages, reach=4.0):
    return pd.DataFrame({"predicted_age": ages, "reach": reach})


def test_intervals_and_probabilities_are_scipys():
    table = Known().predict_table(people([20.0]), 0.99, older_than=[18, 21.5])
    law = t(7, 20, 4 / t.ppf(0.95, 7))
    np.testing.assert_allclose(
        table.iloc[0, 1:5].tolist(), [*law.interval(0.99), *law.sf([18, 21.5])]
    )
    assert list(table)[3:] == ["p_older_than_18", "p_older_than_21.5", "note"]


@given(age=st.floats(20, 80), reach=st.floats(0.1, 3), level=st.floats(0.5, 0.999))
def test_the_probability_agrees_with_the_interval(age, reach, level):
    ends = Known().predict_table(people([age], reach), level).loc[0, ["age_low", "age_high"]]
    for end, expected in zip(ends, [(1 + level) / 2, (1 - level) / 2], strict=True):
        table = Known().predict_table(people([age], reach), older_than=end)
        assert table.iloc[0, 3] == pytest.approx(expected)


def test_no_one_is_younger_than_birth_and_no_age_gives_no_probability():
    given = people([0.5, np.nan])
    table = Known().predict_table(given, older_than=0)
    assert (table.loc[0, "age_low"], table.loc[0, "p_older_than_0"]) == (0, 1)
    assert Known().distribution(given).iloc[0].sum() == pytest.approx(1)
    assert table.iloc[1, :4].isna().all()
    assert Known().distribution(given).iloc[1].isna().all()


@pytest.mark.parametrize(("oldest", "step"), [(130, 1), (900, 1), (25, 0.1), (2.5, 0.01)])
def test_the_grid_suits_the_lifespan_and_holds_whole_years(oldest, step):
    given = people([0.7 * oldest], oldest / 5)
    row = Known(oldest).distribution(given).iloc[0]
    np.testing.assert_allclose(np.diff(row.index), step)
    assert row.loc[2:].sum() == pytest.approx(Known().predict_table(given, older_than=2).iloc[0, 3])


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ({"level": 95}, "such as 0.95"),
        ({"level": 1}, "not 1"),
        ({"level": np.nan}, "not nan"),
        ({"older_than": -1}, "an age in years"),
        ({"older_than": np.nan}, "an age in years"),
    ],
)
def test_refuses(option, message):
    with pytest.raises(InputError, match=message):
        Known().predict_table(people([20.0]), **option)
