"""From a study's files to its report."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from compendium.arrays.cells import cell_reference
from compendium.arrays.sex import sex_components
from compendium.clocks.load import BEST_KNOWN, load_clocks
from compendium.clocks.several import needs
from compendium.cohorts.cohort import Cohort
from compendium.cohorts.read import read_cohort
from compendium.errors import InputError
from compendium.models.base import Clock
from compendium.reading.probes import genotype_probes
from compendium.report.files import PAGE, report_files, write_files
from compendium.report.findings import findings, notes_on_tests
from compendium.report.measures import CELL_REFERENCES
from compendium.report.methods import methods
from compendium.report.question import Question, column_names
from compendium.report.results import Results, analyse

Clocks = str | Path | Iterable[str | Path] | Mapping[str, Clock] | None


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """A study's report, as `make_report` returns it. docs/report.md describes its tables."""

    results: Results

    def __repr__(self) -> str:
        return "\n".join([*self.warnings, *self.findings])

    @property
    def findings(self) -> list[str]:
        """What was found, a few sentences for each topic."""
        return [f"{topic}. {text}" for topic, text in findings(self.results)]

    @property
    def warnings(self) -> list[str]:
        """What to know before trusting the findings."""
        return self.results.warnings

    @property
    def notes(self) -> list[str]:
        """What holds for single clocks, and what the tests assumed or left out."""
        of_clocks = [caution.text for caution in self.results.scores.lesser_cautions]
        return [*of_clocks, *notes_on_tests(self.tests)]

    @property
    def lead_clock(self) -> str:
        """The name of the clock that checked the samples."""
        return self.results.scores.lead

    @property
    def samples(self) -> pd.DataFrame:
        """A row per sample: each clock, its residuals, cell fractions, and ``check``."""
        return self.results.samples

    @property
    def tests(self) -> pd.DataFrame:
        """A row per clock, term and model."""
        return self.results.tests

    @property
    def reliability(self) -> pd.DataFrame:
        """A row per clock, if the study has technical replicates."""
        return self.results.reliability

    @property
    def changes(self) -> pd.DataFrame:
        """The mean change by clock, visit and arm, if the study has visits."""
        return self.results.changes

    @property
    def sample_sizes(self) -> pd.DataFrame:
        """The people that each arm of a trial needs, by clock and design."""
        return self.results.sample_sizes

    @property
    def methods(self) -> str:
        """A paragraph that describes what was run."""
        return methods(self.results).text

    def save(self, folder: str | Path) -> Path:
        """Write the page, its tables and figures and the methods, and return the page's path."""
        folder = Path(folder).expanduser()
        write_files(report_files(self.results), folder)
        return folder / PAGE


def make_report(
    cohort: Any,
    samples: str | Path | pd.DataFrame | None = None,
    *,
    clocks: Clocks = None,
    test: str | Iterable[str] = (),
    adjust: str | Iterable[str] = (),
    cluster: str | None = None,
    time: str | None = None,
    event: str | None = None,
    person: str | None = None,
    visit: str | None = None,
    baseline: Mapping[str, str] | None = None,
    effect: float | Mapping[str, float] | None = None,
    strict: bool = True,
    **reading: Any,
) -> Report:
    """Apply clocks to a study, check its samples, and test the columns of its sheet.

    Parameters
    ----------
    cohort, samples, **reading
        As for `read_cohort`. `cohort` may also be a `Cohort` that has been read.
    clocks : str, list or mapping, optional
        Names or files, as for `load_clocks`, or fitted clocks by name. By default, ``blood`` and
        the best-known published clocks that the data support.
    test : str or list of str
        Columns of groups or amounts. Each is tested on its own.
    adjust : str or list of str
        Columns to adjust for, beside age, sex and study.
    cluster : str, optional
        A column whose samples are not independent, such as families or plates.
    time, event : str, optional
        The columns of follow-up, for a Cox model of each clock.
    person, visit : str, optional
        Whose sample each is, and when it was taken. With both, arms are compared in their change.
    baseline : mapping, optional
        For a tested column, the level to compare with; for `visit`, the first one.
    effect : float or mapping, optional
        The effect that a trial should find: in years, or by clock in its own unit.
    strict : bool
        Whether a test that cannot be made is an error. If not, it is a warning in the report.

    Examples
    --------
    >>> report = make_report("betas.csv", "sheet.csv", test="group", adjust="plate")
    >>> report.save("report")
    """
    question = Question(
        test=column_names(test),
        adjust=column_names(adjust),
        cluster=cluster or "",
        time=time or "",
        event=event or "",
        person=person or "",
        visit=visit or "",
        baseline=baseline or {},
    )
    clocks = choose_clocks(clocks)
    if not isinstance(cohort, Cohort) or samples is not None or reading:
        cohort = read_cohort(cohort, samples, **what_to_read(clocks) | reading)
    return Report(analyse(cohort, clocks, question, effect, strict))


def choose_clocks(clocks: Clocks) -> dict[str, Clock]:
    """Load the clocks that were named, or else the usual ones."""
    return dict(clocks) if isinstance(clocks, Mapping) else load_clocks(clocks or BEST_KNOWN)


def what_to_read(clocks: Mapping[str, Clock]) -> dict[str, Any]:
    """Give the arguments with which `read_cohort` keeps what the clocks and the checks need."""
    wanted = needs(clocks)
    sites = [*wanted["sites"], *genotype_probes()]
    # Without a network these may be out of reach, and the page then says what was not checked.
    with suppress(InputError):
        sites += [site for array in CELL_REFERENCES for site in cell_reference(array).index]
        sites += list(sex_components().index)
    return wanted | {"sites": sites}
