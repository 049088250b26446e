"""The chapter's computed sentences and tables. `others` is the sheet of the validation set."""

from collections.abc import Mapping

import pandas as pd

from compendium.book.chapter import Chapter
from compendium.book.findings.reader_notes import pass_on_notes
from compendium.book.stored import stored_text
from compendium.cohorts.cohort import Cohort
from compendium.errors import examples
from compendium.figures.epm_universal import p_values
from compendium.models.base import Clock
from compendium.models.clusters import Selection
from compendium.models.pacemaker import Pacemaker
from compendium.models.three_sets import ThreeSets
from compendium.models.trend import fit_trend
from compendium.reading.probes import is_whole_array
from compendium.stats.accuracy import accuracy
from compendium.stats.cell_mix import COMPONENTS, cell_components, has_fractions

_PAPERS_ORDER = ["full net", "cluster net", "pacemaker"]


def preparation(chapter: Chapter, sets: ThreeSets) -> None:
    """Show which of the paper's steps this run can take."""
    training = sets.training
    n_sites = training.betas.shape[1]
    chapter.glue(
        n_training=len(training), n_test=len(sets.test), n_sites=n_sites, n_dropped=sets.dropped
    )
    steps = {
        "Quantile normalisation": (sets.reference, "it needs whole arrays and a manifest"),
        "Choice of CpGs from a whole array": (is_whole_array(n_sites), "only some are measured"),
        "Test set balanced by sex": (training.varies("sex"), "by age alone"),
        "Validation on other studies": (sets.across_studies, "a random split, which is easier"),
    }
    done = pd.Series({step: "yes" if did else f"no: {why}" for step, (did, why) in steps.items()})
    chapter.table(
        done.rename("done here?").rename_axis("the paper's step"),
        "The paper's preparation, and ours.",
    )
    pass_on_notes(chapter, [training])


def choice(chapter: Chapter, selection: Selection, shown: Cohort) -> None:
    """Offer the prose the counts and cuts of the choice of CpGs."""
    chapter.glue(
        shown_name=shown.name,
        shown_sites=shown.betas.shape[1],
        correlated=len(selection.candidates),
        tight=len(selection.tight_sites),
        correlation_cut=selection.settings["min_correlation"],
        residual_cut=selection.settings["max_residual"],
        error_cut=selection.settings["max_error"],
    )


def merging(
    chapter: Chapter, selection: Selection, on_tight: Pacemaker, on_merged: Pacemaker
) -> None:
    """Say what keeping only the best clusters does to the error."""
    errors, counts = selection.clusters["mean_error"], selection.counts()
    chapter.say(
        f"Of {counts['clusters']} clusters, {len(errors)} had enough CpGs for a pacemaker, with "
        f"mean errors from {errors.min():.1f} to {errors.max():.1f}. The cut keeps "
        f"{counts['merged clusters']}, with {counts['merged CpGs']:,} CpGs. The mean error is "
        f"{on_tight.trend.mean_error:.1f} with all the tight CpGs, and "
        f"{on_merged.trend.mean_error:.1f} with these."
    )


def r2_table(
    sets: ThreeSets,
    others: pd.DataFrame,
    training: pd.DataFrame,
    test: pd.DataFrame,
    validation: pd.DataFrame,
) -> pd.DataFrame:
    """Return models × sets from each set's scores, less any set with under three of them."""
    parts = {
        "training": (sets.training.age, training),
        "test": (sets.test.age, test),
        "validation": (others["age"], validation),
    }
    return pd.DataFrame(
        {
            part: {model: _r2(model, age, scores[model]) for model in scores}
            for part, (age, scores) in parts.items()
            if scores.count().min() >= 3 or part == "validation"
        }
    )


def accuracy_found(
    chapter: Chapter, sets: ThreeSets, models: Mapping[str, Clock], r2: pd.DataFrame
) -> None:
    """Show how well each model follows age, and real studies' figure if this run has none."""
    sizes = pd.Series({name: len(model.sites_) for name, model in models.items()}, name="CpGs")
    chapter.table(
        pd.concat([sizes, r2], axis=1).rename_axis("model"),
        "The CpGs that each model uses, and its R² on each set: with age, or for the pacemaker "
        "with √age.",
    )
    order = r2["validation"].sort_values(ascending=False).index.tolist()
    text = f"From best to worst on validation, the order is {', '.join(order)}. "
    if order == _PAPERS_ORDER:
        text += "That is the paper's order too."
    else:
        text += f"The paper's is {', '.join(_PAPERS_ORDER)}."
    if "test" not in r2:
        text += " The test set is too small to judge by; raise test_share to see it."
    chapter.say(text)
    if not sets.across_studies:
        chapter.say("This run has no second study. Here is the same figure across real studies.")
        chapter.stored("validation")


def moderators(
    chapter: Chapter, sets: ThreeSets, others: pd.DataFrame, effects: pd.DataFrame, threshold: float
) -> None:
    """Show what moves each score, or the stored result if the sheet has nothing to test."""
    _show_components(chapter, sets, others)
    if others["sex"].nunique() < 2:
        chapter.say("These data do not tell women from men, so sex cannot be tested.")
    tested = effects.dropna(subset="p")
    if tested.empty:
        chapter.say("Here instead is the test on real studies with known sex and cell fractions.")
        chapter.stored("moderators")
        return
    chapter.figure(
        p_values(tested, threshold),
        "The evidence that each model's score depends on the mix of cells and on sex, with a "
        f"point for each study. Those above the dashed line have p < {threshold}. Compare the "
        "paper's Fig. 4.",
        alt="Strength of evidence for each cell component and for sex, by each of three models.",
        store="moderators",
        data=_studies(others),
    )
    counts = detections(effects, threshold).astype(str)
    chapter.table(
        (counts["found"] + " of " + counts["tested"]).unstack()[tested["model"].unique()],
        "The studies in which each term is significant, out of those in which it was tested.",
    )
    chapter.download(effects, "blood_moderators.csv")


def detections(effects: pd.DataFrame, threshold: float) -> pd.DataFrame:
    """Count, for each factor and model, the studies ``tested`` and those where it was ``found``."""
    tested = effects.dropna(subset="p")
    passed = (tested["p"] < threshold).groupby([tested["factor"], tested["model"]])
    return passed.agg(found="sum", tested="size")


def sex(chapter: Chapter, by_sex: pd.DataFrame) -> None:
    """Show women against men in every study, or the stored result."""
    tested = by_sex.dropna(subset="p")
    if tested.empty:
        chapter.stored("sex")
        return
    shown = tested[["study", "model", "samples", "estimate", "low", "high", "p"]]
    chapter.table(
        shown.round({"estimate": 2, "low": 2, "high": 2}),
        "Women minus men of the same age, in units of state or in years. The 95 % interval runs "
        "from low to high.",
        store="sex",
    )


def answer(
    chapter: Chapter, sets: ThreeSets, others: pd.DataFrame, r2: pd.DataFrame, counts: pd.DataFrame
) -> None:
    """Answer from this run if it can test the paper's claim, and else from the stored one."""
    if counts.empty and not sets.across_studies:
        stored = stored_text(chapter.name, "answer")
        chapter.answer(f"These data have no second study, sex or cell mix to test. {stored}")
        return
    validation = r2["validation"]
    sentences = [
        f"In {_studies(others)}, the full elastic net follows age with an R² of "
        f"{validation['full net']:.2f}, and the pacemaker with {validation['pacemaker']:.2f}."
    ]
    for subject, factors in {"the mix of cells": COMPONENTS, "sex": ["sex"]}.items():
        own = counts[counts.index.get_level_values("factor").isin(factors)].groupby("model").sum()
        if (own["tested"].reindex(["pacemaker", "full net"]) > 1).all():
            pacemaker, net = (
                "{found} of {tested}".format(**own.loc[model])
                for model in ("pacemaker", "full net")
            )
            sentences.append(
                f"Of the tests of {subject}, {pacemaker} are significant for the pacemaker, and "
                f"{net} for the net."
            )
    by_model = counts["found"].unstack().reindex(columns=["pacemaker", "full net"])
    if len(reversed_for := by_model.index[by_model["full net"] >= by_model["pacemaker"].clip(1)]):
        sentences.append(
            "Unlike in the paper, though, the net responds at least as often as the pacemaker to "
            f"{examples(reversed_for)}."
        )
    chapter.answer(" ".join(sentences))


def _show_components(chapter: Chapter, sets: ThreeSets, others: pd.DataFrame) -> None:
    if (components := cell_components(others, sets.training.samples)) is None:
        chapter.say("These data give no cell fractions, so the three components cannot be tested.")
        return
    source = "training" if has_fractions(sets.training.samples) else "validation"
    loadings = components.loadings.T.assign(**{"share of variance": components.explained})
    chapter.table(
        loadings.round(2),
        f"The weight of each type of cell in each component, fitted on the {source} samples.",
    )


def _r2(model: str, age: pd.Series, scores: pd.Series) -> float:
    return float(fit_trend(age, scores).r2 if model == "pacemaker" else accuracy(age, scores)["r2"])


def _studies(others: pd.DataFrame) -> str:
    return ", ".join(others["study"].dropna().astype(str).unique())
