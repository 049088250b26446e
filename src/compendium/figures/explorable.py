"""A figure with a slider. Every step is computed here; the browser only draws it."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import Any, Literal

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from compendium.figures.theme import COLOURS, panels

Style = Literal["line", "faint", "dashed", "points", "area"]

_FOR_PRINT: dict[Style, dict[str, Any]] = {
    "line": {"linewidth": 2},
    "faint": {"linewidth": 0.8, "alpha": 0.4},
    "dashed": {"linestyle": "--"},
    "points": {"linestyle": "", "marker": ".", "markersize": 3, "alpha": 0.6},
    "area": {"linewidth": 0},
}
_FOR_PLOTLY: dict[Style, dict[str, Any]] = {
    "line": {"mode": "lines", "line": {"width": 3}},
    "faint": {"mode": "lines", "line": {"width": 1}, "opacity": 0.4},
    "dashed": {"mode": "lines", "line": {"dash": "dash"}},
    "points": {"mode": "markers", "opacity": 0.6},
    "area": {"mode": "lines", "line": {"width": 0}, "fill": "tozeroy"},
}


@dataclass(frozen=True)
class Curve:
    """Points to join or to scatter. One with a `name` is in the legend; NaN breaks a line."""

    x: ArrayLike
    y: ArrayLike
    name: str = ""
    style: Style = "line"
    colour: str = COLOURS[0]


@dataclass(frozen=True)
class Step:
    """One position of the slider: a short `title`, a `sentence` that reads it, and its curves."""

    title: str
    sentence: str
    curves: Sequence[Curve]


@dataclass(frozen=True)
class Explorable:
    """Steps on shared axes. `slider` says what the reader changes."""

    slider: str
    x_label: str
    y_label: str
    steps: Sequence[Step]

    def still(self) -> Figure:
        """Draw the first, middle and last steps side by side, for print."""
        figure, axes = panels(1, 3, height=2.9, sharex=True, sharey=True)
        shown = [self.steps[at] for at in (0, len(self.steps) // 2, -1)]
        for ax, step in zip(axes, shown, strict=True):
            for curve in step.curves:
                look = {"color": curve.colour, "label": curve.name or None}
                if curve.style == "area":
                    ax.fill_between(curve.x, curve.y, alpha=0.4, **look, **_FOR_PRINT["area"])
                else:
                    ax.plot(curve.x, curve.y, **look, **_FOR_PRINT[curve.style])
            ax.set(title=step.title, xlabel=self.x_label)
        axes[0].set_ylabel(self.y_label)
        figure.legend(*axes[1].get_legend_handles_labels(), loc="outside lower center", ncols=4)
        return figure

    def for_plotly(self) -> dict[str, Any]:
        """Return every step as Plotly's traces, on axes that stay still as the slider moves."""
        curves = [curve for step in self.steps for curve in step.curves]
        return {
            "slider": self.slider,
            "xaxis": _axis(self.x_label, [curve.x for curve in curves]),
            "yaxis": _axis(self.y_label, [curve.y for curve in curves]),
            "steps": [
                {"text": f"{step.title}. {step.sentence}", "traces": list(map(_trace, step.curves))}
                for step in self.steps
            ],
        }


def _axis(label: str, values: Sequence[ArrayLike]) -> dict[str, Any]:
    every = np.concatenate([np.asarray(part, float) for part in values])
    low, high = np.nanmin(every), np.nanmax(every)
    margin = 0.03 * (high - low)
    return {"title": {"text": escape(label)}, "range": _rounded([low - margin, high + margin])}


def _trace(curve: Curve) -> dict[str, Any]:
    look = _FOR_PLOTLY[curve.style]
    return look | {
        "x": _rounded(curve.x),
        "y": _rounded(curve.y),
        "name": escape(curve.name, quote=False),
        "showlegend": bool(curve.name),
        "line": look.get("line", {}) | {"color": curve.colour},
        "marker": {"color": curve.colour, "size": 4},
    }


def _rounded(values: ArrayLike) -> list[float | None]:
    """Four digits are more than a screen shows, and keep the page small."""
    return [float(f"{v:.4g}") if np.isfinite(v) else None for v in np.asarray(values, float)]
