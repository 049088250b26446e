"""The figures of the chapter on weighting the maps."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from compendium.cohorts.cohort import Cohort
from compendium.figures.accuracy import legend_below, predicted_against_age, scatter
from compendium.figures.theme import COLOURS, GREY, panels
from compendium.models.base import Clock
from compendium.models.wkde.clock import WKDEClock


def four_clocks(clocks: Mapping[str, Clock], validation: Cohort) -> Figure:
    """Draw each clock's predictions against age, coloured by study."""
    figure, axes = panels(2, 2, height=3, sharex=True, sharey=True)
    studies = validation.samples["study"]
    for ax, (name, clock) in zip(axes.flat, clocks.items(), strict=True):
        predicted = clock.predict(validation.betas)
        predicted_against_age(ax, validation.age, predicted, name.capitalize(), studies)
        ax.label_outer()
    legend_below(figure, axes[0, 0])
    return figure


def errors_by_split(scores: pd.DataFrame) -> Figure:
    """Draw a dot for each split's validation error, by clock and signature."""
    validated = scores[scores["side"] == "validation"]
    figure, axes = panels(1, 2, height=2.6, sharex=True, sharey=True)
    for ax, (_, signature) in zip(axes, validated.groupby("signature", sort=False), strict=True):
        by_clock = signature.groupby("clock", sort=False)["median_error"]
        for row, (_, errors) in enumerate(by_clock):
            # Splits often tie, so each has a height of its own.
            heights = row + np.linspace(-0.3, 0.3, len(errors) + 2)[1:-1]
            ax.plot(errors, heights, "o", color=COLOURS[0], markersize=4)
            ax.vlines(errors.median(), row - 0.35, row + 0.35, color=COLOURS[1], zorder=0)
        ax.set_yticks(range(by_clock.ngroups), signature["clock"].unique())
        ax.set(title=f"{signature['CpGs'].max()} CpGs", xlabel="Median error (years)")
    axes[0].set_xlim(left=0)
    axes[0].invert_yaxis()
    return figure


def searches(repeats: Sequence[WKDEClock], large: WKDEClock) -> Figure:
    """Draw the course of each search for weights, beside the weights that it found."""
    figure, (left, right) = panels(1, 2)
    generations = np.arange(1, len(large.history_) + 1)
    for clock in repeats:
        (line,) = left.plot(generations, clock.history_, color=COLOURS[0], alpha=0.7)
        ranks = np.arange(1, len(clock.sites_) + 1)
        scaled = clock.weights_ / np.abs(clock.weights_).max()
        right.plot(ranks, scaled, ".", color=COLOURS[0], alpha=0.7)
    line.set_label(f"{len(repeats[0].sites_)} CpGs, each seed")
    left.plot(generations, large.history_, color=COLOURS[1], label=f"{len(large.sites_)} CpGs")
    left.set(xlabel="Generation", ylabel="Mean training error (years)", title="The best so far")
    left.legend()
    right.axhline(0, color=GREY, linewidth=1)
    right.set(
        xlabel="CpG, by rank of R²", ylabel="Weight ÷ largest weight", title="The weights found"
    )
    return figure


def scarce_ages(age: pd.Series, delta: pd.DataFrame, scarce: tuple[float, float]) -> Figure:
    """Draw each column of delta ages against age, with the scarce ages shaded."""
    figure, axes = panels(1, 2, sharex=True, sharey=True)
    bins = age // 5
    for ax, name in zip(axes, delta, strict=True):
        ax.axvspan(*scarce, color="0.93", zorder=-1)
        ax.axhline(0, color=GREY, linewidth=1)
        scatter(ax, age, delta[name])
        ax.plot(age.groupby(bins).median(), delta[name].groupby(bins).median(), color=COLOURS[1])
        ax.set(title=f"Trained on {name}", xlabel="Age (years)")
    axes[0].set_ylabel("Predicted − real age (years)")
    return figure


def missing_sites(errors: pd.DataFrame, limit: float) -> Figure:
    """Draw each column of errors against the share of CpGs removed, which is the index."""
    figure, ax = panels(height=3.2)
    for marker, name in zip("o^s", errors, strict=True):
        ax.plot(100 * errors.index, errors[name], marker=marker, label=name)
    ax.axvline(100 * limit, color=GREY, linestyle=":", label="the weighted clock's limit")
    ax.set(xlabel="CpGs removed (%)", ylabel="Median error (years)", ylim=(0, None))
    figure.legend(loc="outside lower center", ncols=2)
    return figure
