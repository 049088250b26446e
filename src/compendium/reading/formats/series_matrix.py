"""The header of a GEO series matrix: one line per field, one cell per sample."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice

import pandas as pd

from compendium.errors import InputError
from compendium.reading.names import ARRAY, tidy

TABLE_BEGIN, TABLE_END = "!series_matrix_table_begin", "!series_matrix_table_end"
# Fields that may say who a sample is, as opposed to how it was processed.
_FIELDS = {
    "title": "title",
    "source_name_ch1": "source",
    "description": "description",
    "platform_id": "platform",
}


def is_series_matrix(first_line: str) -> bool:
    """Whether a file that starts with this line is a series matrix."""
    return first_line.lower().startswith(("!series", "!sample"))


def header_lines(lines: Iterable[str], name: str) -> list[str]:
    """Take lines up to the table's opening marker, and none beyond."""
    header = []
    for line in islice(lines, 100_000):
        header.append(line)
        if line.startswith(TABLE_BEGIN):
            return header
    raise InputError(f"{name} is cut off, or is no series matrix: it lacks {TABLE_BEGIN}.")


def field(header: Sequence[str], name: str) -> list[list[str]]:
    """Return the cells of each line of one field, such as ``Sample_title``."""
    # A line that does not start with ! is the rest of a cell that held a carriage return.
    lines = re.sub(r"[\r\n]+(?![\r\n!])", " ", "".join(header)).split("\n")
    found = (line for line in lines if line.lower().startswith(f"!{name.lower()}\t"))
    return [[_unquoted(cell) for cell in line.split("\t")[1:]] for line in found]


def _unquoted(cell: str) -> str:
    """Take off GEO's quotes. It escapes none inside, so a CSV parser would run cells together."""
    cell = tidy(cell)
    return tidy(cell[1:-1]) if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell


def has_table(header: Sequence[str]) -> bool:
    """Whether the values follow the header, as opposed to lying in supplementary files."""
    counts = field(header, "Sample_data_row_count")
    return not counts or any(count != "0" for count in counts[0])


def supplementary_files(header: Sequence[str]) -> list[str]:
    """List the names of the series' supplementary files."""
    return [cells[0].rpartition("/")[2] for cells in field(header, "Series_supplementary_file")]


def header_sheet(header: Sequence[str], name: str) -> pd.DataFrame:
    """Make a sheet of text, by accession. A key that repeats becomes ``key 2``, ``key 3``..."""
    if not (accessions := field(header, "Sample_geo_accession")):
        raise InputError(f"The header of {name} lacks the line !Sample_geo_accession.")
    samples: list[dict[str, str]] = [{} for _ in accessions[0]]
    for source, column in [("characteristics_ch1", ""), *_FIELDS.items()]:
        for cells in field(header, f"Sample_{source}"):
            if len(cells) > len(samples) and any(cells[len(samples) :]):
                raise InputError(
                    f"A line !Sample_{source} of {name} has {len(cells)} cells for "
                    f"{len(samples)} samples."
                )
            # A sample that lacks a key has its later cells moved up, so lines mean nothing.
            for sample, cell in zip(samples, cells, strict=False):
                add_fact(sample, column, cell)
    for cells in field(header, "Sample_supplementary_file")[:1]:
        for sample, cell in zip(samples, cells, strict=False):
            if array := ARRAY.search(cell):
                sample["sentrix"] = array[0]
    return pd.DataFrame(samples, pd.Index(accessions[0], name="sample")).fillna("")


def add_fact(sample: dict[str, str], key: str, value: str) -> None:
    """Record a fact about a sample. Without a key, the value is of the form ``key: value``."""
    if not value:
        return
    if not key:
        pair = re.split(": " if ": " in value else ":", value, maxsplit=1)
        key, value = pair if len(pair) == 2 else ("characteristic", value)
    key, value, count = key.strip().lower(), value.strip(), 1
    numbered = key
    while numbered in sample:
        if sample[numbered] == value:
            return
        numbered = f"{key} {(count := count + 1)}"
    sample[numbered] = value
