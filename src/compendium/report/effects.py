"""Every test that was asked for, with and without cell mix, and with and without failed samples."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from compendium.cohorts.spelling import one_spelling, spellings
from compendium.errors import InputError, examples
from compendium.report.question import Question
from compendium.stats.associations import associations
from compendium.stats.linear.regression import corrected
from compendium.stats.trials import Change, changes
from compendium.wording import count, listed

MAIN, WITH_CELLS = "main", "cell mix"
# Starts the name of the column that joins related samples, so that it is none of the sheet's.
SHARED = "shared "
SIZES = ["estimate", "low", "high"]
WITH_FAILED = ["samples", "events", *SIZES, "p", "p_adjusted"]
COLUMNS = [
    *("clock", "term", *SIZES, "p", "p_adjusted", "column", "kind", "visits", "model"),
    *("adjusted_for", "clustered_by", "samples", "events", "sd", "hazards_p", "note"),
]
_KEY = ["clock", "term", "model"]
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

    @property
    def arms(self) -> list[str]:
        """The tested columns of which most people keep one value over their visits."""
        if not self.question.visit:
            return []
        people = spellings(self.sheet[self.question.person])
        by_person = {
            name: spellings(self.sheet[name]).groupby(people) for name in self.question.test
        }
        return [
            name
            for name, values in by_person.items()
            if (values.nunique()[values.size() > 1] <= 1).mean() > 0.5
        ]

    def changes(self) -> list[Change]:
        """Give each person's change in the clocks and in cell mix, for each later visit."""
        question, sheet = self.question, self.sheet
        if not question.visit:
            return []
        # An arm may be written on only one of a person's rows.
        known = sheet[self.arms].groupby(spellings(sheet[question.person])).transform("first")
        sheet = sheet.assign(**{arm: sheet[arm].fillna(known[arm]) for arm in self.arms})
        scores = self.values.join(sheet[self.cells])
        first = question.baseline.get(question.visit)
        return list(changes(scores, sheet, question.person, question.visit, first))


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
    with_failed = everyone[0].set_index(_KEY)[WITH_FAILED].add_suffix("_all")
    return table.join(with_failed, on=_KEY), warnings


def _both_models(study: Study) -> tuple[pd.DataFrame, list[str]]:
    parts, warnings = list(_one_model(study, cells=[])), list(_changed_arms(study))
    if study.cells:
        try:
            parts += list(_one_model(study, study.cells))
        except InputError as error:
            warnings.append(f"The tests could not be adjusted for cell mix. {error}")
    table = pd.concat(parts, ignore_index=True).rename(columns={"factor": "column"})
    table["p_adjusted"] = corrected(table["p"].to_numpy(float), "holm")
    table = table.reindex(columns=COLUMNS).fillna({"visits": ""})
    return table.assign(term=[_full_term(row) for row in table.itertuples()]), warnings


def _changed_arms(study: Study) -> Iterator[str]:
    for arm in study.arms:
        people = one_spelling(study.sheet[study.question.person])
        values = spellings(study.sheet[arm]).groupby(people).nunique()
        if len(changed := values.index[values > 1]):
            yield (
                f"The column {arm} differs between the visits of {study.question.person} "
                f"{examples(changed)}. The tests use its value at the first visit."
            )


def _full_term(row: Any) -> str:
    """Name a comparison so that it differs from all others, and can be read on its own."""
    term = {
        "group": f"{row.column}: {row.term}",
        "amount": row.column,
        "survival": f"survival: {row.column}",
    }[row.kind]
    return f"{term}, change from {row.visits}" if row.visits else term


def _one_model(study: Study, cells: list[str]) -> Iterator[pd.DataFrame]:
    question, sheet = study.question, study.sheet
    covariates = question.covariates(sheet)
    for column in question.test:
        others = [name for name in covariates if name != column]
        if column in study.arms:
            yield from _differences_in_change(study, column, others, cells)
        else:
            yield _fit(study, column, others, cells)
    if question.event:
        # Only the order of the times matters, and any real follow-up is possible in days.
        table = _fit(
            study, (), covariates, cells, time=question.time, event=question.event, time_unit="days"
        )
        table[SIZES] = table[SIZES].pow(table["sd"], axis=0)
        yield table


def _differences_in_change(
    study: Study, arm: str, covariates: list[str], cells: list[str]
) -> Iterator[pd.DataFrame]:
    for change in study.changes():
        people = change.sheet.assign(**change.scores[cells], **{_ELAPSED: change.years})
        uneven = change.years.notna().all() and change.years.round(2).nunique() > 1
        values = change.scores[study.values.columns]
        of_change = replace(study, values=values, sheet=people)
        table = _fit(of_change, arm, [*covariates, _ELAPSED] if uneven else covariates, cells)
        yield table.assign(visits=change.span)


def _fit(
    study: Study, test: str | tuple[()], covariates: list[str], cells: list[str], **follow_up: Any
) -> pd.DataFrame:
    clusters = [name for name in study.clusters if spellings(study.sheet[name]).duplicated().any()]
    table = associations(
        study.values,
        study.sheet,
        test,
        adjust=[*covariates, *cells],
        cluster=clusters,
        baseline=study.question.baseline,
        **follow_up,
    )
    age = ["age"] if study.sheet["age"].nunique() > 1 else []
    adjusted_for = listed([*age, *covariates, *(["cell mix"] if cells else [])]) or "nothing"
    return table.assign(
        model=WITH_CELLS if cells else MAIN,
        adjusted_for=adjusted_for,
        clustered_by=listed(name.removeprefix(SHARED) for name in clusters),
    )
