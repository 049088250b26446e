"""``compendium report``: a whole study, from its files to a page."""

from pathlib import Path
from typing import Annotated, Any

import typer

from compendium.cli.shared import (
    MaxMissing,
    MaxShift,
    Sheet,
    Where,
    app,
    read,
    set_limits,
    tell,
    with_reader_options,
)
from compendium.errors import InputError


def _column(help: str) -> Any:
    return typer.Option(metavar="COLUMN", help=help)


@app.command()
@with_reader_options
def report(
    cohort: Annotated[
        list[str],
        typer.Argument(
            metavar="COHORT...", help="A file, a folder, or a name such as geo:GSE52588."
        ),
    ],
    samples: Sheet = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the report goes.")] = Path(
        "report"
    ),
    clock: Annotated[
        list[str] | None,
        typer.Option(
            metavar="A,B|all", help="By default, blood and the best-known published ones."
        ),
    ] = None,
    test: Annotated[list[str] | None, _column("Groups or an amount to test. Repeat it.")] = None,
    adjust: Annotated[
        list[str] | None,
        typer.Option(metavar="A,B", help="Columns to adjust for, beside age, sex and study."),
    ] = None,
    baseline: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN=LEVEL", help="The level to compare with, or the first visit."),
    ] = None,
    cluster: Annotated[str | None, _column("Families, or other sets of related samples.")] = None,
    time: Annotated[str | None, _column("The length of follow-up, in any unit.")] = None,
    event: Annotated[str | None, _column("1 if follow-up ended in the event, else 0.")] = None,
    person: Annotated[str | None, _column("Whose sample each is.")] = None,
    visit: Annotated[str | None, _column("When it was taken; arms are compared in change.")] = None,
    effect: Annotated[
        list[str] | None,
        typer.Option(metavar="YEARS|CLOCK=SIZE", help="The effect that a trial should find."),
    ] = None,
    max_missing: MaxMissing = None,
    max_shift: MaxShift = None,
    where: Where = None,
    **reading: Any,
) -> None:
    """Check a study's samples, test its groups, and write a page with a manuscript's parts."""
    from compendium.output_folder import OutputFolder
    from compendium.receipts import check_not_input
    from compendium.report.files import MAIN_FILES
    from compendium.report.make import choose_clocks, make_report, what_to_read

    OutputFolder(out).check_free(MAIN_FILES)
    check_not_input(out / "samples.csv", [samples] if samples else [])
    levels, sizes = _baselines(baseline or [], test or []), _effects(effect or [])
    clocks = choose_clocks(clock)
    set_limits(clocks, max_missing=max_missing, max_shift=max_shift)
    found = read(cohort, samples, where, **what_to_read(clocks), **reading)
    made = make_report(
        found,
        clocks=clocks,
        test=_columns(test, found.samples.columns),
        adjust=_columns(adjust, found.samples.columns),
        cluster=cluster,
        time=time,
        event=event,
        person=person,
        visit=visit,
        baseline=levels,
        effect=sizes or None,
    )
    page = made.save(out)
    scores = made.results.scores
    tell(f"Clocks: {', '.join(scores.tables)}.")
    if skipped := scores.predictions.skipped:
        tell(f"The data cannot support {', '.join(skipped)}. The page says why.")
    warnings = [f"Warning: {warning}" for warning in made.warnings]
    tell(*made.notes, *warnings, "", *made.findings, "", f"Wrote {page}")


def _columns(given: list[str] | None, known: Any) -> list[str]:
    """Split at commas, but not a name that the sheet itself has."""
    parts = ([entry] if entry in known else entry.split(",") for entry in given or [])
    return [name.strip() for names in parts for name in names if name.strip()]


def _baselines(given: list[str], tested: list[str]) -> dict[str, str]:
    levels: dict[str, str] = {}
    for entry in given:
        column, equals, level = entry.partition("=")
        if not equals and len(tested) != 1:
            raise InputError(
                f"--baseline needs COLUMN=LEVEL, such as smoking=never, not {entry!r}."
            )
        levels |= {column: level} if equals else {tested[0]: entry}
    return levels


def _effects(given: list[str]) -> dict[str, float]:
    pairs = (entry.rpartition("=") for entry in given)
    try:
        return {clock: float(size) for clock, _, size in pairs}
    except ValueError:
        raise InputError(
            f"--effect needs years, such as 2, or a clock and a size, such as dunedinpace=0.02, "
            f"not {', '.join(given)}."
        ) from None
