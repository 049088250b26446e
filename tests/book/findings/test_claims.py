import pandas as pd
import pytest

from compendium.book.findings.claims import evidence, judge, tally_of
from compendium.book.ledger import claims_of
from compendium.files import DATA, read_yaml


def rows(*verdicts):
    alike = {"data": "other", "paper_value": 9.0, "value": 4.5, "note": "Our CpGs were chosen."}
    return pd.DataFrame({"verdict": verdicts, **alike})


@pytest.mark.parametrize(
    ("verdicts", "words", "because"),
    [
        (["differs"], "does not hold here", "The paper gives 9, and we find 4.5 on other real"),
        (["agrees", "not run", "agrees"], "holds", "2 of the 3 numbers"),
        (
            ["agrees", "differs"],
            "holds in part",
            "all 2 numbers on other real data, and agree with 1",
        ),
        (["stand-in only"], "could not be checked", "a simulation is no evidence"),
        (["not comparable", "not run"], "could not be checked", "4.5, but they are not comparable"),
        (["not comparable"] * 2, "could not be checked", "not comparable. Our CpGs were chosen."),
    ],
)
def test_a_statement_is_judged_only_by_numbers_that_could_be_compared(verdicts, words, because):
    assert judge(rows(*verdicts))[1] == words
    assert because in evidence(rows(*verdicts))


def test_every_main_claim_rests_on_listed_numbers():
    for paper in read_yaml(DATA / "main_claims.yaml").values():
        for main in paper:
            assert set(main["ids"]) <= set(claims_of(main["chapter"]))


def test_the_tally_is_a_sentence():
    verdicts = ["could not be checked", "holds", "does not hold here", "holds"]
    assert tally_of(verdicts).endswith("2 hold, 1 does not hold here and 1 could not be checked.")
    assert tally_of(["holds"]).endswith("claims, 1 holds.")
    assert "none" in tally_of([])
