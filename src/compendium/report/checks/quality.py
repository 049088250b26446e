"""Did each array work, and is each sample of the same tissue as the rest?"""

import numpy as np
import pandas as pd

from compendium.arrays.signals import signal_problems
from compendium.clocks.scope import stated_tissues
from compendium.cohorts.spelling import one_spelling
from compendium.models.remarks import Concern, remarks_of
from compendium.report.checks.check import FEWEST_TO_COMPARE, Check, Flag, flagged, robust_sd
from compendium.report.checks.trend import apparent_age, departures
from compendium.report.scores import Scores

# Shares of the CpGs that a typical sample of the same study and platform has.
_MANY_GAPS, _FAILED_GAPS = 0.1, 0.25
# A sample stands apart if it is this many times as far from the cohort as is typical, and also
# this many robust SDs further. Real bloods, newborn to old, stay within about twice.
_TIMES_AS_FAR, _FAR = 2.5, 5
# Another tissue still has the same CpGs high and low. A failed array has lost that pattern.
_LEAST_PATTERN = 0.6
_FEWEST_SITES, _MOST_SITES = 50, 3000
# Beyond this share of the samples, it is the cohort that is unusual.
_COMMON = 0.25
# A slight oddity in this share of the samples says something about the laboratory, not about them.
_MANY = 0.02
_FEW = 3


def check_signals(samples: pd.DataFrame) -> list[Check]:
    """Report what the scanner's signals say, if the cohort came from IDAT files."""
    if "failed_probes" not in samples:
        return []
    problems = signal_problems(samples)
    flags = [Flag(sample, f"failed array: {text}") for sample, text in problems.items() if text]
    return [Check("Scanner signals", "Judged each array's failed probes and brightness.", flags)]


def check_gaps(betas: pd.DataFrame, samples: pd.DataFrame) -> Check:
    """Flag samples that lack many of the CpGs which others of their study and platform have."""
    measured = betas.count(axis=1)
    kinds = samples.reindex(betas.index, columns=["study", "platform"]).astype(str)
    usual = measured.groupby([kinds["study"], kinds["platform"]]).transform("median")
    lacking = 1 - measured / usual
    # Lesser gaps in many samples mean a second platform that the sheet does not name.
    common = lacking.between(_MANY_GAPS, _FAILED_GAPS).sum() > max(_FEW, _MANY * len(betas))
    flags = [
        Flag(sample, f"many gaps: lacks {share:.0%} of the usual CpGs", share > _FAILED_GAPS)
        for sample, share in lacking[lacking > (_FAILED_GAPS if common else _MANY_GAPS)].items()
    ]
    return Check("Missing values", "Counted each sample's measured CpGs.", flags)


def check_profiles(betas: pd.DataFrame, samples: pd.DataFrame, scores: Scores) -> Check:
    """Flag samples unlike the rest of their study, or unlike any that the lead clock knows."""
    how = f"Compared each sample with what the clock {scores.lead} expects"
    flags = []
    comparable = len(betas) > _FEW and betas.shape[1] >= _FEWEST_SITES
    if comparable:
        how += ", and with the rest of its study"
        age = apparent_age(samples, scores)
        thinned = betas.iloc[:, :: 1 + betas.shape[1] // _MOST_SITES]
        for _, study in thinned.groupby(samples["study"].astype(str)):
            flags += _apart_from_the_rest(study, age)
    flags += [
        Flag(sample, "looks like a blend of other samples, and not one person")
        for caution in scores.cautions("blend")
        for sample in caution.samples
    ]
    doubts = _doubts(scores.tables[scores.lead].loc[betas.index, "note"])
    doubts = doubts.drop([flag.sample for flag in flags], errors="ignore")
    warning = ""
    summary = f"The clock {scores.lead} doubts {len(doubts):,} of {len(betas):,} samples"
    if len(doubts) > max(_FEW, _COMMON * len(betas)):
        warning = f"{summary}. Its commonest note is: {doubts.mode()[0]}."
    elif comparable and len(doubts) > max(_FEW, _MANY * len(betas)):
        how += f". {summary} that look like the rest; their notes say why"
    else:
        # A clock doubts a few good samples by design, so it decides only where nothing else can.
        flags += [Flag(sample, doubt, not comparable) for sample, doubt in doubts.items()]
    flags += _other_stated_tissue(samples)
    return Check("Failed arrays and other tissues", f"{how}.", flags, warning)


def _doubts(notes: pd.Series) -> pd.Series:
    """Keep the remarks which say that a sample's values are abnormal, or gave no result."""
    grave = (Concern.SUSPECT, Concern.NO_RESULT)
    doubts = notes.map(
        lambda note: "; ".join(one.text for one in remarks_of(note) if one.concern in grave)
    )
    return doubts[doubts != ""]


def _distances(betas: pd.DataFrame, age: pd.Series, fitted: np.ndarray | None = None) -> pd.Series:
    squares = np.sum(departures(betas, age, fitted) ** 2, axis=1)
    return np.sqrt(squares / betas.count(axis=1).clip(lower=1))


def _limit(distance: pd.Series) -> float:
    limit = _TIMES_AS_FAR * distance.median()
    if len(distance) >= FEWEST_TO_COMPARE:
        limit = max(limit, distance.median() + _FAR * robust_sd(distance))
    return float(limit)


def _apart_from_the_rest(betas: pd.DataFrame, age: pd.Series) -> list[Flag]:
    if len(betas) <= _FEW:
        return []
    betas = betas.dropna(axis=1, how="all")
    typical = betas.median()
    distance = _distances(betas, age)
    # Once more, since a failed array bends the trend away from its neighbours in age.
    distance = _distances(betas, age, (distance <= _limit(distance)).to_numpy())
    limit = _limit(distance)
    flags = []
    for sample in distance.index[(distance > limit) & (limit > 0)]:
        pattern = betas.loc[sample].cov(typical) / typical.var()
        reason = (
            "far from the other samples: another tissue, a poor array or an unusual mix of cells"
            if pattern > _LEAST_PATTERN
            else "failed array: its values have lost the pattern of the other samples"
        )
        flags.append(Flag(sample, reason))
    return flags


def _other_stated_tissue(samples: pd.DataFrame) -> list[Flag]:
    """Flag the odd ones out of a sheet's tissues. A study of several tissues has none."""
    if (tissue := one_spelling(stated_tissues(samples)).dropna()).empty:
        return []
    other = tissue != tissue.mode()[0]
    if other.mean() > _COMMON:
        return []
    return flagged(other, f"another tissue than {tissue.mode()[0]}, says the sheet", failed=False)
