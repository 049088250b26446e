"""A sample's value at a CpG, from its columns of betas, signals or read counts, and detection P."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from compendium.errors import InputError, examples
from compendium.reading.formats.cells import filled, has_both_marks, may_be_thousands
from compendium.reading.formats.table import Chunk, NotANumber, Table
from compendium.reading.idat.detection import DETECTION_LIMIT
from compendium.reading.matrix.layout import Layout
from compendium.reading.matrix.roles import Measured, Role
from compendium.reading.notes import Kind, Note
from compendium.reading.options import Options, spelled
from compendium.reading.probe_ids import PROBE

# Illumina's software adds this to an array's two signals. Read counts need no offset.
ARRAY_OFFSET = 100
# The two signals of a sound array add up to some 5,000 to 15,000, and of none to less than 300.
_USUAL_SIGNALS, _WEAKEST_SIGNALS = 3000, 300
# pOOBAH's P-values are far larger than the usual ones. This is the limit of sesame and methylprep.
_POOBAH_P = 0.05
_PLAIN_NUMBER = re.compile(r"[0-9]+(\.[0-9]*)?")


@dataclass(frozen=True)
class ValueReader:
    """Reads one table's values, on the table's own scale.

    `offset` is None where the table holds the values themselves, and not signals or counts.
    """

    table: Table
    label: int
    offset: float | None
    p_limit: float
    decimal: str | None

    def read(
        self, chunk: Chunk, rows: np.ndarray, measured: Measured
    ) -> tuple[np.ndarray, Counter[Note]]:
        """Give rows × `measured`, and count the values that were masked."""
        columns = measured.columns
        if not (len(rows) and measured.names):
            return np.empty((len(rows), len(measured.names))), Counter()
        if self.offset is None:
            values = self._numbers(chunk, rows, columns[Role.BETA])
        else:
            values = self._from_amounts(chunk, rows, columns, self.offset)
        masked: Counter[Note] = Counter()
        if Role.P in columns:
            failed = self._optional(chunk, rows, columns[Role.P]) > self.p_limit
            said = f"Masked {{}} values with detection P above {self.p_limit:g}."
            masked[Note(Kind.CHANGED, said)] = int(failed.sum())
            values[failed] = np.nan
        if Role.COVERAGE in columns and self.offset is None:
            unread = self._optional(chunk, rows, columns[Role.COVERAGE]) == 0
            masked[Note(Kind.CHANGED, "Masked {} values that have no reads.")] = int(unread.sum())
            values[unread] = np.nan
        return values, masked

    def _from_amounts(
        self, chunk: Chunk, rows: np.ndarray, columns: dict[Role, np.ndarray], offset: float
    ) -> np.ndarray:
        methylated = self._numbers(chunk, rows, columns[Role.METHYLATED]).clip(0)
        if Role.UNMETHYLATED in columns:
            total = methylated + self._numbers(chunk, rows, columns[Role.UNMETHYLATED]).clip(0)
        else:
            total = self._numbers(chunk, rows, columns[Role.COVERAGE])
        return np.asarray(
            methylated / np.where((total > 0) & (total < np.inf), total + offset, np.nan)
        )

    def _optional(self, chunk: Chunk, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Read columns that some samples lack."""
        values = np.full((len(rows), len(columns)), np.nan)
        if (present := columns >= 0).any():
            values[:, present] = self._numbers(chunk, rows, columns[present])
        return values

    def _numbers(self, chunk: Chunk, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        try:
            return chunk.numbers(rows, columns, self.decimal)
        except NotANumber as error:
            row, column, cell = error.args
            raise InputError(
                f"{self.table.name} has {cell[:40]!r}, which is not a number, in row "
                f"{chunk.column(self.label)[row]}, column {self.table.header[column]}. "
                "Correct it, or leave the cell empty."
            ) from None


def value_reader(table: Table, layout: Layout, options: Options) -> ValueReader:
    """Decide what a table's values are made from. Betas count where it has signals too."""
    measured, p_limit = layout.measured, options.detection_p
    if p_limit is None:
        poobah = Role.P in measured.columns and "poobah" in " ".join(table.header).lower()
        p_limit = _POOBAH_P if poobah else DETECTION_LIMIT
    if Role.BETA in measured.columns:
        _require(table, measured, [Role.BETA])
        return ValueReader(table, layout.label or 0, None, p_limit, None)
    has_both = Role.UNMETHYLATED in measured.columns or Role.COVERAGE not in measured.columns
    partner = Role.UNMETHYLATED if has_both else Role.COVERAGE
    _require(table, measured, [Role.METHYLATED, partner])
    cells = _first_cells(table, measured, Role.METHYLATED)
    if options.decimal is None and (unclear := may_be_thousands(cells) or has_both_marks(cells)):
        raise InputError(
            f"In {table.name}, {unclear} seems to hold a thousands mark. "
            f"Name the decimal mark with {spelled('decimal', 'point|comma')}."
        )
    offset = options.signal_offset
    if offset is None:
        offset = 0 if _are_read_counts(table, layout, options.decimal) else ARRAY_OFFSET
    return ValueReader(table, layout.label or 0, offset, p_limit, options.decimal)


def _require(table: Table, measured: Measured, roles: list[Role]) -> None:
    for role in roles:
        places = measured.columns.get(role, np.full(len(measured.names), -1))
        if lacking := [measured.names[at] for at in np.flatnonzero(places < 0)]:
            raise InputError(f"{table.name} lacks the {role.value} column of {examples(lacking)}.")


def _first_cells(table: Table, measured: Measured, role: Role) -> list[str]:
    return filled([row[at] for row in table.head for at in measured.columns[role][:50]])


def _are_read_counts(table: Table, layout: Layout, decimal: str | None) -> bool:
    """Tell a sequencer's counts from an array's signals, by their names and then by their size."""
    measured = layout.measured
    headings = " ".join(table.header[at] for at in measured.used()[:50]).lower()
    if Role.COVERAGE in measured.columns or re.search("count|reads|numcs", headings):
        return True
    roles = (Role.METHYLATED, Role.UNMETHYLATED)
    cells = [cell for role in roles for cell in _first_cells(table, measured, role)]
    if decimal:
        cells = [cell.replace("," if decimal == "point" else ".", "") for cell in cells]
    amounts = np.array([float(cell) for cell in cells if _PLAIN_NUMBER.fullmatch(cell)])
    if 2 * len(amounts) <= len(cells):
        return False
    sites = (
        [row[layout.label or 0] for row in table.head] if layout.cpgs_in_rows else measured.names
    )
    named_as_signals = Role.P in measured.columns or re.search("signal|intensity", headings)
    total = 2 * float(np.mean(amounts))
    if named_as_signals or (amounts % 1).any():
        return total < _WEAKEST_SIGNALS
    return total < _USUAL_SIGNALS or not any(map(PROBE.match, sites))
