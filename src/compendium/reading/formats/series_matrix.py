"""The header of a GEO series matrix: one line per field, one cell per sample."""

import csv
import re
from collections.abc import Iterable
from itertools import islice

import pandas as pd

from compendium.errors import InputError
from compendium.reading.names import tidy

TABLE_BEGIN, TABLE_END = "!series_matrix_table_begin", "!series_matrix_table_end"
# Fields that may say who a sample is, as opposed to how it was processed.
_FIELDS = {
    "title": "title",
    "source_name_ch1": "source",
    "description": "description",
    "platform_id": "platform",
}


def header_lines(lines: Iterable[str], name: str) -> list[str]:
    """Take lines up to the table's opening marker, and none beyond."""
    header = []
    for line in islice(lines, 100_000):
        header.append(line)
        if line.startswith(TABLE_BEGIN):
            return header
    raise InputError(f"{name} is cut off, or is no series matrix: it lacks {TABLE_BEGIN}.")


def field(header: list[str], name: str) -> list[list[str]]:
    """Return the cells of each line of one field, such as ``Sample_title``."""
    # A line that does not start with ! is the rest of a cell that held a carriage return.
    lines = re.sub(r"[\r\n]+(?![\r\n!])", " ", "".join(header)).split("\n")
    found = (line for line in lines if line.lower().startswith(f"!{name.lower()}\t"))
    return [[tidy(cell) for cell in next(csv.reader([line], delimiter="\t"))[1:]] for line in found]


def has_table(header: list[str]) -> bool:
    """Whether the values follow the header, as opposed to lying in supplementary files."""
    counts = field(header, "Sample_data_row_count")
    return not counts or any(count != "0" for count in counts[0])


def supplementary_files(header: list[str]) -> list[str]:
    """List the names of the series' supplementary files."""
    return [cells[0].rpartition("/")[2] for cells in field(header, "Series_supplementary_file")]


def header_sheet(header: list[str], name: str) -> pd.DataFrame:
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
                _add(sample, column, cell)
    for cells in field(header, "Sample_supplementary_file")[:1]:
        for sample, cell in zip(samples, cells, strict=False):
            if array := re.search(r"\d{10,12}_R\d\dC\d\d", cell):
                sample["sentrix"] = array[0]
    return pd.DataFrame(samples, pd.Index(accessions[0], name="sample")).fillna("")


def _add(sample: dict[str, str], key: str, value: str) -> None:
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
