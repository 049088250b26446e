"""Illumina's manifest: which addresses make which probe, and which are controls."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from io import TextIOWrapper
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from compendium.errors import InputError
from compendium.reading.idat.finding import Entry, entries
from compendium.reading.idat.platforms import platform_of
from compendium.reading.probe_ids import site_name

_COLUMNS = ("Name", "AddressA_ID", "AddressB_ID", "Color_Channel")
_MOST_HEADING_LINES, _MOST_COLUMNS = 100, 100
# The controls that noob and detection P need. 27K has names of its own.
_CONTROLS = {
    "NEGATIVE": "negative",
    "NORM_C": "green",
    "NORM_G": "green",
    "NORMALIZATION-GREEN": "green",
    "NORM_A": "red",
    "NORM_T": "red",
    "NORMALIZATION-RED": "red",
}
# Revisions of an array lose or gain a few addresses in a hundred. Other arrays share far fewer.
_REVISED = 0.05


@dataclass(frozen=True, eq=False)
class Manifest:
    """An array's probes and controls.

    Attributes
    ----------
    probes : DataFrame
        By plain name, which EPICv2 repeats: the addresses ``a`` and ``b``, and the ``design``.
        That is ``II``, or ``Grn`` or ``Red`` for design I. Design II has no ``b``, which is 0.
    controls : Series
        The role of each control's address: ``negative``, or ``green`` or ``red`` for dye bias.
    """

    name: str
    probes: pd.DataFrame
    controls: pd.Series

    @property
    def n_addresses(self) -> int:
        """Count the addresses of the probes and of the controls that are used."""
        return len(self.probes) + int((self.probes["b"] > 0).sum()) + len(self.controls)

    @property
    def platform(self) -> str | None:
        """The array that has about this many addresses."""
        return platform_of(self.n_addresses, _REVISED)

    def describes(self, addresses: np.ndarray) -> bool:
        """Whether this is the manifest of a file with these addresses. Either may be a part."""
        scanned = platform_of(len(addresses))
        if scanned and self.platform and scanned != self.platform:
            return False
        own = np.concatenate([self.probes["a"], self.probes["b"], self.controls.index])
        shared = (places_in(addresses, own) >= 0).sum()
        return bool(shared >= (1 - _REVISED) * min(len(addresses), self.n_addresses))


def places_in(addresses: np.ndarray, wanted: ArrayLike) -> np.ndarray:
    """Find addresses among a file's ascending ones. Those that it lacks get -1."""
    places = np.searchsorted(addresses, np.asarray(wanted)).clip(max=len(addresses) - 1)
    return np.where(addresses[places] == wanted, places, -1)


def manifest_file(path: Path) -> Entry:
    """Find a manifest: a CSV file, gzip of it, or Illumina's zip archive with it inside."""
    if not path.is_file():
        raise InputError(f"There is no manifest at {path}.")
    if path.suffix.lower() != ".zip":
        return Entry.of(path)
    for entry in entries(path):
        with entry.open() as stream:
            if entry.name.lower().endswith(".csv") and b"AddressA_ID" in stream.read(10_000):
                return entry
    raise InputError(f"{path.name} holds no CSV file with the columns of Illumina's manifest.")


def read_manifest(file: Entry) -> Manifest:
    """Read Illumina's layout: a heading, the table of probes, then ``[Controls]`` and theirs."""
    with file.open() as stream, TextIOWrapper(stream, "latin-1") as lines:
        probes = pd.DataFrame(_probe_rows(lines, file.name), columns=["name", "a", "b", "design"])
        controls = dict(_control_rows(lines))
    if lacking := sorted({*_CONTROLS.values()} - {*controls.values()}):
        raise InputError(
            f"{file.name} lists no {' or '.join(lacking)} control probes. They end Illumina's CSV "
            "manifest, under [Controls], so this one may be cut off."
        )
    probes = probes.set_index("name").astype({"a": np.int32, "b": np.int32, "design": "category"})
    return Manifest(file.file_name, probes, pd.Series(controls))


def read_designs(file: Entry) -> pd.Series:
    """Read only each probe's design, ``I`` or ``II``. Of EPICv2's replicates, the first counts."""
    columns = ("Name", "Infinium_Design_Type")
    with file.open() as stream, TextIOWrapper(stream, "latin-1") as lines:
        table = pd.DataFrame(_table_rows(lines, columns, file.name), columns=columns)
    designs = table.drop_duplicates("Name").set_index("Name")[columns[1]]
    return designs[designs.isin(["I", "II"])]


def _cells(line: str, count: int) -> list[str]:
    # The wanted cells come before any free text, so its commas and stray quotes do not matter.
    return line.replace('"', "").rstrip().split(",", count)[:count]


def _table_rows(lines: Iterator[str], columns: tuple[str, ...], name: str) -> Iterator[list[str]]:
    """Yield some columns of the table of probes, and stop where the controls begin."""
    headings = (_cells(line, _MOST_COLUMNS) for line in islice(lines, _MOST_HEADING_LINES))
    header = next((cells for cells in headings if set(columns) <= set(cells)), None)
    if header is None:
        raise InputError(
            f"{name} is not Illumina's CSV manifest, which has the columns {', '.join(columns)}."
        )
    places = [header.index(column) for column in columns]
    count = max(places) + 1
    for line in lines:
        cells = _cells(line, count)
        if cells[0].startswith("[Controls]"):
            return
        if len(cells) == count:
            yield [cells[place] for place in places]


def _probe_rows(lines: Iterator[str], name: str) -> Iterator[tuple[str, int, int, str]]:
    for probe, a, b, colour in _table_rows(lines, _COLUMNS, name):
        if not (probe and a.isdecimal()):
            continue
        if not b.isdecimal():
            yield site_name(probe), int(a), 0, "II"
        elif colour in ("Grn", "Red"):
            yield site_name(probe), int(a), int(b), colour


def _control_rows(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    for line in lines:
        address, kind, *_ = *_cells(line, 2), ""
        if address.isdecimal() and kind.upper() in _CONTROLS:
            yield int(address), _CONTROLS[kind.upper()]
