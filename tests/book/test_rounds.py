from compendium.book.plans import read_plan
from compendium.book.rounds import Round, rounds

CHAPTERS = ["pbb_moderators", "weighting", "epm_universal", "benchmarking"]


def test_chapters_of_whole_arrays_run_alone_and_last():
    assert rounds(CHAPTERS, read_plan("geo"), cores=16) == [
        Round(["weighting", "benchmarking"], at_once=2, processes=8, threads=8),
        Round(["pbb_moderators", "epm_universal"], at_once=1, processes=1, threads=16),
    ]


def test_on_small_data_all_chapters_share_the_cores():
    (only,) = rounds(CHAPTERS, read_plan("embedded"), cores=3)
    assert (only.chapters, only.at_once) == (CHAPTERS, 3)
    assert set(only.environment.values()) == {"1"}
