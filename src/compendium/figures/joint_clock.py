"""The figures of the chapter on the joint clock."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from compendium.cohorts.cohort import Cohort
from compendium.figures.accuracy import legend_below, predicted_against_age
from compendium.figures.explorable import Curve, Explorable, Step
from compendium.figures.theme import COLOURS, GREY, panels
from compendium.stats.studies import summarise_studies


def curves_and_residuals(
    training: Cohort, sites: pd.Index, ages: np.ndarray, curves: np.ndarray, residuals: np.ndarray
) -> Figure:
    """Draw the first three CpGs with their curves, and the correlations of all residuals."""
    figure, (left, right) = panels(1, 2)
    for site, curve, colour in zip(sites[:3], curves.T, COLOURS, strict=False):
        left.scatter(training.age, training.betas[site], 4, colour, alpha=0.3, linewidths=0)
        left.plot(ages, curve, color=colour, label=site)
    left.set(xlabel="Age (years)", ylabel="Methylation (fraction)", title="Curves")
    left.legend(fontsize="small")

    correlation = np.atleast_2d(np.corrcoef(residuals.T))
    order = correlation[0].argsort()
    image = right.imshow(correlation[np.ix_(order, order)], cmap="RdBu_r", vmin=-1, vmax=1)
    right.set(xlabel="CpG", ylabel="CpG", xticks=[], yticks=[], title="Residuals")
    figure.colorbar(image, label="Correlation", shrink=0.8)
    return figure


def side_by_side(validation: Cohort, predictions: Mapping[str, ArrayLike]) -> Figure:
    """Draw each clock's ages against the real ones, coloured by study."""
    figure, axes = panels(1, len(predictions), 3.7, sharex=True, sharey=True)
    for ax, (name, predicted) in zip(axes, predictions.items(), strict=True):
        predicted_against_age(ax, validation.age, predicted, name, validation.samples["study"])
        ax.label_outer()
    legend_below(figure, axes[0])
    return figure


def losing_sites(probabilities: pd.DataFrame, intervals: pd.DataFrame, age: float) -> Explorable:
    """Step through one person's distributions. Both tables have a row for each number of CpGs."""
    ages = probabilities.columns.to_numpy()
    middles = ages + (ages[1] - ages[0]) / 2
    real = Curve([age, age], [0, probabilities.max(axis=None)], "real age", "dashed", GREY)
    steps: list[Step] = []
    for count, row in intervals[::-1].iterrows():
        title = f"{count} CpG{'' if count == 1 else 's'}"
        low, high = row["age_low"], row["age_high"]
        if np.isnan(low):
            steps += [] if steps else [Step(title, "The clock gives no age.", [real])]
            continue
        inside, height = np.linspace(low, high, 30), probabilities.loc[count].to_numpy()
        curves = [
            Curve(inside, np.interp(inside, middles, height), "90 % interval", "area"),
            Curve(middles, height),
            real,
        ]
        sentence = f"The interval runs from {low:.3g} to {high:.3g} years."
        steps.append(Step(title, sentence, curves))
    return Explorable("CpGs given", "Age (years)", "Probability", steps)


def scores_by_count(thinned: Mapping[int, pd.DataFrame], age: pd.Series) -> pd.DataFrame:
    """Score each number of CpGs at which most samples get an age."""
    tables = [table.assign(age=age, study=count) for count, table in thinned.items()]
    scores = summarise_studies(pd.concat(tables, ignore_index=True))
    return scores[scores["samples"] > scores["unanswered"]]


def calibration(thinned: Mapping[int, pd.DataFrame], whole: pd.DataFrame, age: pd.Series) -> Figure:
    """Draw error, interval and coverage by the number of CpGs, and by predicted age."""
    predicted = whole["predicted_age"]
    fifths = predicted.groupby(pd.qcut(predicted, 5, duplicates="drop"), observed=True)
    by_age = summarise_studies(whole.assign(age=age, study=fifths.transform("median")))
    figure, axes = panels(2, 2, 2.4, sharex="col", sharey="row")
    _error_and_coverage(axes[:, 0], scores_by_count(thinned, age), "CpGs measured")
    _error_and_coverage(axes[:, 1], by_age, "Predicted age (years)")
    axes[0, 0].set(ylabel="Years", ylim=0)
    axes[1, 0].set(ylabel="Coverage (%)", ylim=(min(60, axes[1, 0].get_ylim()[0]), 102))
    axes[0, 1].legend()
    return figure


def _error_and_coverage(axes: np.ndarray, scores: pd.DataFrame, label: str) -> None:
    top, bottom = axes
    top.plot(scores["width"] / 2, "o-", label="half the interval")
    top.plot(scores["median_error"], "s-", label="median error")
    bottom.plot(100 * scores["coverage"], "o-")
    bottom.axhline(90, color=GREY, linewidth=1)
    bottom.set(xlabel=label)
