"""What the test of an exposure found. `effects` is a table from `Exposures.test`."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from compendium.book.chapter import Chapter
from compendium.book.findings.reader_notes import pass_on_notes
from compendium.book.stored import stored_text
from compendium.cohorts.cohort import Cohort
from compendium.cohorts.stand_ins.pbb import PLANTED_YEARS
from compendium.errors import examples
from compendium.figures.pbb_moderators import forest, varying_keys
from compendium.models.clusters import Selection
from compendium.models.sites import variances
from compendium.models.trend import fit_trend
from compendium.stats.accuracy import accuracy
from compendium.stats.exposures import Exposures

_STAND_IN, _NULL_ARM, _MICHIGAN = "simulated:pbb", "simulated:pbb_null", "GSE116339"


def describe(chapter: Chapter, people: Cohort, exposures: Exposures) -> None:
    """Say who is tested, and what the sheet lacks."""
    sentences = [f"{len(people):,} people have a known age.", *exposures.notes]
    for column, words in {"sex": "sex", "PC1": "the mix of cells"}.items():
        if column not in exposures.covariates:
            sentences.append(f"No test below can be adjusted for {words}.")
    chapter.say(" ".join(sentences))
    pass_on_notes(chapter, [people])


def show_table(chapter: Chapter, effects: pd.DataFrame, caption: str, store: str = "") -> None:
    """Show the columns of a table of effects that differ between its rows, and its notes."""
    keys = varying_keys(effects)
    keys += ["term", "model"] if effects["model"].nunique() > 1 else ["term"]
    columns = [*keys, "samples", "estimate", "low", "high", "p"]
    if effects.groupby(effects.columns.intersection(["arm", "model"]).tolist()).size().max() > 1:
        columns.append("p_adjusted")
        caption += " p_adjusted allows for all of a model's tests, by Holm's method."
    if effects["note"].nunique() > 1:
        columns.append("note")
    elif note := effects["note"].iloc[0]:
        caption += f" In every row, {note}."
    chapter.table(effects[columns], caption, store=store)


def effects_found(
    chapter: Chapter,
    people: Cohort,
    exposures: Exposures,
    effects: pd.DataFrame,
    cross_fitted: Callable[[Cohort], pd.DataFrame],
) -> None:
    """Show the cross-fitted effects and answer the question. The stand-in gets its null arm."""
    answer = verdict(effects)
    if people.name == _STAND_IN:
        untouched = chapter.read(_NULL_ARM, role="null arm").subset(people.samples.index)
        null = exposures.test(cross_fitted(untouched))
        effects = pd.concat([effects.assign(arm="planted"), null.assign(arm="null")])
        answer = (
            "This run cannot say, because its exposure is simulated. We ran the same analysis on "
            f"smoking and arthritis in real blood. {stored_text(chapter.name, 'answer')}"
        )
    else:
        answer = f"In {people.name}, {answer}"
    chapter.figure(
        forest(effects),
        "The shift in each model's cross-fitted score among people of the same age, per unit of "
        "an amount or against the baseline level, with its 95 % interval.",
        alt="Estimates with intervals for both models, beside a vertical line at zero.",
        store="effects",
        data=people,
    )
    show_table(chapter, effects, "The same estimates. The 95 % interval runs from low to high.")
    chapter.download(effects, "exposure_effects.csv")
    if "arm" in effects and "log exposure" in effects["factor"].to_numpy():
        chapter.say(recovery(effects))
    chapter.answer(answer)


def verdict(effects: pd.DataFrame) -> str:
    """Name the terms that shift each model's score, after the correction."""
    found = effects[effects["p_adjusted"] < 0.05]
    if found.empty:
        return (
            "neither model's score shifts clearly with anything tested "
            f"({examples(effects['term'].unique())}), among people of one age and after correcting "
            "for all tests."
        )
    clauses = []
    for model in effects["model"].unique():
        own = found[found["model"] == model]
        directions = np.where(own["estimate"] > 0, "higher", "lower")
        where = " in " + own["study"].astype(str) if effects["study"].nunique() > 1 else ""
        terms = own["term"] + where + " (" + directions + ")"
        clauses.append(f"the {model}'s score shifts with {examples(terms) or 'nothing tested'}")
    return f"{', and '.join(clauses)}, among people of one age and after correcting for all tests."


def recovery(effects: pd.DataFrame) -> str:
    """Set the elastic net's estimates in both arms beside what was planted."""
    logged = effects[(effects["factor"] == "log exposure") & (effects["model"] == "elastic net")]
    planted, null = (
        "{estimate:.2f} ({low:.2f} to {high:.2f})".format(**row).replace("-", "−")
        for row in logged.to_dict("records")
    )
    return (
        f"We planted {PLANTED_YEARS} years per unit of log exposure, and the elastic net, whose "
        f"score is in years, finds {planted}. In the null arm, where the truth is 0, it finds "
        f"{null}. The effect was planted along every CpG's own course with age, so it favours "
        "neither model, and it is no evidence about PBB."
    )


def difference(chapter: Chapter, people: Cohort, gaps: pd.DataFrame) -> None:
    """Show the test of the models' difference, and a real cohort's if this one is simulated."""
    caption = "The pacemaker's estimate minus the elastic net's, in years, with its 95 % interval."
    show_table(chapter, gaps, caption, store="difference")
    if people.simulated:
        chapter.say(
            "A stand-in cannot say which model is the more sensitive in people. Here is this "
            "chapter on a real cohort, with two factors: smoking and rheumatoid arthritis."
        )
        chapter.stored("effects")
        chapter.stored("difference")


def claims(
    chapter: Chapter,
    people: Cohort,
    is_test: pd.Series,
    selection: Selection,
    scores: pd.DataFrame,
    one_split: pd.DataFrame,
) -> None:
    """Record the paper's numbers from its own single split. Only its cohort can judge them."""
    counts = selection.counts()
    values = {
        "samples": len(people),
        "youngest": people.age.min(),
        "oldest": people.age.max(),
        "training_samples": (~is_test).sum(),
        "variable_sites": (variances(people.betas[~is_test]) > 0.001).sum(),
        "merged_clusters": counts["merged clusters"],
        "merged_sites": counts["merged CpGs"],
    }
    for half, rows in {"training": ~is_test, "test": is_test}.items():
        age, own = people.age[rows], scores[rows]
        values[f"pacemaker_{half}_r2"] = fit_trend(age, own["pacemaker"]).r2
        values[f"net_{half}_r2"] = accuracy(age, own["elastic net"])["r2"]
    is_michigan = people.studies == [_MICHIGAN]
    explained = not (is_michigan or people.simulated)
    for name, value in values.items():
        is_judged = chapter.claims[name].rule != "none"
        note = "This depends on the cohort's ages and CpGs." if explained and is_judged else ""
        chapter.claim(name, value, people, comparable=is_michigan, note=note)

    if people.name == _STAND_IN or (is_michigan and "153" in one_split["factor"][0]):
        p = one_split.groupby("model")["p"].first()
        note = "The exposure as given. The paper prints no sign, so only p is compared."
        chapter.claim("pacemaker_p", p["pacemaker"], people, note=note)
        chapter.claim("net_p", p["elastic net"], people, note=note)
