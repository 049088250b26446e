"""Which way round a table is, and which of its columns holds the ids."""

import re
from collections.abc import Collection, Sequence

from compendium.errors import InputError, examples
from compendium.reading import names
from compendium.reading.formats.cells import mostly_numbers
from compendium.reading.formats.table import Table
from compendium.reading.matrix.labels import COVARIATE, PANEL_SITE, SiteNames
from compendium.reading.matrix.roles import Columns
from compendium.reading.names import plain
from compendium.reading.options import Options, spelled
from compendium.reading.probe_ids import PROBE


def orient(
    table: Table, columns: Columns, options: Options, sites: Collection[str], ids: Collection[str]
) -> tuple[bool, int | None]:
    """Say whether the CpGs are the rows, and give the column of ids, which samples may lack.

    The `sites` wanted and the `ids` in a sheet help with a panel that has its own names.
    """
    header = table.header
    probes = next((at for at in _edges(header) if any(map(PROBE.fullmatch, columns[at]))), None)
    if probes is not None and PROBE.fullmatch(header[probes]):
        raise InputError(
            f"{table.name} starts with the values of {header[probes]}. "
            "Add a header that names the samples."
        )
    way = options.cpgs_in
    if way is None and any(map(PROBE.fullmatch, header)):
        way = "columns"
    if probes is not None and way != "columns":
        return True, probes
    label = _id_column(header, columns, options)
    if way is None:
        return _has_cpgs_in_rows(table, label, sites, ids), label
    return way == "rows", label


def is_counter(name: str, cells: Sequence[str]) -> bool:
    """Recognise the row numbers that R and pandas write."""
    if not all(cell.isdigit() for cell in cells):
        return False
    return bool(names.UNNAMED.fullmatch(plain(name))) and not name.isdigit()


def _edges(header: list[str]) -> list[int]:
    """Ids stand near the start of a row, or at its end."""
    return [*range(min(len(header), 30)), *range(max(30, len(header) - 30), len(header))]


def _id_column(header: list[str], columns: Columns, options: Options) -> int | None:
    if options.id_column and (named := names.named_column(options.id_column, header)):
        return header.index(named)
    real = [at for at in _edges(header) if any(columns[at])]
    real = [at for at in real if not is_counter(header[at], columns[at])]
    unique = [at for at in real if len(set(columns[at])) == len(columns[at])]
    if real and not header[real[0]]:
        return real[0]
    for pattern in (names.SAMPLE_ID, names.SITE_ID, names.PERSON_ID):
        if found := [at for at in real if pattern.fullmatch(plain(header[at]))]:
            return next((at for at in found if at in unique), found[0])
    words = [at for at in real if not mostly_numbers(columns[at])]
    words = [at for at in words if not COVARIATE.fullmatch(plain(header[at]))]
    if found := [at for at in words if at in unique or at == 0]:
        return found[0]
    # Whole numbers under a word such as Tube are ids; under a gene's symbol, percentages.
    numbered = all(map(str.isdigit, columns[0])) and not re.search(r"\d|[A-Z]{2}", header[0])
    if is_counter(header[0], columns[0]) or (numbered and SiteNames().by_name(header[0]) is None):
        return 0
    return 0 if 0 in unique and not mostly_numbers(columns[0]) else None


def _has_cpgs_in_rows(
    table: Table, label: int | None, sites: Collection[str], ids: Collection[str]
) -> bool:
    """Go by the strongest kind of evidence there is, unless that points both ways."""

    def names_sites(side: Sequence[str]) -> bool:
        return any(
            name in sites or PANEL_SITE.fullmatch(name) or names.AGE.fullmatch(plain(name))
            for name in side
        )

    def names_samples(side: Sequence[str]) -> bool:
        return any((name in ids and not name.isdigit()) or name.startswith("GSM") for name in side)

    labels = [] if label is None else [row[label] for row in table.head]
    across = [name for at, name in enumerate(table.header) if at != label]
    corner = [plain(name) for name in (*table.header[:3], table.header[label or 0])]
    for in_rows, in_columns in [
        (names_sites(labels), names_sites(across)),
        (names_samples(across), names_samples(labels)),
        [any(map(kind.fullmatch, corner)) for kind in (names.SITE_ID, names.SAMPLE_ID)],
    ]:
        if in_rows != in_columns:
            return in_rows
    down = examples(labels, 3) or "which were saved without their names"
    raise InputError(
        f"In {table.name} the CpGs could be the rows ({down}) or the columns "
        f"({examples(across, 3)}). Say which with {spelled('cpgs_in', 'rows|columns')}."
    )
