"""``compendium fetch``: data for use offline."""

from typing import Annotated

import typer

from compendium.cli.shared import app, tell


@app.command()
def fetch(series: Annotated[list[str], typer.Argument(metavar="geo:GSE...")]) -> None:
    """Download GEO series into the cache, for use offline."""
    from compendium.cohorts import geo

    for source in series:
        tell(*(f"Ready: {path}" for path in geo.fetch(source)))
