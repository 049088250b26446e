"""A worksheet of an xlsx workbook, as a table of text."""

import csv
import io
import re
import zipfile
from functools import partial
from typing import Any

from compendium.errors import InputError, check_choice, examples
from compendium.reading.formats.cells import as_text
from compendium.reading.formats.delimited import TextTable
from compendium.reading.formats.packed import File
from compendium.reading.notes import Kind, Note
from compendium.reading.options import spelled

MAX_WORKBOOK = 1_000_000_000
_RECALCULATE = "Open the workbook in Excel or LibreOffice and save it, which stores the values."

Rows = list[list[str]]


def workbook_table(file: File, worksheet: str | None, option: str, ragged: bool) -> TextTable:
    """Open the `worksheet`, which `option` sets, or else the only one that holds a table."""
    import openpyxl

    content = io.BytesIO(file.content())
    load = partial(openpyxl.load_workbook, content, read_only=True)
    try:
        has_formulas = _has_formulas(content, file.name)
        book = load(data_only=True)
        title = _choose_worksheet(book, file.name, worksheet, option)
        rows = _rows(book[title])
        unsolved = _unsolved(book[title], load(data_only=False)[title]) if has_formulas else {}
    except (zipfile.BadZipFile, KeyError, OSError, SyntaxError):
        raise InputError(
            f"{file.name} is no readable xlsx workbook. Save it as xlsx or CSV."
        ) from None
    notes = []
    if unsolved:
        said = (
            f"{file.name} has {len(unsolved):,} formulas with no stored value "
            f"({examples(unsolved)})"
        )
        for row, column in unsolved.values():
            rows[row][column] = ""
        if len(unsolved) > sum(bool(cell) for row in rows for cell in row):
            raise InputError(f"{said}. {_RECALCULATE}")
        notes.append(Note(Kind.UNKNOWN, f"{said}, which are read as gaps. {_RECALCULATE}"))
    text = partial(io.StringIO, _tab_separated(rows))
    return TextTable(file.name, text, ragged=ragged, separator="\t", notes=notes)


def _has_formulas(content: io.BytesIO, name: str) -> bool:
    with zipfile.ZipFile(content) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_WORKBOOK:
            raise InputError(f"{name} unpacks to over {MAX_WORKBOOK:,} bytes. Use CSV.")
        sheets = [member for member in archive.namelist() if "worksheets/" in member]
        return any(re.search(rb"</(\w+:)?f>", archive.read(sheet)) for sheet in sheets)


def _choose_worksheet(book: Any, name: str, worksheet: str | None, option: str) -> str:
    if worksheet is not None:
        check_choice("worksheet", worksheet, book.sheetnames)
        return worksheet
    tables = [
        sheet.title
        for sheet in book.worksheets
        if sheet.sheet_state == "visible" and _holds_table(sheet)
    ]
    if len(tables) > 1:
        raise InputError(
            f"{name} has tables on {len(tables)} worksheets: {examples(tables, 10)}. "
            f"Choose with {spelled(option)}."
        )
    return str((tables or book.sheetnames)[0])


def _holds_table(sheet: Any) -> bool:
    corner = sheet.iter_rows(max_row=50, max_col=50, values_only=True)
    return any(sum(cell is not None for cell in row) > 1 for row in corner)


def _rows(sheet: Any) -> Rows:
    # Some programs record a wrong size, which would cut the table short.
    sheet.reset_dimensions()
    return [[as_text(cell) for cell in row] for row in sheet.values]


def _unsolved(values: Any, formulas: Any) -> dict[str, tuple[int, int]]:
    """Find the formulas that no spreadsheet has calculated, and give their rows and columns."""
    formulas.reset_dimensions()
    stored = {
        formula.coordinate: (formula, value)
        for rows in zip(formulas.iter_rows(), values.iter_rows(), strict=True)
        for formula, value in zip(*rows, strict=True)
        if formula.data_type == "f"
    }
    # Some programs store nothing, and others 0 throughout. Empty text is a true result.
    all_zero = len(stored) > 1 and all(value.value == 0 for _, value in stored.values())
    placeholders = all_zero and bool(formulas.parent.calculation.fullCalcOnLoad)
    return {
        place: (formula.row - 1, formula.column - 1)
        for place, (formula, value) in stored.items()
        if placeholders or (value.value is None and value.data_type == "n")
    }


def _tab_separated(rows: Rows) -> str:
    width, text = max(map(len, rows), default=0), io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerows(row + [""] * (width - len(row)) for row in rows)
    return text.getvalue()
