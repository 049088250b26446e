"""From the raw files to the studies folder."""

import gzip
from collections.abc import Callable, Sequence
from pathlib import Path

import pandas as pd

from compendium.cohorts.geo import mirror
from compendium.errors import InputError, examples
from compendium.output_folder import OutputFolder
from recipes import blood, extracts, nhanes, panels
from recipes.origins import BLOOD_STUDIES, GITHUB, Origin, Raw, geo_path

# Each recipe returns its tables by their paths in the studies folder.
RECIPES: dict[str, Callable[[Raw], dict[str, pd.DataFrame]]] = {
    "blood_samples": blood.blood_samples,
    "clock_cpgs": extracts.clock_cpgs,
    "down_syndrome": extracts.down_syndrome,
    "human_panel": panels.human_panel,
    "leukaemia": extracts.leukaemia,
    "nhanes": nhanes.nhanes,
    "purified_cells": extracts.purified_cells,
    "replicates": extracts.replicates,
    "whale_panel": panels.whale_panel,
}
CREDITS = "origins.csv"


def make_studies(out: Path, raw: Path, origins: Sequence[Origin]) -> None:
    """Download `origins` into `raw`, and derive the studies folder `out` from them and from GEO.

    Nothing is written to `out` until every table has been made.
    """
    found = {study: mirror.get(geo_path(study)) for study in BLOOD_STUDIES}
    files = {f"geo/{geo_path(study)}": path.read_bytes() for study, path in found.items()}
    found |= {origin.name: origin.fetch(raw) for origin in origins}
    credits = []
    for recipe in dict.fromkeys(origin.recipe for origin in origins):
        for name, table in RECIPES[recipe](found).items():
            files[name] = _as_file(table, name)
            credits += [
                (name, f"{GITHUB}/{origin.place}", origin.licence)
                for origin in origins
                if origin.recipe == recipe
            ]
    listed = pd.DataFrame(credits, columns=["table", "origin", "licence"]).set_index("table")
    _write(out, files | {CREDITS: _as_file(listed, CREDITS)})


def _as_file(table: pd.DataFrame, name: str) -> bytes:
    text = table.to_csv(lineterminator="\n").encode()
    # Without a date in it, the same table is always the same file.
    return gzip.compress(text, mtime=0) if name.endswith(".gz") else text


def _write(out: Path, files: dict[str, bytes]) -> None:
    folder = OutputFolder(out)
    with folder.locked():
        if taken := folder.taken(files):
            raise InputError(
                f"{out} holds {examples(taken, 3)}, which this recipe did not make, or which "
                "changed since. Move them, or choose another folder."
            )
        # A file that is left alone keeps its date, so a build need not run its chapters again.
        folder.write({name: new for name, new in files.items() if not _holds(out / name, new)})


def _holds(path: Path, content: bytes) -> bool:
    return path.is_file() and path.read_bytes() == content
