"""The figures of a study's report. Each is one small panel, so that a page can set them in rows.

`marks` says of each sample whether it `FAILED` a check, deserves a `LOOK`, or neither (empty).
"""

from typing import Any, Literal

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from compendium.figures.accuracy import scatter
from compendium.figures.theme import COLOURS, GREY

FAILED, LOOK = "left out of the fits", "deserves a look"
_WIDTH, _HEIGHT = 4.8, 3.3
_ROW_HEIGHT = 0.3
_MARKS: dict[str, dict[str, Any]] = {FAILED: {"marker": "x"}, LOOK: {"facecolor": "none"}}
_CELLS = {
    "granulocyte": "Granulocytes",
    "cd4_t": "CD4 T cells",
    "cd8_t": "CD8 T cells",
    "b_cell": "B cells",
    "monocyte": "Monocytes",
    "nk": "NK cells",
}
# Beyond this many, points are drawn as an image, or the page would be too large to send.
_MOST_VECTOR_POINTS = 1500
_NAMED_SAMPLES = 20
_NUMBERED_CLOCKS = 10
_LONGEST_LABEL = 24


def values_figure(
    table: pd.DataFrame, marks: pd.Series, title: str, unit: str, is_age: bool
) -> Figure:
    """Draw a clock's ``value``, with ``low`` and ``high``, against ``age`` or else in order."""
    rows = table.dropna(subset="value").sort_values("value")
    faint = (COLOURS[0], float(np.clip(25 / len(rows), 0.05, 0.6)))
    figure, ax = _panel(title)
    if against_age(rows):
        ax.vlines(rows["age"], rows["low"], rows["high"], color=faint, zorder=0)
        _points(ax, rows["age"], rows["value"], marks)
        if is_age:
            ax.axline((rows["age"].median(),) * 2, slope=1, color=GREY, linewidth=1, zorder=0)
        ax.set(xlabel="Stated age (years)", ylabel=unit.capitalize())
        return figure
    place = pd.Series(np.arange(1, len(rows) + 1), rows.index)
    ax.hlines(place, rows["low"], rows["high"], color=faint, zorder=0)
    _points(ax, rows["value"], place, marks)
    ax.set(xlabel=unit.capitalize(), ylabel="Samples, in order")
    if len(rows) <= _NAMED_SAMPLES:
        ax.set(yticks=place, yticklabels=map(_short, rows.index), ylabel="")
    return figure


def against_age(table: pd.DataFrame) -> bool:
    """Whether most samples have a stated age, and those differ."""
    return bool(table["age"].nunique() > 1 and table["age"].notna().mean() > 0.5)


def sex_figure(scores: pd.DataFrame, stated: pd.Series, marks: pd.Series) -> Figure:
    """Draw each sample's scores on X and Y, coloured by the sex that the sheet states."""
    figure, ax = _panel("Sex")
    hue = ("stated " + stated).fillna("not stated")
    _points(ax, scores["X"], scores["Y"].fillna(0), marks, hue)
    ax.axvline(0, color=GREY, linewidth=1, zorder=0)
    ax.set(xlabel="X score (above zero with two X)", ylabel="Y score (above zero with a Y)")
    return figure


def signals_figure(samples: pd.DataFrame, marks: pd.Series) -> Figure:
    """Draw each array's ``log_unmethylated`` against its ``log_methylated``."""
    figure, ax = _panel("Scanner signals")
    _points(ax, samples["log_methylated"], samples["log_unmethylated"], marks)
    ax.set(xlabel="Methylated signal (log₂)", ylabel="Unmethylated signal (log₂)")
    return figure


def cells_figure(fractions: pd.DataFrame, marks: pd.Series) -> Figure:
    """Draw each cell type's share of every sample."""
    figure, ax = _panel("Cell mix")
    _strips(ax, {_CELLS[name]: 100 * shares for name, shares in fractions.items()}, marks)
    ax.set(xlabel="Share of cells (%)")
    return figure


def groups_figure(values: pd.Series, group: pd.Series, marks: pd.Series, label: str) -> Figure:
    """Draw values by group, as points on a box plot."""
    parts = values.dropna().groupby(group, observed=True)
    fitted = (marks != FAILED).loc[values.dropna().index].groupby(group, observed=True).sum()
    figure, ax = _panel(str(group.name), rows=1.5 * parts.ngroups)
    _strips(ax, {f"{_short(name)} ({fitted[name]:,})": part for name, part in parts}, marks)
    ax.set(xlabel=label)
    return figure


def amount_figure(values: pd.Series, amount: pd.Series, marks: pd.Series, label: str) -> Figure:
    """Draw values against an amount."""
    figure, ax = _panel(str(amount.name))
    _points(ax, amount, values, marks)
    ax.set(xlabel=_short(amount.name), ylabel=label)
    return figure


def survival_figure(outcomes: pd.DataFrame, group: pd.Series, title: str, label: str) -> Figure:
    """Draw a Kaplan–Meier curve for each group, from columns ``time`` and ``event``."""
    # Imported here, since it takes as long as a whole report without survival.
    from lifelines import KaplanMeierFitter

    figure, ax = _panel(title)
    for colour, (name, people) in zip(
        COLOURS, outcomes.groupby(group, observed=True), strict=False
    ):
        curve = KaplanMeierFitter(label=f"{name} ({len(people):,})")
        curve.fit(people["time"], people["event"]).plot_survival_function(
            ax=ax, color=colour, ci_alpha=0.15
        )
    ax.set(xlabel=_short(label), ylabel="Share without the event", ylim=(0, 1.03))
    return figure


def effects_figure(effects: pd.DataFrame, title: str, label: str, none: float) -> Figure:
    """Draw ``estimate``, ``low`` and ``high`` by ``clock`` and ``model``; `none` is no effect."""
    clocks = pd.Index(effects["clock"].unique())
    figure, ax = _panel(title, rows=len(clocks))
    models = effects.groupby("model", sort=False)
    for number, (model, rows) in enumerate(models):
        place = clocks.get_indexer(rows["clock"]) + 0.3 * (number - (models.ngroups - 1) / 2)
        ax.hlines(place, rows["low"], rows["high"], COLOURS[number])
        ax.plot(rows["estimate"], place, "os"[number], color=COLOURS[number], label=model)
    ax.axvline(none, color=GREY, linewidth=1, zorder=0)
    _name_rows(ax, list(map(_short, clocks)))
    ax.set(xlabel=label)
    if models.ngroups > 1:
        figure.legend(loc="outside lower center", ncols=2)
    return figure


def agreement_figure(correlations: pd.DataFrame) -> Figure:
    """Draw the correlation of each pair of clocks."""
    size, names = len(correlations), list(map(_short, correlations))
    side = max(_WIDTH, 0.22 * size)
    figure, ax = plt.subplots(figsize=(side, 0.85 * side))
    edges = np.arange(size + 1) - 0.5
    cells = ax.pcolormesh(edges, edges, correlations, cmap="RdBu", vmin=-1, vmax=1)
    figure.colorbar(cells, label="Correlation")
    _name_rows(ax, names)
    ax.set_xticks(range(size), names, rotation=45, ha="right", rotation_mode="anchor")
    if size <= _NUMBERED_CLOCKS:
        for (row, column), r in np.ndenumerate(correlations):
            colour = "white" if abs(r) > 0.6 else "black"
            ax.text(column, row, f"{r:.2f}", ha="center", va="center", color=colour, size=7)
    return figure


def _panel(title: str, rows: float | None = None) -> tuple[Figure, Axes]:
    height = _HEIGHT if rows is None else 1.5 + _ROW_HEIGHT * rows
    figure, ax = plt.subplots(figsize=(_WIDTH, height))
    # A long title needs the room above the rows' names too.
    side: Literal["center", "right"] = "center" if len(title) <= _LONGEST_LABEL else "right"
    ax.set_title(_short(title, 2 * _LONGEST_LABEL), loc=side)
    return figure, ax


def _points(
    ax: Axes, x: pd.Series, y: pd.Series, marks: pd.Series, hue: pd.Series | None = None
) -> None:
    scatter(ax, x, y, hue)
    for drawn in ax.collections:
        drawn.set_rasterized(len(x) > _MOST_VECTOR_POINTS)
    colour = COLOURS[1] if hue is None else "black"
    for name, look in _MARKS.items():
        if (marked := marks[x.index].to_numpy() == name).any():
            ax.scatter(x[marked], y[marked], 45, color=colour, linewidths=1.2, label=name, **look)
    if ax.get_legend_handles_labels()[0]:
        ax.figure.legend(loc="outside lower center", ncols=2, fontsize="small")


def _strips(ax: Axes, parts: dict[str, pd.Series], marks: pd.Series) -> None:
    ax.boxplot(
        [part[marks[part.index] != FAILED].dropna() for part in parts.values()],
        positions=range(len(parts)),
        orientation="horizontal",
        widths=0.6,
        showfliers=False,
        medianprops={"color": "black"},
    )
    values = pd.concat(parts.values())
    place = np.repeat(np.arange(len(parts)), [len(part) for part in parts.values()])
    jitter = np.random.default_rng(0).uniform(-0.22, 0.22, len(place))
    _points(ax, values, pd.Series(place + jitter, values.index), marks)
    _name_rows(ax, list(parts))


def _name_rows(ax: Axes, names: list[str]) -> None:
    ax.set_yticks(range(len(names)), names)
    ax.set_ylim(len(names) - 0.5, -0.5)


def _short(label: object, longest: int = _LONGEST_LABEL) -> str:
    text, half = str(label), longest // 2
    return text if len(text) <= longest else f"{text[: half - 1]}…{text[-half:]}"
