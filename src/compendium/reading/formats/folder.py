"""A folder with a table for each sample."""

import re
from collections.abc import Collection
from pathlib import Path

from compendium.errors import InputError, examples
from compendium.reading.formats.opening import open_table
from compendium.reading.formats.table import Table
from compendium.reading.names import file_stem
from compendium.reading.notes import Kind, Note
from compendium.reading.options import Options
from compendium.reading.probe_ids import PROBE

MAX_FILES = 20_000
_PROSE = re.compile(r"(readme|licen[cs]e|notes?|log|md5(sums?)?)\.", re.IGNORECASE)


def folder_tables(
    folder: Path, options: Options, sheets: Collection[Path]
) -> tuple[list[Table], list[Note]]:
    """Open the tables of probes in a folder, at any depth. `sheets` are files to pass over."""
    tables, others = [], []
    for path in _visible_files(folder):
        if path.resolve() in sheets:
            continue
        if _may_be_table(path) and _has_probes(table := open_table(path, options)):
            tables.append(table)
        else:
            others.append(path.name)
    if not tables:
        raise InputError(
            f"{folder} is a folder without IDAT files or tables of probes such as cg16867657. "
            f"It holds: {examples(others) or 'nothing'}."
        )
    said = f"Left out files that are not tables of probes: {examples(others)}."
    return tables, [Note(Kind.LEFT_OUT, said)] if others else []


def _visible_files(folder: Path) -> list[Path]:
    files = []
    for count, path in enumerate(folder.rglob("*")):
        if count > MAX_FILES:
            raise InputError(f"{folder} holds over {MAX_FILES:,} files. Name a smaller folder.")
        hidden = any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
        if path.is_file() and not hidden:
            files.append(path)
    return sorted(files)


def _may_be_table(path: Path) -> bool:
    """Whether a file is named like a table, so that it is an error if it cannot be opened."""
    return file_stem(path.name) != path.name and not _PROSE.match(path.name)


def _has_probes(table: Table) -> bool:
    cells = [*table.header, *(cell for row in table.head[:50] for cell in row[:30])]
    return any(map(PROBE.fullmatch, cells))
