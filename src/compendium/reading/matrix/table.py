"""A table of methylation values, streamed as blocks of fractions."""

from collections import Counter
from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from compendium.errors import InputError, examples
from compendium.reading.formats.cells import (
    THOUSANDS,
    FrameChunk,
    NotANumber,
    TextChunk,
    mostly_numbers,
)
from compendium.reading.formats.opening import Table
from compendium.reading.matrix.layout import find_layout, is_site
from compendium.reading.matrix.scale import SLACK, WORDS, check_one_scale, find_scale, to_fractions
from compendium.reading.names import PROBE, SUMMARY, plain, site_name, summaries
from compendium.reading.options import Options, spelled

_DECIDING_VALUES = 100_000
Wanted = Collection[str] | None


class Block(NamedTuple):
    """Values (samples × CpGs) of the samples from position `first` on. A CpG may come twice."""

    first: int
    samples: list[str]
    sites: list[str]
    values: np.ndarray

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.values, self.samples, self.sites)


class Matrix:
    """One table. After a pass over `blocks`, `facts` holds what it says of each sample, as text."""

    def __init__(self, table: Table, options: Options, sites: Wanted, ids: set[str]) -> None:
        self.table, self.options, self.name = table, options, table.name
        self.layout = find_layout(table, options, sites or (), ids)
        self._ignored = set(map(plain, options.listed("not_cpgs")))
        self._counts: Counter[str] = Counter()
        self.facts = pd.DataFrame()
        self.signals = self._find_signals()
        self.scale = options.get("scale", "fraction")
        head = self._head()
        self.first_sites = list(head.columns[:3])
        if "scale" not in options and not self.signals:
            measured = [at for roles in self.layout.measured.values() for at in roles.values()]
            signs = any(row[at].endswith("%") for row in table.head for at in measured[:50])
            self.scale = find_scale(head, self.name, signs)
            check_one_scale(head, self.scale, self.name)

    def blocks(self, wanted: Wanted = None) -> Iterator[Block]:
        """Yield the wanted CpGs, or all of them, as fractions."""
        self._counts.clear()
        for block in self._raw_blocks(wanted):
            if not (self.layout.cpgs_in_rows or "scale" in self.options):
                check_one_scale(block.frame(), self.scale, self.name)
            yield block._replace(values=self._in_range(block))

    def notes(self) -> list[str]:
        """Say what was decided, and what the last pass changed."""
        way = "rows" if self.layout.cpgs_in_rows else "columns"
        scale = f"signals, as methylated / (both + {self._offset:g})" if self.signals else ""
        notes = [f"Read CpGs in {way}, and the values as {scale or WORDS[self.scale]}."]
        if self.layout.cpgs_in_rows and self.layout.other:
            unused = examples(self.table.header[at] for at in self.layout.other)
            notes.append(f"Left out columns that are not samples: {unused}.")
        if len(self.facts.columns):
            notes.append(f"Read as facts about the samples: {examples(self.facts.columns, 8)}.")
        return notes + [what.format(f"{n:,}") for what, n in self._counts.items() if n]

    @property
    def _offset(self) -> float:
        return self.options.number("signal_offset", 100, 10_000)

    def _find_signals(self) -> bool:
        measured = self.layout.measured
        signals = not any("beta" in roles for roles in measured.values())
        needed = {"methylated", "unmethylated"} if signals else {"beta"}
        if lacking := [name for name, roles in measured.items() if needed - set(roles)]:
            raise InputError(
                f"{self.name} lacks a {' or '.join(sorted(needed))} column of {examples(lacking)}."
            )
        if signals and "decimal" not in self.options:
            cells = [row[r["methylated"]] for row in self.table.head for r in measured.values()]
            marked = [cell for cell in cells if "," in cell or "." in cell]
            if marked and all(map(THOUSANDS.fullmatch, marked)):
                raise InputError(
                    f"In {self.name}, {marked[0]} could hold a decimal mark or a thousands mark. "
                    f"Name the decimal mark with {spelled('decimal', 'point|comma')}."
                )
        return signals

    def _head(self) -> pd.DataFrame:
        frames, count = [], 0
        for block in self._raw_blocks(None):
            if found := np.isfinite(block.values).sum():
                frames.append(block.frame())
            if (count := count + found) >= _DECIDING_VALUES:
                break
        if not frames:
            raise InputError(f"{self.name} holds no methylation values.")
        return pd.concat(frames, axis=1 if self.layout.cpgs_in_rows else 0)

    def _raw_blocks(self, wanted: Wanted) -> Iterator[Block]:
        return (self._site_rows if self.layout.cpgs_in_rows else self._sample_rows)(wanted)

    def _site_rows(self, wanted: Wanted) -> Iterator[Block]:
        layout, facts, at_label = self.layout, [], self.layout.label or 0
        samples, columns = list(layout.measured), self._columns(list(layout.measured))

        def unwanted(cell: str) -> bool:
            label = cell.strip('" ')
            return site_name(label) not in (wanted or ()) and bool(PROBE.fullmatch(label))

        for chunk in self.table.chunks(None if wanted is None else (at_label, unwanted)):
            rows, sites = [], []
            for at, label in enumerate(chunk.column(at_label)):
                if self._ignored or not PROBE.fullmatch(label):
                    cells = np.array(chunk.row(at), object)[next(iter(columns.values()))].tolist()
                    if at and label == self.table.header[at_label] and not mostly_numbers(cells):
                        raise InputError(
                            f"{self.name} has a second header ({examples(cells, 3)}). "
                            "Give each table as a file of its own."
                        )
                    if not label and any(cells):
                        self._counts["Left out {} rows that have no name."] += 1
                    if not is_site(label, cells, self._ignored, layout.foreign):
                        facts += [(label, cells)] if label else []
                        continue
                site = site_name(label)
                if wanted is None or site in wanted:
                    rows.append(at)
                    sites.append(site)
            if rows:
                yield Block(0, samples, sites, self._values(chunk, rows, columns).T)
        facts = [(label, cells) for label, cells in facts if not SUMMARY.fullmatch(plain(label))]
        self.facts = pd.DataFrame([c for _, c in facts], [n for n, _ in facts], samples, object).T

    def _sample_rows(self, wanted: Wanted) -> Iterator[Block]:
        layout, facts, first = self.layout, [], 0
        kept = [name for name in layout.measured if wanted is None or site_name(name) in wanted]
        sites, columns = [site_name(name) for name in kept], self._columns(kept)
        first_labels = [row[layout.label or 0] for row in self.table.head]
        for chunk in self.table.chunks():
            labels = chunk.column(layout.label or 0)
            if layout.label is None:
                labels = [f"row {first + at + 1}" for at in range(len(labels))]
            totals = summaries({*first_labels, *labels})
            rows = [at for at, label in enumerate(labels) if label not in totals]
            self._counts["Left out {} rows of totals or averages."] += len(labels) - len(rows)
            values = self._values(chunk, rows, columns) if kept else np.empty((len(rows), 0))
            if unnamed := [first + n + 1 for n, at in enumerate(rows) if not labels[at]]:
                raise InputError(
                    f"Data row {examples(unnamed)} of {self.name} has no sample id. "
                    "Give it one or, if it holds units or remarks, delete it."
                )
            other = {at: chunk.column(at) for at in layout.other}
            facts.append(pd.DataFrame(other, labels, dtype=object).iloc[rows])
            yield Block(first, list(facts[-1].index), sites, values)
            first += len(rows)
        self.facts = pd.concat(facts).rename(columns=self.table.header.__getitem__)

    def _columns(self, kept: list[str]) -> dict[str, np.ndarray]:
        """For each role, the column of each of `kept`; -1 where there is no detection P."""
        roles = ["methylated", "unmethylated", "p"] if self.signals else ["beta", "p"]
        measured = [self.layout.measured[name] for name in kept]
        return {role: np.array([one.get(role, -1) for one in measured], int) for role in roles}

    def _values(
        self, chunk: TextChunk | FrameChunk, rows: list[int], columns: dict[str, np.ndarray]
    ) -> np.ndarray:
        def numbers(at: np.ndarray) -> np.ndarray:
            try:
                decimal = self.options.get("decimal") if self.signals else None
                return chunk.numbers(np.array(rows, int), at, decimal)
            except NotANumber as error:
                row, column, cell = error.args
                raise InputError(
                    f"{self.name} has {cell[:40]!r}, which is not a number, in row "
                    f"{chunk.column(self.layout.label or 0)[row]}, column "
                    f"{self.table.header[column]}. Correct it, or leave the cell empty."
                ) from None

        if self.signals:
            on, off = (numbers(columns[role]).clip(0) for role in ("methylated", "unmethylated"))
            total = on + off
            values = on / np.where((total > 0) & (total < np.inf), total + self._offset, np.nan)
        else:
            values = numbers(columns["beta"])
        if (tested := columns["p"] >= 0).any():
            limit, failed = self.options.number("detection_p", 0.01, 1), np.zeros_like(values, bool)
            failed[:, tested] = numbers(columns["p"][tested]) > limit
            values[failed] = np.nan
            self._counts[f"Masked {{}} values with detection P above {limit:g}."] += failed.sum()
        return values

    def _in_range(self, block: Block) -> np.ndarray:
        values = to_fractions(block.values, "fraction" if self.signals else self.scale)
        if not (outside := (values < 0) | (values > 1)).any():
            return values
        far, action = np.abs(values - 0.5) > 0.5 + SLACK, self.options.get("out_of_range")
        if action == "refuse" or (action is None and far.any()):
            sample, site = np.argwhere(far if far.any() else outside)[0]
            shown = values[sample, site] * (100 if self.scale == "percent" else 1)
            raise InputError(
                f"{self.name} was read as {WORDS[self.scale]}, but sample {block.samples[sample]} "
                f"has {shown:g} at {block.sites[site]}. If the scale is another, give "
                f"{spelled('scale', 'fraction|percent|m-value')}; "
                f"to drop such values, {spelled('out_of_range', 'gap')}; "
                f"if the row or column holds no methylation, {spelled('not_cpgs')}."
            )
        done = "Turned {} values into gaps" if action == "gap" else "Clipped {} values"
        self._counts[f"{done} that lay outside the scale."] += outside.sum()
        return np.where(outside, np.nan, values) if action == "gap" else values.clip(0, 1)
