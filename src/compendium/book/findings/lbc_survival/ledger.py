"""The paper's claims on the Lothian cohorts, each by the paper's own model."""

import pandas as pd

from compendium.book.chapter import Chapter
from compendium.book.findings.lbc_survival.sentences import Studies, Tables, hits
from compendium.book.findings.paper_clock import unlike_the_papers
from compendium.cohorts.cohort import Cohort
from compendium.stats.mortality import PAPER_SITE, SurvivalStudy
from compendium.stats.survival import cox_scan

_LOTHIAN = ["LBC1921", "LBC1936"]
_STAND_INS = {"Made-up cohort aged 79": "LBC1921", "Made-up cohort aged 70": "LBC1936"}
_MODELS = {
    "delta": ("delta_age", "basic"),
    "score": ("variation_score", "basic"),
    "both": ("variation_score", "mutual"),
    "full": ("variation_score", "full"),
}
_PAPER_SCAN = 491


def claims(chapter: Chapter, studies: Studies, papers: Tables, scan_sites: int | None) -> None:
    """Record the claims of each Lothian cohort or stand-in, and of the two together."""
    roles, found = _roles(studies), []
    for name, role in roles.items():
        study = studies[name]
        unlike = _unlike_the_papers(study)
        _describe(chapter, role, study)
        for claim, row in _MODELS.items():
            if name in papers and row in papers[name].index:
                _estimate(chapter, f"{role}_{claim}", papers[name].loc[row], study.cohort, unlike)
        found.append(hits(study.scan(scan_sites, method="paper")))
        _single_sites(chapter, role, study, found[-1])
    if sorted(roles.values()) == _LOTHIAN:
        simulated = any(study.cohort.simulated for study in studies.values())
        alike = scan_sites == _PAPER_SCAN and all(map(_has_enough_sites, studies.values()))
        shared = found[0].index.intersection(found[1].index)
        chapter.claim(
            "overlap", len(shared), "simulated" if simulated else "paper", comparable=alike
        )


def _roles(studies: Studies) -> dict[str, str]:
    """Tell which Lothian cohort each cohort is, or stands in for. Others are left out."""
    names = {name: "_".join(study.cohort.studies) for name, study in studies.items()}
    roles = {name: _STAND_INS.get(study, study) for name, study in names.items()}
    return {name: role for name, role in roles.items() if role in _LOTHIAN}


def _unlike_the_papers(study: SurvivalStudy) -> str:
    if study.clock is None or study.training is None:
        return ""
    return unlike_the_papers(study.clock, study.training)


def _has_enough_sites(study: SurvivalStudy) -> bool:
    return study.training is not None and study.training.betas.shape[1] >= _PAPER_SCAN


def _describe(chapter: Chapter, role: str, study: SurvivalStudy) -> None:
    values = {
        "people": len(study.sheet),
        "deaths": study.sheet["died"].sum(),
        "mean_age": study.sheet["age"].mean(),
        "sd_age": study.sheet["age"].std(),
    }
    for key, value in values.items():
        chapter.claim(f"{role}_{key}", value, study.cohort)


def _single_sites(chapter: Chapter, role: str, study: SurvivalStudy, found: pd.DataFrame) -> None:
    people = study.cohort
    if PAPER_SITE in people.betas:
        scan = cox_scan(people.betas[[PAPER_SITE]], study.sheet, study.basic, method="paper")
        _estimate(chapter, f"{role}_site", scan.iloc[0], people)
    if study.clock is not None:
        unlike = _unlike_the_papers(study)
        in_clock = found["in_clock"].sum()
        chapter.claim(f"{role}_clock_hits", in_clock, people, note=unlike, comparable=not unlike)


def _estimate(
    chapter: Chapter, prefix: str, row: pd.Series, people: Cohort, note: str = ""
) -> None:
    for key in ["hazard_ratio", "low", "high", "p"]:
        if (claim := f"{prefix}_{key}") in chapter.claims:
            # Every significant hazard ratio of the paper is below one.
            chapter.claim(claim, row[key], people, note=note, same_direction=row["coef"] < 0)
