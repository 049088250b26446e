"""Whether a clock that a chapter fitted can stand for the WKDE paper's own."""

from compendium.cohorts.cohort import Cohort
from compendium.models.base import Clock
from compendium.models.sites import age_correlations

# The paper's wider list of CpGs, of which its clock reads the strongest 27.
PAPER_MIN_R2 = 0.6


def unlike_the_papers(clock: Clock, training: Cohort) -> str:
    """Say why the clock is unlike the paper's, or nothing if all its CpGs pass the paper's bar."""
    r2 = age_correlations(training.betas[clock.sites_], training.age) ** 2
    weak = (r2 <= PAPER_MIN_R2).sum()
    if not weak:
        return ""
    return (
        f"This clock is unlike the paper's: {weak} of its {len(r2)} CpGs follow age too weakly "
        f"for the paper to have considered them (R² of {PAPER_MIN_R2} or less)."
    )
