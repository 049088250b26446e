"""Methylation values, with what is known of each sample."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from compendium.cohorts.spelling import spellings
from compendium.errors import InputError, check_choice, examples
from compendium.reading.notes import Kind, Note
from compendium.reading.sex_words import sex_of


@dataclass(frozen=True, repr=False, eq=False)
class Cohort:
    """Samples and their methylation, as `read_cohort` returns them.

    Attributes
    ----------
    betas : DataFrame
        Samples × CpGs, as fractions, with NaN for gaps.
    samples : DataFrame
        On the same index. Always has ``age`` (years), ``sex`` (``female`` or ``male``) and
        ``study``, with NaN where unknown, and then whatever else the sheet holds.
    name : str
        What to call the cohort on a page. Never holds a folder.
    simulated : bool
        Whether any of it was made up.
    notes : tuple of str
        What the reader decided. Each note is a sentence with a ``kind``; see `notes_of`.
    """

    betas: pd.DataFrame
    samples: pd.DataFrame
    name: str
    simulated: bool = False
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.samples)

    def __repr__(self) -> str:
        return f"{self.name}: {len(self):,} samples × {self.betas.shape[1]:,} CpGs"

    @property
    def age(self) -> pd.Series:
        """Each sample's age in years."""
        return self.samples["age"]

    @property
    def studies(self) -> list[str]:
        """The studies that the samples come from, sorted."""
        return sorted(self.samples["study"].dropna().unique())

    def varies(self, column: str) -> bool:
        """Whether the sheet has this column, with at least two different values."""
        return column in self.samples and self.samples[column].nunique() > 1

    def notes_of(self, *kinds: Kind) -> tuple[Note, ...]:
        """Give the notes of these kinds."""
        return tuple(note for note in self.notes if isinstance(note, Note) and note.kind in kinds)

    def subset(self, rows: Any) -> "Cohort":
        """Keep the samples given by a boolean mask or by their ids."""
        samples = self.samples.loc[rows]
        # A copy of whole arrays takes gigabytes.
        everyone = samples.index.equals(self.betas.index)
        betas = self.betas.copy(deep=False) if everyone else self.betas.loc[rows]
        return replace(self, betas=betas, samples=samples)

    def where(self, conditions: Mapping[str, Any] | None) -> "Cohort":
        """Keep the samples whose sheet columns hold the given value, or one of a list."""
        if not conditions:
            return self
        return self.subset(matching(self.samples, conditions))


def matching(samples: pd.DataFrame, conditions: Mapping[str, Any]) -> pd.Series:
    """Mark the rows of a sheet that meet every condition."""
    keep = pd.Series(True, samples.index)
    for column, wanted in conditions.items():
        check_choice("sheet column", column, samples.columns)
        values = pd.Series(wanted if isinstance(wanted, list | tuple) else [wanted])
        if pd.api.types.is_any_real_numeric_dtype(cells := samples[column]):
            asked = pd.to_numeric(values, errors="coerce")
        else:
            cells, asked = spellings(cells), spellings(values)
        if column == "sex":
            asked = asked.map(lambda word: sex_of(word) or word)
        keep &= cells.isin(asked.dropna())
        # In a list, a misspelt value would pass unnoticed behind the others.
        absent = values[~asked.isin(cells.dropna())]
        if len(absent) or not keep.any():
            held = examples(samples[column].dropna().unique(), 10)
            lacking = examples(absent if len(absent) else values)
            raise InputError(f"No sample is left with {column} = {lacking}. It holds: {held}.")
    return keep
