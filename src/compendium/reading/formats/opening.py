"""Opening a DataFrame or a file as a table. A file is known by its content, not by its name."""

from functools import partial
from pathlib import Path

import pandas as pd

from compendium.errors import InputError, examples
from compendium.reading.formats import series_matrix, text, unsupported
from compendium.reading.formats.anndata import HDF5, anndata_table
from compendium.reading.formats.delimited import TextTable
from compendium.reading.formats.frames import frame_table
from compendium.reading.formats.packed import ZIP, File, unpacked
from compendium.reading.formats.parquet import parquet_table
from compendium.reading.formats.r_objects import RDATA, RDS, r_table
from compendium.reading.formats.table import Table, Wanted
from compendium.reading.formats.workbook import workbook_table
from compendium.reading.notes import Kind, Note
from compendium.reading.options import Options, spelled


def open_table(
    source: object, options: Options, sites: Wanted = None, sheet: bool = False
) -> Table:
    """Open a matrix, of which only `sites` will be asked, or a sample `sheet`."""
    if isinstance(source, pd.DataFrame):
        return frame_table("the table", source, sites)
    if not isinstance(source, str | Path):
        raise InputError(f"Give a path or a DataFrame, not {type(source).__name__}.")
    # The sheet's file has options of its own, and a message must name those.
    options, prefix = (options.for_sheet(), "samples_") if sheet else (options, "")
    file = unpacked(Path(source).expanduser(), options.part, f"{prefix}part")
    start = file.start(unsupported.SIGNATURE_BYTES)
    if start.startswith(b"PAR1"):
        return parquet_table(file, sites)
    if start.startswith(ZIP):
        return workbook_table(file, options.worksheet, f"{prefix}worksheet", ragged=sheet)
    if start.startswith(RDS + RDATA):
        return r_table(file, options.part, f"{prefix}part", sites, sheet)
    if start.startswith(HDF5):
        return anndata_table(file, options.part, f"{prefix}part", sites, sheet)
    unsupported.refuse_other_formats(start, file.name)
    return _text_table(file, options.encoding, f"{prefix}encoding", sheet)


def _text_table(file: File, given_encoding: str | None, option: str, sheet: bool) -> Table:
    encoding = given_encoding or text.find_encoding(file, option, sheet)
    open_text = partial(text.open_text, file, encoding)
    preamble: list[str] = []
    with open_text() as stream:
        first = next((line for line in text.lines(stream, file.name) if line.strip()), "")
    if series_matrix.is_series_matrix(first):
        with open_text() as stream:
            preamble = series_matrix.header_lines(text.lines(stream, file.name), file.name)
        if sheet:
            return frame_table(file.name, series_matrix.header_sheet(preamble, file.name), None)
        if not series_matrix.has_table(preamble):
            files = examples(series_matrix.supplementary_files(preamble), 30)
            raise InputError(
                f"{file.name} holds no values. They are in the series' files: {files}. "
                "Give one of those, and this file with --samples."
            )
    notes = []
    if not given_encoding and not encoding.startswith("utf"):
        said = f"Read {file.name} as {encoding}. If its letters look wrong, give {spelled(option)}."
        notes.append(Note(Kind.READ_AS, said))
    return TextTable(file.name, open_text, ragged=sheet, preamble=preamble, notes=notes)
