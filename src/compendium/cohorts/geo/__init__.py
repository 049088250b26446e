"""Turning ``geo:GSE…`` into files, with the help of the catalogue in ``data/geo.yaml``."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeGuard

import pandas as pd

from compendium.cohorts.geo import mirror
from compendium.cohorts.geo.records import GeoRecords
from compendium.cohorts.options import parse_options
from compendium.errors import InputError, check_choice, examples
from compendium.files import DATA, read_yaml
from compendium.reading.formats.series_matrix import field, has_table, supplementary_files
from compendium.reading.options import GEO_FILES, Options
from compendium.reading.sheet.text import read_sheet

_SOURCE = re.compile(r"geo:\s*(GSE\d+)(?:/(\w[\w.,+-]*))?\s*", re.IGNORECASE)


@cache
def catalogue() -> dict[str, dict[str, Any]]:
    """What is known of the series that the book uses, by accession."""
    return read_yaml(DATA / "geo.yaml")


def is_series(source: object) -> TypeGuard[str]:
    """Whether a source starts with ``geo:``, in any letter case."""
    return isinstance(source, str) and source.lower().startswith("geo:")


def _folder(accession: str) -> str:
    return f"series/{re.sub(r'[0-9]{1,3}$', 'nnn', accession)}/{accession}"


@dataclass
class _Study:
    """A study, and where its values are: in the files named, or else in its series matrices."""

    accession: str
    named: list[str]
    platform: str = ""
    reanalysed: bool = False

    @property
    def entry(self) -> dict[str, Any]:
        entry = catalogue().get(self.accession, {})
        # A reanalysis brings its own ages, and names its samples by accession.
        return (
            entry | {"age": None, "sheet": None, "reanalysed": True} if self.reanalysed else entry
        )

    @property
    def sheets(self) -> list[str]:
        sheet = self.entry.get("sheet")
        return [f"{_folder(self.accession)}/suppl/{sheet}"] if sheet else []

    def matrices(self) -> list[str]:
        folder = f"{_folder(self.accession)}/matrix"
        names = mirror.matrix_names(folder, self.accession)
        if self.platform:
            check_choice("platform", self.platform, re.findall(r"GPL\d+", " ".join(names)))
        return [f"{folder}/{n}" for n in names if not self.platform or f"{self.platform}_" in n]

    def values(self) -> list[str]:
        if self.named:
            return self.named
        headers = {path: mirror.header(path) for path in self.matrices()}
        if not all(map(has_table, headers.values())):
            files = sorted({name for one in headers.values() for name in supplementary_files(one)})
            tables = re.findall(r"GPL\d+", " ".join(p for p in headers if has_table(headers[p])))
            raise InputError(
                f"The series matrix of {self.accession} has no table of values. On offer: "
                f"{examples([*tables, *files], 30) or 'no supplementary file'}. "
                f"Name those to read, as in geo:{self.accession}/FILE or FILE1,FILE2."
            )
        return list(headers)


def _studies(source: str) -> list[_Study]:
    if not (parsed := _SOURCE.fullmatch(source)):
        raise InputError(f"{source!r} is not a GEO series. Write it like geo:GSE52588.")
    accession, part = parsed[1].upper(), parsed[2] or ""
    entry, suppl = catalogue().get(accession, {}), f"{_folder(accession)}/suppl"
    if "studies" in entry:
        chosen = part.upper().split(",") if part else entry["studies"]
        for study in chosen:
            check_choice(f"study of {accession}", study, entry["studies"])
        return [_Study(s, [f"{suppl}/{accession}_{s}.csv.gz"], reanalysed=True) for s in chosen]
    if re.fullmatch(r"GPL\d+", part):
        return [_Study(accession, [], platform=part)]
    names = re.findall(r"\w[^,]*", part) or entry.get("files", [])
    return [_Study(accession, [f"{suppl}/{name}" for name in names])]


def open_files(
    source: str, options: Options, asked: set[str], in_sheet: set[str]
) -> Iterator[tuple[Path, str, GeoRecords]]:
    """Yield each file of values, with its study and the records of that study's samples.

    `asked` holds the columns that samples are chosen by and that the user's sheet lacks.
    """
    needed = asked - {"age", "study"}
    for study in _studies(source):
        records = GeoRecords(study.accession, [], study.entry, options, asked, in_sheet)
        try:
            if not (study.reanalysed and in_sheet and not needed):
                records.headers = [mirror.header(path) for path in study.matrices()]
        except mirror.Unavailable as error:
            if not study.reanalysed:
                raise
            records.unavailable = str(error)
        for path in study.sheets:
            records.extra = read_sheet(mirror.get(path), GEO_FILES).text
        for path in study.values():
            yield mirror.get(path), study.accession, records


def read_samples(source: str, **overrides: str) -> pd.DataFrame:
    """Return GEO's records of a series' samples, from the header alone: no table is downloaded."""
    sheets = []
    for study in _studies(source):
        headers = [mirror.header(path) for path in study.matrices()]
        entry = catalogue().get(study.accession, {}) | ({"age": None} if study.sheets else {})
        records = GeoRecords(
            study.accession, headers, entry, parse_options(overrides), set(), set()
        )
        ids = [one for header in headers for one in field(header, "Sample_geo_accession")[0]]
        sheets.append(records.describe(pd.Index(ids)).samples.assign(study=study.accession))
    return pd.concat(sheet.dropna(axis=1, how="all") for sheet in sheets)


def fetch(source: str) -> list[Path]:
    """Put all that reading a series needs into the cache, and return its files of values."""
    files = []
    for study in _studies(source):
        files += [mirror.download(path) for path in study.values() + study.sheets]
        try:
            for path in study.matrices():
                mirror.header(path, keep=True)
        except mirror.NotFound:
            if not study.reanalysed:
                raise
    return files


def download_size(sources: Iterable[object]) -> tuple[int, list[str]]:
    """Return the bytes that reading these sources would download, and the files of unknown size.

    Sources that are not ``geo:`` count for nothing. Headers, which are small, are not counted.
    """
    sizes: dict[str, int | None] = {}
    reachable = True
    for source in sources:
        for study in _studies(source) if is_series(source) else []:
            try:
                # After one failure to connect, waiting again for each series would tell nothing.
                paths = study.values() + study.sheets if reachable or study.named else []
            except InputError as error:
                paths, reachable = [], type(error) is not mirror.Unavailable
            sizes |= {} if paths else {study.accession: None}
            sizes |= {Path(p).name: mirror.size(p) for p in paths if Path(p).name not in sizes}
    return sum(filter(None, sizes.values())), [name for name, n in sizes.items() if n is None]
