"""``compendium clocks``: every clock, and which of them a file can support."""

import sys
from typing import Annotated, Any

import typer

from compendium.cli.shared import Sheet, Where, app, read, with_reader_options


@app.command()
@with_reader_options
def clocks(
    cohort: Annotated[
        list[str] | None,
        typer.Argument(metavar="[COHORT]...", help="A file to try every clock on."),
    ] = None,
    samples: Sheet = None,
    csv: Annotated[bool, typer.Option("--csv", help="Write CSV, with each paper's DOI.")] = False,
    where: Where = None,
    **reading: Any,
) -> None:
    """List the clocks. With a cohort, say which of them it can support."""
    from compendium.clocks.listing import list_clocks
    from compendium.clocks.load import named_clocks
    from compendium.clocks.several import needs
    from compendium.spreadsheet import to_csv

    people = read(cohort, samples, where, **needs(named_clocks()), **reading) if cohort else None
    table = list_clocks(people)
    if csv:
        sys.stdout.buffer.write(to_csv(table).encode())
        return
    cells = table.drop(columns="doi").reset_index().astype(str)
    rows = [list(cells.columns), *cells.to_numpy().tolist()]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())
