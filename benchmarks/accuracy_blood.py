"""The model card of ``blood``: its recipe on left-out studies, and the clock on outside ones."""

from pathlib import Path

import numpy as np
import pandas as pd
from accuracy_tables import ADULT, show
from scipy.special import expit, logit

from compendium import load_clock, read_cohort
from compendium.clocks.calibrated import CalibratedClock
from compendium.clocks.shipped import fit_blood
from compendium.stats.studies import summarise_studies

PROBES = pd.read_csv(Path(__file__).with_name("blood_probes.csv"), comment="#", index_col=0)
FIVE = ["cg16867657", "cg22454769", "cg19283806", "cg11807280", "cg00329615"]
PUBLISHED = ["skin-blood", "horvath", "hannum", "phenoage", "hrsinch-phenoage"]
BANDS = {0: "Under 1", 1: "1 to 12", 13: "13 to 17", 18: "18 to 39", 40: "40 to 59", 60: "60 to 79"}
BANDS |= {80: "80 and over"}
# Simulated laboratories to a study, for the changes that are drawn at random.
LABS = 5
CALIBRATION_SAMPLES = 20
CALIBRATION_DRAWS = 20


def fit_without_each_study(everyone):
    study = everyone.samples["study"]
    return {name: fit_blood(everyone.subset(study != name)) for name in everyone.studies}


def on_logit_scale(betas, scale=1, shift=0):
    return expit(scale * logit(betas.clip(0.005, 0.995)) + shift)


def views(betas, common, rng):
    """Yield a name and a copy of one study for each way in which real laboratories differ."""
    probes = PROBES.loc[betas.columns]
    type_2 = (probes["design"] == "II").to_numpy()
    yield "As measured", betas
    yield f"The {len(common):,} CpGs that nine studies have", betas[common]
    yield "EPIC's probes", betas.loc[:, probes["epic"] == 1]
    yield "EPICv2's probes", betas.loc[:, probes["epic_v2"] == 1]
    yield "Hannum's CpGs", betas.filter(load_clock("hannum").sites_)
    yield "Five CpGs", betas[FIVE]
    yield "30 % of cells missing", betas.mask(rng.random(betas.shape) < 0.3)
    yield "Noise of 0.04 added", (betas + rng.normal(0, 0.04, betas.shape)).clip(0, 1)
    yield "Type II probes stretched", on_logit_scale(betas, np.where(type_2, 1.25, 1))
    yield "Background raised", 0.08 + 0.92 * betas
    yield "Values bent by a power of 1.3", betas.clip(0) ** 1.3
    for _ in range(LABS):
        offsets = rng.normal(0, 0.3, betas.shape[1])
        yield "Offsets by CpG", on_logit_scale(betas, shift=offsets)


def cells(scores):
    return {
        "Samples": int(scores["samples"]),
        "Median error": f"{scores['median_error']:.1f}",
        "Offset": f"{scores['offset']:+.1f}",
        "Coverage, %": f"{100 * scores['coverage']:.0f}",
        "Width": f"{scores['width']:.1f}",
    }


def by_group(table, groups):
    summary = summarise_studies(table.assign(study=groups))
    return pd.DataFrame({name: cells(scores) for name, scores in summary.iterrows()}).T


def left_out(everyone, clocks):
    """Score the controls of each study with the clock that never saw it."""
    has = everyone.betas.notna().groupby(everyone.samples["study"]).any()
    common = has.columns[has.sum() >= len(has) - 1]
    controls, rng, parts = everyone.where({"group": "control"}), np.random.default_rng(0), {}
    for study, clock in clocks.items():
        test = controls.where({"study": study})
        for name, betas in views(test.betas, common, rng):
            table = clock.predict_table(betas, older_than=ADULT).assign(age=test.age, study=study)
            copies = parts.setdefault(name, [])
            copies.append(table.assign(lab=len(copies)))
    tables = {name: pd.concat(copies, ignore_index=True) for name, copies in parts.items()}
    measured = tables["As measured"]
    show("Left-out study", pd.concat([by_group(measured, g) for g in (measured["study"], "All")]))
    bands = pd.cut(measured["age"], [*BANDS, np.inf], right=False, labels=list(BANDS.values()))
    show("Real age", by_group(measured, bands))
    show("Adults", pd.DataFrame({name: hardened(table) for name, table in tables.items()}).T)
    levels(controls, clocks)
    teenagers(measured)
    calibrated(controls, clocks, common)


def hardened(table):
    adults = table[table["age"] >= ADULT]
    pooled = cells(summarise_studies(adults.assign(study="all")).iloc[0])
    labs = summarise_studies(adults.assign(study=adults["lab"]))
    return {name: pooled[name] for name in ["Median error", "Width", "Coverage, %"]} | {
        "Worst study's, %": f"{100 * labs['coverage'].min():.0f}",
        "Noted, %": f"{100 * (adults['note'] != '').mean():.0f}",
    }


def levels(controls, clocks):
    coverage = {}
    for level in [0.5, 0.8, 0.9, 0.95, 0.99]:
        table = pd.concat(
            clock.predict_table(controls.where({"study": study}).betas, level)
            for study, clock in clocks.items()
        )
        inside = controls.age[table.index].between(table["age_low"], table["age_high"])
        coverage[f"{100 * level:.0f} %"] = f"{100 * inside.mean():.1f}"
    show("Level", pd.DataFrame(coverage, ["Coverage, %"]))


def teenagers(table):
    table = table[table["age"].between(13, 20, inclusive="left")]
    adult = table[f"p_older_than_{ADULT}"]
    calls = pd.DataFrame(
        {
            "People": True,
            "Under 0.05": adult < 0.05,
            "0.05 to 0.5": adult.between(0.05, 0.5, inclusive="left"),
            "0.5 to 0.95": adult.between(0.5, 0.95),
            "Over 0.95": adult > 0.95,
        }
    )
    show("Stated age", calls.groupby(table["age"].astype(int)).sum())


def calibrated(controls, clocks, common):
    """Calibrate on a few samples of each large study of adults, and score its other samples."""
    rng, rows = np.random.default_rng(0), {}
    for study, clock in clocks.items():
        test = controls.where({"study": study})
        if len(test) < 5 * CALIBRATION_SAMPLES or test.age.median() < ADULT:
            continue
        betas, scores = test.betas[common], []
        for _ in range(CALIBRATION_DRAWS):
            known = rng.permutation(len(test)) < CALIBRATION_SAMPLES
            own = CalibratedClock(clock).fit(betas[known], test.age[known])
            table = own.predict_table(betas[~known]).assign(age=test.age, study=study)
            scores.append(summarise_studies(table))
        rows[study] = cells(pd.concat(scores).mean())
    show(f"Calibrated on {CALIBRATION_SAMPLES}", pd.DataFrame(rows).T)


def outside(folder):
    """Score the shipped clocks on the two studies of the folder that none was trained on."""
    twice = read_cohort(folder / "replicates/betas.csv.gz", folder / "replicates/samples.csv")
    rows = {}
    for name in ["blood", *PUBLISHED]:
        table = load_clock(name).predict_table(twice.betas).assign(age=twice.age, study="all")
        pairs = table["predicted_age"].groupby(twice.samples["person"])
        scores = summarise_studies(table).iloc[0]
        rows[name] = {
            "CpGs": int(table["sites_used"].median()),
            "Median error": f"{scores['median_error']:.1f}",
            "Offset": f"{scores['offset']:+.1f}",
            "Median test–retest difference": f"{(pairs.max() - pairs.min()).median():.1f}",
            "Coverage, %": f"{100 * scores['coverage']:.0f}" if "coverage" in scores else "",
            "Width": f"{scores['width']:.1f}" if "width" in scores else "",
        }
    show("GSE55763", pd.DataFrame(rows).T)

    down = read_cohort(folder / "down_syndrome/betas.csv", folder / "down_syndrome/samples.csv")
    healthy = down.subset(down.samples["status"] != "test")
    table = load_clock("blood").predict_table(healthy.betas).assign(age=healthy.age)
    show("Outside study", by_group(table, "GSE52588"))
