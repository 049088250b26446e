"""How often each test reports an effect that is not there, and finds one that is.

`python benchmarks/false_positives.py [groups] [blood] [survival] [studies] [--runs N]` prints the
tables of docs/statistics.md. The last needs the studies folder, in COMPENDIUM_STUDIES.
"""

import argparse
import os
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from compendium import Cohort, ElasticNetClock, Pacemaker, make_report, read_cohort
from compendium.models import cross_fit
from compendium.stats import Exposures
from compendium.stats.acceleration import compare_groups
from compendium.stats.associations import associations
from compendium.stats.disease import compare_cases
from compendium.stats.moderators import moderator_test
from compendium.stats.survival import cox_model, cox_scan

PLANTED_YEARS = 5
PLANTED_HAZARD_RATIO = 1.5


@dataclass(frozen=True)
class Groups:
    """Simulated cases and controls, their ranges of age, and what makes them awkward."""

    cases: int
    controls: int = 200
    case_ages: tuple[int, int] = (20, 90)
    control_ages: tuple[int, int] = (20, 90)
    case_spread: float = 1
    visits: int = 1
    batch_size: int | None = None

    def draw(self, rng):
        """Return a sheet whose `score` is a bent clock with no effect of `case`."""
        case = np.repeat([True, False], [self.cases, self.controls])
        low, high = np.where(case[:, None], self.case_ages, self.control_ages).T
        age = rng.uniform(low, high)
        spread = (1.5 + 0.075 * age) / 1.645 * np.where(case, self.case_spread, 1)
        score = age - 0.004 * (age - 50).clip(0) ** 2 + rng.normal(0, spread)
        sheet = pd.DataFrame({"case": case, "age": age, "score": score})
        if self.batch_size:
            sheet["batch"] = sheet.index // self.batch_size
            sheet["score"] += rng.normal(0, 2, len(sheet))[sheet["batch"]]
        if self.visits > 1:
            sheet = pd.concat([sheet] * self.visits).rename_axis("person").reset_index()
            sheet["score"] += rng.normal(0, 1, len(sheet))
        return sheet


GROUPS = {
    "30 cases, same ages": Groups(30),
    "30 cases aged 70–90": Groups(30, case_ages=(70, 90)),
    "40 cases aged 55–90, controls 1–75": Groups(40, 200, (55, 90), (1, 75)),
    "20 cases aged 60–90, controls 1–60": Groups(20, 200, (60, 90), (1, 60)),
    "20 cases with three times the spread": Groups(20, case_spread=3),
    "4 cases with twice the spread": Groups(4, case_spread=2),
    "6 older cases, 6 controls": Groups(6, 6, (50, 90), (20, 70)),
    "30 + 30 people, each measured twice": Groups(30, 30, visits=2),
    "3 batches of cases, 3 of controls": Groups(48, 48, batch_size=16),
    "2 batches of cases, 10 of controls": Groups(32, 160, batch_size=16),
}


@dataclass(frozen=True)
class Blood:
    """Real people, of whom those near some age are called cases, by the toss of a coin."""

    people: int
    near_age: float
    within_years: float

    def draw(self, rng):
        """Return a sheet whose `score` is a real pacemaker's state."""
        sheet = real_states().sample(self.people, random_state=rng)
        chance = 0.9 * np.exp(-(((sheet["age"] - self.near_age) / self.within_years) ** 2))
        return sheet.assign(case=rng.random(self.people) < chance)


@cache
def real_states():
    """Train a pacemaker on 1,000 of the embedded bloods, and score the others."""
    blood = read_cohort("embedded:blood")
    training, others = (
        blood.subset(blood.betas.index[:1000]),
        blood.subset(blood.betas.index[1000:]),
    )
    model = Pacemaker().fit(training.betas, training.age)
    return others.samples[["age"]].assign(score=model.predict(others.betas)).dropna()


BLOOD = {
    f"{people:,} people, cases {who}": Blood(people, *ages)
    for people in [300, 2000]
    for who, ages in {"infants": (0, 2.5), "near 40": (40, 6), "over 75": (90, 12)}.items()
}


@dataclass(frozen=True)
class FollowUp:
    """Simulated people followed for 15 years, with bent clocks that add nothing to their age."""

    people: int = 300
    hazard_bend: float = 0
    visits: int = 1
    batches: int | None = None
    cases: int | None = None

    def draw(self, rng, scores=10):
        """Return people × scores, and the sheet. Only the score ``planted`` foresees death."""
        age = rng.uniform(30, 90, self.people)
        bend = (age - 60).clip(0) ** 2
        noise = rng.normal(0, 1, (self.people, scores + 1))
        log_hazard = 0.05 * (age - 60) + self.hazard_bend * bend
        log_hazard += np.log(PLANTED_HAZARD_RATIO) * noise[:, -1]
        clocks = (age - 0.008 * bend)[:, None] + 3 * noise
        if self.cases:
            clocks[:, :-1] = rng.random((self.people, scores)).argsort(axis=0) < self.cases
        sheet = pd.DataFrame({"age": age, "person": range(self.people)})
        if self.batches:
            shares = rng.dirichlet(np.full(self.batches, 5))
            sheet["batch"] = rng.choice(self.batches, self.people, p=shares)
            log_hazard += rng.normal(0, 0.5, self.batches)[sheet["batch"]]
            clocks += rng.normal(0, 3, (self.batches, scores + 1))[sheet["batch"]]
        death = rng.exponential(20 / np.exp(log_hazard))
        sheet = sheet.assign(years=death.clip(max=15), died=death < 15)
        betas = pd.DataFrame(0.1 + clocks / 200, columns=[*map(str, range(scores)), "planted"])
        return (pd.concat([part] * self.visits, ignore_index=True) for part in (betas, sheet))


FOLLOW_UPS = {
    "300 people": FollowUp(),
    "40 people": FollowUp(40),
    "10 cases among 300 people": FollowUp(cases=10),
    "a hazard that bends a little": FollowUp(hazard_bend=0.001),
    "a hazard that bends a lot": FollowUp(hazard_bend=0.003),
    "100 people, each measured twice": FollowUp(100, visits=2),
    "6 uneven batches": FollowUp(batches=6),
    "20 uneven batches": FollowUp(batches=20),
}


def group_p(sheet, planted=0, method="robust"):
    """Return the p-value of being a case. Batches are named, and repeated people are not."""
    cluster = "batch" if "batch" in sheet and method == "robust" else None
    score = sheet["score"] + planted * sheet["case"]
    return moderator_test(score, sheet, "case", cluster=cluster, method=method)["p"][0]


def other_group_tests(sheet):
    """Return the same p-value by each other function. The report calls `associations`."""
    cluster = "batch" if "batch" in sheet else None
    score, case, units = sheet["score"], sheet["case"], sheet.get("batch", sheet.get("person"))
    return [
        compare_groups(score, case, sheet[["age"]], cluster=units)["p"].iloc[1],
        compare_cases(score, sheet["age"], case, cluster=units)["p"],
        associations(score, sheet, "case", cluster=cluster)["p"][0],
    ]


def scan_p(betas, sheet, method="robust"):
    """Return each score's p-value for death."""
    cluster = "batch" if "batch" in sheet and method == "robust" else None
    return cox_scan(betas, sheet, ["age"], cluster=cluster, method=method)["p"]


def other_survival_tests(score, sheet):
    """Return one score's p-value by each other function."""
    cluster = "batch" if "batch" in sheet else None
    model = cox_model(sheet.assign(score=score), ["score", "age"], cluster=cluster)
    table = associations(score, sheet, time="years", event="died", cluster=cluster)
    return [model.table["p"]["score"], table["p"][0]]


def percent_found(p_values):
    """Return the percentage under 0.05, of the tests that could be made."""
    return 100 * (pd.Series(np.ravel(p_values)).dropna() < 0.05).mean()


def group_rates(study, rng, runs):
    sheets = [study.draw(rng) for _ in range(runs)]
    return {
        "paper": percent_found([group_p(sheet, method="paper") for sheet in sheets]),
        "default": percent_found([group_p(sheet) for sheet in sheets]),
        "planted": percent_found([group_p(sheet, PLANTED_YEARS) for sheet in sheets[::5]]),
    }


def survival_rates(study, rng, runs):
    drawn = [tuple(study.draw(rng)) for _ in range(runs // 4)]
    paper, default = (
        pd.DataFrame([scan_p(*one, method) for one in drawn]) for method in ["paper", "robust"]
    )
    return {
        "paper": percent_found(paper.drop(columns="planted")),
        "default": percent_found(default.drop(columns="planted")),
        "planted": percent_found(default["planted"]),
    }


def arthritis_rates(folder, rng, runs):
    """Test a dose that rises with age against cross-fitted scores, as the chapter on PBB does."""
    people = read_cohort("geo:GSE207605/GSE42861", samples=folder / "blood_samples.csv")
    scores = cross_fit(
        lambda half: {"net": ElasticNetClock().fit(half.betas, half.age)}, people, repeats=2
    )
    found = {"paper": [], "default": []}
    for _ in range(runs // 2):
        dose = rng.lognormal(expit((people.age - 55) / 5))
        exposures = Exposures(people.samples.assign(dose=dose), "dose")
        found["paper"].append(exposures.test(scores, "paper")["p"])
        found["default"].append(exposures.test(scores)["p"])
    return {method: percent_found(p) for method, p in found.items()}


def report_rates(folder, rng, runs, people=656, visits=1):
    """Run the report on real people, with many made-up groups whose cases are older."""
    cohort = read_cohort(folder / "gse40279_clock_cpgs.csv.gz", id_column="sample_geo_accession")
    p = [report_p(cohort, rng, people, visits) for _ in range(runs // 50)]
    return {"default": percent_found(p)}


def report_p(cohort, rng, people, visits, columns=50):
    age = cohort.age.sample(people, random_state=rng)
    are_cases = rng.random((people, columns)) < expit((age.to_numpy()[:, None] - 75) / 8)
    groups = pd.DataFrame(are_cases, age.index).add_prefix("group")
    sheet = pd.concat(
        [groups.assign(age=age, person=age.index, sex=None, study="GSE40279")] * visits,
        ignore_index=True,
    )
    betas = cohort.betas.loc[sheet["person"]].set_axis(sheet.index)
    if visits > 1:
        betas = (betas + rng.normal(0, 0.01, betas.shape)).clip(0.001, 0.999)
    report = make_report(Cohort(betas, sheet, "GSE40279"), clocks="horvath", test=list(groups))
    return report.tests["p"]


def nhanes_rates(folder, rng, runs):
    """Test real deaths against real clocks, shuffled among people of the same age."""
    sheet = pd.read_csv(folder / "nhanes_1999_2002.csv.gz").sort_values("age")
    sheet = sheet.assign(years=sheet["permth_exm"] / 12, died=sheet["mortstat"])
    orders = [np.lexsort((rng.random(len(sheet)), sheet["age"])) for _ in range(2 * runs)]
    betas = pd.DataFrame(sheet["HannumAge"].to_numpy()[orders].T / 200, sheet.index)
    return {
        "paper": percent_found(scan_p(betas, sheet, "paper")),
        "default": percent_found(scan_p(betas, sheet)),
    }


def leukaemia_rates(folder, rng, runs):
    """Scan real, skewed CpGs against the deaths of other patients."""
    cohort = read_cohort(
        folder / "tcga_laml/betas.csv.gz", samples=folder / "tcga_laml/samples.csv"
    )
    sheet = cohort.samples.assign(years=cohort.samples["days"] / 365.25)
    drawn = [
        (
            cohort.betas.sample(50, axis=1, random_state=rng),
            sheet.set_axis(rng.permutation(sheet.index)),
        )
        for _ in range(runs // 2)
    ]
    return {
        "paper": percent_found([scan_p(*one, "paper") for one in drawn]),
        "default": percent_found([scan_p(*one) for one in drawn]),
    }


STUDIES = {
    "GSE42861, a made-up dose": arthritis_rates,
    "GSE40279, made-up groups, by the report": report_rates,
    "60 of them twice, by the report": partial(report_rates, people=60, visits=2),
    "NHANES, shuffled clocks": nhanes_rates,
    "TCGA leukaemia, shuffled deaths": leukaemia_rates,
}
TABLES = {
    "groups": (GROUPS, group_rates),
    "blood": (BLOOD, group_rates),
    "survival": (FOLLOW_UPS, survival_rates),
    "studies": (STUDIES, lambda rates, *rest: rates(Path(os.environ["COMPENDIUM_STUDIES"]), *rest)),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=list(TABLES)[:-1])
    parser.add_argument("--runs", type=int, default=1000)
    options = parser.parse_args()
    for table in options.tables:
        studies, rates_of = TABLES[table]
        for name, study in studies.items():
            rates = rates_of(study, np.random.default_rng(0), options.runs)
            cells = [f"{method} {rate:.1f} %" for method, rate in rates.items()]
            print("|", " | ".join([name, *cells]), "|", flush=True)


if __name__ == "__main__":
    main()
