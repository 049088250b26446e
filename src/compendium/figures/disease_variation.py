"""The figures and tables of the chapter on the variation score in disease."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from compendium.figures.estimates import signed, with_limits
from compendium.figures.theme import COLOURS, GREY, panels
from compendium.stats.case_control import CaseControlStudy

_ARMS = {"training": GREY, "control": COLOURS[0], "case": COLOURS[1], "treated": COLOURS[2]}


def scores(studies: Mapping[str, CaseControlStudy]) -> Figure:
    """Draw each cohort's variation scores against age, over those of its training set."""
    across = min(2, len(studies))
    down = math.ceil(len(studies) / across)
    figure, axes = panels(down, across, height=2.7, squeeze=False, sharey=True)
    for ax, (name, study) in zip(axes.flat, studies.items(), strict=False):
        _arms(ax, study.sheet, study.healthy)
        ax.set(title=name, xlabel="Age (years)" if study.dated else "Predicted age (years)")
    for ax in axes[:, 0]:
        ax.set_ylabel("Variation score (years)")
    for ax in axes.flat[len(studies) :]:
        ax.remove()
    drawn = {"training"}.union(*(study.sheet["arm"] for study in studies.values()))
    keys = [
        Line2D([], [], color=colour, marker="o", linestyle="", label=arm)
        for arm, colour in _ARMS.items()
        if arm in drawn
    ]
    figure.legend(handles=keys, loc="outside lower center", ncols=len(keys))
    return figure


def separation(tests: pd.DataFrame, misfits: pd.DataFrame) -> Figure:
    """Draw the area under the ROC curve of the variation score and of the misfit."""
    figure, ax = panels(height=1.5 + 0.45 * len(tests))
    rows = np.arange(len(tests))
    _areas(ax, tests["auc"], rows - 0.2, "o", "variation score")
    _areas(ax, misfits["auc"], rows + 0.2, "s", "misfit")
    ax.axvline(0.5, color=GREY, linewidth=1, zorder=0)
    for row in rows[::2]:
        ax.axhspan(row - 0.5, row + 0.5, color=GREY, alpha=0.1, linewidth=0)
    ax.set_yticks(rows, tests.index)
    ax.set(xlim=(-0.1, 1.1), ylim=(max(len(rows), 1) - 0.5, -0.5))
    ax.set_xlabel("Area under the ROC curve")
    figure.legend(loc="outside lower center", ncols=2)
    return figure


def effects_table(tests: pd.DataFrame) -> pd.DataFrame:
    """Lay out the size of each difference."""
    shown = tests[["cases", "controls"]].astype(int)
    shown["difference (95 % limits)"] = with_limits(tests, "difference", "+z.2f")
    shown["d"] = signed(tests["d"], 2)
    return shown


def p_values_table(tests: pd.DataFrame, papers: pd.DataFrame) -> pd.DataFrame:
    """Set the robust test's p-values beside those of the paper's analysis of variance."""
    return pd.DataFrame(
        {
            "robust": tests["p"],
            "robust, Holm": tests["holm"],
            "paper: disease": papers["p"],
            "paper: age": papers["p_age"],
            "paper: interaction": papers["p_interaction"],
        }
    )


def excess_table(excess: Mapping[str, pd.Series]) -> pd.DataFrame:
    """Lay out each cohort's distance from the training set, with a column for each arm."""
    return pd.DataFrame(excess).apply(signed, decimals=2).T.rename_axis(columns=None)


def _arms(ax: Axes, sheet: pd.DataFrame, healthy: pd.DataFrame) -> None:
    ax.scatter(healthy["age"], healthy["variation_score"], 3, GREY, alpha=0.25, linewidths=0)
    # Shuffled, so that no arm is drawn wholly on top of another.
    mixed = sheet.sample(frac=1, random_state=0)
    colours = mixed["arm"].map(_ARMS)
    ax.scatter(mixed["age"], mixed["variation_score"], 11, colours, alpha=0.7, linewidths=0)


def _areas(ax: Axes, areas: pd.Series, heights: np.ndarray, marker: str, label: str) -> None:
    ax.plot(areas, heights, marker, label=label)
    for area, height in zip(areas, heights, strict=True):
        side, shift = ("left", 6) if area >= 0.5 else ("right", -6)
        ax.annotate(
            f"{area:.2f}",
            (area, height),
            (shift, -3),
            textcoords="offset points",
            ha=side,
            size="small",
        )
