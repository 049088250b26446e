import numpy as np
import pandas as pd
import pytest

from compendium.errors import InputError
from compendium.stats.follow_up import follow_up


@pytest.fixture
def sheet():
    rows = np.arange(24)
    return pd.DataFrame(
        {"years": rows + 1.0, "died": rows % 2, "age": rows**2 % 7, "smoking": ["a", "b", "c"] * 8}
    )


def test_only_early_deaths_and_unknown_outcomes_are_dropped():
    sheet = pd.DataFrame({"years": [1.9, 1.9, 2, np.nan, 5], "died": [1, 0, 1, 1, np.nan]})
    assert follow_up(sheet).index.tolist() == [1, 2]
    assert follow_up(sheet, skip_years=0).index.tolist() == [0, 1, 2]


@pytest.mark.parametrize("codes", [[1, 0], [True, False], ["Dead ", "alive"], ["YES", "No"]])
def test_outcomes_and_days_are_read_as_people_write_them(codes):
    found = follow_up(pd.DataFrame({"t": ["1461", 730.5], "status": codes}), "t", "status", "days")
    assert found[["years", "died"]].to_numpy().tolist() == [[4, 1], [2, 0]]


def test_times_that_differ_by_rounding_tie():
    sheet = pd.DataFrame({"years": [80.3 - 70.1, 10.2], "died": 1})
    assert follow_up(sheet)["years"].nunique() == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"years": 731}, "'years'.*731.*another unit"),
        ({"years": -1}, "'years'.*-1"),
        ({"years": "lost"}, "'years'.*lost"),
        ({"died": [1, 2] * 12}, "'died'.*holds 2"),
    ],
)
def test_doubtful_follow_up_is_refused(sheet, change, message):
    with pytest.raises(InputError, match=message):
        follow_up(sheet.assign(**change))


@pytest.mark.parametrize("name", ["censored", "is_alive", "Survived"])
def test_ones_that_may_mean_survival_are_refused_but_words_are_read(name):
    sheet = pd.DataFrame({"years": [3, 4], name: [1, 0]})
    with pytest.raises(InputError, match="its name says the opposite"):
        follow_up(sheet, event=name)
    worded = sheet.assign(**{name: ["alive", "dead"]})
    assert follow_up(worded, event=name)["died"].tolist() == [0, 1]


def test_times_for_the_dead_alone_are_refused():
    sheet = pd.DataFrame({"years": [3, 4, None, None], "died": [1, 1, 0, 0]})
    with pytest.raises(InputError, match="None of the 2 people without the event has a time"):
        follow_up(sheet)
