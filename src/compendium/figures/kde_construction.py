"""Density maps, and the curves over age that come from them."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from compendium.cohorts.cohort import Cohort
from compendium.figures.accuracy import legend_below, predicted_against_age
from compendium.figures.explorable import Curve, Explorable, Step
from compendium.figures.theme import COLOURS, GREY, panels
from compendium.models.wkde.clock import WKDEClock
from compendium.models.wkde.maps import BIN_STARTS, PERCENT

_MOST_STEPS = 27


def map_and_row(
    density: np.ndarray, ages: np.ndarray, age: pd.Series, percent: pd.Series, person: str
) -> Figure:
    """Draw one CpG's map under its training samples, beside one person's row of it."""
    figure, (left, right) = panels(1, 2)
    _density_image(left, density, ages, percent[person], points=(age, percent))
    left.set_title(str(percent.name))
    row = density[:, np.abs(PERCENT - percent[person]).argmin()]
    _joint_curve(right, ages, row[None], age[person])
    right.set_title(f"The row at {percent[person]:.0f} %")
    return figure


def adding_up(clock: WKDEClock, training: Cohort, person: str) -> Explorable:
    """Add one person's rows, a CpG at a time, and follow the peak of their mean."""
    rows, ages = clock.rows(training.betas.loc[[person]])[0], clock.ages_
    age = training.age[person]
    real_age = Curve([age, age], [0, rows.max()], "real age", "dashed", "black")
    steps = []
    for count in np.unique(np.linspace(1, len(rows), _MOST_STEPS).round().astype(int)):
        mean = rows[:count].mean(axis=0)
        curves = [
            *(Curve(ages, row, style="faint", colour=GREY) for row in rows[:count][-_MOST_STEPS:]),
            Curve(ages, mean, "mean of the rows", colour=COLOURS[1]),
            real_age,
        ]
        sentence = f"The peak is at {ages[mean.argmax()]:.3g} years, and the person is {age:.3g}."
        steps.append(Step(f"{count} CpG{'s' if count > 1 else ''}", sentence, curves))
    return Explorable("CpGs added", "Age (years)", "Density", steps)


def balance(clock: WKDEClock, training: Cohort, person: str) -> Figure:
    """Follow one way of balancing ages from the people in the maps to the predictions."""
    figure, ((people, first_map), (curve, fit)) = panels(2, 2, height=2.7)
    edges = (np.append(BIN_STARTS, 1) * clock.ages_[-1]).round(9)
    people.hist(training.age.clip(0, edges[-1]), edges, color="0.85", label="training set")
    people.stairs(clock.bin_counts_, edges, fill=True, color=COLOURS[0], label="in the maps")
    people.set(title="Ages", xlabel="Age (years)", ylabel="People")
    people.legend()
    betas = training.betas.loc[[person], clock.sites_]
    _density_image(first_map, clock.maps_[0], clock.ages_, 100 * betas.iloc[0, 0])
    first_map.set_title(f"Map of {clock.sites_[0]}")
    _joint_curve(curve, clock.ages_, clock.rows(betas)[0], training.age[person])
    curve.set_title("One person, every CpG")
    studies = training.samples["study"] if training.varies("study") else None
    predicted_against_age(fit, training.age, clock.predict(training.betas), "Training set", studies)
    # One range for every kind of map, so that a clock which never predicts some ages shows it.
    fit.set_ylim(-0.03 * edges[-1], 1.03 * edges[-1])
    legend_below(figure, fit)
    return figure


def _density_image(
    ax: Axes,
    density: np.ndarray,
    ages: np.ndarray,
    percent: float,
    points: tuple[ArrayLike, ArrayLike] | None = None,
) -> None:
    """Draw one map, with a line at one sample's methylation."""
    ax.imshow(
        density.T, origin="lower", aspect="auto", extent=(0, ages[-1], -0.5, 100.5), cmap="Blues"
    )
    if points is not None:
        ax.scatter(*points, s=2, color="black", alpha=0.3, linewidths=0)
    ax.axhline(percent, color=COLOURS[1])
    ax.set(xlabel="Age (years)", ylabel="Methylation (%)", xlim=(0, ages[-1]), ylim=(0, 100))


def _joint_curve(ax: Axes, ages: np.ndarray, rows: np.ndarray, age: float) -> None:
    """Draw one sample's row of each map, their mean, its peak and the real age."""
    mean = rows.mean(axis=0)
    ax.plot(ages, rows.T, color=GREY, linewidth=0.5, alpha=0.4)
    ax.plot(ages, mean, color=COLOURS[1], linewidth=2)
    ax.plot(ages[mean.argmax()], mean.max(), "o", color=COLOURS[1], label="peak")
    ax.axvline(age, color="black", linestyle=":", label="real age")
    ax.set(xlabel="Age (years)", ylabel="Density", yticks=[])
    ax.legend(loc="upper right")
