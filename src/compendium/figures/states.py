"""A pacemaker's states against age, beside the ages that other models predict."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from compendium.figures.accuracy import predicted_against_age, scatter
from compendium.figures.theme import panels
from compendium.models.trend import fit_trend


def state_against_age(
    ax: Axes, age: pd.Series, states: pd.Series, title: str = "", hue: pd.Series | None = None
) -> None:
    """Draw states and their own square-root trend, with its mean error and R² in a corner."""
    scatter(ax, age, states, hue)
    trend, ages = fit_trend(age, states), np.linspace(age.min(), age.max(), 200)
    ax.plot(ages, trend.state_at(ages), color="black", linewidth=1)
    text = f"mean error {trend.mean_error:.1f}\nR² {trend.r2:.2f}"
    ax.text(0.04, 0.98, text, transform=ax.transAxes, va="top", fontsize="small")
    ax.set(title=title, xlabel="Age (years)", ylabel="State")


def fits_figure(scores: dict[str, pd.DataFrame], sheet: pd.DataFrame) -> Figure:
    """Draw a row per set of samples, and a column per model; the first model gives states."""
    models = next(iter(scores.values())).columns
    figure, rows = panels(len(scores), len(models), 2.7, squeeze=False)
    for axes, (part, table) in zip(rows, scores.items(), strict=True):
        age, study = (sheet.loc[table.index, name] for name in ("age", "study"))
        for ax, model in zip(axes, models, strict=True):
            draw = state_against_age if model == models[0] else predicted_against_age
            draw(ax, age, table[model], f"{model}, {part}", study if len(scores) == 1 else None)
    if len(scores) == 1 and study.nunique() > 1:
        handles = ax.get_legend_handles_labels()
        figure.legend(*handles, loc="outside lower center", ncols=5, markerscale=3)
    return figure
