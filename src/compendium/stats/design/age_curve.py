"""The curve that stands for age, so that a clock's own bends do not pass for an effect."""

import numpy as np
from scipy.interpolate import CubicSpline

from compendium.models.trend import GESTATION_YEARS

_USUAL_DF, _MOST_DF = 4, 20
_OBSERVATIONS_PER_DF = 10
# Ages reach back into childhood if age + 1 spans this ratio, as 0 to 7 and 5 to 47 do.
_CHILDHOOD_RATIO = 8


def age_curve(age: np.ndarray, fitted_ages: np.ndarray, observations: int) -> np.ndarray:
    """Return columns that, with a constant, span the curves to be fitted to `fitted_ages`.

    They are R's ``splines::ns(age, df)``, with `spline_df` degrees of freedom. If the ages reach
    back into childhood, log(age + 1) comes before them: methylation moves too fast in the first
    years for a spline to follow.
    """
    df = min(spline_df(observations), len(np.unique(fitted_ages)) - 1)
    spline = _natural_spline(age, np.unique(np.quantile(fitted_ages, np.linspace(0, 1, df + 1))))
    youngest, oldest = fitted_ages.min(), fitted_ages.max()
    has_children = youngest >= -GESTATION_YEARS and oldest + 1 >= _CHILDHOOD_RATIO * (youngest + 1)
    if df > 1 and has_children:
        return np.c_[np.log1p(age.clip(min=-GESTATION_YEARS)), spline]
    return spline


def spline_df(observations: int) -> int:
    """Return √n / 3, from 4 to 20, and at most one for every ten observations.

    It grows because a larger study can detect a smaller misfit, and would take it for an effect.
    """
    wanted = np.clip(int(np.sqrt(observations) / 3), _USUAL_DF, _MOST_DF)
    return int(min(wanted, max(1, observations // _OBSERVATIONS_PER_DF)))


def _natural_spline(age: np.ndarray, knots: np.ndarray) -> np.ndarray:
    if len(knots) < 2:
        return np.empty((len(age), 0))
    spline = CubicSpline(knots, np.eye(len(knots))[:, 1:], bc_type="natural")
    # Beyond its last knots, a natural spline goes straight on.
    inside = age.clip(knots[0], knots[-1])
    return np.asarray(spline(inside) + spline(inside, nu=1) * (age - inside)[:, None])
