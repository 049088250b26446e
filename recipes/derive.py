"""From the raw files to the studies folder."""

import gzip
import hashlib
import json
from collections.abc import Callable, Sequence
from pathlib import Path

import pandas as pd

from compendium.cohorts.geo import mirror
from compendium.errors import InputError, examples
from compendium.files import sha256_of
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
# What the folder was derived from, and the checksum of each file in it.
_RECEIPT = "receipt.json"


def make_studies(out: Path, raw: Path, origins: Sequence[Origin]) -> bool:
    """Download `origins` into `raw`, and derive the studies folder `out` from them and from GEO.

    Nothing is written to `out` until every table has been made. Returns False if it was up to date.
    """
    # `mirror.get` would use a file of a mirror folder without verifying it.
    found = {study: mirror.download(geo_path(study)) for study in BLOOD_STUDIES}
    found |= {origin.name: origin.fetch(raw) for origin in origins}
    ingredients = _ingredients(found)
    if _is_up_to_date(out, ingredients):
        return False
    files = _derive(found, origins)
    checksums = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    receipt = json.dumps({"ingredients": ingredients, "files": checksums}, indent=1)
    _write(out, files | {_RECEIPT: receipt.encode()})
    return True


def _ingredients(found: Raw) -> dict[str, str]:
    """Return the checksum of each raw file, and of each file of this recipe."""
    recipe = {path.name: path for path in sorted(Path(__file__).parent.glob("*.*"))}
    return {name: sha256_of(path) for name, path in {**found, **recipe}.items() if path.is_file()}


def _is_up_to_date(out: Path, ingredients: dict[str, str]) -> bool:
    if not (out / _RECEIPT).is_file() or OutputFolder(out).taken([_RECEIPT]):
        return False
    receipt = json.loads((out / _RECEIPT).read_bytes())
    return receipt["ingredients"] == ingredients and all(
        (out / name).is_file() and sha256_of(out / name) == checksum
        for name, checksum in receipt["files"].items()
    )


def _derive(found: Raw, origins: Sequence[Origin]) -> dict[str, bytes]:
    files = {f"geo/{geo_path(study)}": found[study].read_bytes() for study in BLOOD_STUDIES}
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
    return files | {CREDITS: _as_file(listed, CREDITS)}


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
