"""``compendium predict``: ages as a table."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from compendium.cli.shared import Sheet, Where, app, read, tell, with_reader_options
from compendium.errors import examples


@app.command()
@with_reader_options
def predict(
    cohort: Annotated[
        list[str],
        typer.Argument(metavar="COHORT...", help="A file, or a name such as geo:GSE52588."),
    ],
    samples: Sheet = None,
    clock: Annotated[
        str,
        typer.Option(metavar="NAME|FILE", help="blood, wkde, a published clock or a saved one."),
    ] = "blood",
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the CSV here, not to stdout.")
    ] = None,
    where: Where = None,
    **reading: Any,
) -> None:
    """Give each sample's epigenetic age, as CSV."""
    from compendium.clocks import predict as ages
    from compendium.clocks.load import load_clock
    from compendium.files import replacing
    from compendium.spreadsheet import to_csv

    if out == Path("-"):
        out = None
    if out:
        ages.check_table_target(out)
    model = load_clock(clock)
    whole = ages.needs_whole_array(model)
    found = read(cohort, samples, where, sites=model.sites_, whole_array_stats=whole, **reading)
    table = ages.predict_cohort(model, found)
    ages.check_any_age(table, model, found)
    if seen := ages.trained_on(model, found):
        tell(f"The clock was trained on a study called {examples(seen)}, which flatters it there.")
    noted, ageless = (table["note"] != "").sum(), table["predicted_age"].isna().sum()
    if noted:
        tell(f"{noted:,} of {len(table):,} samples have a note; {ageless:,} have no age.")
    if out is None:
        sys.stdout.buffer.write(to_csv(table).encode())
        return
    with replacing(out) as scratch:
        scratch.write_bytes(to_csv(table).encode())
    tell(f"Wrote {out}")
