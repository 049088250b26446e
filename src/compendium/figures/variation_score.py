"""The figures of the chapter on the variation score. Tables are those of `predict_cohort`."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from compendium.figures.accuracy import legend_below, predicted_against_age, scatter
from compendium.figures.theme import COLOURS, GREY, panels

_LABELS = {
    "age": "Age (years)",
    "predicted_age": "Predicted age (years)",
    "delta_age": "Delta age (years)",
    "variation_score": "Variation score (years)",
}


def eight_people(distributions: pd.DataFrame, table: pd.DataFrame) -> Figure:
    """Draw the distributions over age of eight people, from the youngest to the oldest."""
    by_age = table.sort_values("age", kind="stable")
    shown = by_age.iloc[np.linspace(0, len(by_age) - 1, 8).astype(int)]
    shapes = distributions.loc[shown.index].to_numpy()
    figure, ax = panels()
    for place, half_width in enumerate(0.45 * shapes / shapes.max()):
        left, right = place - half_width, place + half_width
        ax.fill_betweenx(distributions.columns, left, right, color=COLOURS[5], linewidth=0)
    ax.plot(range(8), shown["age"], "_", color="black", markersize=22, label="real age")
    ax.plot(range(8), shown["predicted_age"], "o", color=COLOURS[1], label="predicted age")
    ax.set_xticks(range(8), [f"{score:.1f}" for score in shown["variation_score"]])
    ax.set(xlabel=_LABELS["variation_score"], ylabel=_LABELS["age"])
    figure.legend(loc="outside lower center", ncols=2)
    return figure


def bands(results: Mapping[str, pd.DataFrame]) -> Figure:
    """Draw each side's predictions inside their bands of one score either way."""
    figure, axes = panels(1, 2, sharex=True, sharey=True)
    for ax, (side, table) in zip(axes, results.items(), strict=True):
        predicted, score = table["predicted_age"], table["variation_score"]
        low, high = predicted - score, predicted + score
        ax.vlines(table["age"], low, high, color="0.85", linewidth=0.5, zorder=-1)
        predicted_against_age(ax, table["age"], predicted, side.capitalize())
        ax.label_outer()
    return figure


def score_against_ages(results: Mapping[str, pd.DataFrame]) -> Figure:
    """Draw the score against real, predicted and delta age, in a colour for each side."""
    figure, axes = panels(1, 3, height=3, sharey=True)
    table = pd.concat(results)
    score, side = table["variation_score"], table.index.get_level_values(0)
    for ax, column in zip(axes, ["age", "predicted_age", "delta_age"], strict=True):
        scatter(ax, table[column], score, side)
        ax.set(xlabel=_LABELS[column], title=f"R² {table[column].corr(score) ** 2:.2f}")
    axes[0].set_ylabel(_LABELS["variation_score"])
    legend_below(figure, axes[0])
    return figure


def sexes(women: pd.DataFrame, men: pd.DataFrame, p_values: Mapping[str, float]) -> Figure:
    """Draw box plots by sex of each column that has a p-value."""
    figure, axes = panels(1, len(p_values), height=2.8)
    for ax, (column, p) in zip(axes, p_values.items(), strict=True):
        ax.boxplot(
            [women[column], men[column]],
            tick_labels=[f"women ({len(women):,})", f"men ({len(men):,})"],
            widths=0.5,
            flierprops={"markersize": 2, "markeredgecolor": GREY},
        )
        ax.set(ylabel=_LABELS[column], title=f"p = {p:.2g}")
    return figure
