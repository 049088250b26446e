"""The IDAT format, version 3: what the scanner saw of one array in one colour."""

import struct
from typing import NamedTuple

import numpy as np

from compendium.errors import InputError
from compendium.reading.idat.finding import Entry, Pair

_MAGIC, _VERSION = b"IDAT", 3
_COUNT, _ADDRESSES, _MEANS, _RUN_RECORDS, _SLIDE, _POSITION = 1000, 102, 104, 300, 402, 404
_TEXTS_PER_RUN_RECORD = 5
# The largest array's file has 15 MB.
_MAX_BYTES = 50_000_000
_MALFORMED = (struct.error, ValueError, LookupError, OverflowError)


class Scan(NamedTuple):
    """Each bead type's address, ascending, and its mean signal; and the array's own barcode."""

    addresses: np.ndarray
    means: np.ndarray
    barcode: str | None


class Scans(NamedTuple):
    """Both colours of one array."""

    addresses: np.ndarray
    green: np.ndarray
    red: np.ndarray


def read_scan(file: Entry) -> Scan:
    """Read one IDAT file, plain or gzipped."""
    data = file.read(_MAX_BYTES)
    if data and not _MAGIC.startswith(data[:4]):
        raise InputError(f"{file.name} is not an IDAT file: it starts with {data[:12]!r}.")
    try:
        (version,) = struct.unpack_from("<q", data, 4)
        scan = _parse(data) if version == _VERSION else None
    except _MALFORMED:
        raise file.damaged() from None
    if scan is None:
        raise InputError(
            f"{file.name} is an IDAT file of another format than version {_VERSION}, which "
            "methylation arrays have. Illumina's expression arrays have version 1."
        )
    return scan


def count_addresses(file: Entry) -> int:
    """Count a file's addresses, from its first bytes if they tell."""
    with file.open() as stream:
        head = stream.read(4096)
    try:
        if head.startswith(_MAGIC):
            return int(struct.unpack_from("<i", head, _places(head)[_COUNT])[0])
    except _MALFORMED:
        pass
    return len(read_scan(file).addresses)


def read_pair(pair: Pair) -> Scans:
    """Read both colours of a sample, and check that they belong together."""
    green, red = read_scan(pair.green), read_scan(pair.red)
    both = f"{pair.green.name} and {pair.red.name}"
    if not np.array_equal(green.addresses, red.addresses):
        raise InputError(
            f"{both} are halves of different arrays: their {len(green.addresses):,} and "
            f"{len(red.addresses):,} addresses differ."
        )
    if green.barcode and red.barcode and green.barcode != red.barcode:
        raise InputError(
            f"{both} are halves of different samples: the scanner recorded {green.barcode} in "
            f"one and {red.barcode} in the other."
        )
    if np.array_equal(green.means, red.means) and np.ptp(green.means) > 0:
        raise InputError(f"{both} are copies of one file, so a colour is missing.")
    return Scans(green.addresses, green.means, red.means)


def _places(data: bytes) -> dict[int, int]:
    """Read the table of contents: where each field starts."""
    (n_fields,) = struct.unpack_from("<i", data, 12)
    return dict(struct.unpack_from("<Hq", data, 16 + 10 * field) for field in range(n_fields))


def _parse(data: bytes) -> Scan:
    places = _places(data)
    (count,) = struct.unpack_from("<i", data, places[_COUNT])
    if count < 1 or max(places.values()) >= len(data):
        raise ValueError("a field lies outside the file")
    addresses = np.frombuffer(data, "<i4", count, places[_ADDRESSES])
    means = np.frombuffer(data, "<u2", count, places[_MEANS])
    if (addresses[1:] < addresses[:-1]).any():
        order = np.argsort(addresses)
        addresses, means = addresses[order], means[order]
    if _RUN_RECORDS in places:
        # They end the file, so reading them finds even a small cut.
        (n_records,) = struct.unpack_from("<i", data, places[_RUN_RECORDS])
        place = places[_RUN_RECORDS] + 4
        for _ in range(n_records * _TEXTS_PER_RUN_RECORD):
            place = _text(data, place)[1]
    slide, position = (
        _text(data, places[f])[0] if f in places else "" for f in (_SLIDE, _POSITION)
    )
    return Scan(addresses, means, f"{slide}_{position}" if slide or position else None)


def _text(data: bytes, place: int) -> tuple[str, int]:
    """Read a string, whose length comes first at seven bits a byte. Also say where it ends."""
    length = shift = 0
    while data[place] & 0x80:
        length, shift, place = length | (data[place] & 0x7F) << shift, shift + 7, place + 1
    length |= data[place] << shift
    (text,) = struct.unpack_from(f"{length}s", data, place + 1)
    return text.decode("latin-1"), place + 1 + length
