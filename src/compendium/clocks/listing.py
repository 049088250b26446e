"""The table of every clock that has a name."""

import numpy as np
import pandas as pd

from compendium.clocks.about import describe_clock
from compendium.clocks.cautions import shared_gaps
from compendium.clocks.load import named_clocks
from compendium.clocks.published import PublishedClock
from compendium.clocks.several import Predictions, predict_clocks
from compendium.cohorts.cohort import Cohort
from compendium.models.base import Clock


def list_clocks(cohort: Cohort | None = None) -> pd.DataFrame:
    """Return a row for each shipped or published clock.

    With a cohort, ``found`` is how many of the clock's CpGs it has, ``results`` how many samples
    get a value, and ``status`` why none does, or what its gaps cost.
    """
    clocks = named_clocks()
    rows = {name: _describe(clock) for name, clock in clocks.items()}
    if cohort is not None:
        found = predict_clocks(clocks, cohort)
        rows = {name: row | _support(name, found) for name, row in rows.items()}
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("clock")


def _describe(clock: Clock) -> dict[str, object]:
    about = describe_clock(clock)
    ages = ""
    if about.ages:
        ages = "{:.0f} to {:.0f}".format(*about.ages) if about.ages[1] else "birth"
    return {
        "measures": about.kind,
        "unit": about.unit,
        "tissue": about.tissue,
        "ages": ages,
        "CpGs": len(_scored_sites(clock)),
        "needs": ", ".join(about.inputs) or _background(clock),
        "citation": about.citation.short if about.citation else "compendium",
        "doi": about.citation.doi if about.citation else "",
        "terms": "commercial use restricted" if about.terms else "",
    }


def _support(name: str, found: Predictions) -> dict[str, object]:
    clock, betas = found.clocks[name], found.cohort.betas
    present = betas.reindex(columns=_scored_sites(clock)).notna().any().sum()
    if name in found.skipped:
        return {"found": present, "results": 0, "status": f"cannot run: {found.skipped[name]}"}
    table = found.tables[name]
    gaps = shared_gaps(clock, found.cohort)
    results = table[clock.value_column].count()
    status = f"runs: {gaps.text}" if gaps else "runs"
    return {"found": present, "results": results, "status": status}


def _scored_sites(clock: Clock) -> np.ndarray:
    return clock.sites_[clock.weights != 0] if isinstance(clock, PublishedClock) else clock.sites_


def _background(clock: Clock) -> str:
    return f"{len(clock.sites_):,} probes" if len(_scored_sites(clock)) < len(clock.sites_) else ""
