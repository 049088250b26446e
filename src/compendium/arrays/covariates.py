"""Filling in a sheet's sex and cell fractions from the arrays, where they allow it."""

from contextlib import suppress
from dataclasses import replace

import pandas as pd

from compendium.arrays.cells import CELL_TYPES, cell_fractions
from compendium.arrays.sex import sex_from_betas
from compendium.cohorts.cohort import Cohort
from compendium.errors import InputError
from compendium.reading.notes import Kind, Note


def with_covariates(cohort: Cohort) -> Cohort:
    """Add what the sheet lacks of ``sex`` and the six `CELL_TYPES`, and note what was done.

    What the sheet gives is kept. Fractions are estimated only if it gives none, so that two
    methods are never mixed in one cohort. What cannot be had is left as NaN.
    """
    samples = cohort.samples.reindex(columns=cohort.samples.columns.union(CELL_TYPES, sort=False))
    notes = list(cohort.notes)
    if (unknown := samples["sex"].isna()).any():
        called = _called_sex(cohort).where(unknown)
        if called.count():
            samples["sex"] = called.where(unknown, samples["sex"])
            text = f"Told the sex of {called.count():,} samples from X and Y probes."
            notes.append(Note(Kind.CHANGED, text))
        else:
            text = f"{unknown.sum():,} samples have no sex, and the CpGs cannot tell it."
            notes.append(Note(Kind.UNKNOWN, text))
    if samples[list(CELL_TYPES)].isna().all(axis=None):
        try:
            samples[list(CELL_TYPES)] = cell_fractions(cohort.betas)
        except InputError:
            text = "The sheet has no cell fractions, and the CpGs cannot tell them."
            notes.append(Note(Kind.UNKNOWN, text))
        else:
            notes.append(Note(Kind.CHANGED, "Estimated cell fractions from the array."))
    return replace(cohort, samples=samples, notes=tuple(notes))


def _called_sex(cohort: Cohort) -> pd.Series:
    """Take sex from the signals, for a cohort from IDAT files, and otherwise from the betas."""
    called = cohort.samples.reindex(columns=["signal_sex"])["signal_sex"].astype(object)
    if called.isna().any():
        with suppress(InputError):
            called = called.where(called.notna(), sex_from_betas(cohort.betas)["sex"])
    return called
