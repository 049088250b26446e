"""The claims ledger: each number of the papers, beside ours, with a verdict by a stated rule."""

import math
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from compendium.book import plans
from compendium.errors import InputError, check_choice
from compendium.files import DATA, read_yaml

COLUMNS = [
    "chapter",
    "claim",
    "paper_value",
    "value",
    "data",
    "verdict",
    "rule",
    "source",
    "note",
    "id",
]
_RULES = {
    "within": "within {:g}",
    "factor": "within a factor of {:g}",
    "significance": "same side of p = {:g}",
    "spread": "inside the spread of our reruns",
    "none": "no rule",
}


@dataclass(frozen=True)
class Claim:
    """A number from a paper, as listed in ``data/claims``, and the rule for agreeing with it."""

    chapter: str
    id: str
    claim: str
    paper_value: float
    source: str
    rule: str
    tolerance: float = 0
    cohort: list[str] = field(default_factory=list)
    note: str = ""

    def row(self, **run: Any) -> dict[str, Any]:
        """Return this claim's row of the ledger; without arguments, as not run."""
        check_choice("rule", self.rule, _RULES)
        stated = vars(self) | {"rule": _RULES[self.rule].format(self.tolerance)}
        row = stated | {"value": None, "data": "", "verdict": "not run"} | run
        return {column: row[column] for column in COLUMNS}

    def verdict(
        self,
        value: float,
        data: str,
        comparable: bool = True,
        spread: tuple[float, float] | None = None,
        same_direction: bool = True,
    ) -> str:
        """Judge a value from `data`, which is ``paper``, ``other`` or ``simulated``."""
        check_choice("kind of data", data, ["paper", "other", "simulated"])
        if data == "simulated":
            return "stand-in only"
        if not comparable or self.rule == "none":
            return "not comparable"
        paper, tolerance = self.paper_value, self.tolerance
        if self.rule == "within":
            agrees = abs(value - paper) <= tolerance or math.isclose(abs(value - paper), tolerance)
        elif self.rule == "factor":
            agrees = paper / tolerance <= value <= paper * tolerance
        elif self.rule == "significance":
            agrees = (
                (value < tolerance and same_direction) if paper < tolerance else value >= tolerance
            )
        elif spread is None:
            raise TypeError(f"The claim {self.id} is judged by a spread, and none was given.")
        else:
            agrees = spread[0] <= paper <= spread[1]
        return "agrees" if agrees else "differs"


def claims_of(chapter: str) -> dict[str, Claim]:
    """Read a chapter's claims, by id."""
    path = DATA / "claims" / f"{chapter}.yaml"
    entries = read_yaml(path) if path.exists() else []
    # Floats throughout, so that a column is written alike whichever claims it holds.
    numbers = ("paper_value", "tolerance")
    typed = [
        entry | {key: float(entry[key]) for key in numbers if key in entry} for entry in entries
    ]
    return {entry["id"]: Claim(chapter, **entry) for entry in typed}


def ledger(chapters: Sequence[str], recorded: Iterable[Mapping[str, Any]] = ()) -> pd.DataFrame:
    """List every claim of these chapters, or of all: as recorded, or else as not run."""
    found = {(row["chapter"], row["id"]): row for row in recorded}
    claims = [
        claim for chapter in chapters or plans.chapters() for claim in claims_of(chapter).values()
    ]
    rows = [found.get((claim.chapter, claim.id), claim.row()) for claim in claims]
    return pd.DataFrame(rows, columns=COLUMNS).astype({"value": float})


def best_evidence(this_run: pd.DataFrame, stored: pd.DataFrame) -> pd.DataFrame:
    """Take each claim from whichever of two ledgers says more about it, or else from this run.

    Adds ``stored``, which marks the rows taken from the second, and ``value_of_this_run``.
    """
    is_stored = _strength(stored) > _strength(this_run)
    best = this_run.mask(is_stored, stored, axis=0)
    return best.assign(stored=is_stored, value_of_this_run=this_run["value"])


def _strength(claims: pd.DataFrame) -> pd.Series:
    """Rank rows by how far they got, and then by being on the paper's own data."""
    reached = {"not run": 0, "stand-in only": 1, "not comparable": 2, "agrees": 3, "differs": 3}
    return 2 * claims["verdict"].map(reached) + (claims["data"] == "paper")


def read_ledger(path: str | None = None, chapters: Sequence[str] = ()) -> pd.DataFrame:
    """Read a ``claims.csv``: by default the running build's, or else a build's nearby."""
    if path := path or os.environ.get("COMPENDIUM_LEDGER"):
        return ledger_from_files([Path(path)], chapters)
    # A notebook that is opened inside a build has that build's ledger one folder up.
    nearby = [
        Path(build, "claims.csv")
        for build in ("..", "_build")
        if Path(build, ".compendium").is_dir()
    ]
    return ledger_from_files([found for found in nearby if found.exists()][:1], chapters)


def ledger_from_files(paths: Iterable[Path], chapters: Sequence[str] = ()) -> pd.DataFrame:
    """Join the rows of several CSV files into one ledger."""
    for chapter in chapters:
        check_choice("chapter", chapter, plans.chapters())
    if chapters and not any(map(claims_of, chapters)):
        raise InputError(f"There are no claims in {', '.join(chapters)}. Name other chapters.")
    tables = [
        pd.read_csv(path, dtype={"data": str, "note": str}).fillna({"data": "", "note": ""})
        for path in paths
    ]
    return ledger(chapters, [row for table in tables for row in table.to_dict("records")])
