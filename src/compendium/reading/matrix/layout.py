"""Deciding, from a table's first rows, what each of its columns holds."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from compendium.errors import InputError, examples
from compendium.reading import names
from compendium.reading.formats.cells import NUMBER, filled, mostly_numbers
from compendium.reading.formats.table import LEADING_SITES, Table
from compendium.reading.formats.unsupported import refuse_sequencing_calls
from compendium.reading.matrix.labels import ANNOTATION, PLACEHOLDER, SiteNames, statistics
from compendium.reading.matrix.orientation import is_counter, orient
from compendium.reading.matrix.roles import Columns, Measured, group_columns
from compendium.reading.names import plain
from compendium.reading.options import Options
from compendium.reading.probe_ids import PROBE

# What the one column of a one-sample file is called when it does not name the sample.
_NO_SAMPLE = re.compile(r"|(avg |average )?(beta|m)? ?(values?)?|methylation( level)?|x|v[12]|0")
_FILE_ENDING = re.compile(r"(_processed|(\.methylation_array\.sesame)?\.level3betas|-tbl-1)$")


@dataclass(frozen=True)
class Layout:
    """Where things are in a table.

    `label` is the column of ids, which samples in rows may lack. `other` lists the columns that
    hold neither ids nor what was `measured`.
    """

    cpgs_in_rows: bool
    label: int | None
    measured: Measured
    other: list[int]
    site_names: SiteNames


def find_layout(
    table: Table, options: Options, sites: Collection[str], ids: Collection[str]
) -> Layout:
    """Lay out a table. The `sites` wanted and the `ids` in a sheet help to orient it."""
    header, columns = table.header, list(zip(*table.head, strict=True))
    if not columns or len(header) < 2:
        raise InputError(f"{table.name} has only one column, so it holds no methylation values.")
    refuse_sequencing_calls(table)
    cpgs_in_rows, label = orient(table, columns, options, sites, ids)
    rest = [
        at
        for at, (name, cells) in enumerate(zip(header, columns, strict=True))
        if at != label
        and (name or any(cells))
        and not _is_row_number(name, cells, at > (label or 0))
    ]
    site_names = SiteNames({plain(name) for name in options.not_cpgs})
    if cpgs_in_rows:
        measured, site_names = _samples(table, columns, label, rest, site_names)
    else:
        measured, site_names = _sites(table, columns, rest, site_names)
    if not measured.names:
        raise InputError(
            f"{table.name} has no column of methylation values, only "
            f"{examples(filter(None, header), 8)}. "
            "If it is the sample sheet, give it with --samples."
        )
    other = sorted(set(rest) - set(measured.used().tolist()))
    return Layout(cpgs_in_rows, label, measured, other, site_names)


def _is_row_number(name: str, cells: Sequence[str], after_ids: bool) -> bool:
    """After the ids, R's V1 is a sample like V2, even if it holds whole percentages."""
    return is_counter(name, cells) and not (after_ids and name in ("V1", "X"))


def _samples(
    table: Table, columns: Columns, label: int | None, rest: list[int], site_names: SiteNames
) -> tuple[Measured, SiteNames]:
    """Find the samples of a table with CpGs in rows."""
    if label is None or all(NUMBER.fullmatch(cell) for cell in columns[label] if cell):
        raise InputError(f"No column of {table.name} names the CpGs. Save it with row names.")
    site_names = site_names.among(
        [row[label] for row in table.head if site_names.is_site(row[label], row)]
    )
    rows = [row for row in table.head if site_names.is_site(row[label], row)] or table.head
    columns = list(zip(*rows, strict=True))
    kept = [at for at in rest if plain(table.header[at]) not in site_names.ignored]
    kept = [at for at in kept if not ANNOTATION.fullmatch(plain(table.header[at]))]
    _refuse_long_table(table, columns, label, kept)
    kept = _with_values(table, columns, kept)
    measured = group_columns(table, columns, kept, "sample ids")
    added = statistics(measured.names)
    measured = measured.select([at for at, name in enumerate(measured.names) if name not in added])
    if len(measured.names) == 1 and _NO_SAMPLE.fullmatch(plain(measured.names[0])):
        measured = replace(measured, names=[_FILE_ENDING.sub("", names.file_stem(table.name))])
    return measured, site_names


def _refuse_long_table(table: Table, columns: Columns, label: int, kept: list[int]) -> None:
    labels = columns[label]
    sites_repeat = 2 * len(set(labels)) <= len(labels)
    has_one_value = {"beta", "value", "methylation"} & set(map(plain, table.header))
    for at in kept:
        name, cells = table.header[at], columns[at]
        if mostly_numbers(cells):
            continue
        one_sample_first = has_one_value and len(set(cells)) == 1 < len(cells)
        if names.SAMPLE_ID.fullmatch(plain(name)) or sites_repeat or one_sample_first:
            raise InputError(
                f"{table.name} is a long table, with CpGs in one column and samples in another "
                f"({name}). Pivot it, so that each sample has a column of its own."
            )


def _with_values(table: Table, columns: Columns, kept: list[int]) -> list[int]:
    """Keep the columns that hold values, and the empty ones that are named like the samples."""
    header = table.header
    numeric = {at for at in kept if mostly_numbers(columns[at])}
    empty = {at for at in numeric if not filled(columns[at][:5]) and not filled(columns[at])}
    samples = [header[at] for at in numeric - empty]
    numbered = all(re.search(r"\d", name) for name in samples)
    placeholders = any(PLACEHOLDER.fullmatch(plain(name)) for name in samples)
    with_values = []
    for at in kept:
        name, has_number = header[at], bool(re.search(r"\d", header[at]))
        if at in empty:
            unnamed = name.startswith("...") or PLACEHOLDER.fullmatch(plain(name))
            keep = (has_number or not numbered) and (placeholders or not unnamed)
        else:
            # A sample whose first cells are all words is a mistake to report, not an annotation.
            keep = at in numeric or name[-1:].isdigit()
        if keep and (not name or name.startswith("Unnamed: ")):
            raise InputError(f"Column {at + 1} of {table.name} holds values but has no name.")
        if keep:
            with_values.append(at)
    return with_values


def _sites(
    table: Table, columns: Columns, rest: list[int], site_names: SiteNames
) -> tuple[Measured, SiteNames]:
    """Find the CpGs of a table with samples in rows."""
    header = table.header
    kept = [at for at in rest if site_names.is_site(header[at], columns[at])]
    site_names = site_names.among([header[at] for at in kept[:LEADING_SITES]])
    own = {at for at in kept if not PROBE.fullmatch(header[at])}
    foreign = {at for at in own if site_names.by_name(header[at]) is False}
    kept = [at for at in kept if at not in foreign]
    # Among a panel's decimals, whole numbers under a name without digits are a code or a count.
    whole = {at for at in own - foreign if all(cell.isdigit() for cell in columns[at] if cell)}
    if 2 * len(whole) <= len(kept):
        kept = [at for at in kept if at not in whole or re.search(r"\d", header[at])]
    return group_columns(table, columns, kept, "CpG names"), site_names
