"""The one way in for every cohort."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from compendium.cache import remembered
from compendium.cohorts.cohort import Cohort, matching
from compendium.cohorts.opening import Request, open_sources
from compendium.cohorts.options import Input, parse_options, refuse_absent_columns, refuse_idle
from compendium.cohorts.screening import strongest_sites
from compendium.cohorts.sources import InMemory, Part, Source
from compendium.errors import InputError, examples
from compendium.reading.formats.cells import as_text
from compendium.reading.idat.naming import with_barcodes
from compendium.reading.matrix.gather import stack
from compendium.reading.notes import Kind, Note
from compendium.reading.options import Options, spelled
from compendium.reading.probe_ids import site_name
from compendium.reading.sheet.joining import join_sheet
from compendium.reading.sheet.text import read_sheet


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
        A file, a folder of IDAT files or of one table for each sample, ``geo:GSE52588``,
        ``embedded:blood`` or ``simulated:NAME``. Several make one cohort, on the union of their
        CpGs.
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
    sheet = None if samples is None else read_sheet(samples, options)
    request = Request(sheet, options, where or {}, wanted, screen, whole_array_stats)
    sheet_files = [Path(samples).expanduser().resolve()] if isinstance(samples, str | Path) else []
    sources = open_sources(source, request, sheet_files)
    inputs = {one.kind for one in sources} | (set() if sheet is None else {Input.SHEET})
    refuse_idle(options, inputs, examples(dict.fromkeys(one.name for one in sources), 3))
    if sheet is not None and Input.IDAT in inputs:
        request = replace(request, sheet=sheet._replace(text=with_barcodes(sheet.text)))
    versions = [
        (one.stamp, one.records) for one in sources if not isinstance(one, InMemory) and one.stamp
    ]
    # GEO's files are large, and what is taken from them is small unless it is everything.
    if len(versions) == len(sources) and (wanted is not None or screen is not None):
        return remembered("readings", (versions, request), partial(_assemble, sources, request))
    return _assemble(sources, request)


def _assemble(sources: list[Source], request: Request) -> Cohort:
    wanted = request.wanted if request.screen is None else _screen(sources, request, request.screen)
    parts = [source.read(wanted, request.whole_array_stats) for source in sources]
    cohort, keep = _describe_all(parts, request)
    betas = stack([part.cohort.betas for part in parts], keep, cohort.name)
    betas.index = cohort.samples.index[keep]
    notes = cohort.notes
    if request.screen is not None:
        said = f"Kept the {betas.shape[1]:,} CpGs most correlated with age."
        notes = (*notes, Note(Kind.LEFT_OUT, said))
    return replace(cohort, betas=betas, samples=cohort.samples[keep].copy(), notes=notes)


def _screen(sources: list[Source], request: Request, n_sites: int) -> set[str]:
    """Read the samples' ages in a first pass, and correlate the CpGs with them in a second."""
    parts = [source.read((), statistics=False) for source in sources]
    cohort, keep = _describe_all(parts, request)
    starts = np.cumsum([0, *(len(part.cohort) for part in parts)])
    pieces = (
        (start + first, betas)
        for source, start in zip(sources, starts, strict=False)
        for first, betas in source.pieces(request.wanted)
    )
    return strongest_sites(pieces, cohort.age.where(keep), n_sites, cohort.name)


def _describe_all(parts: list[Part], request: Request) -> tuple[Cohort, np.ndarray]:
    """Return a cohort of all samples, as yet without values, and which of them to keep."""
    cohorts, options = [part.cohort for part in parts], request.options
    samples, notes = _all_samples(cohorts), _all_notes(cohorts)
    offered = [column for part in parts for column in part.columns]
    keep = np.ones(len(samples), bool)
    if request.sheet is not None:
        samples, keep, joined = join_sheet(samples, request.sheet, options)
        notes, offered = notes + joined, [*request.sheet.text.columns, *offered]
    refuse_absent_columns(options, offered)
    samples = samples.reindex(columns=list(dict.fromkeys(["age", "sex", "study", *samples])))
    samples = samples.astype({"age": float, "sex": object}).rename_axis("sample", columns=None)
    if options.control:
        samples["group"] = _mark_controls(samples, options)
    name = examples(dict.fromkeys(cohort.name for cohort in cohorts), 3)
    simulated = any(cohort.simulated for cohort in cohorts)
    whole = Cohort(pd.DataFrame(), samples, name, simulated, tuple(notes))
    keep[keep] = _chosen(whole, keep, request.where)
    return whole, keep


def _all_samples(cohorts: list[Cohort]) -> pd.DataFrame:
    samples = pd.concat([cohort.samples.dropna(axis=1, how="all") for cohort in cohorts])
    if samples.index.has_duplicates:
        repeated = samples.index[samples.index.duplicated()].unique()
        homes = dict.fromkeys(one.name for one in cohorts if one.samples.index.isin(repeated).any())
        raise InputError(f"Sample ids repeat in {examples(homes)}: {examples(repeated)}.")
    return samples


def _all_notes(cohorts: list[Cohort]) -> list[str]:
    """Give each note once. One that does not hold for every study names those that it does."""
    studies: dict[str, dict[str, None]] = {}
    for cohort in cohorts:
        for note in cohort.notes:
            studies.setdefault(note, {})[cohort.name] = None
    n_studies = len({cohort.name for cohort in cohorts})
    return [
        note if len(names) == n_studies else _about(note, examples(names))
        for note, names in studies.items()
    ]


def _about(note: str, studies: str) -> str:
    said = f"{studies}: {note}"
    return Note(note.kind, said) if isinstance(note, Note) else said


def _mark_controls(samples: pd.DataFrame, options: Options) -> pd.Series:
    if "group" not in samples:
        raise InputError(f"No column is called group. Name one with {spelled('group_column')}.")
    group = samples["group"].map(as_text)
    controls = matching(group.to_frame(), {"group": options.control})
    return group.where(group != "").where(~controls, "control")


def _chosen(cohort: Cohort, keep: np.ndarray, where: Mapping[str, Any]) -> np.ndarray:
    """Mark the kept samples that meet the conditions."""
    samples = cohort.samples[keep]
    empty = [column for column in where if column in samples and samples[column].isna().all()]
    if empty and (reasons := cohort.notes_of(Kind.UNKNOWN)):
        raise InputError(f"No sample has a known {empty[0]} to choose by. {' '.join(reasons)}")
    return np.asarray(matching(samples, where))
