"""The paper's numbers for all blood, and when a run can be compared with them."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from compendium.book.chapter import Chapter
from compendium.models.clusters import Selection
from compendium.models.sites import variances
from compendium.models.three_sets import ThreeSets
from compendium.reading.probes import is_whole_array

_PAPERS_CUTS = {"min_correlation": 0.4, "max_residual": 0.025}
_FEWEST_STUDIES = 3
_IN_IDS = {"pacemaker": "pacemaker", "cluster net": "cluster", "full net": "full"}
_FULL_NET_DIFFERS = "The paper's full net chooses from a whole array."

_Record = Callable[..., None]


def claims(
    chapter: Chapter,
    sets: ThreeSets,
    others: pd.DataFrame,
    chosen: Selection,
    r2: pd.DataFrame,
    detections: pd.DataFrame,
) -> None:
    """Record every claim that this run has a value for."""
    record = partial(chapter.claim, data="simulated" if sets.training.simulated else "other")
    _describe(record, sets, others, detections)
    _count_sites(record, sets, chosen)
    _judge_accuracy(record, sets, r2)
    _judge_moderators(record, sets, detections)


def _describe(
    record: _Record, sets: ThreeSets, others: pd.DataFrame, detections: pd.DataFrame
) -> None:
    pool = pd.concat([sets.training.samples, sets.test.samples])
    record("all_samples", len(pool) + len(others))
    record("all_series", len({*pool["study"], *others["study"]}))
    record("pool_series", pool["study"].nunique())
    record("pool_samples", len(pool))
    record("youngest", pool["age"].min())
    record("oldest", pool["age"].max())
    record("training_samples", len(sets.training))
    record("test_samples", len(sets.test))
    record("validation_series", others["study"].nunique())
    record("validation_samples", len(others))
    record("sex_series", detections["tested"].get(("sex", "pacemaker"), np.nan))


def _count_sites(record: _Record, sets: ThreeSets, chosen: Selection) -> None:
    betas, counts = sets.training.betas, chosen.counts()
    same = is_whole_array(betas.shape[1]) and _PAPERS_CUTS.items() <= chosen.settings.items()
    note = "" if same else "The paper counts over a whole array, with cuts of 0.4 and 0.025."
    record = partial(record, comparable=same, note=note)
    record("correlated_sites", counts["correlated CpGs"])
    record("tight_sites", counts["tight CpGs"])
    record("tight_sites_caption", counts["tight CpGs"])
    record("clusters", counts["clusters with a model"])
    record("merged_clusters", counts["merged clusters"])
    record("variable_sites", (variances(betas) > 0.001).sum())


def _judge_accuracy(record: _Record, sets: ThreeSets, r2: pd.DataFrame) -> None:
    whole = is_whole_array(sets.training.betas.shape[1])
    note = "" if whole else _FULL_NET_DIFFERS
    for part in r2.columns.intersection(["training", "test"]):
        record(f"full_{part}_r2", r2.loc["full net", part], comparable=whole, note=note)

    validation = r2["validation"]
    random = "The paper validates on other studies; this is a random split."
    narrower = "R² grows with the spread of ages, and these are not the paper's 14 studies."
    for model, value in validation.items():
        note = narrower if sets.across_studies else random
        record(f"{_IN_IDS[model]}_r2", value, comparable=False, note=note)
    record(
        "nets_ahead",
        (validation > validation["pacemaker"]).sum(),
        comparable=sets.across_studies,
        note="" if sets.across_studies else random,
    )


def _judge_moderators(record: _Record, sets: ThreeSets, detections: pd.DataFrame) -> None:
    whole = is_whole_array(sets.training.betas.shape[1])
    for (factor, model), (found, tested) in detections[["found", "tested"]].iterrows():
        obstacles = []
        if tested < _FEWEST_STUDIES:
            obstacles.append("It takes three studies to compare a share.")
        if model == "full net" and not whole:
            obstacles.append(_FULL_NET_DIFFERS)
        # For the rest, the paper says only whether most studies showed it.
        is_counted = factor == "sex" or (factor, model) == ("PC2", "pacemaker")
        record(
            f"{_IN_IDS[model]}_{factor.lower()}",
            float(found / tested if is_counted else found > tested / 2),
            comparable=not obstacles,
            note=" ".join([f"Found in {found} of {tested}.", *obstacles]),
        )
