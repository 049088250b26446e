"""Who was analysed, and what the models and the scan came to."""

from collections.abc import Mapping

import pandas as pd

from compendium.book.chapter import Chapter
from compendium.book.findings.reader_notes import pass_on_notes
from compendium.figures.estimates import with_limits
from compendium.stats.mortality import SurvivalStudy
from compendium.stats.survival import cox_scan

Studies = Mapping[str, SurvivalStudy]
Tables = Mapping[str, pd.DataFrame]

_DOWNLOADED = 5000


def hits(scan: pd.DataFrame) -> pd.DataFrame:
    """Keep the rows of a scan with p < 0.05."""
    return scan[scan["p"] < 0.05]


def describe(chapter: Chapter, studies: Studies, n_sites: int) -> None:
    """Count who and what the filters left, and say what a stand-in holds or a cohort lacks."""
    counts = {name: _counts(study) for name, study in studies.items()}
    chapter.table(
        pd.DataFrame(counts), "How many samples and CpGs the filters left for the analysis."
    )
    pass_on_notes(chapter, [study.cohort for study in studies.values()])
    for name, study in studies.items():
        if study.sheet["sex"].nunique() < 2:
            chapter.say(f"{name} does not have two sexes on record, so its models leave sex out.")
        if study.clock is not None and not _has_whole_clock(study, n_sites):
            chapter.say(
                f"{name} offers its clock only {len(study.clock.sites_)} of the {n_sites} CpGs "
                "asked for, so its delta age and variation score are no test of the paper's."
            )
    if all(study.clock is None for study in studies.values()):
        chapter.say(
            "A cohort measures none of the CpGs of the training set, so this run has no clock: it "
            "skips delta age and the variation score, and scans every CpG. For a clock, set "
            "`training` to another cohort from the same assay."
        )


def censoring(chapter: Chapter, studies: Studies, alive: Mapping[str, pd.Series]) -> None:
    """Set the median time of the recorded deaths beside the share who were really alive then."""
    for name, study in studies.items():
        middle = study.sheet.loc[study.sheet["died"] == 1, "years"].median()
        chapter.say(
            f"In {name}, half of the recorded deaths had happened by {middle:.1f} years, when "
            f"{alive[name].loc[:middle].min():.0%} of the cohort were still alive."
        )


def model_notes(chapter: Chapter, fits: Tables) -> None:
    """Pass on what the models assumed, such as a curve for age."""
    for name, table in fits.items():
        if notes := dict.fromkeys(note for notes in table["notes"] for note in notes):
            chapter.say(f"In {name}, {'; '.join(notes)}.")


def say_if_narrow(chapter: Chapter, studies: Studies, scans: Tables, wanted: int | None) -> None:
    """Explain a scan that the training set has kept smaller than was `wanted`."""
    for name, study in studies.items():
        scanned, measured = len(scans[name]), study.cohort.betas.shape[1]
        known = study.training.betas.shape[1] if study.training is not None else measured
        if wanted and known < min(wanted, measured):
            chapter.say(
                f"The scan covers only {scanned:,} of the {measured:,} CpGs of {name}, because the "
                "training set, which tells us those that follow age, has no more of them. Set "
                "`scan_sites` to null to scan them all."
            )


def count_hits(chapter: Chapter, scans: Tables) -> None:
    """Count each scan's hits against chance, and offer its smallest p-values as a file."""
    for number, (name, scan) in enumerate(scans.items(), 1):
        text = (
            f"In {name}, the scan hits {len(hits(scan)):,} of {len(scan):,} CpGs, where chance "
            f"would give about {0.05 * len(scan):,.0f}. Asking for q < 0.05 leaves "
            f"{(scan['q'] < 0.05).sum():,}."
        )
        if scan["in_clock"].any():
            text += f" The clock uses {hits(scan)['in_clock'].sum()} of the hits."
        chapter.say(text)
        chapter.download(scan.head(_DOWNLOADED).rename_axis("site"), f"cox_scan_{number}.csv")


def replication(chapter: Chapter, scans: Tables) -> None:
    """Compare the hits of two cohorts, and count those that lose methylation with age."""
    tables = list(scans.values())
    first, second = tables[0], tables[-1]
    common = first.index.intersection(second.index)
    ours, theirs = hits(first.loc[common]), hits(second.loc[common])
    shared = ours.index.intersection(theirs.index)
    if len(scans) == 2 and len(common):
        agreeing = (ours["coef"] * theirs["coef"] > 0).sum()
        chapter.say(
            f"The two cohorts share {len(shared):,} of their hits, where unrelated lists would "
            f"share {len(ours) * len(theirs) / len(common):.1f}. The direction is the same in both "
            f"for {agreeing:,} of {len(shared):,}."
        )
    else:
        chapter.say("There is no second cohort with the same CpGs, so nothing is replicated.")
    falls = first["r_with_age"].dropna() < 0
    if len(among_hits := falls[falls.index.isin(shared)]):
        chapter.say(
            f"Of the scanned CpGs that the training set measured, {falls.sum():,} of "
            f"{len(falls):,} lose methylation with age. Among those that are hits in every cohort, "
            f"it is {among_hits.sum():,} of {len(among_hits):,}."
        )


def site_ratios(chapter: Chapter, studies: Studies, site: str) -> None:
    """Give one CpG's hazard ratio in each cohort."""
    for name, study in studies.items():
        row = cox_scan(study.cohort.betas[[site]], study.sheet, study.basic)
        if ratio := with_limits(row, "hazard_ratio", ".3f")[site]:
            chapter.say(
                f"In {name}, each 1 % of methylation at {site} multiplies the rate of death by "
                f"{ratio}, with p = {row.loc[site, 'p']:.2g}."
            )


def real_scan(chapter: Chapter, studies: Studies) -> None:
    """Show the stored scan of real deaths, if this run has none."""
    if all(study.cohort.simulated for study in studies.values()):
        chapter.say(
            "All deaths above are made up. Here is the same scan on real ones: patients with acute "
            "myeloid leukaemia, at CpGs not chosen for age, with early deaths kept. The curves are "
            "those of the best hit, so they overstate its effect. This checks the method, and says "
            "nothing of the Lothian cohorts."
        )
        chapter.stored("scan")
        chapter.stored("site")


def answer(chapter: Chapter, studies: Studies, n_sites: int, fits: Tables, nhanes: str) -> None:
    """Answer from real cohorts with a whole clock or, if there are none, from `nhanes`."""
    tested = [
        _hazards(name, fits[name])
        for name, study in studies.items()
        if not study.cohort.simulated and _has_whole_clock(study, n_sites)
    ]
    untested = "NHANES has no CpGs, so whether the variation score foresees death stays untested."
    chapter.answer(" ".join(tested or [nhanes, untested]))


def _counts(study: SurvivalStudy) -> dict[str, float]:
    return {
        "samples read": len(study.given),
        "samples dropped for gaps": len(study.given) - len(study.cohort),
        "died early, or outcome unknown": len(study.cohort) - len(study.sheet),
        "people analysed": len(study.sheet),
        "deaths among them": study.sheet["died"].sum(),
        "mean age": study.sheet["age"].mean(),
        "CpGs dropped for gaps": study.given.betas.shape[1] - study.cohort.betas.shape[1],
    }


def _has_whole_clock(study: SurvivalStudy, n_sites: int | None) -> bool:
    return study.clock is not None and len(study.clock.sites_) >= (n_sites or 0)


def _hazards(name: str, fits: pd.DataFrame) -> str:
    ratios = with_limits(fits.xs("basic", level="model"), "hazard_ratio", ".3f")
    return (
        f"In {name}, a year of delta age multiplies the rate of death by {ratios['delta_age']}, "
        f"and a year of variation score by {ratios['variation_score']}."
    )
