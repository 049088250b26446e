"""One source of a cohort: a table that is streamed, or a cohort that is already in memory."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import pandas as pd

from compendium.cohorts.cohort import Cohort
from compendium.errors import examples
from compendium.reading.matrix.gather import ArrayStatistics, gather
from compendium.reading.matrix.table import Block, Matrix, Wanted
from compendium.reading.sheet.columns import describe
from compendium.reading.sheet.joining import overlay

# Given a matrix's ids and a list for notes: the ids to use instead, and a sheet on those.
Records = Callable[[pd.Index, list[str]], tuple[pd.Index, pd.DataFrame]]


@dataclass
class Streamed:
    """A file or DataFrame, perhaps with GEO's records of its samples.

    `stamp` tells one version of a GEO file from another. A user's own file has none.
    """

    matrix: Matrix
    name: str
    records: Records | None = None
    stamp: object = None

    def blocks(self, wanted: Wanted) -> Iterator[Block]:
        return self.matrix.blocks(wanted)

    def read(self, wanted: Wanted, statistics: bool) -> Cohort:
        matrix, whole = self.matrix, ArrayStatistics()
        blocks = whole.watch(matrix.blocks(), wanted) if statistics else matrix.blocks(wanted)
        betas, merged = gather(matrix, blocks)
        notes = matrix.notes() + merged
        if wanted and betas.columns.empty:
            notes.append(
                f"Found none of the {len(wanted):,} CpGs wanted ({examples(sorted(wanted)[:3])}); "
                f"the file has ids such as {examples(matrix.first_sites)}."
            )
        samples = describe(matrix.facts, matrix.name, matrix.options, notes)
        if self.records and betas.index.is_unique:
            betas.index, recorded = self.records(betas.index, notes)
            samples = samples.set_axis(betas.index)
            samples = overlay(recorded.reindex(betas.index), samples, matrix.name, [])
        samples["study"] = samples["study"].fillna(self.name) if "study" in samples else self.name
        samples = samples.assign(**(whole.columns() if statistics else {}))
        return Cohort(betas, samples, self.name, notes=tuple(notes))


@dataclass
class Held:
    """An embedded or simulated cohort, with the same methods."""

    cohort: Cohort

    def blocks(self, wanted: Wanted) -> Iterator[Block]:
        betas = self.read(wanted, statistics=False).betas
        yield Block(0, list(betas.index), list(betas.columns), betas.to_numpy(float))

    def read(self, wanted: Wanted, statistics: bool) -> Cohort:
        betas, samples = self.cohort.betas, self.cohort.samples
        if statistics:
            whole = ArrayStatistics()
            list(whole.watch(self.blocks(None), ()))
            samples = samples.assign(**whole.columns())
        kept = betas if wanted is None else betas.loc[:, betas.columns.isin(list(wanted))]
        return replace(self.cohort, betas=kept, samples=samples)


def study_name(file_name: str) -> str:
    """Name a study after its file."""
    endings = r"(\.(csv|tsv|txt|tab|xlsx|parquet|gz|bz2|xz))+$"
    return re.sub(endings, "", file_name, flags=re.IGNORECASE).removesuffix("_series_matrix")
