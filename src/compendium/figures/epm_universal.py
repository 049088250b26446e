"""The figures of the chapter on one pacemaker for all blood."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from compendium.cohorts.cohort import Cohort
from compendium.figures.accuracy import scatter
from compendium.figures.states import fits_figure, state_against_age
from compendium.figures.theme import COLOURS, GREY, panels
from compendium.models.clusters import Selection, line_residuals
from compendium.models.pacemaker import Pacemaker
from compendium.models.three_sets import ThreeSets

_CLUSTERS_SHOWN, _SITES_SHOWN = 8, 25

_LEAST_R2_DRAWN = 0.4


def filters(selection: Selection, cohort: Cohort) -> Figure:
    """Draw the two cuts, and how the residuals of the largest clusters' CpGs go together."""
    figure, (left, right) = panels(1, 2)
    candidates = selection.candidates
    kind = np.where(candidates["cluster"] < 0, "loose", "tight")
    scatter(left, candidates["r"].abs(), candidates["residual"], kind)
    left.axhline(selection.settings["max_residual"], color=GREY, linewidth=1)
    left.set(xlabel="|Correlation with age|", ylabel="Mean |residual|", title="The two filters")
    left.legend(markerscale=2)

    largest = selection.clusters["sites"].nlargest(_CLUSTERS_SHOWN).index
    shown = candidates[candidates["cluster"].isin(largest)].groupby("cluster").head(_SITES_SHOWN)
    betas = cohort.betas[shown.sort_values("cluster", kind="stable").index]
    residuals = np.nan_to_num(line_residuals(betas.to_numpy(float), cohort.age.to_numpy()))
    image = right.imshow(np.corrcoef(residuals.T), cmap="RdBu_r", vmin=-1, vmax=1)
    right.set(xticks=[], yticks=[], xlabel="CpGs, in order of cluster")
    right.set_title("Residuals that move together")
    figure.colorbar(image, label="Correlation", shrink=0.8)
    return figure


def merging(
    selection: Selection, cohort: Cohort, on_tight: Pacemaker, on_merged: Pacemaker
) -> Figure:
    """Draw the pacemaker of all tight CpGs, each cluster's trend, and the merged clusters'."""
    figure, (left, middle, right) = panels(1, 3, sharey=True)
    state_against_age(left, cohort.age, on_tight.predict(cohort.betas), "All tight CpGs")
    _cluster_curves(middle, selection, cohort.age)
    state_against_age(right, cohort.age, on_merged.predict(cohort.betas), "Merged clusters")
    return figure


def fits(sets: ThreeSets, training: pd.DataFrame, test: pd.DataFrame) -> Figure:
    """Draw each model's scores on the training set, and on the test set if it has three."""
    scores = {"training": training} | ({"test": test} if test.count().min() >= 3 else {})
    return fits_figure(scores, pd.concat([sets.training.samples, sets.test.samples]))


def validation(scores: pd.DataFrame, sheet: pd.DataFrame) -> Figure:
    """Draw each model's scores on the validation set, in a colour for each study."""
    return fits_figure({"validation": scores}, sheet)


def p_values(table: pd.DataFrame, threshold: float) -> Figure:
    """Draw a point per study for each factor and model of a moderator table."""
    figure, ax = panels(height=3)
    strength = -np.log10(table["p"].clip(lower=1e-300))
    points = table.assign(strength=strength)
    sns.stripplot(points, x="factor", y="strength", hue="model", dodge=True, jitter=False, ax=ax)
    ax.axhline(-np.log10(threshold), color=GREY, linestyle="--", linewidth=1)
    ax.set_yscale("symlog", linthresh=1, linscale=0.5)
    ticks = [0, 1, 3, 10, 30, 100, 300]
    ax.set_yticks(ticks, list(map(str, ticks)))
    ax.set(xlabel="", ylabel="−log₁₀ p (log scale)", ylim=(-0.1, 1.5 * np.nanmax([*strength, 10])))
    sns.move_legend(ax, "upper left", bbox_to_anchor=(1, 1), title=None)
    return figure


def _cluster_curves(ax: Axes, selection: Selection, age: pd.Series) -> None:
    """Draw the trend of each cluster that follows age, in colour if it was merged."""
    ages = np.linspace(age.min(), age.max(), 200)
    for cluster, row in selection.clusters.query(f"r2 >= {_LEAST_R2_DRAWN} or merged").iterrows():
        colour, layer = (COLOURS[1], 3) if row["merged"] else (GREY, 2)
        ax.plot(ages, selection.trend(cluster).state_at(ages), color=colour, lw=1, zorder=layer)
    ax.set(xlabel="Age (years)", ylabel="State", title="Each cluster's trend")
