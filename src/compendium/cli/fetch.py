"""``compendium fetch``: data for use offline."""

from typing import Annotated

import typer

from compendium.cli.shared import app, tell


@app.command()
def fetch(sources: Annotated[list[str], typer.Argument(metavar="embedded|geo:GSE...")]) -> None:
    """Download data into the cache, for use offline.

    `embedded` is the book's two cohorts and the published clocks' weights.
    """
    from compendium.cohorts import geo
    from compendium.wheels import fetch_embedded

    for source in sources:
        is_embedded = source.partition(":")[0] == "embedded"
        paths = fetch_embedded() if is_embedded else geo.fetch(source)
        tell(*(f"Ready: {path}" for path in paths))
