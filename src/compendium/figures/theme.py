"""One colour-blind-safe look for every figure."""

import textwrap
from typing import Any

import matplotlib.pyplot as plt
import seaborn as sns
from matplotlib.figure import Figure

# Okabe and Ito's palette without its yellow, and then four of Paul Tol's muted colours.
COLOURS = [
    "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000",
    "#882255", "#999933", "#332288", "#44AA99",
]  # fmt: skip
GREY = "#8A8A8A"
FONT = "DejaVu Sans"
WIDTH = 7.5
_STRIP = 0.2
_STAMP_LETTERS = 95


def use_theme() -> None:
    """Apply the book's theme to all later figures."""
    sns.set_theme(
        context="paper",
        style="ticks",
        palette=COLOURS,
        font=FONT,
        font_scale=1.1,
        rc={
            "axes.spines.right": False,
            "axes.spines.top": False,
            "figure.constrained_layout.use": True,
            "image.cmap": "viridis",
            "legend.frameon": False,
        },
    )


def panels(
    rows: int = 1, columns: int = 1, height: float | None = None, **options: Any
) -> tuple[Figure, Any]:
    """Start a figure as wide as the page. `height` is that of one row, in inches."""
    row_height = height or {1: 3.4, 2: 3.2}.get(columns, 2.5)
    return plt.subplots(rows, columns, figsize=(WIDTH, rows * row_height), **options)


def stamp_text(source: str, simulated: bool) -> str:
    """Name a figure's data, and their kind."""
    return f"{'SIMULATED DATA' if simulated else 'Real data'}: {source}"


def stamp(figure: Figure, source: str, *, simulated: bool) -> None:
    """Add a strip above a figure that says which data it shows, and of what kind they are."""
    text = textwrap.shorten(stamp_text(source, simulated), _STAMP_LETTERS, placeholder=" …")
    height = figure.get_figheight()
    figure.set_figheight(height + _STRIP)
    figure.set_layout_engine("constrained", rect=(0, 0, 1, height / (height + _STRIP)))
    look = {"color": COLOURS[1], "weight": "bold"} if simulated else {"color": "0.35"}
    figure.text(0.995, 0.995, text, look, ha="right", va="top", size=9)
