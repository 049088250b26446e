"""What a saved clock of each method must hold, and what older formats lack."""

from typing import Any

import numpy as np

from compendium.models import novelty

_SITES = ("sites",)
_AGES = ("ages",)
_NUMBER = ()
_PROFILE = {"profile_": (3, "watched")}
# A named length must be the same wherever it occurs.
_SHAPES: dict[str, dict[str, tuple[int | str, ...]]] = {
    "joint": {
        "ages_": _AGES,
        "prior_": _AGES,
        "leverage_": _AGES,
        "basis_": ("ages", "terms"),
        "coefficients_": ("terms", "sites"),
        "loadings_": ("sites", "factors"),
        "noise_": _SITES,
        "real_share_": _SITES,
        "widening_": (5,),
        "stretch_": _NUMBER,
        "typical_distance_": _NUMBER,
        "misfit_limit_": _NUMBER,
        "closest_fit_": _NUMBER,
        "finest_reach_": _NUMBER,
        "degrees_of_freedom_": _NUMBER,
    },
    "wkde": _PROFILE
    | {
        "ages_": _AGES,
        "maps_": ("sites", "ages", "ages"),
        "weights_": _SITES,
        "bin_counts_": (19,),
        "history_": ("generations",),
        "gap_errors_": ("shares", 2),
        "max_missing_": _NUMBER,
    },
    "pacemaker": _PROFILE | {"rates_": _SITES, "intercepts_": _SITES},
    "elastic-net": _PROFILE
    | {
        "means_": _SITES,
        "weights_": _SITES,
        "slopes_": _SITES,
        "spreads_": _SITES,
        "alpha_": _NUMBER,
        "mean_age_": _NUMBER,
    },
    "calibrated": {
        "intercept_": _NUMBER,
        "slope_": _NUMBER,
        "width_": _NUMBER,
        "degrees_of_freedom_": _NUMBER,
        "trusted_ages_": (2,),
    },
}
_OPTIONAL_SHAPES = {"profile_covariance_": ("watched", "watched")}
_TREND = {"scale", "intercept", "offset", "r2", "mean_error"}


def upgrade(method: str, learned: dict[str, Any], version: int) -> dict[str, Any]:
    """Add what later formats hold, with values that leave ages and 90 % intervals as they were."""
    if version == 1 and method == "joint":
        return learned | {
            "real_share_": np.ones(np.size(learned.get("sites_", []))),
            "finest_reach_": 0.005,
            "degrees_of_freedom_": 7.0,
            # Format 1 did not record how closely real samples fit, so this errs on the low side.
            "closest_fit_": 0.4 * learned.get("typical_distance_", 0),
        }
    return learned


def check_contents(method: str, learned: dict[str, Any]) -> None:
    """Raise a ValueError that names the first thing missing or out of shape."""
    if method == "published":
        return
    lengths = {} if method == "calibrated" else _check_training(learned)
    optional = {name: shape for name, shape in _OPTIONAL_SHAPES.items() if name in learned}
    for name, shape in (_SHAPES[method] | optional).items():
        _check_numbers(name, _member(learned, name), shape, lengths)
    if method == "pacemaker" and set(_member(learned, "trend_")) != _TREND:
        raise ValueError("trend_ is incomplete")
    if method == "calibrated":
        _member(learned, "calibration_")


def _check_training(learned: dict[str, Any]) -> dict[str, int]:
    """Check what every trained clock holds, and return the lengths that its CpGs set."""
    sites, training = np.asarray(_member(learned, "sites_")), _member(learned, "training_")
    if sites.ndim != 1 or sites.dtype.kind != "U" or not 0 < len(sites) == len(set(sites)):
        raise ValueError("sites_ is no list of different CpGs")
    _check_numbers("age_range", _member(training, "age_range"), (2,), {})
    _check_numbers("samples", _member(training, "samples"), _NUMBER, {})
    if not isinstance(_member(training, "studies"), list):
        raise ValueError("studies is no list")
    return {"sites": len(sites), "watched": len(sites[novelty.watched(len(sites))])}


def _member(holder: dict[str, Any], name: str) -> Any:
    if name not in holder:
        raise ValueError(f"it lacks {name}")
    return holder[name]


def _check_numbers(
    name: str, value: Any, shape: tuple[int | str, ...], lengths: dict[str, int]
) -> None:
    """Check one member, and add the lengths that it is the first to name."""
    array = np.asarray(value)
    if array.dtype.kind not in "fiu" or not np.isfinite(array).all():
        raise ValueError(f"{name} holds values that are not numbers")
    expected = tuple(
        lengths.setdefault(wanted, found) if isinstance(wanted, str) else wanted
        for wanted, found in zip(shape, array.shape, strict=False)
    )
    if array.ndim != len(shape) or array.shape != expected:
        raise ValueError(f"the shape of {name}, {array.shape}, does not fit the rest")
