"""The figure of the chapter on a user's own cohort. Its others are those of the report."""

import pandas as pd
from matplotlib.figure import Figure

from compendium.figures.accuracy import scatter
from compendium.figures.theme import COLOURS, GREY, panels


def delta_and_residual(age: pd.Series, delta: pd.Series, residual: pd.Series) -> Figure:
    """Draw both against stated age, each with its trend."""
    figure, axes = panels(1, 2, height=2.8, sharey=True)
    for ax, title, values in zip(axes, ["Delta age", "Residual"], [delta, residual], strict=True):
        scatter(ax, age, values)
        ax.axhline(0, color=GREY, linewidth=1, zorder=0)
        if residual.notna().any():
            centre = age[values.notna()].mean(), values.mean()
            ax.axline(centre, slope=values.cov(age) / age.var(), color=COLOURS[1])
        elif values.isna().all():
            ax.text(0.5, 0.7, "Too few stated ages", ha="center", transform=ax.transAxes)
        ax.set(title=title, xlabel="Stated age (years)", ylabel="Years")
        ax.label_outer()
    return figure
