"""What the pacemaker's simulation found. `results` is a table from `run_grid`."""

from collections.abc import Mapping
from itertools import product

import numpy as np
import pandas as pd

from compendium.book.chapter import Chapter
from compendium.cohorts.traits import FAMILIES, TRAITS, Sites, draw_sites, simulate
from compendium.figures.epm_simulation import among_draws
from compendium.stats.power import (
    FACTORS,
    MODELS,
    detection_rate,
    make_grid,
    power_of,
    rows_for,
    run_grid,
)

_HEADINGS = {
    "traits": "traits",
    "sites_each": "CpGs each",
    "power": "mean γ",
    "power_sd": "SD of γ",
    "q_sd": "SD of q",
}
_IN_CLAIMS = dict(zip(MODELS, ["pacemaker", "net"], strict=True))
# The settings for which the paper prints numbers.
_PEOPLE, _REPEATS, _CARRIER_Q, _HEALTH_SD, _WIDE_HEALTH_SD = 500, 50, 0.995, 0.0025, 0.005


def describe(chapter: Chapter, grid: pd.DataFrame, people: int) -> None:
    """Name the simulation in the banner, and show its families of traits."""
    chapter.uses(
        f"The paper's simulation: {len(grid):,} data sets of {people:,} people", simulated=True
    )
    chapter.glue(n_data_sets=len(grid))
    chapter.table(
        FAMILIES[list(_HEADINGS)].rename(columns=_HEADINGS),
        "The five families of simulated traits. Compare the paper's Table 1.",
    )


def power(chapter: Chapter, results: pd.DataFrame, level: float) -> None:
    """Say how often each model detects each moderator."""
    carrier_q, shares = _carrier_power(results, level)
    everyone, half = shares["all people"], shares["test half"]
    text = (
        f"At q = {carrier_q:g}, the pacemaker detects carriers in {everyone['pacemaker']:.0%} of "
        f"the data sets and the elastic net in {everyone['elastic net']:.0%}. On the test half "
        f"alone, that is {half['pacemaker']:.0%} and {half['elastic net']:.0%}."
    )
    if len(varied := rows_for(results, "health")):
        pacemaker, net = power_of(varied, "health", level)["all people"]
        text += (
            f" Over all the sizes of its effect, health is detected in {pacemaker:.0%} of the "
            f"data sets by the pacemaker, and in {net:.0%} by the elastic net."
        )
    chapter.say(text)


def false_positives(chapter: Chapter, results: pd.DataFrame, level: float) -> None:
    """Show how often carriers are detected where they do not differ."""
    null = results[results["carrier_q"] == 1]
    if null.empty:
        chapter.say("This run has no data sets with q = 1, so it cannot measure false positives.")
        return
    rates = null.groupby(["analysis", "model"])["binary"].apply(detection_rate, level).unstack()
    chapter.table(
        rates.round(3).astype({"data sets": int}),
        "The rate of false positives for carriers. Its 95 % interval runs from low to high.",
    )
    sound = (rates["low"] <= level) & (level <= rates["high"])
    chapter.say(f"{sound.sum()} of the {len(sound)} intervals include {level:g}.")


def shares_of_score(chapter: Chapter, sites: Sites, added: np.ndarray) -> None:
    """Total by family what each CpG adds to each model's score over a lifetime."""
    family = np.append(TRAITS.index, "mixed")[sites.group.clip(max=len(TRAITS))]
    totals = pd.DataFrame(added, columns=MODELS).groupby(family).sum()
    totals.insert(0, "CpGs", pd.Series(family).value_counts())
    chapter.table(
        (totals / totals.sum()).map("{:.0%}".format).rename_axis("family"),
        "Each family's share of the CpGs, and of each model's score, in one simulated data set.",
    )


def shapes(
    chapter: Chapter, results: pd.DataFrame, by_shape: Mapping[float, pd.DataFrame], level: float
) -> None:
    """Say what straightening the binary trait does, and answer the chapter's question."""
    curved, straight = (
        power_of(by_shape[gamma], "binary", level)["all people"]
        for gamma in (min(by_shape), max(by_shape))
    )
    before, after = (shares["pacemaker"] - shares["elastic net"] for shares in (curved, straight))
    chapter.say(
        f"The pacemaker's lead in power is {100 * before:+.0f} percentage points for the curved "
        f"trait, and {100 * after:+.0f} for the straight one.".replace("-", "−")
    )
    pacemaker, net = _carrier_power(results, level)[1]["all people"]
    verdict = " The pacemaker's lead depends on the shape that the paper chose."
    chapter.answer(
        f"In the paper's simulation, the pacemaker detects a small planted effect in "
        f"{pacemaker:.0%} of the data sets, and an elastic-net clock in {net:.0%}. If the trait "
        f"that carries the effect is straight in age and not curved, those become "
        f"{straight['pacemaker']:.0%} and {straight['elastic net']:.0%}."
        + (verdict if before > 0 > after else "")
    )


def reported(results: pd.DataFrame) -> pd.Series:
    """Return the paper's eight numbers, under the ids of their claims."""
    rows = results[(results["analysis"] == "all people") & (results["carrier_q"] == _CARRIER_Q)]
    spreads = {"binary": _published_grid(1)["health_sd"], "health": [_HEALTH_SD]}
    numbers = {}
    for model, factor in product(MODELS, FACTORS):
        p = rows.loc[(rows["model"] == model) & rows["health_sd"].isin(spreads[factor]), factor]
        numbers[f"{factor}_{_IN_CLAIMS[model]}_mean"] = p.mean()
        numbers[f"{factor}_{_IN_CLAIMS[model]}_sd"] = p.std(ddof=0)
    return pd.Series(numbers)


def fresh_draws(draws: int, people: int, repeats: int, seed: int) -> pd.DataFrame:
    """Return the `reported` numbers for each of several new draws of the CpGs."""
    seeds = range(seed + 1, seed + 1 + draws)
    grid = _published_grid(repeats)
    return pd.DataFrame([reported(run_grid(grid, draw_sites(new), people, new)) for new in seeds])


def among_fresh_draws(chapter: Chapter, results: pd.DataFrame, fresh: pd.DataFrame) -> None:
    """Show the paper's mean p-values among ours."""
    labels = {
        f"{factor}_{_IN_CLAIMS[model]}_mean": f"{factor.capitalize()}, {model}"
        for factor, model in product(FACTORS, MODELS)
    }
    ours = reported(results)[list(labels)]
    paper = pd.Series({label: chapter.claims[id].paper_value for id, label in labels.items()})
    chapter.figure(
        among_draws(fresh.reindex(columns=labels), ours, paper),
        "The mean p-value of each moderator under each model: the paper's, and ours from each "
        "draw of the CpGs. Lower is more sensitive.",
        alt="Four rows of marks along an axis of mean p-values, with the paper's value in each.",
        data="the paper's simulation",
    )
    if fresh.empty:
        return
    binary, health = (
        (fresh[f"{factor}_pacemaker_mean"] < fresh[f"{factor}_net_mean"]).sum()
        for factor in FACTORS
    )
    text = (
        f"The pacemaker has the lower mean p-value in {binary} of {len(fresh)} fresh draws for "
        f"the binary trait, and in {health} for health."
    )
    if np.isfinite(own := ours["binary_pacemaker_mean"]):
        text += (
            " The power curves above come from one draw, with its own luck: in "
            f"{(fresh['binary_pacemaker_mean'] > own).sum()} of the fresh ones, the pacemaker "
            "finds carriers harder to detect."
        )
    chapter.say(text)


def claims(
    chapter: Chapter,
    sites: Sites,
    results: pd.DataFrame,
    fresh: pd.DataFrame,
    people: int,
    repeats: int,
) -> None:
    """Record the paper's numbers. They are judged only at its own size of experiment."""
    as_published = (people, repeats) == (_PEOPLE, _REPEATS)
    for name, values in fresh.items():
        low, high = values.min(), values.max()
        chapter.claim(
            name,
            values.median(),
            "paper",
            spread=(low, high),
            comparable=as_published and len(fresh) > 1,
            note=f"{len(fresh)} fresh draws give {low:.3g} to {high:.3g}.",
        )
    chapter.claim("sites", len(sites.rate), "paper")

    plain, lowered = (simulate(sites, carrier_q=q) for q in (1, 0.999))
    fall = 1 - lowered.traits[plain.carrier, 0] / plain.traits[plain.carrier, 0]
    chapter.claim("percent_per_step", 100 * fall.mean(), "paper")

    health = rows_for(results, "health")
    wide = health[(health["analysis"] == "all people") & (health["health_sd"] > _WIDE_HEALTH_SD)]
    if len(wide):
        largest = wide.groupby(["model", "health_sd"])["health"].mean().groupby("model").max()
        chapter.claim("wide_health", (largest < 0.05).sum(), "paper", comparable=as_published)


def _carrier_power(results: pd.DataFrame, level: float) -> tuple[float, pd.DataFrame]:
    """Return the grid's first effect on carriers, and the power to detect it."""
    rows = rows_for(results, "binary")
    first = rows["carrier_q"].iloc[0]
    return first, power_of(rows[rows["carrier_q"] == first], "binary", level)


def _published_grid(repeats: int) -> pd.DataFrame:
    return make_grid([_CARRIER_Q], finer_health_sd=[], repeats=repeats)
