"""``compendium train``: a clock of the user's own."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from compendium.cli.shared import Sheet, Where, app, read, tell, with_reader_options

if TYPE_CHECKING:
    from compendium.cohorts.cohort import Cohort

Cluster = Annotated[
    str | None,
    typer.Option(metavar="COLUMN", help="Samples that must stay in one fold, as of a person."),
]


@app.command()
@with_reader_options
def train(
    cohort: Annotated[
        list[str],
        typer.Argument(
            metavar="COHORT...", help="Each is a study, unless the sheet says otherwise."
        ),
    ],
    method: Annotated[
        str, typer.Option(metavar="wkde|joint|pacemaker|elastic-net", help="The kind of clock.")
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where to save it.")],
    samples: Sheet = None,
    sites: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="How many CpGs it may use.")
    ] = None,
    seed: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="For the methods that draw at random.")
    ] = None,
    cluster: Cluster = None,
    where: Where = None,
    **reading: Any,
) -> None:
    """Fit a clock to samples of known age, cross-validate it, and save it."""
    from compendium.clocks.saved import clock_class, save_clock
    from compendium.clocks.train import check_new_clock, describe, sites_to_screen, train_clock

    clock_class(method)
    check_new_clock(out)
    found = read(cohort, samples, where, screen=sites_to_screen(method, sites), **reading)
    cluster = cluster or noticed_cluster(found)
    clock = train_clock(found, method, sites, seed, cluster=cluster, progress=tell)
    save_clock(clock, out)
    tell(*describe(clock, found), f"Wrote {out}")


def noticed_cluster(cohort: "Cohort") -> str | None:
    """Return the column, such as ``person``, by which samples repeat, and say that it is used."""
    from compendium.stats.design.repeats import clusterings, repeat_columns

    column = next(iter(clusterings(cohort.samples, [], repeat_columns(cohort.samples))), None)
    if column:
        tell(f"Some samples share a {column}, so they stay in one fold (--cluster {column}).")
    return column
