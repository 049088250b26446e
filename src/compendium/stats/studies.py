"""Accuracy study by study, since a pooled figure hides the studies that go wrong."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from compendium.clocks.predict import predict_cohort
from compendium.clocks.seen import trained_on
from compendium.cohorts.cohort import Cohort
from compendium.models.base import Clock
from compendium.models.intervals import interval_scores
from compendium.stats.accuracy import accuracy


def summarise_studies(table: pd.DataFrame) -> pd.DataFrame:
    """Score a table with ``predicted_age``, ``age`` and ``study``, in a row per study.

    The columns are those of `accuracy`, then ``unanswered``, the samples of known age that got no
    prediction. If the table has intervals, ``coverage`` is the share of the scored samples whose
    age lies inside theirs, and ``width`` is their median width.
    """
    rows = {study: _score(part) for study, part in table.groupby("study", observed=True)}
    summary = pd.DataFrame(rows).T.rename_axis("study")
    return summary.astype({"samples": int, "unanswered": int})


def _score(table: pd.DataFrame) -> pd.Series:
    scores = accuracy(table["age"], table["predicted_age"])
    scores["unanswered"] = table["age"].count() - scores["samples"]
    scored = table.dropna(subset=["age", "predicted_age"])
    return pd.Series({**scores, **interval_scores(scored)})


def score_clocks(clocks: Mapping[str, Clock], cohort: Cohort) -> pd.DataFrame:
    """Score fitted clocks in a row per clock and study, as `summarise_studies` does.

    ``sites`` is the median number of the clock's CpGs that a sample has, and ``trained`` says
    whether the clock saw that study. A study in which it ages under half of the samples is not
    scored, since those few would speak for all.
    """
    parts = {}
    for name, clock in clocks.items():
        table = predict_cohort(clock, cohort).assign(age=cohort.age, study=cohort.samples["study"])
        scores = summarise_studies(table)
        scores.loc[scores["unanswered"] > scores["samples"], "median_error":"offset"] = np.nan
        parts[name] = scores.assign(
            sites=table.groupby("study")["sites_used"].median(),
            trained=trained_on(clock, cohort).groupby(cohort.samples["study"]).any(),
        )
    return pd.concat(parts, names=["clock"]).reset_index()
