"""The figures and tables of the chapter on a small panel."""

from collections.abc import Mapping

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from compendium.figures.accuracy import predicted_against_age
from compendium.figures.theme import COLOURS, GREY, panels

# Least squares can miss by centuries, which would flatten every other line.
_HEADROOM = 1.6


def training_ages(chosen: pd.Series, everyone: pd.Series) -> Figure:
    """Draw the cumulative ages of the training set, beside those of the whole study."""
    figure, ax = panels(height=2.8)
    ax.ecdf(everyone, label=f"all {len(everyone):,} people", color=GREY)
    ax.ecdf(chosen, label=f"the {len(chosen):,} who train", color=COLOURS[0])
    ax.set(xlabel="Age (years)", ylabel="Share up to this age")
    ax.legend()
    return figure


def predictions(age: pd.Series, predicted: pd.DataFrame) -> Figure:
    """Draw each column of predicted ages against the real ones."""
    figure, axes = panels(1, predicted.shape[1], sharey=True, squeeze=False)
    for ax, method in zip(axes.flat, predicted, strict=True):
        predicted_against_age(ax, age, predicted[method], method)
    return figure


def scores_table(scores: pd.DataFrame) -> pd.DataFrame:
    """Lay out the results of `accuracy`, a column for each method."""
    rows = {"median_error": "median error", "mean_error": "mean error", "r2": "R²"}
    return scores.loc[list(rows)].rename(rows).T.round(2)


def planning(errors: Mapping[str, pd.DataFrame]) -> Figure:
    """Draw the errors against what was varied, ``people`` or ``sites``."""
    figure, axes = panels(1, 2, sharey=True)
    _errors(axes[0], errors["people"], "people", "People in training", "With {sites} sites")
    _errors(axes[1], errors["sites"], "sites", "Sites", "With {people} people in training")
    steady = [
        error
        for table in errors.values()
        for error in table.loc[table["method"] != "least squares", "median_error"]
    ]
    axes[0].set_ylim(0, _HEADROOM * max(steady, default=1) + 1)
    return figure


def _errors(ax: Axes, table: pd.DataFrame, varied: str, label: str, title: str) -> None:
    if len(table):
        sns.lineplot(
            table, x=varied, y="median_error", hue="method", marker="o", errorbar=("pi", 100), ax=ax
        )
        ax.set_xscale("log")
        ax.set_xticks(table[varied].unique(), table[varied].unique())
        ax.minorticks_off()
        ax.legend(title="")
        ax.set_title(title.format(**table.iloc[0]))
    ax.set(xlabel=label, ylabel="Median error (years)")
