"""``compendium predict``: ages as a table."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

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
from compendium.receipts import check_replaceable, replacing_with_receipt

if TYPE_CHECKING:
    from compendium.clocks.several import Predictions

_NOT_CSV = {".xlsx", ".xls", ".tsv", ".parquet", ".json", ".html", ".gz", ".bz2", ".xz", ".zip"}


@app.command()
@with_reader_options
def predict(
    cohort: Annotated[
        list[str],
        typer.Argument(metavar="COHORT...", help="A file, or a name such as geo:GSE52588."),
    ],
    samples: Sheet = None,
    clock: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME|FILE",
            help="One clock, several between commas, or all. By default, blood. "
            "`compendium clocks` lists the names.",
        ),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the CSV here, not to stdout.")
    ] = None,
    level: Annotated[
        float | None,
        typer.Option(metavar="SHARE", help="How much the interval should hold; by default, 0.9."),
    ] = None,
    older_than: Annotated[
        list[float] | None,
        typer.Option(metavar="YEARS", help="Add the probability of being at least this old."),
    ] = None,
    max_missing: MaxMissing = None,
    max_shift: MaxShift = None,
    where: Where = None,
    **reading: Any,
) -> None:
    """Give each sample's epigenetic age, by one clock or several, as CSV."""
    from compendium.clocks.load import NAMES, asks_for_all, load_clocks
    from compendium.clocks.several import check_interval, needs, predict_clocks
    from compendium.spreadsheet import to_csv

    if out == Path("-"):
        out = None
    if out:
        _check_target(out, [*cohort, *filter(None, [samples])])
    clocks = load_clocks(clock or "blood")
    set_limits(clocks, max_missing=max_missing, max_shift=max_shift)
    check_interval(clocks, level, older_than or None)
    people = read(cohort, samples, where, **needs(clocks), **reading)
    found = predict_clocks(clocks, people, level=level, older_than=older_than or None)
    _check_results(found, optional=NAMES if asks_for_all(clock or []) else ())
    table = found.table()

    tell(*_summary(found))
    if older_than:
        tell("The probability is for research. It is not validated for decisions about a person.")
    if noted := (table["note"] != "").sum():
        empty = found.values.isna().all(axis=1).sum()
        tell(f"{noted:,} of {len(table):,} samples have a note; {empty:,} have no result.")
    if out is None:
        sys.stdout.buffer.write(to_csv(table).encode())
        # A full disk must fail here, and not unnoticed as Python exits.
        sys.stdout.buffer.flush()
        return
    with replacing_with_receipt(out, "predict") as scratch:
        scratch.write_bytes(to_csv(table).encode())
    tell(f"Wrote {out}")


def _check_target(path: Path, inputs: list[str]) -> None:
    if path.suffix.lower() in _NOT_CSV:
        raise InputError(f"The table is plain CSV, so {path.name} would not open. End it in .csv.")
    check_replaceable(path, "predict", inputs)


def _check_results(found: "Predictions", optional: tuple[str, ...]) -> None:
    """Refuse a table that would be empty, or would lack a clock that was asked for by name."""
    failed = [name for name in found.skipped if name not in optional or not found.tables]
    if not failed:
        return
    reasons = "".join(f"\n  {name}: {found.skipped[name]}." for name in failed)
    if not found.tables:
        raise InputError(f"No sample of {found.cohort.name} gets a result.{reasons}")
    raise InputError(
        f"No sample of {found.cohort.name} gets a result from {', '.join(failed)}. "
        f"With --clock all, the clocks that cannot run are skipped.{reasons}"
    )


def _summary(found: "Predictions") -> list[str]:
    from compendium.clocks.about import describe_clock

    used = []
    for name in found.tables:
        about = describe_clock(found.clocks[name], name)
        source = f"{about.citation.short}, " if about.citation else ""
        used.append(f"{name} ({source}{about.unit})")
    return [
        f"{'Clocks' if len(used) > 1 else 'Clock'}: {', '.join(used)}",
        *(f"Skipped {name}: {reason}." for name, reason in found.skipped.items()),
        *(
            caution.text if caution.clocks else f"Warning: {caution.text}"
            for caution in found.cautions
        ),
    ]
