"""The one way in for every cohort."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from compendium.cache import remembered
from compendium.cohorts import geo, screening
from compendium.cohorts.cohort import Cohort, matching
from compendium.cohorts.embedded import read_embedded
from compendium.cohorts.geo.records import GeoRecords
from compendium.cohorts.options import parse_options
from compendium.cohorts.sources import Held, Streamed, study_name
from compendium.errors import InputError, examples
from compendium.files import stamp
from compendium.reading.formats.cells import as_text
from compendium.reading.formats.opening import open_table
from compendium.reading.matrix import gather
from compendium.reading.matrix.table import Matrix, Wanted
from compendium.reading.names import plain, site_name
from compendium.reading.options import Options, spelled
from compendium.reading.sheet.columns import sheet_text
from compendium.reading.sheet.joining import join_sheet

Sheet = tuple[pd.DataFrame, str]


def read_cohort(
    source: Any,
    samples: str | Path | pd.DataFrame | None = None,
    sites: Iterable[str] | None = None,
    *,
    where: Mapping[str, Any] | None = None,
    screen: int | None = None,
    whole_array_stats: bool = False,
    **overrides: Any,
) -> Cohort:
    """Read methylation values, with what is known of each sample.

    Parameters
    ----------
    source : str, Path, DataFrame, or a list of them
        A file, ``geo:GSE52588``, ``embedded:blood`` or ``simulated:NAME``. Several make one
        cohort, on the union of their CpGs.
    samples : str, Path or DataFrame, optional
        A sheet, joined by sample id. What it says replaces what the source says.
    sites : iterable of str, optional
        Keep only these CpGs, while reading. Those that the source lacks are not columns.
    where : mapping, optional
        Keep the samples whose sheet columns hold the given value, or one of a list.
    screen : int, optional
        Keep only this many CpGs, those most correlated with age in the samples kept. This looks
        at the ages, so use it for training samples alone.
    whole_array_stats : bool
        Add ``array_mean``, ``array_sd`` and ``array_sites``, over all probes, to the sheet.
    **overrides : str
        Replace a decision of the reader; see `compendium.cohorts.options.OPTIONS`.

    Raises
    ------
    InputError
        If the input is faulty or could be read in two ways. The message gives the remedy.
    """
    options = parse_options(overrides)
    sites = [sites] if isinstance(sites, str) else sites
    wanted = None if sites is None else {site_name(str(site)) for site in sites}
    sheet = None
    if samples is not None:
        table = open_table(samples, options, sheet=True)
        sheet = sheet_text(table), table.name
    given = list(source) if isinstance(source, list | tuple) else [source]
    if not given:
        raise InputError("No cohort was given.")
    sources = [part for one in given for part in _open(one, options, wanted, sheet, where or {})]
    _number_namesakes(sources)
    request = sheet, options, where or {}, wanted, screen, whole_array_stats
    versions = [
        (one.stamp, one.records) for one in sources if isinstance(one, Streamed) and one.stamp
    ]
    # GEO's files are large, and what is taken from them is small unless it is everything.
    if len(versions) == len(sources) and (wanted is not None or screen is not None):
        return remembered("readings", (versions, request), partial(_assemble, sources, *request))
    return _assemble(sources, *request)


def _assemble(
    sources: list[Streamed | Held],
    sheet: Sheet | None,
    options: Options,
    where: Mapping[str, Any],
    wanted: Wanted,
    screen: int | None,
    whole_array_stats: bool,
) -> Cohort:
    def read(wanted: Wanted, statistics: bool) -> tuple[list[Cohort], Cohort, np.ndarray]:
        parts = [one.read(wanted, statistics) for one in sources]
        return parts, *_describe_all(parts, sheet, options, where)

    if screen is not None:
        wanted = _screen(sources, *read((), False), wanted, screen)
    parts, cohort, keep = read(wanted, whole_array_stats)
    betas = gather.stack([part.betas for part in parts], keep, cohort.name)
    betas.index = cohort.samples.index[keep]
    cohort = replace(cohort, betas=betas, samples=cohort.samples[keep].copy())
    if screen is not None:
        note = f"Kept the {betas.shape[1]:,} CpGs most correlated with age."
        cohort = replace(cohort, notes=(*cohort.notes, note))
    return cohort


def _open(
    source: Any, options: Options, wanted: Wanted, sheet: Sheet | None, where: Mapping[str, Any]
) -> list[Streamed | Held]:
    kind, _, rest = source.partition(":") if isinstance(source, str) else ("", "", "")
    if isinstance(source, Cohort):
        return [Held(source)]
    if rest and kind == "embedded":
        return [Held(read_embedded(rest))]
    if rest and kind == "simulated":
        from compendium.cohorts.stand_ins import read_stand_in

        return [Held(read_stand_in(rest))]
    in_sheet = set() if sheet is None else set(map(plain, sheet[0].columns))
    asked = {column for column in where if plain(column) not in in_sheet}
    if rest and kind.lower() == "geo":
        files = geo.open_files(source, options, asked, in_sheet)
        return [
            Streamed(
                Matrix(open_table(path, None), options, wanted, set()), study, records, stamp(path)
            )
            for path, study, records in files
        ]
    table = open_table(source, options)
    name = "table" if isinstance(source, pd.DataFrame) else study_name(table.name)
    ids = set() if sheet is None else set(sheet[0].to_numpy().ravel()) - {""}
    records = None
    if table.preamble:
        entry = geo.catalogue().get(name, {})
        records = GeoRecords(name, [table.preamble], entry, options, asked, in_sheet)
    return [Streamed(Matrix(table, options, wanted, ids), name, records)]


def _number_namesakes(sources: list[Streamed | Held]) -> None:
    """Keep a/betas.csv and b/betas.csv apart as studies. A GEO series' files are one study."""
    seen: Counter[str] = Counter()
    for source in sources:
        if isinstance(source, Streamed) and source.records is None:
            seen[name := source.name] += 1
            source.name = name if seen[name] == 1 else f"{name} ({seen[name]})"


def _describe_all(
    parts: list[Cohort], sheet: Sheet | None, options: Options, where: Mapping[str, Any]
) -> tuple[Cohort, np.ndarray]:
    """Return a cohort of all samples, as yet without values, and which of them to keep."""
    names = list(dict.fromkeys(part.name for part in parts))
    samples = pd.concat([part.samples.dropna(axis=1, how="all") for part in parts])
    if samples.index.has_duplicates:
        repeated = samples.index[samples.index.duplicated()].unique()
        homes = dict.fromkeys(
            part.name for part in parts if part.samples.index.isin(repeated).any()
        )
        raise InputError(f"Sample ids repeat in {examples(homes)}: {examples(repeated)}.")
    said: dict[str, dict[str, None]] = {}
    for part in parts:
        for note in part.notes:
            said.setdefault(note, {})[part.name] = None
    notes = [n if len(by) == len(names) else f"{examples(by)}: {n}" for n, by in said.items()]
    keep = np.ones(len(samples), bool)
    if sheet is not None:
        samples, keep = join_sheet(samples, *sheet, options, notes)
    options.check_columns()
    samples = samples.reindex(columns=list(dict.fromkeys(["age", "sex", "study", *samples])))
    samples = samples.astype({"age": float, "sex": object}).rename_axis("sample", columns=None)
    if "control" in options:
        samples["group"] = _mark_controls(samples, options)
    keep[keep] = matching(samples[keep], where).to_numpy()
    simulated = any(part.simulated for part in parts)
    return Cohort(pd.DataFrame(), samples, examples(names, 3), simulated, tuple(notes)), keep


def _mark_controls(samples: pd.DataFrame, options: Options) -> pd.Series:
    if "group" not in samples:
        raise InputError(f"No column is called group. Name one with {spelled('group_column')}.")
    group = samples["group"].map(as_text)
    controls = matching(group.to_frame(), {"group": options.listed("control")})
    return group.where(group != "").where(~controls, "control")


def _screen(
    sources: list[Streamed | Held],
    parts: list[Cohort],
    cohort: Cohort,
    keep: np.ndarray,
    wanted: Wanted,
    n_sites: int,
) -> set[str]:
    age = cohort.age.where(keep)
    if n_sites < 1:
        raise InputError(f"screen must be at least 1, not {n_sites}.")
    if age.count() < 3:
        raise InputError(
            f"{cohort.name} has {age.count()} samples of known age: too few to choose CpGs by. "
            f"Give a sheet with --samples, or name the column of ages with {spelled('age_column')}."
        )
    if age.nunique() < 2:
        raise InputError(f"Choosing CpGs needs different ages, but all are {age.max():g}.")
    ages = np.split((age - age.mean()).to_numpy(), np.cumsum([len(part) for part in parts]))
    sums = (
        screening.streamed_sums(one.blocks(wanted), y)
        for one, y in zip(sources, ages, strict=False)
    )
    return screening.strongest_sites(sums, age.count(), n_sites)
