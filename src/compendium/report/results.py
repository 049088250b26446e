"""All that a report computes, before any of it is put into words."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import pandas as pd

from compendium.arrays.cells import CELL_TYPES
from compendium.clocks.seen import trained_on
from compendium.clocks.several import predict_clocks
from compendium.cohorts.cohort import Cohort
from compendium.errors import InputError
from compendium.models.base import Clock
from compendium.report import measures, repeats
from compendium.report.checks.screen import Screening, screen
from compendium.report.effects import COLUMNS, SHARED, Study, find_effects
from compendium.report.numbers import percent
from compendium.report.question import Question
from compendium.report.scores import Scores

# With fewer, five more covariates leave nothing to test with, and only add to the correction.
_FEWEST_FOR_CELL_MIX = 20
_FROM_SIGNALS = ["failed_probes", "log_methylated", "log_unmethylated"]


@dataclass(frozen=True, eq=False)
class Results:
    """A study's numbers. A table that the study cannot fill is empty.

    Attributes
    ----------
    cohort, question, scores, screening, cells
        What went in, the clocks' results, the checks and the cell mix.
    residuals, cell_residuals : DataFrame
        Samples × clocks, after a straight line in age, and after cell mix too.
    accuracy, reliability, person_changes, changes, sample_sizes, tests : DataFrame
        As in docs/report.md.
    warnings : list of str
        What a reader must know before trusting any of it.
    """

    cohort: Cohort
    question: Question
    scores: Scores
    screening: Screening
    cells: measures.CellMix
    residuals: pd.DataFrame
    cell_residuals: pd.DataFrame
    accuracy: pd.DataFrame
    tests: pd.DataFrame
    reliability: pd.DataFrame
    person_changes: pd.DataFrame
    changes: pd.DataFrame
    sample_sizes: pd.DataFrame
    warnings: list[str]

    @property
    def at_equal_age(self) -> pd.DataFrame:
        """Each clock's residuals, or its plain values if the study gives no residuals."""
        return self.residuals if self.residuals.shape[1] else self.scores.values

    @property
    def agreement(self) -> pd.DataFrame:
        """The correlation of each pair of clocks at equal age, in the samples that were kept."""
        kept = self.at_equal_age[self.screening.kept]
        return kept.corr(min_periods=measures.FEWEST_TO_SCORE).rename_axis("clock")

    @property
    def samples(self) -> pd.DataFrame:
        """A row per sample: its clocks, residuals, cell fractions and checks."""
        screening, sheet = self.screening, self.cohort.samples
        clocks = self.scores.predictions.wide()
        same = screening.matches.same
        found = [
            clocks.drop(columns="note"),
            self.residuals.add_suffix("_residual"),
            self.cell_residuals.add_suffix("_cell_residual"),
            self.cells.fractions,
            sheet.filter(_FROM_SIGNALS),
            screening.sex["sex"].rename("predicted_sex").to_frame().dropna(axis=1, how="all"),
            same[same.duplicated(keep=False)].rename("dna").to_frame().dropna(axis=1, how="all"),
            screening.kept.rename("in_fits"),
            screening.reasons.rename("check"),
            clocks["note"],
        ]
        table = pd.concat(found, axis=1).reindex(sheet.index)
        stated = sheet[list(dict.fromkeys(["age", "sex", *self.question.columns]))]
        # A sheet's smoking or bmi is not the score that goes by the same name.
        namesakes = {name: f"stated_{name}" for name in self.scores.tables}
        stated = stated.rename(columns=namesakes)
        return stated.drop(columns=table.columns, errors="ignore").join(table)


def analyse(
    cohort: Cohort,
    clocks: Mapping[str, Clock],
    question: Question,
    effect: float | Mapping[str, float] | None,
    strict: bool,
) -> Results:
    """Run the clocks, check the samples, and then fit everything to those that pass."""
    cells = measures.cell_mix(cohort)
    sheet = cohort.samples.assign(**cells.fractions)
    cohort = replace(cohort, samples=sheet)
    question = question.in_sheet(sheet)
    scores = Scores(predict_clocks(clocks, cohort))
    screening = screen(cohort, scores, question)
    kept, values = screening.kept, scores.values
    cell_columns = measures.CELL_COVARIATES if cells.source else []

    residuals = cell_residuals = values[[]]
    if cohort.age.notna().any():
        residuals = measures.age_residuals(values, sheet[["age"]], kept)
    if cohort.age.notna().any() and cells.source:
        cell_residuals = measures.age_residuals(values, sheet[["age", *cell_columns]], kept)
    accuracy = _accuracy(scores, kept)

    held_equal = cell_columns if kept.sum() >= _FEWEST_FOR_CELL_MIX else []
    study = _study(values, sheet, question, held_equal, screening.people)
    try:
        tests, test_warnings = find_effects(study, kept)
    except InputError as error:
        if strict:
            raise
        tests, test_warnings = pd.DataFrame(columns=COLUMNS), [f"Nothing was tested. {error}"]

    study = study.subset(kept)
    sets = repeats.replicate_sets(study, screening.matches.same)
    reliability = repeats.reliability_table(study.values, residuals, sets)
    person_changes = repeats.person_changes(study)
    changes = repeats.change_table(person_changes)
    sizes = pd.DataFrame()
    if len(reliability) or len(changes) or effect is not None:
        spread = (residuals if residuals.shape[1] else values)[kept].std()
        sizes = repeats.size_table(scores.about, spread, changes, reliability, effect)

    warnings = [caution.text for caution in scores.grave_cautions]
    warnings += _calibration(accuracy) if not warnings else []
    warnings += screening.warnings + test_warnings
    return Results(
        cohort=cohort,
        question=question,
        scores=scores,
        screening=screening,
        cells=cells,
        residuals=residuals,
        cell_residuals=cell_residuals,
        accuracy=accuracy,
        tests=tests,
        reliability=reliability,
        person_changes=person_changes,
        changes=changes,
        sample_sizes=sizes,
        warnings=warnings,
    )


def _study(
    values: pd.DataFrame,
    sheet: pd.DataFrame,
    question: Question,
    cells: list[str],
    people: pd.Series,
) -> Study:
    clusters = [question.cluster] if question.cluster else []
    if people.name not in ("", question.cluster):
        clusters.append(SHARED + people.name)
        sheet = sheet.assign(**{clusters[-1]: people})
    # A cell type cannot be both what is tested and what is held equal.
    cells_tested = sheet.columns.intersection(CELL_TYPES).isin(question.test).any()
    return Study(values, sheet, question, [] if cells_tested else cells, clusters)


def _accuracy(scores: Scores, kept: pd.Series) -> pd.DataFrame:
    clocks, cohort = scores.predictions.clocks, scores.predictions.cohort
    rows = {
        name: measures.accuracy(table[kept], trained_on(clocks[name], cohort))
        for name, table in scores.tables.items()
        if "delta_age" in table and table["delta_age"][kept].notna().any()
    }
    columns = ["samples", "offset", "scored", "median_error", "r2", "coverage", "width"]
    return pd.DataFrame(rows).T.reindex(columns=columns).rename_axis("clock")


def _calibration(accuracy: pd.DataFrame) -> list[str]:
    return [
        f"Only {percent(scores['coverage'])} of the stated ages fall inside the 90 % intervals of "
        f"{clock}. Comparisons within this study still hold, but single ages and their intervals "
        "do not. If the stated ages are right, fit the clock to your laboratory with "
        "`compendium calibrate`."
        for clock, scores in accuracy.iterrows()
        if measures.needs_calibration(scores)
    ]
