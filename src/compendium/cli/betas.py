"""``compendium betas``: whatever was read, as a clean matrix."""

from pathlib import Path
from typing import Annotated, Any

import typer

from compendium.cli.shared import Sheet, Where, app, read, tell, with_reader_options
from compendium.errors import InputError


@app.command()
@with_reader_options
def betas(
    cohort: Annotated[
        list[str],
        typer.Argument(
            metavar="COHORT...",
            help="A folder of IDAT files, a file, or a name such as geo:GSE52588.",
        ),
    ],
    out: Annotated[
        Path, typer.Option(metavar="FILE", help="Where the matrix goes: a .parquet or .csv file.")
    ],
    samples: Sheet = None,
    samples_out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Also write what is known of each sample, as CSV."),
    ] = None,
    where: Where = None,
    **reading: Any,
) -> None:
    """Write a cohort as a clean matrix of betas, with a row for each CpG."""
    from compendium.cohorts.writing import matrix_format, write_matrix
    from compendium.receipts import check_replaceable, replacing_with_receipt
    from compendium.spreadsheet import to_csv

    format = matrix_format(out)
    if samples_out and (
        samples_out.suffix.lower() != ".csv" or samples_out.resolve() == out.resolve()
    ):
        raise InputError("--samples-out needs a name of its own that ends in .csv.")
    for path in filter(None, [out, samples_out]):
        check_replaceable(path, "betas", [*cohort, *filter(None, [samples])])
    found = read(cohort, samples, where, **reading)
    with replacing_with_receipt(out, "betas") as matrix:
        write_matrix(found, matrix, format)
        if samples_out:
            with replacing_with_receipt(samples_out, "betas") as sheet:
                sheet.write_bytes(to_csv(found.samples).encode())
    tell(f"Wrote {out}" + (f" and {samples_out}" if samples_out else ""))
