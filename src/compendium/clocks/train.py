"""Training a clock by the name of its method."""

from compendium.clocks.saved import clock_class
from compendium.cohorts.cohort import Cohort
from compendium.errors import InputError
from compendium.models.base import Clock
from compendium.models.pacemaker import Pacemaker
from compendium.models.sites import follows_age
from compendium.models.wkde.clock import WKDEClock

# Far more than a clock takes by default, so that its own ranking makes the final choice.
_SCREEN_MARGIN = 3000
# With every CpG of a file, the state follows cell mix or batch more than age.
_DEFAULT_SITES = {"pacemaker": 30}
_WHOLE_ARRAY = 1_000_000
# Smaller draws from real studies often look like chance too.
_FEWEST_TO_TEST = 40


def sites_to_screen(method: str, n_sites: int | None) -> int | None:
    """Say how many CpGs to keep while reading, where a method only wants the most correlated."""
    return _SCREEN_MARGIN + (n_sites or 0) if method in ("wkde", "pacemaker") else None


def train_clock(
    cohort: Cohort, method: str, n_sites: int | None = None, seed: int | None = None
) -> Clock:
    """Fit a method, with its default settings, to the samples of known age."""
    clock = clock_class(method)()
    n_read = cohort.betas.shape[1]
    # What a screen has kept may be the luckiest of a whole array.
    n_tried = _WHOLE_ARRAY if n_read == sites_to_screen(method, n_sites) else n_read
    testable = cohort.age.count() >= _FEWEST_TO_TEST and cohort.age.nunique() > 1
    if testable and not follows_age(cohort.betas, cohort.age.to_numpy(), n_tried):
        raise InputError(
            f"In the {cohort.age.count():,} samples of {cohort.name}, no CpG follows age more "
            "closely than chance allows. Check that the ages belong to these samples (sorting one "
            "column of a sheet breaks that), or train on more."
        )
    settings = {"n_sites": n_sites or _DEFAULT_SITES.get(method), "random_state": seed}
    clock.set_params(
        **{k: v for k, v in settings.items() if v is not None and k in clock.get_params()}
    )
    return fit_cohort(clock, cohort)


def fit_cohort(clock: Clock, cohort: Cohort) -> Clock:
    """Fit a clock to the samples of known age, and record which cohort that was."""
    known = cohort.age.notna()
    if not known.any():
        raise InputError(f"{cohort.name} has no ages to train on. Give a sheet with --samples.")
    aged = cohort if known.all() else cohort.subset(known)
    clock.fit(aged.betas, aged.age, aged.samples["study"])
    clock.training_ |= {"cohort": cohort.name, "simulated": cohort.simulated}
    return clock


def describe(clock: Clock, cohort: Cohort) -> list[str]:
    """Say what a clock was trained on, and what it had to do without."""
    used, (youngest, oldest) = clock.training_["samples"], clock.training_["age_range"]
    lines = [
        f"Trained on {used:,} samples aged {youngest:.3g} to {oldest:.3g}.",
        f"The clock reads {len(clock.sites_):,} CpGs.",
    ]
    if used < len(cohort):
        lines.append(f"Left out {len(cohort) - used:,} samples of unknown age.")
    if isinstance(clock, WKDEClock) and (short := clock.short_bins()):
        counts = ", ".join(f"{ages} ({count})" for ages, count in short.items())
        lines.append(f"Age bins with fewer than {clock.per_bin} people: {counts}.")
    if isinstance(clock, Pacemaker):
        lines.append(f"The states follow √age with R² {clock.trend.r2:.2f}.")
    return lines
