import numpy as np
import pandas as pd

from compendium.book.findings import benchmarking, replicates

NINE = ["Han", "Horvath", "Skin & Blood", "Zhang", *"ABCDE"]


def test_the_nine_compete_only_in_studies_that_feed_them_all():
    rows = [
        {"clock": clock, "study": study, "median_error": 3.0, "r2": 0.8}
        for clock in [*NINE, "WKDE"]
        for study in "XY"
    ]
    scores = pd.DataFrame(rows).set_index(["clock", "study"])
    scores.loc[[("A", "X"), ("B", "Y"), ("WKDE", "X")], "median_error"] = 16
    scores.loc[[("Zhang", "X"), ("C", "X")], "r2"] = 0.9
    scores.loc[("Han", "Z"), :] = [40, 1]
    assert benchmarking.failures(scores.reset_index(), NINE) == {
        "published_clocks": 9,
        "fed_all": 2,
        "wkde_failures": 1,
        "robust_failures": 0,
        "other_failures": 2,
        "top_two": 1,
    }


def test_the_best_sizes_pass_over_those_that_could_not_be_fitted():
    curve = pd.DataFrame({"median_error": [5, 3, np.nan], "r2": [0.9, 0.8, np.nan]}, [1, 10, 100])
    best = benchmarking.best_sizes(curve)
    assert (best["best_error_sites"], best["best_r2_sites"]) == (10, 1)


def test_the_accuracy_table_keeps_only_ages_from_clocks_that_have_not_seen_the_study():
    table = pd.DataFrame(
        {"trained": [False, True, False, False], "median_error": [5, 1, np.nan, 3]},
        ["worse", "seen", "pace", "better"],
    ).assign(sites=1000, sites_found=990, offset=2, r2=0.7)
    shown = replicates.accuracy_table(table)
    assert list(shown.index) == ["better", "worse"]
    assert list(shown.loc["better"]) == ["990 of 1,000", "3.0", "+2.0", "0.70"]


def test_differences_between_repeats_are_summed_up_only_where_they_are_years():
    table = pd.DataFrame(
        {"icc": 0.9, "residual_icc": [0.6, 0.8, 0.95], "median_difference": [2.4, 0.9, 0.02]},
        ["A", "B", "pace"],
    )
    text = replicates.in_words(table, pd.Series({"A": "years", "B": "years", "pace": "score"}))
    assert "from 0.60 for A to 0.95 for pace" in text and "0.9 to 2.4 years" in text
