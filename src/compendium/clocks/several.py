"""Several clocks on one reading of a cohort."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from compendium.clocks.about import describe_clock
from compendium.clocks.cautions import Caution, cautions, shared_gaps
from compendium.clocks.predict import LAST_COLUMNS, no_interval, predict_cohort
from compendium.cohorts.cohort import Cohort
from compendium.models.base import Clock
from compendium.models.intervals import check_level
from compendium.models.remarks import Concern, remarks_of, without_remark

_NOT_PARTS = {"age", "delta_age", "misfit", "variation_score", *LAST_COLUMNS}


@dataclass(frozen=True, eq=False)
class Predictions:
    """What `predict_clocks` found.

    Attributes
    ----------
    clocks : dict
        The clocks that were asked for, by name.
    cohort : Cohort
    tables : dict of DataFrame
        The table of `predict_cohort`, for each clock that gave some sample a result.
    skipped : dict of str
        Why each other clock gave none.
    cautions : list of Caution
        What holds for the cohort as a whole.
    """

    clocks: Mapping[str, Clock]
    cohort: Cohort
    tables: dict[str, pd.DataFrame]
    skipped: dict[str, str]
    cautions: list[Caution]

    @property
    def values(self) -> pd.DataFrame:
        """Samples × clocks: each one's age, pace or score."""
        columns = {
            name: table[self.clocks[name].value_column] for name, table in self.tables.items()
        }
        return pd.DataFrame(columns, self.cohort.samples.index).rename_axis("sample")

    def wide(self) -> pd.DataFrame:
        """Return a row per sample, with a column per clock, its interval or parts, and a note."""
        with_interval = sum(self.clocks[name].has_interval for name in self.tables)
        columns = {}
        for name, table in self.tables.items():
            for column in table.columns.difference(list(_NOT_PARTS), sort=False):
                if column == self.clocks[name].value_column:
                    columns[name] = table[column]
                elif column.startswith("p_older_than") and with_interval == 1:
                    columns[column] = table[column]
                else:
                    columns[f"{name}_{column.removeprefix('age_')}"] = table[column]
        wide = pd.DataFrame(columns, self.cohort.samples.index).rename_axis("sample")
        return wide.assign(note=self._notes())

    def table(self) -> pd.DataFrame:
        """Return what ``compendium predict`` writes: one clock's own table, or else `wide`."""
        if len(self.clocks) > 1:
            return self.wide()
        [(name, table)] = self.tables.items()
        of_file = shared_gaps(self.clocks[name], self.cohort)
        if of_file is None or of_file.concern is not Concern.SMALL_GAPS:
            return table
        # A trifle on every row would hide the notes that matter, and a caution has it.
        return table.assign(note=[without_remark(note, of_file) for note in table["note"]])

    def _notes(self) -> list[str]:
        """Join each sample's notes, saying once what several clocks say alike."""
        said: list[dict[str, list[str]]] = [defaultdict(list) for _ in range(len(self.cohort))]
        for name in self.tables:
            for clocks_by_text, texts in zip(said, self._own_remarks(name), strict=True):
                for text in texts:
                    clocks_by_text[text].append(name)
        return [
            "; ".join(f"{', '.join(names)}: {text}" for text, names in row.items()) for row in said
        ]

    def _own_remarks(self, name: str) -> Iterator[list[str]]:
        """Yield each sample's remarks by one clock, but for those that would be on every row."""
        clock, table = self.clocks[name], self.tables[name]
        of_file = shared_gaps(clock, self.cohort)
        left_out = {Concern.SMALL_GAPS}
        if not describe_clock(clock).suits_blood:
            left_out.add(Concern.SCOPE)
        for note in table["note"]:
            remarks = [remark for remark in remarks_of(note) if remark != of_file]
            yield [remark.text for remark in remarks if remark.concern not in left_out]


def needs(clocks: Mapping[str, Clock]) -> dict[str, Any]:
    """Give the arguments with which `read_cohort` keeps just what these clocks need."""
    sites = dict.fromkeys(site for clock in clocks.values() for site in clock.sites_.tolist())
    whole = any("whole array" in clock.inputs for clock in clocks.values())
    return {"sites": list(sites), "whole_array_stats": whole}


def predict_clocks(
    clocks: Mapping[str, Clock],
    cohort: Cohort,
    *,
    level: float | None = None,
    older_than: float | Sequence[float] | None = None,
) -> Predictions:
    """Apply several clocks. One that cannot run gives its reason, and the others go on.

    `level` and `older_than` are as in `predict_cohort`, and apply to the clocks with an interval.

    Examples
    --------
    >>> clocks = load_clocks("blood,horvath,dunedinpace")
    >>> cohort = read_cohort("betas.csv", "sheet.csv", **needs(clocks))
    >>> predict_clocks(clocks, cohort).wide()
    """
    check_interval(clocks, level, older_than)
    tables, skipped = {}, {}
    for name, clock in clocks.items():
        if clock.has_interval:
            table = predict_cohort(clock, cohort, level=level, older_than=older_than)
        else:
            table = predict_cohort(clock, cohort)
        # A pacemaker may give states and no ages.
        if table.get("state", table[clock.value_column]).notna().any():
            tables[name] = table
        else:
            skipped[name] = _reason(table)
    return Predictions(clocks, cohort, tables, skipped, cautions(clocks, cohort, tables))


def check_interval(
    clocks: Mapping[str, Clock], level: float | None, older_than: float | Sequence[float] | None
) -> None:
    """Refuse a level or a probability that none of the clocks can give."""
    asked = level is not None or older_than is not None
    if asked and not any(clock.has_interval for clock in clocks.values()):
        raise no_interval(list(clocks))
    if level is not None:
        check_level(level)


def _reason(table: pd.DataFrame) -> str:
    """Say why the sample that came closest has no result."""
    note = table["note"].iloc[table["sites_used"].argmax()]
    return next(remark.reason for remark in remarks_of(note) if remark.concern is not Concern.SCOPE)
