"""Training a clock by the name of its method."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from sklearn.base import clone

from compendium.clocks.load import ALL, clock_name
from compendium.clocks.saved import check_clock_target, clock_class
from compendium.clocks.validation import clusters_of, cross_validate, describe_validation
from compendium.cohorts.cohort import Cohort
from compendium.errors import InputError, examples
from compendium.models.base import Clock
from compendium.models.folds import SAMPLE_FOLDS
from compendium.models.joint.clock import JointClock
from compendium.models.pacemaker import Pacemaker
from compendium.models.sites import follows_age
from compendium.models.wkde.clock import WKDEClock
from compendium.reading.probes import LARGEST_ARRAY

# Far more than a clock takes by default, so that its own ranking makes the final choice.
_SCREEN_MARGIN = 3000
# Smaller draws from real studies often look like chance too.
_FEWEST_TO_TEST = 40
_MOST_SITES_SHOWN = 100


def check_new_clock(path: Path) -> None:
    """Refuse a name that ``--clock`` would take for another clock, or a file that is no clock."""
    if clock_name(str(path)) or str(path).lower() == ALL:
        raise InputError(
            f"{path} is a name that --clock knows already, so it would not find your file. "
            f"Choose another, such as my_{path}.npz."
        )
    check_clock_target(path)


def sites_to_screen(method: str, n_sites: int | None) -> int | None:
    """Say how many CpGs to keep while reading, where a method only wants the most correlated."""
    return _SCREEN_MARGIN + (n_sites or 0) if method in ("wkde", "pacemaker") else None


def train_clock(
    cohort: Cohort,
    method: str,
    n_sites: int | None = None,
    seed: int | None = None,
    *,
    cluster: str | None = None,
    progress: Callable[[str], None] = lambda line: None,
) -> Clock:
    """Fit a method, with its default settings, to the samples of known age, and validate it.

    The cross-validated figures are kept in ``training_["validation"]``.

    Parameters
    ----------
    cohort : Cohort
    method : str
        ``joint``, ``wkde``, ``pacemaker`` or ``elastic-net``.
    n_sites, seed : int, optional
    cluster : str, optional
        A sheet column, such as a person or a family, whose samples must stay in one fold.
    progress : callable, optional
        Is given a line of text before each fit.
    """
    blank = clock_class(method)()
    settings = {"n_sites": n_sites, "random_state": seed}
    blank.set_params(
        **{k: v for k, v in settings.items() if v is not None and k in blank.get_params()}
    )
    aged = _of_known_age(cohort)
    clusters = _clusters(aged, cluster)
    screened = cohort.betas.shape[1] == sites_to_screen(method, n_sites)
    _check_follows_age(aged, screened)

    def fit(rows: np.ndarray) -> Clock:
        return fit_cohort(clone(blank), aged.subset(rows), clusters[rows])

    progress(f"Training on {len(aged):,} samples")
    clock = fit_cohort(clone(blank), aged, clusters)
    validation = cross_validate(fit, aged, clusters, progress) | {"cluster": cluster}
    clock.training_["validation"] = validation
    clock.training_["no_better_than_guessing"] = not validation["beats_guessing"]
    return clock


def fit_cohort(clock: Clock, cohort: Cohort, clusters: np.ndarray | None = None) -> Clock:
    """Fit a clock to the samples of known age, and record which cohort that was."""
    aged = _of_known_age(cohort)
    # Only the joint clock leaves samples out to set intervals.
    grouping = {"cluster": clusters} if isinstance(clock, JointClock) else {}
    clock.fit(aged.betas, aged.age, aged.samples["study"], **grouping)
    clock.training_ |= {"cohort": cohort.name, "simulated": cohort.simulated}
    return clock


def describe(clock: Clock, cohort: Cohort) -> list[str]:
    """Say what a clock was trained on, what it had to do without, and how well it did."""
    used, (youngest, oldest) = clock.training_["samples"], clock.training_["age_range"]
    lines = [f"Trained on {used:,} samples aged {youngest:.3g} to {oldest:.3g}."]
    if used < len(cohort):
        lines.append(f"Left out {len(cohort) - used:,} samples of unknown age.")
    sites = examples(clock.sites_, _MOST_SITES_SHOWN)
    lines.append(f"The clock reads {len(clock.sites_):,} CpGs: {sites}.")
    if isinstance(clock, WKDEClock) and (short := clock.short_bins()):
        counts = ", ".join(f"{ages} ({count})" for ages, count in short.items())
        lines.append(f"Age bins with fewer than {clock.per_bin} people: {counts}.")
    if isinstance(clock, Pacemaker):
        lines.append(f"The states follow √age with R² {clock.trend.r2:.2f}.")
        if not clock.gives_ages:
            lines.append(
                "That is too loose, so this clock gives states but no ages. "
                "Try fewer CpGs with --sites, or another --method."
            )
    return lines + describe_validation(clock.training_["validation"])


def _of_known_age(cohort: Cohort) -> Cohort:
    known = cohort.age.notna()
    if not known.any():
        raise InputError(f"{cohort.name} has no ages to train on. Give a sheet with --samples.")
    return cohort if known.all() else cohort.subset(known)


def _clusters(cohort: Cohort, column: str | None) -> np.ndarray:
    clusters = clusters_of(cohort, column)
    if column and (count := clusters.max() + 1) < SAMPLE_FOLDS:
        raise InputError(
            f"{column} has {count} different values, and validation needs {SAMPLE_FOLDS} or more. "
            "Name a column of people or families. To leave out batches, call that column `study`."
        )
    return clusters


def _check_follows_age(cohort: Cohort, screened: bool) -> None:
    # What a screen has kept may be the luckiest of a whole array.
    n_tried = LARGEST_ARRAY if screened else cohort.betas.shape[1]
    testable = len(cohort) >= _FEWEST_TO_TEST and cohort.age.nunique() > 1
    if testable and not follows_age(cohort.betas, cohort.age.to_numpy(), n_tried):
        raise InputError(
            f"In the {len(cohort):,} samples of {cohort.name}, no CpG follows age more "
            "closely than chance allows. Check that the ages belong to these samples (sorting one "
            "column of a sheet breaks that), or train on more."
        )
