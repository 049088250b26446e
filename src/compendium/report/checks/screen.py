"""All checks in turn, and what follows from them: which samples are fitted, and which are alike."""

from dataclasses import dataclass

import pandas as pd

from compendium.arrays.genotypes import fingerprints
from compendium.cohorts.cohort import Cohort
from compendium.cohorts.spelling import one_spelling, spellings
from compendium.reading.probes import is_sex_or_snp
from compendium.report.checks import ages, identity, quality, sex
from compendium.report.checks.check import Check, Flag
from compendium.report.checks.trend import apparent_age
from compendium.report.question import Question
from compendium.report.scores import Scores
from compendium.stats.design.repeats import repeat_columns

_FEWEST_IN_GROUP = 3


@dataclass(frozen=True)
class Screening:
    """What the checks found.

    Attributes
    ----------
    checks : list of Check
    reasons : Series
        Why each sample deserves a look, or an empty string.
    kept : Series
        Whether each sample takes part in the fits.
    sex : DataFrame
        From `predict_sex`.
    matches : Matches
        The samples that share their DNA.
    people : Series
        Sets of samples of one person or family, in a series named after what they share. Its name
        is empty if every sample stands alone.
    warnings : list of str
    """

    checks: list[Check]
    reasons: pd.Series
    kept: pd.Series
    sex: pd.DataFrame
    matches: identity.Matches
    people: pd.Series
    warnings: list[str]


def screen(cohort: Cohort, scores: Scores, question: Question) -> Screening:
    """Check every sample. One that fails on quality is spared the later checks."""
    sheet = cohort.samples
    autosomal = cohort.betas.loc[:, ~is_sex_or_snp(cohort.betas.columns)]
    checks = quality.check_signals(sheet)
    checks.append(quality.check_gaps(autosomal[~_failed(checks, sheet.index)], sheet))
    checks.append(quality.check_profiles(autosomal[~_failed(checks, sheet.index)], sheet, scores))
    sound = sheet.index[~_failed(checks, sheet.index)]
    groups = question.groups(sheet)

    predicted_sex = sex.predict_sex(cohort)
    checks.append(sex.check_sex(sheet.loc[sound, "sex"], predicted_sex.loc[sound]))
    checks.append(_check_ages(scores, sound, sheet[["study"]].assign(**groups)))

    genotypes = sheet["fingerprint"] if "fingerprint" in sheet else fingerprints(cohort.betas)
    age = apparent_age(sheet, scores)
    matches = identity.find_matches(autosomal.loc[sound], age, genotypes[sound])
    noticed = [column for column in repeat_columns(sheet) if column != question.person]
    columns = [column for column in [question.person, *noticed] if column]
    related = identity.joined(sheet.index, [spellings(sheet[column]) for column in columns])
    person = one_spelling(sheet[question.person]) if question.person else None
    checks.append(identity.check_identity(matches, sheet, related, person))

    kept, spared = _kept(checks, groups)
    warnings = [check.warning for check in checks if check.warning] + spared
    warnings += [
        f"Values of the column {column} repeat, so the tests treat samples that share one as "
        f"related. If it names people, add --person {column}."
        for column in noticed
        if column != question.cluster and not question.person
    ]
    people = _people(related, columns, matches.kin)
    reasons = _reasons([flag for check in checks for flag in check.flags], sheet.index)
    return Screening(checks, reasons, kept, predicted_sex, matches, people, warnings)


def _check_ages(scores: Scores, sound: pd.Index, groups: pd.DataFrame) -> Check:
    about, table = scores.about[scores.lead], scores.tables[scores.lead].loc[sound]
    if not about.is_age or "age" not in table or scores.cautions("no_skill", clock=scores.lead):
        return Check(ages.TITLE, "It needs stated ages, and a clock that tells age.", ran=False)
    if scores.cautions("age_order"):
        return Check(ages.TITLE, "The stated ages as a whole do not fit the samples.", ran=False)
    return ages.check_ages(table, about, groups)


def _failed(checks: list[Check], samples: pd.Index) -> pd.Series:
    failed = [flag.sample for check in checks for flag in check.flags if flag.failed]
    return samples.to_series().isin(failed)


def _reasons(flags: list[Flag], samples: pd.Index) -> pd.Series:
    table = pd.DataFrame(flags, columns=Flag._fields)
    return table.groupby("sample")["reason"].agg("; ".join).reindex(samples, fill_value="")


def _kept(checks: list[Check], groups: pd.DataFrame) -> tuple[pd.Series, list[str]]:
    """Leave out what failed a check, unless most of a group did: that is how the group is."""
    parts = {"the cohort": groups.index}
    for column, labels in groups.items():
        parts |= {f"{column} = {level}": part.index for level, part in labels.groupby(labels)}
    kept, warnings = pd.Series(True, groups.index), []
    for check in checks:
        failed = _failed([check], groups.index)
        for name, members in parts.items():
            is_group = len(members) >= min(_FEWEST_IN_GROUP, len(groups))
            if is_group and failed[members].mean() > 0.5:
                warnings.append(
                    f"{failed[members].sum():,} of the {len(members):,} samples of {name} failed "
                    f"the check of {check.title.lower()}, so none of them was left out for that. "
                    "Find the cause before you trust the results."
                )
                failed[members] = False
        kept &= ~failed
    return kept, warnings


def _people(related: pd.Series, columns: list[str], kin: pd.Series) -> pd.Series:
    people = identity.joined(related.index, [related, kin])
    sources = [*columns, *["DNA"] * (people.nunique() < related.nunique())]
    return people.rename(" or ".join(sources) if people.duplicated().any() else "")
