"""The figures of the chapter on testing an exposure."""

import pandas as pd
from matplotlib.figure import Figure

from compendium.figures.states import fits_figure
from compendium.figures.theme import GREY, panels

_MOST_PANELS = 3


def against_age(exposures: pd.DataFrame, age: pd.Series) -> Figure:
    """Draw the first few factors against age: amounts as points, and levels as rows of ticks."""
    drawn = exposures.iloc[:, :_MOST_PANELS]
    figure, (axes,) = panels(1, drawn.shape[1], 2.6, squeeze=False)
    for ax, (name, column) in zip(axes, drawn.items(), strict=True):
        values = column.dropna()
        if values.dtype == float:
            ax.scatter(age[values.index], values, 8, alpha=0.5, linewidths=0)
        else:
            ax.scatter(age[values.index], values.astype(str), 60, marker="|", alpha=0.3)
        ax.set(xlabel="Age (years)", ylabel=name)
    return figure


def halves(scores: pd.DataFrame, is_test: pd.Series, sheet: pd.DataFrame) -> Figure:
    """Draw both models' scores against age, with a row for each half."""
    return fits_figure({"training": scores[~is_test], "test": scores[is_test]}, sheet)


def varying_keys(effects: pd.DataFrame) -> list[str]:
    """List those of ``arm`` and ``study`` that are needed to tell the rows apart."""
    return [key for key in ["arm", "study"] if key in effects and effects[key].nunique() > 1]


def forest(effects: pd.DataFrame) -> Figure:
    """Draw each model's estimate with its interval, on a line for each arm, study and term."""
    keys = varying_keys(effects)
    lines, labels = pd.factorize(effects[[*keys, "term"]].astype(str).agg(": ".join, axis=1))
    figure, ax = panels(height=1.3 + 0.22 * len(effects))
    for number, (model, rows) in enumerate(effects.assign(y=lines).groupby("model", sort=False)):
        reach = (rows["high"] - rows["low"]) / 2
        ax.errorbar(rows["estimate"], rows["y"] + 0.2 * number - 0.1, None, reach, "o", label=model)
    ax.axvline(0, color=GREY, linewidth=1, zorder=0)
    ax.set_yticks(range(len(labels)), labels)
    ax.set(ylim=(len(labels) - 0.5, -0.5), xlabel="Shift in state, or in predicted age (years)")
    figure.legend(loc="outside lower center", ncols=2)
    return figure
