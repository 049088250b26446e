"""Claims as a table for a page, with the verdict first so that a phone shows it."""

from html import escape

import pandas as pd

from compendium.book.ledger import claims_of
from compendium.book.outputs import number, paragraph

_DATA = {"paper": "the paper's own cohort", "other": "other real data", "simulated": "a stand-in"}
_GROUPS = {
    "Judged": ["agrees", "differs"],
    "Not comparable": ["not comparable"],
    "On a stand-in only": ["stand-in only"],
    "Not run": ["not run"],
}


def claims_html(claims: pd.DataFrame) -> str:
    """Show the rows of `ledger.best_evidence` that say the most, and fold away the others."""
    html = ""
    for title, verdicts in _GROUPS.items():
        group = claims[claims["verdict"].isin(verdicts)]
        if group.empty:
            continue
        leads = not html and verdicts != ["not run"]
        html += _table(group) if leads else folded(f"{title}: {len(group)}", _table(group))
    return html


def folded(title: str, html: str) -> str:
    """Put HTML behind a title that opens it."""
    return f'<details class="folded"><summary>{escape(title)}</summary>{html}</details>'


def badge(verdict: str, words: str = "") -> str:
    """Return a verdict as a coloured label, in other `words` if they are given."""
    return f'<span class="verdict {escape(verdict.split()[0])}">{escape(words or verdict)}</span>'


def data_in_words(claim: pd.Series) -> str:
    """Name the kind of data behind a row of the ledger."""
    if claim["data"] == "paper" and not claims_of(claim["chapter"])[claim["id"]].cohort:
        return "the paper's own simulation"
    return _DATA[claim["data"]]


def _table(claims: pd.DataFrame) -> str:
    notes = list(dict.fromkeys(note for note in claims["note"] if note))
    rows = "".join(_row(claim, notes) for _, claim in claims.iterrows())
    head = "".join(f"<th>{name}</th>" for name in ("Verdict", "Claim", "Paper", "Ours"))
    table = f"<table><thead><tr>{head}</tr></thead><tbody>{rows}</tbody></table>"
    footnotes = [paragraph(f"[{at}] {note}", "table-note") for at, note in enumerate(notes, 1)]
    return f'<div class="results claims mathjax_ignore">{table}</div>{"".join(footnotes)}'


def _row(claim: pd.Series, notes: list[str]) -> str:
    mark = f" [{notes.index(claim['note']) + 1}]" if claim["note"] else ""
    cells = [
        badge(claim["verdict"]),
        f"{escape(claim['claim'])}{mark}<small>{escape(_evidence(claim))}</small>",
        number(claim["paper_value"]),
        number(claim["value"]),
    ]
    return "<tr>" + "".join(f"<td>{cell}</td>" for cell in cells) + "</tr>"


def _evidence(claim: pd.Series) -> str:
    """Say where the paper's number stands, how it is judged, and where ours comes from."""
    parts = [claim["source"]]
    if claim["verdict"] in ("agrees", "differs"):
        parts.append(f"agrees if {claim['rule']}")
    if claim["data"]:
        run = "stored" if claim["stored"] else "this run"
        parts.append(f"{run}, on {data_in_words(claim)}")
    if claim["stored"] and pd.notna(claim["value_of_this_run"]):
        parts.append(f"this run gave {number(claim['value_of_this_run'])}")
    return "; ".join(parts)
