"""The claims ledger at a glance."""

import pandas as pd
from matplotlib.figure import Figure

from compendium.figures.theme import COLOURS, panels

_COLOUR = {
    "agrees": COLOURS[0],
    "differs": COLOURS[1],
    "not comparable": COLOURS[5],
    "stand-in only": COLOURS[3],
    "not run": "0.85",
}


def verdict_bars(claims: pd.DataFrame) -> Figure:
    """Draw a ledger's verdicts as one stacked bar to a chapter."""
    figure, ax = panels(height=3.8)
    counts = pd.crosstab(claims["chapter"], claims["verdict"])
    counts = counts.reindex(claims["chapter"].unique()[::-1], columns=list(_COLOUR), fill_value=0)
    counts.plot.barh(ax=ax, stacked=True, color=_COLOUR, legend=False, width=0.75, linewidth=0)
    ax.set(xlabel="Numbers from the paper", ylabel="Chapter")
    figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=5)
    return figure
