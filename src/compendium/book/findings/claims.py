"""The ledger's page: each paper's main claims in words, and every number folded away."""

from html import escape

import pandas as pd

from compendium.book import outputs, plans
from compendium.book.chapter import Chapter
from compendium.book.claims_table import badge, claims_html, data_in_words, folded
from compendium.cache_keys import provenance
from compendium.files import DATA, read_yaml
from compendium.wording import count, listed

_PLURALS = {
    "holds": "hold",
    "holds in part": "hold in part",
    "does not hold here": "do not hold here",
    "could not be checked": "could not be checked",
}


def show_main_claims(claims: pd.DataFrame, paper: str) -> None:
    """List the statements that a paper rests on, each with its verdict and its chapter."""
    items = [
        f"<li><strong>{escape(main['statement'])}</strong><br>{badge(*judge(rows))} "
        f"{escape(evidence(rows))} See {_link(main['chapter'])}.</li>"
        for main, rows in _main_claims(claims, paper)
    ]
    outputs.show_html(f'<ul class="main-claims mathjax_ignore">{"".join(items)}</ul>', "Claims")


def show_every_claim(claims: pd.DataFrame) -> None:
    """Fold each chapter's claims under its title and its tally."""
    parts = []
    for name, rows in claims.groupby("chapter", sort=False):
        counts = rows["verdict"].value_counts()
        tally = ", ".join(f"{verdict}: {count}" for verdict, count in counts.items())
        table = f"<p>From {_link(name)}.</p>{claims_html(rows)}"
        parts.append(folded(f"{plans.title(name)} ({tally})", table))
    outputs.show_html("".join(parts), "Claims")


def conclude(chapter: Chapter, claims: pd.DataFrame) -> None:
    """Give the page its answer, and show the versions behind the book."""
    mains = [rows for paper in ("wkde", "pacemaker") for _, rows in _main_claims(claims, paper)]
    chapter.answer(tally_of([judge(rows)[1] for rows in mains]))
    chapter.uses("Each chapter's own results, and stored results from the real studies")
    chapter.table(pd.Series(provenance(), name="version"), "The code behind this run.")


def tally_of(verdicts: list[str]) -> str:
    """Count the verdicts of the main claims in a sentence."""
    parts = [
        count(verdicts.count(words), words, plural)
        for words, plural in _PLURALS.items()
        if words in verdicts
    ]
    if not parts:
        return "These chapters test none of the papers' main claims."
    return f"Of the papers' main claims, {listed(parts)}."


def judge(rows: pd.DataFrame) -> tuple[str, str]:
    """Return the verdict that colours a statement, and the words for it."""
    verdicts = set(rows["verdict"]) & {"agrees", "differs"}
    if verdicts == {"agrees"}:
        return "agrees", "holds"
    if verdicts == {"differs"}:
        return "differs", "does not hold here"
    return "not comparable", "holds in part" if verdicts else "could not be checked"


def evidence(rows: pd.DataFrame) -> str:
    """Say what a statement's verdict rests on."""
    judged = rows[rows["verdict"].isin(["agrees", "differs"])]
    if judged.empty:
        unlike = rows[rows["verdict"] == "not comparable"]
        if len(unlike) == 1:
            return f"{_side_by_side(unlike)}, but they are not comparable. {unlike['note'].item()}"
        if len(unlike):
            return f"Our numbers are not comparable. {unlike['note'].iloc[0]}"
        return "We lack the data, and a simulation is no evidence."
    data = listed(dict.fromkeys(data_in_words(row) for _, row in judged.iterrows()))
    if len(rows) == 1:
        return f"{_side_by_side(judged)} on {data}."
    checked = (
        f"all {len(rows)}" if len(judged) == len(rows) else f"{len(judged)} of the {len(rows)}"
    )
    agreeing = (judged["verdict"] == "agrees").sum()
    return f"We checked {checked} numbers on {data}, and agree with {agreeing}."


def _side_by_side(row: pd.DataFrame) -> str:
    paper, ours = map(outputs.number, row.iloc[0][["paper_value", "value"]])
    return f"The paper gives {paper}, and we find {ours}"


def _main_claims(claims: pd.DataFrame, paper: str) -> list[tuple[dict[str, str], pd.DataFrame]]:
    found = [
        (main, claims[(claims["chapter"] == main["chapter"]) & claims["id"].isin(main["ids"])])
        for main in read_yaml(DATA / "main_claims.yaml")[paper]
    ]
    return [(main, rows) for main, rows in found if len(rows)]


def _link(chapter: str) -> str:
    return f'<a class="chapter" href="{chapter}.html">{escape(plans.title(chapter))}</a>'
