"""A sample sheet as text, before any of its cells is given a meaning."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from compendium.errors import InputError, examples
from compendium.reading.formats.cells import filled
from compendium.reading.formats.opening import open_table
from compendium.reading.formats.series_matrix import add_fact
from compendium.reading.names import plain
from compendium.reading.notes import Note
from compendium.reading.options import Options

MAX_SHEET_CELLS = 20_000_000
_CHARACTERISTICS = re.compile(r"(sample )?characteristics( ch1)?( \d+)?")
# GEOparse puts each key in the name of a column, after the number of its line.
_BEFORE_KEY = re.compile(r"^characteristics_ch1\.\d+\.(?=.)")


class Sheet(NamedTuple):
    """A sheet's cells, what to call it in a message, and notes on its file."""

    text: pd.DataFrame
    name: str
    notes: Sequence[Note]


def read_sheet(source: object, options: Options) -> Sheet:
    """Read a file or a DataFrame with a row for each sample."""
    table = open_table(source, options, sheet=True)
    rows: list[tuple[str, ...]] = []
    for chunk in table.chunks():
        rows += zip(*map(chunk.column, range(len(table.header))), strict=True)
        if len(rows) * len(table.header) > MAX_SHEET_CELLS:
            raise InputError(f"The sheet {table.name} has over {MAX_SHEET_CELLS:,} cells.")
    _refuse_second_header(rows, table.header, table.name)
    text = pd.DataFrame(rows, columns=table.header, dtype=object)
    return Sheet(with_characteristics(text), table.name, table.notes)


def _refuse_second_header(rows: list[tuple[str, ...]], header: list[str], name: str) -> None:
    """Refuse sheets that were pasted one under another, unless their columns line up."""
    named = set(header) - {""}
    for row in rows:
        is_header = len(named.intersection(row)) > max(1, len(named) / 2)
        moved = (cell for cell, own in zip(row, header, strict=True) if cell != own)
        if is_header and named.intersection(moved):
            raise InputError(
                f"{name} has a second header, with its columns in another order "
                f"({examples(filled(row))}). Put all rows under one header."
            )


def _with_one_column_per_key(text: pd.DataFrame) -> pd.DataFrame:
    """Name GEOparse's columns by their keys. A key that lay on several lines has one for each."""
    keyed: dict[str, pd.Series] = {}
    for column, cells in text.items():
        if (key := _BEFORE_KEY.sub("", str(column))) != column and key not in text:
            keyed[key] = keyed[key].where(keyed[key] != "", cells) if key in keyed else cells
    return pd.concat([text, pd.DataFrame(keyed)], axis=1) if keyed else text


def with_characteristics(text: pd.DataFrame) -> pd.DataFrame:
    """Add a column for each key in GEO's cells of ``key: value``, as in GEOquery's tables."""
    text = _with_one_column_per_key(text)
    marked = [bool(_CHARACTERISTICS.fullmatch(plain(column))) for column in text]
    if not any(marked):
        return text
    samples: list[dict[str, str]] = [{} for _ in range(len(text))]
    for sample, cells in zip(samples, text.loc[:, marked].to_numpy(), strict=True):
        for cell in filled(cells):
            add_fact(sample, "", cell)
    keyed = pd.DataFrame(samples, text.index, dtype=object).fillna("")
    # GEOquery may have made such a column already, as "age:ch1".
    present = {plain(column).removesuffix(" ch1") for column in text}
    return pd.concat([text, keyed[[key for key in keyed if plain(key) not in present]]], axis=1)
