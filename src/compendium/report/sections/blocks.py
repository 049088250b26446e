"""What a section is made of. A plain string is a paragraph."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import pandas as pd
from matplotlib.figure import Figure

from compendium.figures.report import FAILED, LOOK
from compendium.report.results import Results


class Table(NamedTuple):
    """Text cells under a caption. If it has a `name`, `data` is saved as that CSV file.

    A page shows a `folded` table only when the reader opens it.
    """

    caption: str
    cells: pd.DataFrame
    name: str = ""
    data: pd.DataFrame | None = None
    folded: bool = False


class Panel(NamedTuple):
    """One figure, not yet drawn. `name` is that of its file, and never holds a user's text."""

    name: str
    alt: str
    draw: Callable[[], Figure]


class Figures(NamedTuple):
    """Panels that share a caption."""

    caption: str
    panels: list[Panel]


Block = str | Table | Figures
# For each heading, a function that writes a cell, and then the columns that it is given.
Columns = Mapping[str, tuple[Any, ...]]


def formatted(data: pd.DataFrame, columns: Columns) -> pd.DataFrame:
    """Make text cells. A heading whose first column is absent or empty is left out."""
    cells = {
        heading: list(map(write, *(data[source] for source in sources)))
        for heading, (write, *sources) in columns.items()
        if sources[0] in data and data[sources[0]].notna().any()
    }
    return pd.DataFrame(cells)


def marks(results: Results) -> pd.Series:
    """Say how the figures mark each sample."""
    screening = results.screening
    return screening.reasons.where(screening.reasons == "", LOOK).where(screening.kept, FAILED)
