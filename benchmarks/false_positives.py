"""How often each test reports an effect that is not there, and finds one that is.

`python benchmarks/false_positives.py [RUNS]` prints the tables of docs/statistics.md.
"""

import sys
from dataclasses import dataclass

import numpy as np
import pandas as pd

from compendium.stats.acceleration import compare_groups
from compendium.stats.disease import compare_cases
from compendium.stats.moderators import moderator_test
from compendium.stats.survival import cox_scan


@dataclass(frozen=True)
class Study:
    """Cases and controls, their ranges of age, and what makes them awkward."""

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
        sheet = pd.DataFrame(
            {"case": case, "age": rng.uniform(low, high), "person": range(len(case))}
        )
        age = sheet["age"]
        spread = (1.5 + 0.075 * age) / 1.645 * np.where(case, self.case_spread, 1)
        sheet["score"] = age - 0.004 * (age - 50).clip(0) ** 2 + rng.normal(0, spread)
        if self.batch_size:
            sheet["batch"] = sheet["person"] // self.batch_size
            sheet["score"] += rng.normal(0, 2, len(sheet))[sheet["batch"]]
        if self.visits > 1:
            sheet = pd.concat([sheet] * self.visits, ignore_index=True)
            sheet["score"] += rng.normal(0, 1, len(sheet))
        return sheet


STUDIES = {
    "30 cases, same ages": Study(30),
    "30 cases aged 70–90": Study(30, case_ages=(70, 90)),
    "40 cases aged 55–90, controls 1–75": Study(40, 200, (55, 90), (1, 75)),
    "20 cases aged 60–90, controls 1–60": Study(20, 200, (60, 90), (1, 60)),
    "20 cases with three times the spread": Study(20, case_spread=3),
    "4 cases with twice the spread": Study(4, case_spread=2),
    "6 older cases, 6 controls": Study(6, 6, (50, 90), (20, 70)),
    "30 + 30 people, each measured twice": Study(30, 30, visits=2),
    "3 batches of cases, 3 of controls": Study(48, 48, batch_size=16),
    "2 batches of cases, 10 of controls": Study(32, 160, batch_size=16),
}
PLANTED_YEARS = 5


def group_tests(sheet):
    """Return the p-value of being a case, by each function that a user can call."""
    cluster = "batch" if "batch" in sheet else None
    units = sheet[cluster or "person"]
    score, case = sheet["score"], sheet["case"]
    return {
        "paper": moderator_test(score, sheet, "case", method="paper")["p"][0],
        "moderator_test": moderator_test(score, sheet, "case", cluster=cluster)["p"][0],
        "compare_groups": compare_groups(score, case, sheet[["age"]], cluster=units)["p"].iloc[1],
        "compare_cases": compare_cases(score, sheet["age"], case, cluster=units)["p"],
        "planted": moderator_test(score + PLANTED_YEARS * case, sheet, "case", cluster=cluster)[
            "p"
        ][0],
    }


def survival_tests(rng, people=300, bent_hazard=False, visits=1, batches=None, scores=10):
    """Return p-values of scores that say nothing about death once age is known."""
    age = rng.uniform(30, 90, people)
    bend = (age - 60).clip(0) ** 2
    log_hazard = 0.003 * bend if bent_hazard else 0.07 * (age - 60)
    clocks = (age - 0.008 * bend)[:, None] + rng.normal(0, 3, (people, scores))
    sheet = pd.DataFrame({"age": age, "person": range(people)})
    if batches:
        sheet["batch"] = rng.choice(batches, people, p=rng.dirichlet(np.full(batches, 5)))
        log_hazard += rng.normal(0, 0.5, batches)[sheet["batch"]]
        clocks += rng.normal(0, 3, (batches, scores))[sheet["batch"]]
    death = rng.exponential(20 / np.exp(log_hazard))
    sheet = sheet.assign(years=death.clip(max=15), died=death < 15)
    sheet = pd.concat([sheet] * visits, ignore_index=True)
    betas = (
        pd.DataFrame(np.tile(clocks, (visits, 1)) + rng.normal(0, 1, (len(sheet), scores))) / 200
    )
    return pd.DataFrame(
        {
            "paper": cox_scan(betas, sheet, ["age"], method="paper")["p"],
            "default": cox_scan(betas, sheet, ["age"], cluster="batch" if batches else None)["p"],
        }
    )


FOLLOW_UPS = {
    "300 people": {},
    "40 people": {"people": 40},
    "a hazard that rises only after 60": {"bent_hazard": True},
    "100 people, each measured twice": {"people": 100, "visits": 2},
    "6 uneven batches": {"batches": 6},
    "20 uneven batches": {"batches": 20},
}


def main(runs=200):
    """Print the percentage of runs with p < 0.05."""
    rng = np.random.default_rng(0)
    groups = {
        name: pd.DataFrame([group_tests(study.draw(rng)) for _ in range(runs)])
        for name, study in STUDIES.items()
    }
    survival = {
        name: pd.concat([survival_tests(rng, **settings) for _ in range(runs // 2)])
        for name, settings in FOLLOW_UPS.items()
    }
    for p_values in groups, survival:
        rates = pd.DataFrame({name: 100 * (p < 0.05).mean() for name, p in p_values.items()})
        print(rates.T.round(1).to_string(), end="\n\n")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
