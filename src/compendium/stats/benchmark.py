"""Setting many clocks side by side: by study, by number of CpGs, and on repeated measurements."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from compendium.clocks.about import describe_clock
from compendium.clocks.published import PublishedClock
from compendium.clocks.seen import trained_on
from compendium.clocks.several import predict_clocks
from compendium.cohorts.cohort import Cohort
from compendium.cohorts.holdout import Holdout
from compendium.errors import InputError, check_choice
from compendium.models.base import Clock
from compendium.models.linear import MultivariableClock
from compendium.models.sites import choose_sites
from compendium.stats.acceleration import residuals
from compendium.stats.accuracy import accuracy
from compendium.stats.reliability import reliability
from compendium.stats.studies import score_clocks

_POINTS_ON_CURVE = 40
# With more of its CpGs filled in, a published clock is no longer the one that was published.
COVERED = 0.95


def benchmark(
    ours: Mapping[str, Clock],
    published: Mapping[str, Clock],
    split: Holdout,
    others: Sequence[Cohort] = (),
) -> pd.DataFrame:
    """Score clocks on every study of a split and of `others`, as `score_clocks` does.

    `ours` were fitted on the split's training samples. The two sides of a random split count as
    two studies, ``training`` and ``validation``. A clock has no row for a study that lacks its
    CpGs, and only its first row for a study that recurs. ``youngest`` and ``oldest`` are the
    ages in each study.
    """
    clocks, parts = {**ours, **published}, []
    for side, people in split.sides.items():
        scores = _score_studies(clocks, people)
        if not split.across_studies:
            trained = scores["trained"].mask(scores["clock"].isin(ours), side == "training")
            scores = scores.assign(study=side, trained=trained)
        parts.append(scores)
    parts += [_score_studies(clocks, cohort) for cohort in others]
    scored = pd.concat(parts).dropna(subset="median_error")
    return scored.drop_duplicates(["clock", "study"], ignore_index=True)


def _score_studies(clocks: Mapping[str, Clock], cohort: Cohort) -> pd.DataFrame:
    ages = cohort.age.groupby(cohort.samples["study"]).agg(youngest="min", oldest="max")
    return score_clocks(clocks, cohort).join(ages, on="study")


def multivariable_curve(split: Holdout, most_sites: int = 491) -> pd.DataFrame:
    """Give the multivariable clock ever more of the best CpGs, and score each size in validation.

    The index counts the CpGs, and the columns are those of `accuracy`. A size has NaN if too few
    training samples have all of its CpGs.
    """
    training, validation = split.training, split.validation
    best = training.betas[choose_sites(training.betas, training.age, most_sites).index]
    sizes = np.unique(np.geomspace(1, best.shape[1], _POINTS_ON_CURVE).round().astype(int))
    rows = {}
    for size in sizes:
        predicted = np.full(len(validation), np.nan)
        with suppress(InputError):
            predicted = MultivariableClock(size).fit(best, training.age).predict(validation.betas)
        rows[size] = accuracy(validation.age, predicted)
    return pd.DataFrame(rows).T


def retest(clocks: Mapping[str, Clock], cohort: Cohort, person: str = "person") -> pd.DataFrame:
    """Judge clocks on samples that were measured more than once, in a row per clock.

    A clock that fills its gaps has a row only if the cohort holds 95 % of its CpGs. `person` is
    the sheet's column that says whose each sample is.

    Returns
    -------
    DataFrame
        ``sites`` and ``sites_found`` count CpGs, and ``trained`` says whether the clock saw these
        samples. ``icc`` and ``median_difference`` are those of `reliability`. ``residual_icc``,
        with its 95 % limits ``residual_low`` and ``residual_high``, is the ICC of what a line on
        age leaves. ``median_error``, ``offset`` and ``r2`` are NaN unless the clock gives ages.
    """
    check_choice("sheet column", person, cohort.samples.columns)
    if cohort.age.isna().all():
        raise InputError(f"{cohort.name} has no ages. Give a sheet with an age column.")
    people, rows = cohort.samples[person], {}
    # A sheet may give the age beside only one of a sample's repeats.
    age = cohort.age.fillna(cohort.age.groupby(people).transform("first"))
    for name, table in predict_clocks(clocks, cohort).tables.items():
        clock = clocks[name]
        sites_found = int(table["sites_used"].median())
        if isinstance(clock, PublishedClock) and sites_found < COVERED * len(clock.sites_):
            continue
        value = table[clock.value_column]
        whole = reliability(value, people)
        left = reliability(residuals(value, age.to_frame(), method="linear"), people)
        rows[name] = {
            "sites": len(clock.sites_),
            "sites_found": sites_found,
            "trained": trained_on(clock, cohort).any(),
            "icc": whole.icc,
            "median_difference": whole.median_difference,
            "residual_icc": left.icc,
            "residual_low": left.low,
            "residual_high": left.high,
        }
        scores = accuracy(age, value)[["median_error", "offset", "r2"]]
        if not describe_clock(clock).is_age:
            scores[:] = np.nan
        rows[name] |= scores.to_dict()
    if not rows:
        raise InputError(f"{cohort.name} holds the CpGs of none of these {len(clocks)} clocks.")
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("clock")
