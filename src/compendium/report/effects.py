"""Every test that was asked for, with and without cell mix, and with and without failed samples."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from compendium.cohorts.spelling import spellings
from compendium.errors import InputError
from compendium.report.question import Question
from compendium.report.wording import count, listed
from compendium.stats.associations import associations
from compendium.stats.regression import corrected
from compendium.stats.trials import changes

MAIN, WITH_CELLS = "main", "cell mix"
RESULTS = ["estimate", "low", "high", "p", "p_adjusted"]
COLUMNS = [
    *("clock", "term", *RESULTS, "column", "kind", "visits", "model", "adjusted_for"),
    *("samples", "events", "sd", "hazards_p", "note"),
]
_KEY = ["clock", "column", "term", "visits", "model"]
_ELAPSED = "time between visits"


@dataclass(frozen=True, eq=False)
class Study:
    """What the tests work on: samples × clocks, and the sheet with its columns' roles.

    `cells` are the columns that stand for cell mix, and `clusters` those of related samples.
    """

    values: pd.DataFrame
    sheet: pd.DataFrame
    question: Question
    cells: list[str]
    clusters: list[str]

    def subset(self, kept: pd.Series) -> "Study":
        """Keep some samples."""
        return replace(self, values=self.values[kept], sheet=self.sheet[kept])


def find_effects(study: Study, kept: pd.Series) -> tuple[pd.DataFrame, list[str]]:
    """Return a row per clock, term and model on the `kept` samples, and any warnings.

    If some were not kept, the results with them follow in columns that end in ``_all``.
    """
    if not (study.question.test or study.question.event):
        return pd.DataFrame(columns=COLUMNS), []
    everyone = _both_models(study)
    if kept.all():
        return everyone
    try:
        table, warnings = _both_models(study.subset(kept))
    except InputError as error:
        failed = count((~kept).sum())
        return everyone[0], [
            f"The tests include the {failed} that failed a check, and need them. {error}"
        ]
    with_failed = everyone[0].set_index(_KEY)[["samples", *RESULTS]].add_suffix("_all")
    return table.join(with_failed, on=_KEY), warnings


def _both_models(study: Study) -> tuple[pd.DataFrame, list[str]]:
    parts, warnings = list(_one_model(study, cells=[])), []
    if study.cells:
        try:
            parts += list(_one_model(study, study.cells))
        except InputError as error:
            warnings.append(f"The tests could not be adjusted for cell mix. {error}")
    table = pd.concat(parts, ignore_index=True).rename(columns={"factor": "column"})
    table["p_adjusted"] = corrected(table["p"].to_numpy(float), "holm")
    return table.reindex(columns=COLUMNS).fillna({"visits": ""}), warnings


def _one_model(study: Study, cells: list[str]) -> Iterator[pd.DataFrame]:
    question, sheet = study.question, study.sheet
    covariates = question.covariates(sheet)
    for column in question.test:
        others = [name for name in covariates if name != column]
        if is_arm(column, study):
            yield from _differences_in_change(study, column, others, cells)
        else:
            yield _fit(study, column, others, cells)
    if question.event:
        # Only the order of the times matters, and any real follow-up is possible in days.
        table = _fit(
            study, (), covariates, cells, time=question.time, event=question.event, time_unit="days"
        )
        table[["estimate", "low", "high"]] = table[["estimate", "low", "high"]].pow(table["sd"], 0)
        yield table


def is_arm(column: str, study: Study) -> bool:
    """Whether there are visits, and most people keep one value of this column over them."""
    if not study.question.visit:
        return False
    people = spellings(study.sheet[study.question.person])
    values = spellings(study.sheet[column]).groupby(people)
    return bool((values.nunique()[values.size() > 1] <= 1).mean() > 0.5)


def _differences_in_change(
    study: Study, arm: str, covariates: list[str], cells: list[str]
) -> Iterator[pd.DataFrame]:
    question = study.question
    # An arm may be written on only one of a person's rows.
    known = study.sheet[arm].groupby(spellings(study.sheet[question.person])).transform("first")
    sheet = study.sheet.assign(**{arm: study.sheet[arm].fillna(known)})
    scores = study.values.join(sheet[cells])
    first = question.baseline.get(question.visit)
    for change in changes(scores, sheet, question.person, question.visit, first):
        people = change.sheet.assign(**change.scores[cells], **{_ELAPSED: change.years})
        uneven = change.years.notna().all() and change.years.round(2).nunique() > 1
        clusters = [column for column in study.clusters if people[column].duplicated().any()]
        of_change = Study(change.scores.drop(columns=cells), people, question, cells, clusters)
        table = _fit(of_change, arm, [*covariates, *[_ELAPSED] * uneven], cells)
        yield table.assign(visits=f"{change.first} to {change.later}")


def _fit(
    study: Study, test: str | tuple[()], covariates: list[str], cells: list[str], **follow_up: Any
) -> pd.DataFrame:
    table = associations(
        study.values,
        study.sheet,
        test,
        adjust=[*covariates, *cells],
        cluster=study.clusters,
        baseline=study.question.baseline,
        **follow_up,
    )
    age = ["age"] if study.sheet["age"].nunique() > 1 else []
    adjusted_for = listed([*age, *covariates, *["cell mix"] * bool(cells)]) or "nothing"
    return table.assign(model=WITH_CELLS if cells else MAIN, adjusted_for=adjusted_for)
