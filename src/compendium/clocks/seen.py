"""Whether a clock was trained on the samples that it is being used on."""

import re

import numpy as np
import pandas as pd

from compendium.clocks.about import describe_clock
from compendium.cohorts.cohort import Cohort
from compendium.files import DATA
from compendium.models.base import Clock

# It has no ids, but is drawn from the public series that the clocks were trained on.
_POOLED = "embedded:blood"
_SAMPLE_ACCESSION = r"(?i)GSM(\d{1,10})"


def trained_on(clock: Clock, cohort: Cohort) -> pd.Series:
    """Mark the samples that come from a study which the clock was trained on."""
    return training_studies(clock, cohort).notna()


def training_studies(clock: Clock, cohort: Cohort) -> pd.Series:
    """Give each sample's study if the clock was trained on it, and NaN if not.

    A study is known by its name, or by a GSE accession within the name. For a shipped or published
    clock it is also known by GSM accessions, in the ids or the sheet. A saved clock holds no ids.
    """
    known = set(clock.training_["studies"])
    if not known:
        return pd.Series(np.nan, cohort.samples.index, object)
    public = describe_clock(clock).public
    if public:
        known.add(_POOLED)
    names = {
        study: name
        for study in cohort.studies
        for name in (study, *re.findall(r"GSE\d+", str(study).upper()))
        if name in known
    }
    studies = cohort.samples["study"].map(names).astype(object)
    if not public:
        return studies
    series = _series_by_accession(cohort.samples)
    return studies.mask(series.isin(known), series)


def _series_by_accession(samples: pd.DataFrame) -> pd.Series:
    """Look up each sample's GSM accession among those of the public training series."""
    numbers = np.full(len(samples), np.nan)
    for cells in (samples.index, *(cells for _, cells in samples.select_dtypes(object).items())):
        if "GSM" in " ".join(map(str, cells)).upper():
            found = pd.Series(cells, dtype=str).str.extract(_SAMPLE_ACCESSION)[0]
            numbers = np.where(np.isnan(numbers), found.astype(float), numbers)
    runs = pd.read_csv(DATA / "published" / "accessions.csv")
    spans = pd.IntervalIndex.from_arrays(runs["first"] - 0.5, runs["last"] + 0.5)
    return runs["study"].reindex(spans.get_indexer(numbers)).set_axis(samples.index)
