"""The figures of the chapter that sets clocks side by side."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from compendium.figures.theme import COLOURS, panels
from compendium.models.base import Clock

_HEATMAPS: dict[str, dict[str, Any]] = {
    "r2": {"label": "R²", "format": "{:.2f}", "colours": "Blues", "top": 1},
    "median_error": {
        "label": "Median error (years)",
        "format": "{:.1f}",
        "colours": "Oranges",
        "top": 15,
    },
}
_MOST_LEVEL_LABELS = 4


def heatmap(scores: pd.DataFrame, column: str, clocks: Mapping[str, Clock]) -> Figure:
    """Draw a column of `benchmark`'s table as clocks × studies, with stars on the trained."""
    look = _HEATMAPS[column]
    rows = [name for name in clocks if name in set(scores["clock"])]
    grid = scores.pivot(index="clock", columns="study")
    values, trained = (
        grid[part].loc[rows, scores["study"].unique()] for part in (column, "trained")
    )
    values = values.astype(float)
    ages = scores.groupby("study", sort=False)[["youngest", "oldest"]].first().clip(lower=0)
    studies = [f"{study} ({low:.0f}–{high:.0f})" for study, low, high in ages.itertuples()]

    figure, ax = panels(height=1.7 + 0.3 * len(rows))
    sns.heatmap(
        values,
        annot=values.map(look["format"].format) + np.where(trained.eq(True), "*", ""),
        fmt="",
        annot_kws={"size": 8},
        cmap=look["colours"],
        vmin=0,
        vmax=look["top"],
        cbar_kws={"label": look["label"]},
        linewidths=1,
        xticklabels=studies,
        yticklabels=[f"{name} ({len(clocks[name].sites_):,})" for name in rows],
        ax=ax,
    )
    ax.set(xlabel="Study (ages)", ylabel="Clock (CpGs)")
    ax.tick_params(length=0, rotation=0)
    if values.shape[1] > _MOST_LEVEL_LABELS:
        ax.set_xticklabels(studies, rotation=40, ha="right", rotation_mode="anchor")
    return figure


def sizes(multivariable: pd.DataFrame, others: Mapping[str, pd.DataFrame]) -> Figure:
    """Draw each method's validation R² and error against its number of CpGs."""
    figure, (left, right) = panels(1, 2, height=3.5, sharex=True)
    for name, curve in {"Multivariable": multivariable, **others}.items():
        style = {"marker": "o" if name in others else "", "markersize": 4}
        left.plot(curve.index, curve["r2"], label=name, **style)
        right.plot(curve.index, curve["median_error"], **style)
    left.set(xscale="log", xlabel="CpGs (log scale)", ylabel="Validation R²")
    right.set(xlabel="CpGs (log scale)", ylabel="Validation median error (years)", ylim=(0, None))
    left.xaxis.set_major_formatter("{x:g}")
    figure.legend(loc="outside lower center", ncols=5, columnspacing=1)
    return figure


def repeats(table: pd.DataFrame) -> Figure:
    """Draw each clock's two ICCs from `retest`, the most repeatable at the top."""
    table = table.sort_values("residual_icc")
    figure, ax = panels(height=1.1 + 0.25 * len(table))
    rows = np.arange(len(table))
    ax.hlines(rows, table["residual_low"], table["residual_high"], color=COLOURS[1], linewidth=1)
    ax.plot(table["residual_icc"], rows, "o", color=COLOURS[1], label="after taking out age")
    ax.plot(table["icc"], rows, "D", color=COLOURS[0], markersize=4, label="the clock's value")
    ax.set_yticks(rows, table.index)
    ax.set(xlabel="ICC between repeats")
    ax.set_xlim(right=1.005)
    figure.legend(loc="outside lower center", ncols=2)
    return figure
