import re


def test_the_primers_small_clock_misses_by_a_few_years(follow):
    printed = follow("book/primer.md")
    assert 2 < float(re.search(r"median error: ([\d.]+) years", printed)[1]) < 4


def test_elovl2_drifts_as_the_primer_says(blood):
    beta = blood.betas["cg16867657"]
    assert beta[blood.age < 1].median() < 0.2
    assert 0.75 < beta[blood.age > 80].median() < 0.8
    assert 5 < blood.age[beta.between(0.59, 0.61)].std() < 10
