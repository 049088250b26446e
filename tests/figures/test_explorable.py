import numpy as np
import pytest

from compendium.figures.explorable import Curve, Explorable, Step


@pytest.fixture
def figure():
    steps = [
        Step(f"Slope {slope}", "It rises.", [Curve([0, 1, 2], [0, slope, np.nan], "<b>line")])
        for slope in range(1, 6)
    ]
    return Explorable("Slope", "Age", "State", steps)


def test_the_still_shows_the_first_middle_and_last_steps(figure):
    axes = figure.still().axes
    assert [ax.get_title() for ax in axes] == ["Slope 1", "Slope 3", "Slope 5"]
    assert [ax.lines[0].get_ydata()[1] for ax in axes] == [1, 3, 5]


def test_the_browser_gets_every_step_on_axes_that_hold_them_all(figure):
    data = figure.for_plotly()
    assert data["yaxis"]["range"] == [-0.15, 5.15]
    (trace,) = data["steps"][3]["traces"]
    assert (trace["y"], trace["name"]) == ([0, 4, None], "&lt;b&gt;line")
