"""Choosing the manifest for each kind of array among some IDAT files."""

import pickle
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np

from compendium.cache import remembered
from compendium.cohorts.geo import mirror
from compendium.download import Unavailable
from compendium.errors import InputError
from compendium.files import stamp
from compendium.reading.idat.finding import Entry, Pair
from compendium.reading.idat.layout import Layout
from compendium.reading.idat.manifest import Manifest, manifest_file, read_manifest
from compendium.reading.idat.platforms import PLATFORMS, other_array, platform_of
from compendium.reading.idat.scans import count_addresses, read_pair
from compendium.reading.options import spelled

# GEO holds no manifest of EPICv2.
GEO_MANIFESTS = {
    "27K": "platforms/GPL8nnn/GPL8490/suppl/GPL8490_HumanMethylation27_270596_v.1.2.csv.gz",
    "450K": "platforms/GPL13nnn/GPL13534/suppl/GPL13534_HumanMethylation450_15017482_v.1.1.csv.gz",
    "EPIC": "platforms/GPL21nnn/GPL21145/suppl/GPL21145_MethylationEPIC_15073387_v-1-0.csv.gz",
}
_GIVE = f"Give Illumina's CSV manifest for it with {spelled('manifest', 'FILE')}."
# Lays a manifest over a file's addresses, or gives None if it does not describe them.
Fitter = Callable[[np.ndarray], Layout | None]


def layouts_for(pairs: list[Pair], files: list[Entry], manifest: str | None) -> list[Layout]:
    """Return each pair's layout. Pairs of one kind share theirs.

    A kind takes the first of the user's manifests that describes it. Failing that it takes GEO's,
    from among `files` (a series' archive often has it) or else from GEO.
    """
    counts = [count_addresses(pair.green) for pair in pairs]
    first = {count: pairs[counts.index(count)] for count in dict.fromkeys(counts)}
    addresses = {count: _addresses(pair) for count, pair in first.items()}
    layouts: dict[int, Layout] = {}
    paths = _paths(manifest)
    for path in paths:
        fit = _fitter(manifest_file(path))
        layouts = {n: found for n in first if (found := fit(addresses[n]))} | layouts
    # Spare manifests do no harm, but with none that fits, the user has mistaken the array.
    if paths and not layouts:
        raise _misfit(" or ".join(path.name for path in paths), pairs[0], counts[0])
    for count, pair in first.items():
        if count not in layouts:
            file = _from_geo(pair, count, files)
            if (layout := _fitter(file)(addresses[count])) is None:
                raise _misfit(file.file_name, pair, count)
            layouts[count] = layout
    return [layouts[count] for count in counts]


def _paths(manifest: str | None) -> list[Path]:
    if not manifest:
        return []
    names = [manifest] if Path(manifest).expanduser().is_file() else manifest.split(",")
    return [Path(name.strip()).expanduser() for name in names]


def _addresses(pair: Pair) -> np.ndarray:
    addresses = read_pair(pair).addresses
    if other := other_array(len(addresses)):
        raise InputError(
            f"{pair.green.name} has the {len(addresses):,} addresses of {other}. "
            f"Only {', '.join(PLATFORMS)} are read; process it into betas first, as with SeSAMe."
        )
    if (addresses[1:] == addresses[:-1]).any():
        raise pair.green.damaged()
    return addresses


def _fitter(file: Entry) -> Fitter:
    @cache
    def manifest() -> Manifest:
        return read_manifest(file)

    def pickled(addresses: np.ndarray) -> bytes:
        # The cache's own unpickler is written in Python, and slow on a million names.
        fits = manifest().describes(addresses)
        return pickle.dumps(Layout(manifest(), addresses) if fits else None)

    def fit(addresses: np.ndarray) -> Layout | None:
        # Reading a manifest takes as long as correcting fifty arrays.
        inputs = stamp(file.home), file.name, addresses
        layout: Layout | None = pickle.loads(
            remembered("layouts", inputs, lambda: pickled(addresses))
        )
        return layout

    return fit


def _from_geo(pair: Pair, count: int, files: list[Entry]) -> Entry:
    platform = platform_of(count)
    if platform not in GEO_MANIFESTS:
        lack = ", and GEO has no manifest for it" if platform else ""
        raise InputError(f"{_described(pair, count)}{lack}. {_GIVE}")
    path = GEO_MANIFESTS[platform]
    if beside := [file for file in files if file.file_name == Path(path).name]:
        return beside[0]
    try:
        return Entry.of(mirror.get(path))
    except Unavailable as error:
        raise InputError(
            f"{_described(pair, count)}, whose manifest could not be had from GEO. "
            f"{_GIVE} ({error})"
        ) from None


def _described(pair: Pair, count: int) -> str:
    if platform := platform_of(count):
        return f"{pair.green.name} is an array of the kind {platform}"
    return f"{pair.green.name} has {count:,} addresses, unlike any of {', '.join(PLATFORMS)}"


def _misfit(manifest: str, pair: Pair, count: int) -> InputError:
    return InputError(f"{_described(pair, count)}, and {manifest} is not its manifest. {_GIVE}")
