"""Remake every figure of docs/clocks.md: ``python benchmarks/accuracy.py SHEET --blood``.

SHEET is ``blood_samples.csv`` of the studies folder; without it, GEO's own labels mark the
controls. Prints Markdown tables: the methods side by side and, with ``--blood``, the model card.
"""

import argparse
from pathlib import Path

import accuracy_blood
import pandas as pd
from accuracy_tables import ADULT, show
from sklearn.base import clone

from compendium import ElasticNetClock, JointClock, WKDEClock
from compendium.clocks.shipped import read_studies
from compendium.cohorts.holdout import shared_sites
from compendium.models.evaluation import leave_one_study_out
from compendium.models.gaussian_process import GaussianProcessClock
from compendium.models.wkde import paper_splits
from compendium.stats.studies import summarise_studies

# Everyone in this study is 18.
TWINS = "GSE154566"
METHODS = {
    "WKDE, 27": WKDEClock(27),
    "Elastic net": ElasticNetClock(min_variance=0),
    "Gaussian process, 27": GaussianProcessClock(27),
    "Joint, 27": JointClock(27),
    "Joint, 100": JointClock(100),
}


def on_split(method, split):
    training, validation, _ = split
    clock = clone(method).fit(training.betas, training.age, training.samples["study"])
    table = clock.predict_table(validation.betas)
    table = table.assign(age=validation.age, study=validation.samples["study"])
    adults = table[table["age"] >= ADULT]
    pooled = summarise_studies(adults.assign(study="all")).iloc[0]
    scores = {
        "Adults' median error": pooled["median_error"],
        "All ages' median error": (table["predicted_age"] - table["age"]).abs().median(),
    }
    if clock.has_interval:
        scores["Adults' coverage, %"] = 100 * pooled["coverage"]
        scores["Worst study's coverage, %"] = 100 * summarise_studies(table)["coverage"].min()
        scores["Adults' width"] = pooled["width"]
    return scores


def compare_on_the_papers_splits(controls):
    splits = paper_splits(controls)
    columns = {}
    for name, method in METHODS.items():
        scores = pd.DataFrame([on_split(method, split) for split in splits])
        spread = scores.agg(["median", "min", "max"]).T
        columns[name] = spread.apply(lambda row: "{:.1f} ({:.1f} to {:.1f})".format(*row), axis=1)
    show(f"Median of {len(splits)} splits (range)", pd.concat(columns, axis=1).fillna(""))


def compare_study_by_study(controls):
    shared = shared_sites(controls)
    study = shared.samples["study"]
    ages = shared.age.groupby(study).agg(lambda age: f"{age.min():.0f} to {age.max():.0f}")
    columns = {"Ages": ages}
    for name, method in METHODS.items():
        table = leave_one_study_out(method, shared.betas, shared.age, study)
        columns[name] = summarise_studies(table)["median_error"].map("{:.1f}".format)
    adults_first = (shared.age >= ADULT).groupby(study).mean().sort_values(ascending=False).index
    title = f"Median error, from {shared.betas.shape[1]} shared CpGs"
    show(title, pd.DataFrame(columns).loc[adults_first])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sheet", nargs="?", type=Path)
    parser.add_argument("--blood", action="store_true", help="the model card too: ten minutes")
    options = parser.parse_args()
    everyone = read_studies(options.sheet)
    controls = everyone.where({"group": "control"})
    nine = controls.subset(controls.samples["study"] != TWINS)
    compare_on_the_papers_splits(nine)
    compare_study_by_study(nine)
    if options.blood:
        accuracy_blood.left_out(everyone, accuracy_blood.fit_without_each_study(everyone))
        if options.sheet:
            accuracy_blood.outside(options.sheet.parent)


if __name__ == "__main__":
    main()
