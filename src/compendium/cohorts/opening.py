"""Turning what a user calls a cohort into its sources."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from compendium.cohorts import geo
from compendium.cohorts.cohort import Cohort
from compendium.cohorts.embedded import read_embedded
from compendium.cohorts.geo.records import GeoRecords
from compendium.cohorts.idat import IdatSource, is_idat_source, with_idat_files_joined
from compendium.cohorts.sources import Arrays, InMemory, Source, Tables
from compendium.errors import InputError
from compendium.files import stamp
from compendium.reading.formats.folder import folder_tables
from compendium.reading.formats.opening import open_table
from compendium.reading.formats.table import Wanted
from compendium.reading.idat.detection import DETECTION_LIMIT
from compendium.reading.matrix.blocks import open_matrix
from compendium.reading.names import file_stem, plain
from compendium.reading.options import GEO_FILES, Options
from compendium.reading.sheet.text import Sheet

# The study of files that hold one sample each, and are not given as a folder.
_SINGLE_SAMPLES = "samples"


@dataclass(frozen=True)
class Request:
    """What `read_cohort` was asked for, besides its sources."""

    sheet: Sheet | None
    options: Options
    where: Mapping[str, Any]
    wanted: Wanted
    screen: int | None
    whole_array_stats: bool

    @property
    def in_sheet(self) -> set[str]:
        """The plain names of the sheet's columns."""
        return set() if self.sheet is None else set(map(plain, self.sheet.text.columns))

    @property
    def asked(self) -> set[str]:
        """The columns that samples are chosen by, and that the sheet lacks."""
        return {column for column in self.where if plain(column) not in self.in_sheet}

    @property
    def needed(self) -> Wanted:
        """The CpGs that must be read, which for whole-array statistics are all."""
        return None if self.whole_array_stats else self.wanted


def open_sources(given: Any, request: Request, sheet_files: Collection[Path]) -> list[Source]:
    """Open one source or a list of them. `sheet_files` are no samples if a folder holds them."""
    listed = with_idat_files_joined(list(given) if isinstance(given, list | tuple) else [given])
    if not listed:
        raise InputError("No cohort was given.")
    ids = set() if request.sheet is None else set(request.sheet.text.to_numpy().ravel()) - {""}
    sources = [source for one in listed for source in _open(one, request, ids, sheet_files)]
    return _with_distinct_names(_with_single_samples_joined(sources))


def _open(
    source: Any, request: Request, ids: set[str], sheet_files: Collection[Path]
) -> list[Source]:
    options = request.options
    kind, _, rest = source.partition(":") if isinstance(source, str) else ("", "", "")
    if isinstance(source, Cohort):
        return [InMemory(source, options)]
    if rest and kind == "embedded":
        return [InMemory(read_embedded(rest), options)]
    if rest and kind == "simulated":
        from compendium.cohorts.stand_ins import read_stand_in

        return [InMemory(read_stand_in(rest), options)]
    if geo.is_series(source):
        files = geo.open_files(source, options, request.asked, request.in_sheet)
        return [_geo_file(path, study, records, request) for path, study, records in files]
    if is_idat_source(source):
        return [_arrays(source, request)]
    if isinstance(source, str | Path) and source and (path := Path(source).expanduser()).is_dir():
        tables, notes = folder_tables(path, options, sheet_files)
        matrices = [open_matrix(table, options, request.wanted, ids) for table in tables]
        return [Tables(path.resolve().name, matrices, options, notes=notes)]
    return [_table(source, request, ids)]


def _table(source: Any, request: Request, ids: set[str]) -> Tables:
    options = request.options
    table = open_table(source, options, request.needed)
    name = "table" if isinstance(source, pd.DataFrame) else file_stem(table.name)
    records = None
    if table.preamble:
        entry, headers = geo.catalogue().get(name, {}), [list(table.preamble)]
        records = GeoRecords(name, headers, entry, options, request.asked, request.in_sheet)
    return Tables(name, [open_matrix(table, options, request.wanted, ids)], options, records)


def _geo_file(path: Path, study: str, records: GeoRecords, request: Request) -> Source:
    options = request.options
    if is_idat_source(path):
        # A manifest of the user's may change unseen, so that reading is not remembered.
        version = None if options.manifest else stamp(path)
        return replace(_arrays(path, request), name=study, records=records, stamp=version)
    table = open_table(path, replace(options, encoding=GEO_FILES.encoding), request.needed)
    matrix = open_matrix(table, options, request.wanted, ())
    return Tables(study, [matrix], options, records, stamp(path))


def _arrays(path: str | Path, request: Request) -> Arrays:
    options = request.options
    files = IdatSource(
        path,
        None if request.sheet is None else request.sheet.text,
        manifest=options.manifest,
        detection_p=DETECTION_LIMIT if options.detection_p is None else options.detection_p,
        replicates=options.replicates or "mean",
    )
    return Arrays(files.name, files, options)


def _with_single_samples_joined(sources: list[Source]) -> list[Source]:
    """Make one study of a list of files that hold a sample each, as of their folder."""
    tables = [source for source in sources if isinstance(source, Tables) and not source.records]
    matrices = [matrix for source in tables for matrix in source.matrices]
    single = all(one.layout.cpgs_in_rows and len(one.leading) == 1 for one in matrices)
    if single and 1 < len(sources) == len(matrices) == len(tables):
        return [Tables(_SINGLE_SAMPLES, matrices, tables[0].options)]
    return sources


def _with_distinct_names(sources: list[Source]) -> list[Source]:
    """Keep a/betas.csv and b/betas.csv apart as studies. A GEO series' files are one study."""
    seen: Counter[str] = Counter()
    named = []
    for source in sources:
        if isinstance(source, InMemory) or source.records is not None:
            named.append(source)
            continue
        seen[source.name] += 1
        count = seen[source.name]
        named.append(source if count == 1 else replace(source, name=f"{source.name} ({count})"))
    return named
