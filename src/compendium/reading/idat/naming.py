"""What to call each pair of files, and Illumina's sample sheet, which knows them by barcode."""

import re
import tempfile
from pathlib import Path

import pandas as pd

from compendium.errors import InputError, examples
from compendium.reading.idat.finding import Entry, Pair
from compendium.reading.names import plain
from compendium.reading.options import Options
from compendium.reading.sheet.text import read_sheet

_ACCESSION = re.compile(r"GSM\d+")
# A slide's number, and the position on it: R01C01, or a letter on 27K.
_BARCODE = re.compile(r"\d{9,13}_(R\d\dC\d\d|[A-L](?![A-Za-z0-9]))")
# As Illumina's software writes them, and as minfi renames them.
_SLIDE_AND_POSITION = (
    ("sentrix id", "sentrix position"),
    ("sentrixbarcode a", "sentrixposition a"),
    ("slide", "array"),
)
_SHEET_WORDS = re.compile(rb"(?i)sentrix[ _]?position|basename")
_SHEET_NAME = re.compile(r"(?i)sheet|targets")
_MAX_SHEET_BYTES = 20_000_000


def with_barcodes(sheet: pd.DataFrame) -> pd.DataFrame:
    """Add the column ``barcode`` to a sheet of text that gives slides and positions."""
    barcodes = _barcodes(sheet)
    return sheet if barcodes is None or "barcode" in sheet else sheet.assign(barcode=barcodes)


def name_samples(
    pairs: list[Pair], files: list[Entry], given: pd.DataFrame | None
) -> tuple[pd.DataFrame, list[str]]:
    """Return what the sheets among `files` say of each pair, on the samples' ids, as text.

    The ids are the sheet's sample names, GEO's accessions, the files' stems, their barcodes or
    their whole names: the first of these that the user's `given` sheet knows best. Also list the
    barcodes on the folder's sheets that have no files.
    """
    stems = [pair.stem for pair in pairs]
    barcodes = [_find(_BARCODE, stem) for stem in stems]
    sheet = None if given is None else _by_barcode(given)
    own = _folder_sheet(files) if sheet is None else pd.DataFrame()
    choices = [[_find(_ACCESSION, stem) for stem in stems], stems, barcodes]
    choices += [pair.green.file_name for pair in pairs], [pair.red.file_name for pair in pairs]
    if names := _sample_names(own if sheet is None else sheet):
        both = zip(barcodes, stems, strict=True)
        choices.insert(0, [names.get(barcode) or stem for barcode, stem in both])
    known = set() if given is None else set(with_barcodes(given).to_numpy().ravel())
    distinct = [ids for ids in choices if len(set(ids)) == len(ids)]
    ids = max(distinct, key=lambda ids: len(known.intersection(ids)))
    facts = own.reindex(barcodes).fillna("").set_axis(ids)
    return facts, list(own.index.difference(barcodes))


def _sample_names(sheet: pd.DataFrame) -> dict[str, str]:
    return next((sheet[name].to_dict() for name in sheet if plain(name) == "sample name"), {})


def _find(pattern: re.Pattern[str], stem: str) -> str:
    return found[0] if (found := pattern.search(stem)) else stem


def _barcodes(sheet: pd.DataFrame) -> pd.Series | None:
    columns = {plain(column): sheet[column] for column in sheet}
    for slide, position in _SLIDE_AND_POSITION:
        if slide in columns and position in columns:
            rounded = columns[slide][columns[slide].str.contains(r"\d[eE]\+\d")]
            if len(rounded) and slide != "slide":
                raise InputError(
                    f"A spreadsheet has rounded the sample sheet's {rounded.name} to "
                    f"{rounded.iloc[0]}. Format that column as text, and enter it again."
                )
            # A column of numbers with a gap in it is often written as decimals.
            barcodes = columns[slide].str.removesuffix(".0") + "_" + columns[position]
            if barcodes.str.fullmatch(_BARCODE).any():
                return barcodes.where(barcodes.str.fullmatch(_BARCODE), "")
    if "basename" in columns:
        return columns["basename"].map(lambda path: _find(_BARCODE, re.split(r"[/\\]", path)[-1]))
    return None


def _by_barcode(sheet: pd.DataFrame) -> pd.DataFrame | None:
    if (barcodes := _barcodes(sheet)) is None:
        return None
    listed = sheet.assign(barcode=barcodes)[barcodes != ""]
    return _once(listed.set_axis(list(listed["barcode"])))


def _once(sheet: pd.DataFrame) -> pd.DataFrame:
    """Merge the rows that describe one array, if they agree."""
    arrays = sheet.mask(sheet == "").groupby(level=0, sort=False)
    differs = arrays.nunique() > 1
    if differs.any(axis=None):
        raise InputError(
            f"The sample sheets list {examples(differs.index[differs.any(axis=1)])} more than "
            f"once, with different {examples(differs.columns[differs.any()])}. "
            "Give one sheet, with a row for each array, by --samples."
        )
    return arrays.first().astype("string").fillna("").astype(object)


def _folder_sheet(files: list[Entry]) -> pd.DataFrame:
    """Join the sample sheets that lie among the files, as for one plate each."""
    sheets = [_by_barcode(_read(file)) for file in files if _may_be_a_sheet(file)]
    found = [sheet for sheet in sheets if sheet is not None]
    return _once(pd.concat(found)) if found else pd.DataFrame()


def _may_be_a_sheet(file: Entry) -> bool:
    """Go by Illumina's ``[Data]`` line or by the name, since results may have barcodes too."""
    named = _SHEET_NAME.search(file.file_name) is not None
    if not file.name.lower().endswith((".csv", ".tsv", ".txt")):
        # Excel leaves a file that starts with ~$ beside one that is open.
        return named and file.name.lower().endswith(".xlsx") and file.file_name[0] != "~"
    with file.open() as stream:
        head = stream.read(10_000).replace(b"\0", b"")
    return (named or b"[Data]" in head) and _SHEET_WORDS.search(head) is not None


def _read(file: Entry) -> pd.DataFrame:
    # It may lie in an archive, and the reader of sheets takes a path.
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, file.file_name)
        copy.write_bytes(file.read(_MAX_SHEET_BYTES))
        return read_sheet(copy, Options()).text
