"""The saved-clock format: a NumPy ``.npz`` of arrays, with one JSON header. Never a pickle."""

import json
import zipfile
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

import compendium
from compendium.clocks.calibrated import CalibratedClock
from compendium.clocks.contents import check_contents, upgrade
from compendium.clocks.published import PublishedClock
from compendium.errors import InputError, check_choice
from compendium.files import DISTRIBUTION, replacing
from compendium.models.base import Clock

FORMAT_VERSION = 2
# The names on the left are stored in files, and typed after --method.
METHODS = {
    "wkde": "WKDEClock",
    "joint": "JointClock",
    "pacemaker": "Pacemaker",
    "elastic-net": "ElasticNetClock",
}
_HEADER = "compendium_clock"
# A calibrated clock holds the one that it corrects, whose arrays have this before their names.
_INNER = "clock."
_MAX_BYTES = 2 * 1024**3

Arrays = dict[str, Any]


def clock_class(method: str) -> type[Clock]:
    """Return the estimator of a method."""
    check_choice("method", method, METHODS)
    found: type[Clock] = getattr(compendium, METHODS[method])
    return found


def save_clock(clock: Clock, path: str | Path) -> None:
    """Write a fitted clock to `path`, which may replace an earlier clock but nothing else."""
    path = Path(path).expanduser()
    check_clock_target(path)
    record, arrays = _take_apart(clock)
    header = {"format": FORMAT_VERSION, "written_by": f"compendium {version(DISTRIBUTION)}"}
    arrays[_HEADER] = json.dumps(header | record, default=_as_json)
    with replacing(path) as scratch, scratch.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, **arrays)


def check_clock_target(path: Path) -> None:
    """Refuse to write over a file that is not a saved clock."""
    if not path.exists() or (path.is_file() and not path.stat().st_size):
        return
    try:
        _read(path)
    except InputError:
        raise InputError(f"{path} exists and is not a saved clock. Choose another name.") from None


def read_clock(path: Path) -> Clock:
    """Rebuild the clock in a file."""
    header, arrays = _read(path)
    if header["format"] > FORMAT_VERSION:
        raise InputError(
            f"{path} has clock format {header['format']}, from {header.get('written_by')}. "
            f"This version reads formats up to {FORMAT_VERSION}: upgrade compendium."
        )
    try:
        return _put_together(header, arrays, header["format"])
    except KeyError as error:
        raise _damaged(path, f"its header lacks {error}") from None
    except (TypeError, ValueError) as error:
        raise _damaged(path, error) from None


def _take_apart(clock: Clock) -> tuple[dict[str, Any], Arrays]:
    """Split a clock into what goes in the header, and its arrays."""
    learned = {name: value for name, value in vars(clock).items() if name.endswith("_")}
    arrays: Arrays = {
        name: value.astype(str) if value.dtype == object else value
        for name, value in learned.items()
        if isinstance(value, np.ndarray)
    }
    record = {
        "method": _method_of(clock),
        "settings": clock.get_params(deep=False),
        "learned": {name: value for name, value in learned.items() if name not in arrays},
    }
    if isinstance(clock, CalibratedClock):
        inner, inner_arrays = _take_apart(clock.clock)
        record["settings"] = {"clock": inner}
        arrays |= {_INNER + name: value for name, value in inner_arrays.items()}
    return record, arrays


def _method_of(clock: Clock) -> str:
    if isinstance(clock, PublishedClock):
        return "published"
    if isinstance(clock, CalibratedClock) and hasattr(clock, "calibration_"):
        return "calibrated"
    method = {name: method for method, name in METHODS.items()}.get(type(clock).__name__)
    if method is None or not hasattr(clock, "sites_"):
        raise InputError(
            f"Only a fitted {', '.join(METHODS.values())} or CalibratedClock can be saved."
        )
    return method


def _put_together(record: dict[str, Any], arrays: Arrays, format_version: int) -> Clock:
    method, settings = record["method"], record["settings"]
    inner = {
        name.removeprefix(_INNER): value
        for name, value in arrays.items()
        if name.startswith(_INNER)
    }
    clock: Clock
    if method == "calibrated":
        clock = CalibratedClock(_put_together(settings["clock"], inner, format_version))
    elif method == "published":
        clock = PublishedClock(**settings)
    else:
        clock = clock_class(method)(**settings)
    own = {name: value for name, value in arrays.items() if not name.startswith(_INNER)}
    learned = upgrade(method, record["learned"] | own, format_version)
    check_contents(method, learned)
    for name, value in learned.items():
        if name.endswith("_"):
            setattr(clock, name, value)
    return clock


def _read(path: Path) -> tuple[dict[str, Any], Arrays]:
    with path.open("rb") as file:
        try:
            _check_archive(zipfile.ZipFile(file))
            with np.lib.npyio.NpzFile(file) as archive:
                header = json.loads(str(archive[_HEADER]))
                arrays = {name: archive[name] for name in archive if name != _HEADER}
        # One wrong bit in a zip's directory can raise nearly anything, such as "it is encrypted".
        except Exception as error:
            raise _damaged(path, error) from None
    if not isinstance(header, dict) or not isinstance(header.get("format"), int):
        raise _damaged(path, "its header names no format")
    return header, arrays


def _check_archive(archive: zipfile.ZipFile) -> None:
    if sum(member.file_size for member in archive.infolist()) > _MAX_BYTES:
        raise ValueError("it unpacks to more than 2 GB")
    # NumPy stops at the end of an array, which may be before its checksum is compared.
    if spoilt := archive.testzip():
        raise ValueError(f"{spoilt} fails its checksum")


def _damaged(path: Path, cause: object) -> InputError:
    return InputError(
        f"{path} is not a saved clock, or is damaged ({cause}). Copy it again, or make it anew."
    )


def _as_json(value: Any) -> Any:
    return sorted(value) if isinstance(value, set) else np.asarray(value).tolist()
