"""The figures and tables of the chapter on sorted cells."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from compendium.figures.estimates import signed, with_limits
from compendium.figures.theme import COLOURS, GREY, panels

_STRIP_WIDTH = 0.3
_HEADINGS = {"n": "samples", "holm": "p (Holm)"}


def delta_ages(sheet: pd.DataFrame) -> Figure:
    """Draw the ``delta_age`` of each ``cell_type``."""
    return _strips(sheet["delta_age"], sheet["cell_type"], "Delta age (years)")


def against_reference(sheet: pd.DataFrame, shifts: pd.DataFrame, reference: str) -> Figure:
    """Draw predicted ages less the donor's own reference, or if unpaired the median reference."""
    is_reference = sheet["cell_type"] == reference
    references = sheet[is_reference]
    if (shifts["test"] == "paired").all():
        baseline = sheet["donor"].map(references.groupby("donor")["predicted_age"].mean())
        label = f"Years from own {reference}"
    else:
        baseline = references["predicted_age"].median()
        label = f"Years from median {reference}"
    differences = (sheet["predicted_age"] - baseline)[~is_reference]
    return _strips(differences, sheet["cell_type"], label)


def table(tests: pd.DataFrame) -> pd.DataFrame:
    """Lay out a table of tests by cell type, with years to one decimal."""
    years = tests.columns.intersection(["delta age", "from the rest", "difference"])
    shown = tests.assign(**{column: signed(tests[column], 1) for column in years})
    if "low" in tests:
        shown = shown.assign(difference=with_limits(tests, "difference", "+z.1f"))
        shown = shown.drop(columns=["low", "high"])
    shown = shown.sort_index(key=lambda kinds: kinds.str.lower())
    return shown.rename(columns=_HEADINGS).rename_axis("cell type")


def _strips(values: pd.Series, kinds: pd.Series, label: str) -> Figure:
    figure, ax = panels(height=3)
    groups = values.dropna().groupby(kinds, observed=True)
    order = sorted(groups.groups, key=str.lower)
    for place, kind in enumerate(order):
        own = groups.get_group(kind)
        across = place + _STRIP_WIDTH * ((np.arange(len(own)) + 0.5) / len(own) - 0.5)
        ax.scatter(across, own, 22, COLOURS[0], alpha=0.6, linewidths=0)
        ax.hlines(own.median(), place - _STRIP_WIDTH, place + _STRIP_WIDTH, "black")
    ax.axhline(0, color=GREY, linewidth=1, zorder=0)
    ax.set_xticks(range(len(order)), order)
    ax.set_ylabel(label)
    return figure
