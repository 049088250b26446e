"""The paper's numbers for all blood, and when a run can be compared with them."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from compendium.book.chapter import Chapter
from compendium.models.clusters import Selection
from compendium.models.three_sets import ThreeSets
from compendium.reading.probes import is_whole_array

_PAPERS_CUTS = {"min_correlation": 0.4, "max_residual": 0.025}
_FEWEST_STUDIES = 3
_SHARES = {
    "pacemaker_pc2": ("PC2", "pacemaker"),
    "pacemaker_sex": ("sex", "pacemaker"),
    "cluster_sex": ("sex", "cluster net"),
    "full_sex": ("sex", "full net"),
}
_MAJORITIES = {"pacemaker_pc1": ("PC1", "pacemaker"), "pacemaker_pc3": ("PC3", "pacemaker")}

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
    _judge_moderators(record, detections)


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
    record("variable_sites", (betas.var() > 0.001).sum())


def _judge_accuracy(record: _Record, sets: ThreeSets, r2: pd.DataFrame) -> None:
    whole = is_whole_array(sets.training.betas.shape[1])
    note = "" if whole else "The paper's full net chooses from a whole array."
    for part in r2.columns.intersection(["training", "test"]):
        record(f"full_{part}_r2", r2.loc["full net", part], comparable=whole, note=note)

    validation = r2["validation"]
    random = "The paper validates on other studies; this is a random split."
    narrower = "R² grows with the spread of ages, and these are not the paper's 14 studies."
    for model, value in validation.items():
        note = narrower if sets.across_studies else random
        record(f"{model.split()[0]}_r2", value, comparable=False, note=note)
    record(
        "nets_ahead",
        (validation > validation["pacemaker"]).sum(),
        comparable=sets.across_studies,
        note="" if sets.across_studies else random,
    )


def _judge_moderators(record: _Record, detections: pd.DataFrame) -> None:
    for name, key in (_SHARES | _MAJORITIES).items():
        if key not in detections.index:
            continue
        found, tested = detections.loc[key, ["found", "tested"]]
        enough = tested >= _FEWEST_STUDIES
        note = f"Found in {found} of {tested}."
        if not enough:
            note += " It takes three studies to compare a share."
        value = found > tested / 2 if name in _MAJORITIES else found / tested
        record(name, float(value), comparable=enough, note=note)
