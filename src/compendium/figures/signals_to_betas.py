"""The figures of the chapter from signals to betas."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from compendium.arrays.scanned import ArraySignals
from compendium.figures.theme import COLOURS, GREY, panels


def background(array: ArraySignals) -> Figure:
    """Draw each colour's out-of-band signals beside the probes' own."""
    figure, axes = panels(1, 2, sharex=True, sharey=True)
    edges = np.geomspace(20, 2**16, 70)
    for axis, colour in zip(axes, array.out_of_band, strict=True):
        for signals, label, look in [
            (array.out_of_band[colour], "Out of band", {"fill": True, "color": GREY, "alpha": 0.5}),
            (array.in_band[colour], "Probes' own", {"color": COLOURS[0], "linewidth": 1.5}),
        ]:
            axis.stairs(_percent(signals, edges), edges, label=label, **look)
        axis.set(xscale="log", title=colour.title(), xlabel="Raw signal (scanner units)")
    axes[0].set(ylabel="Share of readings (%)")
    axes[1].legend()
    return figure


def before_and_after(array: ArraySignals, raw: pd.Series, corrected: pd.Series) -> Figure:
    """Draw the betas of each design that the array has, and any true ones."""
    design = np.where(array.design == "II", "Design II", "Design I")
    figure, axes = panels(1, len(set(design)), sharey=True, squeeze=False)
    edges = np.linspace(0, 1, 51)
    for axis, name in zip(axes[0], np.unique(design), strict=True):
        own = design == name
        if array.truth is not None:
            shares = _percent(array.truth[own], edges)
            axis.stairs(shares, edges, label="True", fill=True, color=GREY, alpha=0.4)
        for betas, label, colour in (raw, "Raw", COLOURS[1]), (corrected, "After noob", COLOURS[0]):
            shares = _percent(betas[own], edges)
            axis.stairs(shares, edges, label=label, color=colour, linewidth=1.5)
        axis.set(title=name, xlabel="Beta")
    axes[0, 0].set(ylabel="Share of probes (%)")
    axes[0, 0].legend(loc="upper center")
    return figure


def _percent(values: np.ndarray | pd.Series, edges: np.ndarray) -> np.ndarray:
    return 100 * np.histogram(values, edges)[0] / len(values)
