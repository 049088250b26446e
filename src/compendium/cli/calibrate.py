"""``compendium calibrate``: a clock fitted to the user's laboratory."""

from pathlib import Path
from typing import Annotated, Any

import typer

from compendium.cli.shared import Sheet, Where, app, read, tell, with_reader_options
from compendium.cli.train import Cluster, noticed_cluster


@app.command()
@with_reader_options
def calibrate(
    cohort: Annotated[
        list[str],
        typer.Argument(metavar="COHORT...", help="Ten or more of your samples, of known age."),
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where to save the clock.")],
    samples: Sheet = None,
    clock: Annotated[
        str,
        typer.Option(metavar="NAME|FILE", help="Any clock of age: shipped, published or saved."),
    ] = "blood",
    cluster: Cluster = None,
    where: Where = None,
    **reading: Any,
) -> None:
    """Correct a clock for your laboratory, give it an interval that holds there, and save it."""
    from compendium.clocks.calibrate import (
        calibrate_clock,
        check_calibratable,
        describe_calibration,
    )
    from compendium.clocks.cautions import cautions
    from compendium.clocks.load import load_clock
    from compendium.clocks.predict import predict_cohort
    from compendium.clocks.saved import save_clock
    from compendium.clocks.several import needs
    from compendium.clocks.train import check_new_clock

    check_new_clock(out)
    original = load_clock(clock)
    check_calibratable(original)
    found = read(cohort, samples, where, **needs({clock: original}), **reading)
    calibrated = calibrate_clock(original, found, cluster or noticed_cluster(found))
    save_clock(calibrated, out)
    table = predict_cohort(calibrated, found)
    for caution in cautions({clock: calibrated}, found, {clock: table}):
        tell(caution.text)
    tell(*describe_calibration(calibrated), f"Wrote {out}")
