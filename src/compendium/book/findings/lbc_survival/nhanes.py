"""Published clocks against real deaths, in NHANES."""

import pandas as pd

from compendium.book.chapter import Chapter
from compendium.book.stored import stored_text
from compendium.cohorts.nhanes import CELLS, NAME, SCORES, SMOKING, TOP_AGE, read_nhanes
from compendium.figures.estimates import with_limits
from compendium.figures.lbc_survival import forest
from compendium.stats.follow_up import follow_up
from compendium.stats.mortality import hazard_per_sd

_BASIC = ["age", "sex"]


def show_nhanes(chapter: Chapter, path: str) -> str:
    """Show how well published clocks foresee death in NHANES, and return a sentence on it.

    `path` is the survey's table in the studies folder. If it is empty, stored results are shown.
    """
    if not path:
        for name in ["nhanes_ratios", "nhanes_summary", "nhanes_checks", "nhanes_reasons"]:
            chapter.stored(name)
        return f"{stored_text(chapter.name, 'nhanes_summary')} That is a stored result."
    sheet = read_nhanes(path)
    chapter.uses(f"{NAME}, {len(sheet):,} people", simulated=False)
    ratios = chapter.cached(hazard_ratios, sheet)
    basic, summary = ratios["age and sex"], _summary(sheet, ratios["age and sex"])
    chapter.figure(
        forest(basic, SCORES["trained on"]),
        "How much faster people die who score one standard deviation above others of their age "
        "and sex, with 95 % limits. A ratio of one means that the score foresees nothing.",
        alt="A hazard ratio with its limits for each of ten scores, beside a line at one.",
        data=NAME,
        simulated=False,
        store="nhanes_ratios",
    )
    chapter.say(summary, data=NAME, store="nhanes_summary")
    chapter.table(
        pd.DataFrame(
            {model: with_limits(table, "hazard_ratio", ".2f") for model, table in ratios.items()}
        ),
        "Hazard ratios per standard deviation, allowing for age and sex, and then also for the "
        "mix of blood cells or for the smoking score. The last column leaves out deaths within "
        f"two years, ages recorded as {TOP_AGE}, and samples whose DNA is of the other sex.",
        data=NAME,
        store="nhanes_checks",
    )
    chapter.say(_reasons(ratios), data=NAME, store="nhanes_reasons")
    return summary


def hazard_ratios(sheet: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Return a table of each score's hazard ratio per standard deviation, for each model."""
    strict = follow_up(sheet[sheet["sex_matches"] & (sheet["age"] < TOP_AGE)], skip_years=2)
    models = {
        "age and sex": (sheet, _BASIC),
        "+ cell mix": (sheet, [*_BASIC, *CELLS]),
        "+ smoking": (sheet, [*_BASIC, SMOKING]),
        "stricter sample": (strict, _BASIC),
    }
    return {
        model: pd.DataFrame(
            {
                score: hazard_per_sd(people, score, covariates)
                for score in SCORES.index.difference(covariates, sort=False)
            }
        ).T.reindex(SCORES.index)
        for model, (people, covariates) in models.items()
    }


def _summary(sheet: pd.DataFrame, basic: pd.DataFrame) -> str:
    by_target = basic["hazard_ratio"].groupby(SCORES["trained on"])
    spans = (by_target.agg(["min", "max"]) - 1) * 100
    age, health = ("{min:.0f} to {max:.0f} %".format(**spans.loc[on]) for on in ["age", "health"])
    return (
        f"Among {len(sheet):,} Americans of the NHANES survey, of whom {sheet['died'].sum():,.0f} "
        f"died, a standard deviation of delta age goes with a rate of death {age} higher for "
        f"clocks trained on age, and {health} higher for clocks trained on health."
    )


def _reasons(ratios: dict[str, pd.DataFrame]) -> str:
    basic, smoking = (ratios[model]["hazard_ratio"] for model in ["age and sex", "+ smoking"])
    best = basic[SCORES["trained on"] == "age"].idxmax()
    per_year = basic[best] ** (1 / ratios["age and sex"].loc[best, "sd"])
    changed = (basic - smoking).idxmax()
    return (
        f"The strongest of the clocks trained on age, {best}, has a ratio of {basic[best]:.2f}, or "
        f"{per_year:.3f} per year of delta age. The smoking score, which is no clock at all, has "
        f"{basic[SMOKING]:.2f}. Allowing for it takes most from {changed}, whose ratio goes from "
        f"{basic[changed]:.2f} to {smoking[changed]:.2f}. The strongest clock after that is "
        f"{smoking.idxmax()}, with {smoking.max():.2f}."
    )
