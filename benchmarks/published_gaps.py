"""Measure what missing CpGs cost the clocks: ``published_gaps.py COHORT EPIC EPICV2``.

COHORT is real 450K blood. EPIC and EPICV2 are CSV files whose column ``probe`` lists an array's
probes. Prints the Markdown tables of docs/published_clocks.md.
"""

import sys

import numpy as np
import pandas as pd

from compendium import load_clock, read_cohort
from compendium.clocks.formulas import formula_of
from compendium.clocks.load import named_clocks
from compendium.clocks.published import PublishedClock
from compendium.clocks.several import needs
from compendium.reading.probe_ids import site_name

REPEATS = 50
BANDS = [(0, 1), (1, 2), (2, 4), (4, 10)]


def print_table(header, rows):
    for cells in [header, ["---"] * len(header), *rows]:
        print("|", " | ".join(cells), "|")
    print()


def expected_cost(clock, probes):
    """Count the weighted CpGs that an array lacks, and give the shift that a note would state."""
    present = pd.Index(clock.sites_).isin(probes)
    if not isinstance(clock, PublishedClock):
        return f"{(~present).sum():,}"
    missing = (~present & (clock.weights != 0)).sum()
    usual = clock.reference[present].to_frame().T.assign(age=50, sex="female")
    if not clock.needs_whole_array and np.isnan(clock.predict(usual)[0]):
        return f"{missing:,}: no result"
    if not missing or not formula_of(clock.recipe).fills_gaps:
        return f"{missing:,}"
    return f"{missing:,} ({clock.expected_shift(present[None])[0]:.2g})"


def measured_cost(clock, betas, probes):
    """Give the mean and SD of the change when real samples keep only an array's probes."""
    shift = clock.predict(betas.loc[:, betas.columns.isin(probes)]) - clock.predict(betas)
    return "no result" if np.isnan(shift).all() else f"{shift.mean():+.2g} ± {shift.std():.2g}"


def is_covered(clock, betas):
    needed = 0.98 if isinstance(clock, PublishedClock) else 0.05
    return not clock.inputs and pd.Index(clock.sites_).isin(betas.columns).mean() >= needed


def random_gaps(name, everything):
    """Yield, by expected shift, how far random gaps move ages when filled and when set to zero."""
    clock, rng = load_clock(name), np.random.default_rng(0)
    betas = everything[clock.sites_].dropna().sample(frac=REPEATS, replace=True, random_state=0)
    gaps = rng.random(betas.shape) < rng.uniform(0, 0.3, (len(betas), 1))
    filled, zeroed = (
        np.abs(clock.predict(betas.mask(gaps, value)) - clock.predict(betas))
        for value in (np.nan, 0)
    )
    expected = clock.expected_shift(~gaps)
    for low, high in BANDS:
        rows = (expected > low) & (expected <= high) & ~np.isnan(filled)
        rms, zero_rms = (np.sqrt(np.mean(shift[rows] ** 2)) for shift in (filled, zeroed))
        sizes = (f"{size:.1f}" for size in (rms, np.quantile(filled[rows], 0.95), zero_rms))
        yield [f"`{name}`", f"{low} to {high}", *sizes]


def main(cohort, *lists):
    betas, clocks = read_cohort(cohort).betas, named_clocks()
    wanted = set(needs(clocks)["sites"])
    arrays = [wanted.intersection(map(site_name, pd.read_csv(path)["probe"])) for path in lists]
    print_table(
        ["Clock", "EPIC lacks", "EPICv2 lacks"],
        (
            [f"`{name}`", *(expected_cost(clock, probes) for probes in arrays)]
            for name, clock in clocks.items()
        ),
    )
    print_table(
        ["Clock", "As EPIC", "As EPICv2"],
        (
            [f"`{name}`", *(measured_cost(clock, betas, probes) for probes in arrays)]
            for name, clock in clocks.items()
            if is_covered(clock, betas)
        ),
    )
    print_table(
        ["Clock", "Expected shift", "Root mean square", "95th percentile", "Zero-filled"],
        (row for name in ("horvath", "hannum") for row in random_gaps(name, betas)),
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
