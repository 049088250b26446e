"""Sorting samples by what their sheet says: cell types, smoking, and cases against controls."""

from collections.abc import Sequence

import pandas as pd

from compendium.cohorts.cohort import Cohort
from compendium.cohorts.spelling import one_spelling, spellings
from compendium.errors import InputError, examples

_CELL_TYPES = {
    "B": "b(cells?)?|cd19",
    "CD4 T": "cd4(t|tcells?)?",
    "CD8 T": "cd8(t|tcells?)?",
    "granulocyte": "neu|neutrophils?|gran|granulocytes?|cd15",
    "monocyte": "mono|monocytes?|cd14",
    "NK": "nk(cells?)?|cd56",
    "whole blood": "wb|(whole)?blood",
}
_NEVER_SMOKED = "no?|0|false|ns|never|(non|never)smokers?"
_SMOKED = "y|yes|1|true|sm|(current|former|ex|ever)?(smokers?)?"


def cell_types(cohort: Cohort, column: str) -> pd.Series:
    """Give the common blood cell types one spelling each. Other labels stay as they are."""
    labels, plain = _column(cohort, column, "Set `cell_column`.")
    for name, pattern in _CELL_TYPES.items():
        labels = labels.mask(plain.str.fullmatch(pattern, na=False), name)
    return labels


def non_smokers(cohort: Cohort, column: str) -> pd.Series:
    """Mark those known never to have smoked."""
    labels, plain = _column(cohort, column, 'Set `smoker_column`; "" keeps everyone.')
    if (unclear := ~plain.str.fullmatch(f"{_NEVER_SMOKED}|{_SMOKED}", na=True).astype(bool)).any():
        raise InputError(
            f"Column {column!r} of {cohort.name} holds {examples(labels[unclear].unique())}. "
            "Recode it as yes, no or blank."
        )
    if not (never := plain.str.fullmatch(_NEVER_SMOKED, na=False).astype(bool)).any():
        raise InputError(f"Column {column!r} of {cohort.name} marks nobody as a non-smoker.")
    return never


def arms(
    cohort: Cohort,
    treated: str | None = None,
    untreated: str | None = None,
    cases_only: bool = False,
    cases: Sequence[str] | None = None,
) -> pd.Series:
    """Label each sample ``control``, ``case`` or ``treated``, or NaN if its ``group`` is blank.

    `treated` and `untreated` are labels of the column ``treatment``; if the second is given, other
    cases are left out. A cohort without controls must say so by `cases_only`, lest a misspelt
    label turn its controls into cases. For the same reason, where there are several other groups,
    `cases` must list those that count, or hold ``all``.
    """
    labels = pd.Series("case", cohort.samples.index, dtype=object)
    if untreated:
        labels = labels.where(_holds(cohort, "treatment", untreated, "Correct `untreated`."))
    if treated:
        labels[_holds(cohort, "treatment", treated, "Correct `treated`.")] = "treated"
    if cases_only and "group" not in cohort.samples:
        return labels
    remedy = "Set `group_column` and `control`, or `cases_only` if there are no controls."
    controls = _holds(cohort, "group", "control", "" if cases_only else remedy)
    others = one_spelling(cohort.samples["group"]).mask(controls)
    if cases and list(cases) != ["all"]:
        named = [_holds(cohort, "group", case, "Correct `cases`.") for case in cases]
        others = others.where(pd.concat(named, axis=1).any(axis=1))
    elif not cases and controls.any() and len(counts := others.value_counts()) > 1:
        listed = examples((f"{name} ({count:,})" for name, count in counts.items()), 10)
        raise InputError(
            f"Beside its controls, {cohort.name} has the groups {listed}. Set `cases` to those "
            "that are cases, or to all. If some are controls too, set `control` to A,B."
        )
    return labels.where(others.notna()).mask(controls, "control")


def _holds(cohort: Cohort, column: str, wanted: str, remedy: str) -> pd.Series:
    labels, plain = _column(cohort, column, remedy)
    found = plain.isin(_plain(pd.Series([wanted])))
    if remedy and not found.any():
        held = examples(labels.dropna().unique(), 10)
        raise InputError(
            f"No sample of {cohort.name} has {column} = {wanted}, only {held}. {remedy}"
        )
    return found


def _column(cohort: Cohort, column: str, remedy: str) -> tuple[pd.Series, pd.Series]:
    if column not in cohort.samples:
        held = examples(cohort.samples.columns, 20)
        raise InputError(f"{cohort.name} has no column {column!r}, only {held}. {remedy}")
    values = cohort.samples[column]
    return values.astype(str).str.strip().where(values.notna()), _plain(values)


def _plain(values: pd.Series) -> pd.Series:
    """Run each label's words together, so that one pattern fits non-smoker and non smoker."""
    return spellings(values).astype("string").str.replace(r"[\s_]|(?<=\w)-(?=\w)", "", regex=True)
