"""The figures of the pacemaker's simulation. `results` is a table from `run_grid`."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from compendium.cohorts.traits import TRAITS, People, Sites
from compendium.figures.explorable import Curve, Explorable, Step
from compendium.figures.theme import COLOURS, GREY, panels
from compendium.stats.power import ANALYSES, MODELS, detection_rate, power_of, rows_for

_AXES = {
    "binary": ("carrier_q", "q of carriers (1 is no effect)"),
    "health": ("health_sd", "Standard deviation of health"),
}


def traits(sites: Sites, people: People) -> Figure:
    """Draw three traits against age, and below each, three of the CpGs that follow it."""
    figure, axes = panels(2, 3, height=2.2, sharex=True)
    for (above, below), family in zip(axes.T, ["binary", "curved", "linear, health"], strict=True):
        trait = np.flatnonzero(TRAITS.index == family)[0]
        above.scatter(people.age, people.traits[:, trait], s=3, color=COLOURS[0])
        above.set_title(f"{family.capitalize()} (γ = {sites.power[trait]:.2f})")
        for site, colour in zip(np.flatnonzero(sites.group == trait), COLOURS[1:4], strict=False):
            below.scatter(people.age, people.betas[:, site], s=3, color=colour)
        below.set(xlabel="Age (years)", ylim=(0, 1))
    axes[0, 0].set_ylabel("Trait (arbitrary units)")
    axes[1, 0].set_ylabel("Beta value")
    return figure


def test_half(age: np.ndarray, scores: np.ndarray) -> Figure:
    """Draw both models' scores against age, for the half that they were not trained on."""
    test = slice(len(age) // 2, None)
    figure, axes = panels(1, 2)
    for ax, model, score, colour in zip(axes, MODELS, scores.T, COLOURS, strict=False):
        ax.plot([0, 100], [0, 100], color=GREY, linestyle="--")
        ax.scatter(age[test], score[test], s=5, color=colour)
        ax.set(title=model.capitalize(), xlabel="Age (years)")
    axes[0].set_ylabel("State")
    axes[1].set_ylabel("Predicted age (years)")
    return figure


def p_values(results: pd.DataFrame, level: float) -> Figure:
    """Draw the p-values of ``binary`` and ``health`` from all people, for both models."""
    figure, axes = panels(2, 2, height=2.7, sharey=True)
    for row, (factor, (setting, label)) in zip(axes, _AXES.items(), strict=True):
        table = rows_for(results, factor)
        for ax, model, colour in zip(row, MODELS, COLOURS, strict=False):
            own = table[(table["model"] == model) & (table["analysis"] == "all people")]
            groups = own.groupby(setting)[factor]
            for place, (_, p) in enumerate(groups):
                ax.scatter(place + np.linspace(-0.25, 0.25, len(p)), p, 3, colour, alpha=0.4)
                ax.scatter(place, p.mean(), 25, "black")
            ax.set_xticks(range(len(groups)), [f"{size:g}" for size, _ in groups], rotation=45)
            ax.axhline(level, color=GREY, linestyle="--")
            ax.set(xlabel=label, ylabel="p-value", title=f"{factor.capitalize()}, {model}")
            ax.xaxis.set_inverted(factor == "binary")
    return figure


def power(results: pd.DataFrame, level: float) -> Figure:
    """Draw how often each factor is detected, with a column for each analysis."""
    figure, axes = panels(2, 2, height=2.7, sharey=True)
    for row, (factor, (setting, label)) in zip(axes, _AXES.items(), strict=True):
        table = rows_for(results, factor)
        for ax, analysis in zip(row, ANALYSES, strict=True):
            for model, colour, marker in zip(MODELS, COLOURS, "os", strict=False):
                own = table[(table["model"] == model) & (table["analysis"] == analysis)]
                if len(own):
                    rates = own.groupby(setting)[factor].apply(detection_rate, level).unstack()
                    ax.plot(rates["rate"], color=colour, marker=marker, label=model)
                    ax.fill_between(rates.index, rates["low"], rates["high"], fc=colour, alpha=0.2)
            ax.axhline(level, color=GREY, linestyle="--")
            ax.set(xlabel=label, ylabel="Power", ylim=(0, 1.03))
            ax.set_title(f"{factor.capitalize()}, {analysis}")
            ax.xaxis.set_inverted(factor == "binary")
    axes[0, 0].legend()
    return figure


def shapes(by_shape: Mapping[float, pd.DataFrame], level: float) -> Explorable:
    """Draw, for each exponent of the binary trait, how often its p-value passes any threshold."""
    evidence = np.linspace(0, 6, 61)
    line = Curve([-np.log10(level)] * 2, [0, 1], f"p = {level:g}", "dashed", GREY)
    steps = []
    for gamma, results in by_shape.items():
        curves = [line]
        for model, colour in zip(MODELS, COLOURS, strict=False):
            own = results[(results["model"] == model) & (results["analysis"] == "all people")]
            passed = own["binary"].to_numpy()[:, None] <= 10.0**-evidence
            curves.append(Curve(evidence, passed.mean(axis=0), model, colour=colour))
        pacemaker, net = power_of(results, "binary", level)["all people"]
        sentence = f"The pacemaker's power is {pacemaker:.0%}, and the elastic net's {net:.0%}."
        steps.append(Step(f"γ = {gamma:g}", sentence, curves))
    return Explorable("The binary trait's shape", "Threshold (−log₁₀ p)", "Share detected", steps)


def among_draws(means: pd.DataFrame, ours: pd.Series, paper: pd.Series) -> Figure:
    """Draw the paper's mean p-values, this run's, and a row of `means` for each fresh draw."""
    figure, ax = panels(height=2.6)
    rows = np.arange(len(paper))
    fresh = means.to_numpy(float).ravel()
    ax.plot(fresh, np.tile(rows, len(means)), "|", ms=11, color=GREY, label="fresh draws")
    ax.plot(ours, rows, "o", color=COLOURS[0], label="this chapter's draw")
    ax.plot(paper, rows, "D", color=COLOURS[1], label="the paper")
    ax.set_yticks(rows, paper.index)
    ax.set(xlabel="Mean p-value", xlim=(0, None), ylim=(len(rows) - 0.5, -0.5))
    figure.legend(loc="outside lower center", ncols=3)
    return figure
