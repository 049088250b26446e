import re


def test_more_cpgs_give_a_smaller_error(folder, follow):
    errors = dict(re.findall(r"(\d+) CpGs: median error ([\d.]+)", follow("docs/howto/sweep.md")))
    assert 1 < float(errors["30"]) < float(errors["3"]) < 10
