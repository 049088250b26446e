"""Predicted age against real age."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from compendium.figures.theme import COLOURS, GREY
from compendium.stats.accuracy import accuracy


def scatter(ax: Axes, x: ArrayLike, y: ArrayLike, hue: ArrayLike | None = None) -> None:
    """Draw points that get smaller and fainter as they get many, labelled by `hue` for a legend."""
    points = pd.DataFrame({"x": np.asarray(x), "y": np.asarray(y)})
    size, alpha = (5, 0.35) if len(points) > 500 else (14, 0.7)
    groups = points.groupby(np.full(len(points), "") if hue is None else np.asarray(hue))
    for number, (label, group) in enumerate(groups):
        colour = COLOURS[number % len(COLOURS)]
        ax.scatter(
            group["x"], group["y"], size, colour, alpha=alpha, linewidths=0, label=str(label)
        )


def predicted_against_age(
    ax: Axes, age: ArrayLike, predicted: ArrayLike, title: str = "", hue: ArrayLike | None = None
) -> None:
    """Draw the predictions, the line of no error, and the median error and R² in a corner."""
    scatter(ax, age, predicted, hue)
    middle = float(np.mean(ax.get_xlim()))
    ax.axline((middle, middle), slope=1, color=GREY, linewidth=1, zorder=0)
    scores = accuracy(age, predicted)
    text = f"median error {scores['median_error']:.1f} y"
    if not np.isnan(scores["r2"]):
        text += f"\nR² {scores['r2']:.2f}"
    box = {"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 1}
    ax.text(0.04, 0.98, text, transform=ax.transAxes, va="top", fontsize="small", bbox=box)
    ax.set(title=title, xlabel="Age (years)", ylabel="Predicted age (years)")


def legend_below(figure: Figure, ax: Axes) -> None:
    """Explain a panel's colours under the figure, if it has more than one."""
    handles, labels = ax.get_legend_handles_labels()
    if len(labels) > 1:
        figure.legend(handles, labels, loc="outside lower center", ncols=5, markerscale=2)
