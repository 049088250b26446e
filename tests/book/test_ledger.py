import pandas as pd
import pytest

from compendium.book.ledger import Claim, best_evidence, ledger


def claim(paper_value, rule, tolerance=0):
    return Claim("chapter", "id", "text", paper_value, "Fig. 1", rule, tolerance)


@pytest.mark.parametrize(
    ("stated", "value", "extra", "verdict"),
    [
        (claim(0.85, "within", 0.05), 0.9, {}, "agrees"),
        (claim(0.85, "within", 0.05), 0.91, {}, "differs"),
        (claim(30, "factor", 2), 15, {}, "agrees"),
        (claim(30, "factor", 2), 61, {}, "differs"),
        (claim(1e-9, "significance", 0.05), 0.04, {}, "agrees"),
        (claim(1e-9, "significance", 0.05), 0.04, {"same_direction": False}, "differs"),
        (claim(0.3, "significance", 0.05), 0.04, {}, "differs"),
        (claim(0.3, "significance", 0.05), 0.9, {"same_direction": False}, "agrees"),
        (claim(0.27, "spread"), 0.2, {"spread": (0.14, 0.25)}, "differs"),
        (claim(0.2, "spread"), 0.15, {"spread": (0.14, 0.25)}, "agrees"),
        (claim(4, "within", 1), 4, {"comparable": False}, "not comparable"),
        (claim(4, "none"), 4, {}, "not comparable"),
    ],
)
def test_verdicts_follow_the_rule_and_a_stand_in_never_agrees(stated, value, extra, verdict):
    assert stated.verdict(value, "other", **extra) == verdict
    assert stated.verdict(value, "simulated", **extra) == "stand-in only"


def test_every_listed_claim_starts_as_not_run():
    table = ledger([])
    assert set(table["verdict"]) == {"not run"}
    assert table["paper_value"].notna().all()
    assert not table.duplicated(["chapter", "claim"]).any()


@pytest.mark.parametrize(
    ("ours", "kept", "value"),
    [
        (("not run", ""), ("agrees", "other"), 2),
        (("stand-in only", "simulated"), ("not comparable", "other"), 2),
        (("not comparable", "other"), ("differs", "other"), 2),
        (("agrees", "other"), ("differs", "paper"), 2),
        (("differs", "other"), ("agrees", "other"), 1),
        (("stand-in only", "simulated"), ("not run", ""), 1),
    ],
)
def test_the_best_evidence_is_the_strongest_and_not_the_kindest(ours, kept, value):
    this_run, stored = (
        pd.DataFrame([{"verdict": verdict, "data": data, "value": number}])
        for (verdict, data), number in [(ours, 1), (kept, 2)]
    )
    (best,) = best_evidence(this_run, stored).itertuples()
    assert (best.value, best.stored, best.value_of_this_run) == (value, value == 2, 1)
    assert best.verdict == (kept if best.stored else ours)[0]
