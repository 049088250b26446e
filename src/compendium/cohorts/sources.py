"""The kinds of source that a cohort is read from: tables, IDAT files, or a cohort in memory."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from compendium.cohorts.cohort import Cohort
from compendium.cohorts.geo.records import GeoRecords
from compendium.cohorts.idat import IdatSource
from compendium.cohorts.options import Input
from compendium.errors import examples
from compendium.reading.formats.cells import as_text
from compendium.reading.formats.table import Wanted
from compendium.reading.matrix.blocks import Matrix
from compendium.reading.matrix.gather import Gathered, array_statistics, gather, power_sums, stack
from compendium.reading.names import named_column
from compendium.reading.notes import Kind, Note, counted
from compendium.reading.options import Options
from compendium.reading.sheet.columns import describe
from compendium.reading.sheet.joining import overlay
from compendium.reading.sheet.text import with_characteristics

# Some betas, as samples × CpGs, with the position of their first sample in the source.
Piece = tuple[int, pd.DataFrame]


class Part(NamedTuple):
    """What one source gave, and the `columns` that it had for an option to name."""

    cohort: Cohort
    columns: list[str]


@dataclass(frozen=True)
class Tables:
    """One study's tables: usually one, but a folder has one for each sample.

    `stamp` tells one version of a GEO file from another. A user's own file has none.
    """

    name: str
    matrices: Sequence[Matrix]
    options: Options
    records: GeoRecords | None = None
    stamp: object = None
    notes: Sequence[Note] = ()
    kind = Input.TABLE

    def read(self, wanted: Wanted, statistics: bool) -> Part:
        betas, facts, whole, changes = self._gather(wanted, statistics)
        decided = dict.fromkeys(note for matrix in self.matrices for note in matrix.notes())
        notes = [*decided, *self.notes]
        if len(facts.columns):
            said = f"Read as facts about the samples: {examples(facts.columns, 8)}."
            notes.append(Note(Kind.READ_AS, said))
        notes += counted(changes)
        first = self.matrices[0]
        if wanted and betas.columns.empty:
            said = (
                f"Found none of the {len(wanted):,} CpGs wanted ({examples(sorted(wanted)[:3])}); "
                f"the file has ids such as {examples(first.leading.columns[:3])}."
            )
            notes.append(Note(Kind.UNKNOWN, said))
        cohort = Cohort(betas, whole, self.name, notes=tuple(notes))
        part = _with_facts(cohort, facts, first.table.name, self.records, self.options)
        ids = [] if first.layout.label is None else [first.table.header[first.layout.label]]
        return part._replace(columns=ids + part.columns)

    def pieces(self, wanted: Wanted) -> Iterator[Piece]:
        done = 0
        for matrix in self.matrices:
            length = 0
            for block in matrix.blocks(wanted):
                yield done + block.first, pd.DataFrame(block.values, columns=block.sites)
                length = block.first + len(block.samples)
            done += len(matrix.layout.measured.names) if matrix.layout.cpgs_in_rows else length

    def _gather(self, wanted: Wanted, statistics: bool) -> Gathered:
        files: list[Gathered] = []
        for matrix in self.matrices:
            files.append(gather(matrix, wanted, statistics))
            # A sample's probe ids take ten times the memory of its values, so files share theirs.
            if files[-1].betas.columns.equals(files[0].betas.columns):
                files[-1].betas.columns = files[0].betas.columns
        if len(files) == 1:
            return files[0]
        facts = pd.concat([file.facts for file in files]).fillna("")
        betas = stack([file.betas for file in files], np.ones(len(facts), bool), self.name)
        betas.index = facts.index
        whole = pd.concat([file.statistics for file in files])
        return Gathered(betas, facts, whole, sum((file.changes for file in files), Counter()))


@dataclass(frozen=True)
class Arrays:
    """IDAT files, perhaps with GEO's records of their samples."""

    name: str
    files: IdatSource
    options: Options
    records: GeoRecords | None = None
    stamp: object = None
    kind = Input.IDAT

    def read(self, wanted: Wanted, statistics: bool) -> Part:
        cohort = self.files.read(wanted, statistics)
        cohort = replace(cohort, name=self.name, samples=cohort.samples.drop(columns="study"))
        name = f"the sheet of {self.name}"
        return _with_facts(cohort, self.files.facts, name, self.records, self.options)

    def pieces(self, wanted: Wanted) -> Iterator[Piece]:
        return enumerate(self.files.rows(wanted))


@dataclass(frozen=True)
class InMemory:
    """An embedded or simulated cohort, or one that was read before."""

    cohort: Cohort
    options: Options
    kind = Input.COHORT

    @property
    def name(self) -> str:
        return self.cohort.name

    def read(self, wanted: Wanted, statistics: bool) -> Part:
        betas, samples = self.cohort.betas, self.cohort.samples
        if statistics:
            samples = samples.assign(**array_statistics(power_sums(betas.to_numpy(float))))
        if column := named_column(self.options.group_column, map(str, samples)):
            text = samples[column].map(as_text).to_frame("group")
            samples = samples.assign(group=describe(text, self.name, Options())[0]["group"])
        kept = betas if wanted is None else betas.loc[:, betas.columns.isin(list(wanted))]
        return Part(replace(self.cohort, betas=kept, samples=samples), list(map(str, samples)))

    def pieces(self, wanted: Wanted) -> Iterator[Piece]:
        yield 0, self.read(wanted, statistics=False).cohort.betas


Source = Tables | Arrays | InMemory


def _with_facts(
    cohort: Cohort, facts: pd.DataFrame, name: str, records: GeoRecords | None, options: Options
) -> Part:
    """Add to a cohort what its own file says of the samples as text, and what GEO says."""
    facts = with_characteristics(facts)
    samples, notes = describe(facts, name, options)
    ids, columns = facts.index, list(facts)
    if records is not None and ids.is_unique:
        recorded = records.describe(ids)
        ids, columns, notes = recorded.ids, columns + recorded.keys, notes + recorded.notes
        samples = overlay(recorded.samples.reindex(ids), samples.set_axis(ids))
    samples["study"] = samples["study"].fillna(cohort.name) if "study" in samples else cohort.name
    samples = samples.assign(**{str(key): cells.array for key, cells in cohort.samples.items()})
    betas = cohort.betas.set_axis(ids, copy=False)
    return Part(
        replace(cohort, betas=betas, samples=samples, notes=(*cohort.notes, *notes)), columns
    )
