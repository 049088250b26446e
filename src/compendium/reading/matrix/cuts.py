"""Which cells of a chunk are wanted values, and which are facts about the samples."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd

from compendium.errors import InputError, examples
from compendium.reading.formats.cells import filled, mostly_numbers
from compendium.reading.formats.table import Chunk, Table, Wanted
from compendium.reading.matrix.labels import SUMMARY, statistics
from compendium.reading.matrix.layout import Layout
from compendium.reading.matrix.roles import Measured, Role
from compendium.reading.names import plain
from compendium.reading.notes import Kind, Note
from compendium.reading.probe_ids import CONTROL_PROBE, are_plain_cpgs, site_name

_UNNAMED_ROWS = Note(Kind.LEFT_OUT, "Left out {} rows that have no name.")
_SUMMARY_ROWS = Note(Kind.LEFT_OUT, "Left out {} rows of totals, averages or other statistics.")


class Cut(NamedTuple):
    """The wanted `rows` and columns (`measured`) of a chunk, with its `facts` as text by sample."""

    rows: np.ndarray
    measured: Measured
    samples: list[str]
    sites: list[str]
    facts: pd.DataFrame
    left_out: Counter[Note]


class SiteRows:
    """Cuts the chunks of a table with CpGs in rows."""

    def __init__(self, table: Table, layout: Layout, wanted: Wanted) -> None:
        self._table, self._layout, self._wanted = table, layout, wanted
        self._label = layout.label or 0
        columns = layout.measured.columns
        self._first_columns = columns[Role.BETA if Role.BETA in columns else Role.METHYLATED]

    def cut(self, chunk: Chunk) -> Cut:
        labels, samples = chunk.column(self._label), self._layout.measured.names
        sites, keep = np.array(labels, object), are_plain_cpgs(labels)
        if self._layout.site_names.ignored:
            keep[:] = False
        facts, unnamed = {}, 0
        for at in np.flatnonzero(~keep).tolist():
            if (cells := self._unless_site(chunk, at, labels[at])) is None:
                sites[at], keep[at] = site_name(labels[at]), True
            elif _may_be_fact(labels[at]):
                facts[at] = cells
            elif not labels[at]:
                unnamed += any(cells)
        if self._wanted is not None:
            keep &= np.array([site in self._wanted for site in sites], bool)
        rows = np.array(list(facts.values()), object).reshape(len(facts), len(samples))
        text = pd.DataFrame(rows.T, samples, [labels[at] for at in facts])
        measured, left_out = self._layout.measured, Counter({_UNNAMED_ROWS: unnamed})
        return Cut(np.flatnonzero(keep), measured, samples, sites[keep].tolist(), text, left_out)

    def _unless_site(self, chunk: Chunk, at: int, label: str) -> list[str] | None:
        """Give the cells of a row that is no CpG."""
        if self._layout.site_names.by_name(label):
            return None
        cells = self._cells(chunk, at, label)
        return None if self._layout.site_names.is_site(label, cells) else cells

    def _cells(self, chunk: Chunk, at: int, label: str) -> list[str]:
        """Give a row's cell for each sample."""
        row = chunk.row(at)
        cells = [row[column] for column in self._first_columns]
        if label == self._table.header[self._label] and at and not mostly_numbers(cells):
            raise InputError(
                f"{self._table.name} has a second header ({examples(cells, 3)}). "
                "Give each table as a file of its own."
            )
        return cells


def _may_be_fact(label: str) -> bool:
    return bool(label) and not (SUMMARY.fullmatch(plain(label)) or CONTROL_PROBE.fullmatch(label))


class SampleRows:
    """Cuts the chunks of a table with samples in rows."""

    def __init__(self, table: Table, layout: Layout, wanted: Wanted) -> None:
        self._table, self._layout = table, layout
        sites = [site_name(name) for name in layout.measured.names]
        places = [at for at, site in enumerate(sites) if wanted is None or site in wanted]
        self._facts = [at for at in layout.other if not CONTROL_PROBE.fullmatch(table.header[at])]
        self._measured, self._sites = layout.measured.select(places), [sites[at] for at in places]

    def cut(self, chunk: Chunk) -> Cut:
        layout, header = self._layout, self._table.header
        if layout.label is None:
            # Rows without ids are numbered once all are read.
            labels = [""] * len(chunk.column(0))
            rows, added = list(range(len(labels))), set()
        else:
            labels = chunk.column(layout.label)
            added = statistics({*(row[layout.label] for row in self._table.head), *labels} - {""})
            rows = [
                at
                for at, label in enumerate(labels)
                if label not in added and (label or filled(chunk.row(at)))
            ]
        other = {at: chunk.column(at) for at in self._facts}
        facts = pd.DataFrame(other, labels, dtype=object).iloc[rows]
        facts.columns = pd.Index([header[at] for at in self._facts], object)
        left_out = Counter({_SUMMARY_ROWS: sum(label in added for label in labels)})
        samples = list(facts.index)
        return Cut(np.array(rows, int), self._measured, samples, self._sites, facts, left_out)
