from bs4 import BeautifulSoup

from compendium.book.claims_table import claims_html, data_in_words
from compendium.book.ledger import best_evidence, ledger


def shown_and_folded(*verdicts):
    claims = ledger(["weighting"]).head(len(verdicts)).assign(verdict=verdicts)
    page = BeautifulSoup(claims_html(best_evidence(claims, claims)), "html.parser")
    badges = page.select(".verdict")
    shown = [badge.text for badge in badges if not badge.find_parent("details")]
    return shown, [summary.text for summary in page("summary")], len(badges)


def test_each_claim_stands_once_and_those_that_say_less_are_folded():
    shown, folded, count = shown_and_folded("not run", "differs", "not comparable", "agrees")
    assert (shown, folded, count) == (["differs", "agrees"], ["Not comparable: 1", "Not run: 1"], 4)


def test_a_chapter_with_only_stand_ins_shows_them():
    assert shown_and_folded("not run", "stand-in only")[0] == ["stand-in only"]
    assert shown_and_folded("not run")[:2] == ([], ["Not run: 1"])


def test_a_papers_simulation_is_not_called_its_cohort():
    claims = (
        ledger(["epm_simulation", "disease_variation"])
        .assign(data="paper")
        .set_index("id", drop=False)
    )
    assert data_in_words(claims.loc["binary_net_mean"]) == "the paper's own simulation"
    assert data_in_words(claims.loc["GSE52588"]) == "the paper's own cohort"
