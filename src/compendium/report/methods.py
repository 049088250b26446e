"""A methods paragraph for a manuscript, made from what was really run, and its references."""

from collections.abc import Iterator
from importlib.metadata import version
from typing import NamedTuple

from compendium.clocks.catalogue import Citation
from compendium.files import DISTRIBUTION
from compendium.report.effects import MAIN, WITH_CELLS
from compendium.report.papers import PAPERS
from compendium.report.results import Results
from compendium.stats.design.age_curve import age_curve
from compendium.wording import count, listed

_CELL_PAPERS = {"450K": "reinius2012", "EPIC": "salas2018"}

# Words, and the papers that stand between them.
Parts = Iterator[str | Citation]


class Methods(NamedTuple):
    """The paragraph, and each paper that it cites."""

    text: str
    references: list[Citation]

    @property
    def bibtex(self) -> str:
        """The references as a ``.bib`` file."""
        return "\n".join(paper.bibtex() for paper in self.references)


def methods(results: Results) -> Methods:
    """Describe this run, and no step that it did not take."""
    parts = [
        part
        for step in (_data, _clocks, _checks, _measures, _tests, _repeats)
        for part in step(results)
    ]
    text = "".join(f" ({_in_text(part)})" if isinstance(part, Citation) else part for part in parts)
    cited = {part.key: part for part in parts if isinstance(part, Citation)}
    return Methods(text, sorted(cited.values(), key=lambda paper: paper.short))


def _in_text(paper: Citation) -> str:
    first, *others = (name.partition(",")[0] for name in paper.author.split(" and "))
    if len(others) > 1 or others == ["others"]:
        return f"{first} et al. {paper.year}"
    return f"{listed([first, *others])} {paper.year}"


def _data(results: Results) -> Parts:
    cohort = results.cohort
    samples = count(len(cohort), "simulated sample" if cohort.simulated else "sample")
    software = f"{DISTRIBUTION} {version(DISTRIBUTION)}"
    yield f"We analysed the DNA methylation of {samples} with {software}."
    if "failed_probes" in cohort.samples:
        yield from (" Each array was processed from its IDAT files by noob", PAPERS["triche2013"])
        yield ", and values were masked by their detection P."
    else:
        yield " The methylation values were not normalised further."


def _clocks(results: Results) -> Parts:
    scores = results.scores
    yield " We computed"
    for place, about in enumerate(scores.about.values(), 1):
        last = place == len(scores.about)
        yield "" if place == 1 else " and" if last else ","
        yield f" {about.title}" if about.public else f" a clock of our own ({about.title})"
        yield about.citation or ""
    yield "."
    if plain := [about.title for about in scores.about.values() if about.normalisation]:
        yield f" The authors' own normalisation was not applied for {listed(plain)}."
    lacking = [
        f"{missing:,.0f} of {len(scores.predictions.clocks[name].sites_):,} for {about.title}"
        for name, about in scores.about.items()
        if (missing := scores.tables[name]["sites_missing"].median()) >= 1
    ]
    if lacking:
        yield f" A typical sample lacked some CpGs: {listed(lacking)}."


def _checks(results: Results) -> Parts:
    screening = results.screening
    done = [check.title.lower() for check in screening.checks if check.ran]
    yield f" Samples were checked for the following: {'; '.join(done)}."
    if "X" in screening.sex:
        yield from (" Sex was predicted from probes on X and Y", PAPERS["wang2021"], ".")
    if failed := (~screening.kept).sum():
        yield f" The fits leave out the {count(failed)} that failed a check"
        yield ", and the tests were repeated with them." if "p_all" in results.tests else "."
    else:
        yield " No sample was excluded."


def _measures(results: Results) -> Parts:
    if results.cells.source in _CELL_PAPERS:
        yield from (" Six blood cell fractions were estimated", PAPERS["houseman2012"])
        yield from (" from a reference of sorted cells", PAPERS[_CELL_PAPERS[results.cells.source]])
        yield "."
    elif results.cells.source:
        yield " Blood cell fractions were taken from the sample sheet."
    if results.residuals.shape[1]:
        yield " Residuals are from a linear regression of each clock on age"
        yield ", with and without the cell fractions." if results.cell_residuals.shape[1] else "."


def _tests(results: Results) -> Parts:
    tests = results.tests
    if tests.empty:
        return
    main = tests[tests["model"] == MAIN]
    survival = main["kind"] == "survival"
    regressions = main[~survival].assign(of_change=main["visits"] != "")
    for (of_change, adjusted), rows in regressions.groupby(["of_change", "adjusted_for"]):
        outcome = "Each person's change since the first visit" if of_change else "Each clock"
        terms = listed(rows["column"].unique())
        each = " one at a time," if rows["column"].nunique() > 1 else ""
        yield f" {outcome} was regressed on {terms},{each} adjusted for {adjusted}."
    clusters = main.loc[main["clustered_by"] != "", "clustered_by"].unique()
    if len(regressions):
        ages = results.cohort.age[results.screening.kept].dropna().to_numpy()
        if len(set(ages)) > 2 and (df := age_curve(ages, ages, len(ages)).shape[1]) > 1:
            yield f" Age entered as a spline with up to {df} degrees of freedom."
        if (regressions["clustered_by"] != "").any():
            yield from (" We used cluster-robust CR3 standard errors", PAPERS["bell2002"])
        else:
            yield from (" We used robust HC3 standard errors", PAPERS["mackinnon1985"])
        yield ", with Satterthwaite's degrees of freedom."
    if survival.any():
        row = main[survival].iloc[0]
        yield f" The time to the event ({row['column']}) was analysed by Cox regression"
        yield PAPERS["cox1972"]
        yield (
            f" with Efron's method for ties, adjusted for {row['adjusted_for']}. Hazard ratios are "
            "per standard deviation of the clock at equal age."
        )
    if len(clusters):
        yield f" Errors allow for correlation between samples with the same {listed(clusters)}."
    if (tests["model"] == WITH_CELLS).any():
        yield " Each model was also fitted with the cell fractions as covariates."
    yield " Tests are two-sided"
    if (total := tests["p"].count()) > 1:
        yield f", and p-values were corrected for all {total:,} tests by Holm's method"
        yield PAPERS["holm1979"]
    yield "."


def _repeats(results: Results) -> Parts:
    if len(results.reliability):
        sets = results.reliability["people"].max()
        yield f" Reliability is the one-way intraclass correlation of {sets:,} sets of replicates"
        yield from (PAPERS["shrout1979"], ".")
    if len(results.sample_sizes):
        yield " Sample sizes are for a two-sided t test at the 5 % level with 80 % power."
