"""R's .rds and .RData files: a matrix, a data frame, or one of Bioconductor's containers."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import suppress
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from compendium.errors import InputError, check_choice, examples
from compendium.reading.formats.frames import FrameTable, as_text_frame, frame_table
from compendium.reading.formats.packed import File
from compendium.reading.formats.table import Wanted
from compendium.reading.notes import Kind, Note
from compendium.reading.options import spelled
from compendium.reading.probe_ids import PROBE

# How an .rds and an .RData file start, in R's binary and text forms.
RDS = (b"X\n\0\0\0", b"A\n2\n", b"A\n3\n")
RDATA = (b"RDX2\n", b"RDX3\n", b"RDA2\n", b"RDA3\n")
# The assays that hold methylation, best first.
_ASSAYS = ("beta", "betas", "m", "exprs")
_DEEPEST_LIST = 2


class _Found(NamedTuple):
    """A table in the file. A container has a table of `samples` too."""

    values: pd.DataFrame
    samples: pd.DataFrame | None = None

    @property
    def has_probes(self) -> bool:
        values = self.values
        labels = [*values.index[:50], *values.columns[:50], *values.iloc[:50, :3].to_numpy().flat]
        return any(isinstance(label, str) and PROBE.fullmatch(label) for label in labels)


def r_table(file: File, part: str | None, option: str, sites: Wanted, sheet: bool) -> FrameTable:
    """Open the object named `part`, which `option` sets, or else the only one that fits."""
    found = dict(_tables(_load(file), "", file.name))
    if sheet:
        found |= {
            name: _Found(one.samples) for name, one in found.items() if one.samples is not None
        }
    if part is not None and list(found) != [""]:
        check_choice(f"table in {file.name}", part, found)
        fitting = [part]
    else:
        fitting = [name for name in found if found[name].has_probes != sheet] or list(found)
        # What lies deeper is more likely a part of something else, such as a fitted model.
        depth = min((name.count("$") for name in fitting), default=0)
        fitting = [name for name in fitting if name.count("$") == depth]
    if not fitting:
        raise InputError(
            f"{file.name} holds no matrix, data frame, SummarizedExperiment or ExpressionSet. "
            "In R, save the betas alone, with saveRDS(as.matrix(betas), 'betas.rds')."
        )
    if len(fitting) > 1:
        raise InputError(
            f"{file.name} holds several tables: {examples(fitting, 20)}. "
            f"Choose with {spelled(option)}."
        )
    values, samples = found[fitting[0]]
    notes = [Note(Kind.READ_AS, f"Read {fitting[0]} of {file.name}.")] if fitting[0] else []
    text = None if samples is None else as_text_frame(samples)
    return frame_table(file.name, values, sites, text, notes)


def _load(file: File) -> Any:
    import rdata

    content = file.content()
    is_workspace = content.startswith(RDATA)
    with warnings.catch_warnings():
        # It warns of each class that it hands over as plain slots, which is how we want them.
        warnings.simplefilter("ignore")
        try:
            parsed = rdata.parser.parse_data(content, extension=".rda" if is_workspace else ".rds")
            return _workspace(parsed.object) if is_workspace else _convert(parsed.object)
        except Exception as error:  # The library has no error of its own for a file it cannot read.
            raise InputError(
                f"{file.name} is cut off, or holds an R object that cannot be read here "
                f"({type(error).__name__}). In R, save the matrix alone, with saveRDS or write.csv."
            ) from None


def _workspace(pair: Any) -> dict[str, Any]:
    """Convert each object of R's linked list. rdata fails on some, such as functions."""
    objects = {}
    while pair.tag is not None:
        with suppress(AssertionError, NotImplementedError):
            objects[_convert(pair.tag)] = _convert(pair.value[0])
        pair = pair.value[1]
    return objects


def _convert(thing: Any) -> Any:
    from rdata import conversion

    classes = {**conversion.DEFAULT_CLASS_MAP, "Date": _dates}
    return conversion.convert(thing, classes, default_encoding="utf-8")


def _dates(days: Any, attributes: object) -> np.ndarray:
    """Write R's days since 1970 as dates, lest they pass for a measurement."""
    dates = pd.to_datetime(pd.array(days, "Float64"), unit="D", errors="coerce")
    return np.asarray(dates.strftime("%Y-%m-%d"))


def _tables(thing: Any, path: str, name: str, depth: int = 0) -> Iterator[tuple[str, _Found]]:
    """Yield each table in an object, under its name as R would spell it, such as ``data$betas``."""
    if isinstance(thing, SimpleNamespace) and (assays := _assays(thing)):
        yield from _container_tables(thing, assays, path, name)
    elif (frame := _frame(thing)) is not None:
        yield path, _Found(frame)
    elif isinstance(thing, Mapping | list) and depth <= _DEEPEST_LIST:
        for key, item in _named(thing).items():
            yield from _tables(item, f"{path}${key}".lstrip("$"), name, depth + 1)


def _container_tables(
    container: SimpleNamespace, assays: dict[str, Any], path: str, name: str
) -> Iterator[tuple[str, _Found]]:
    samples = _frame(_slot(container, "colData"))
    if samples is None:
        samples = _frame(_slot(container, "phenoData", "data"))
    frames = {key: _assay(values, container, samples, name) for key, values in assays.items()}
    by_word = {key.lower(): frame for key, frame in frames.items()}
    if {"green", "red"} <= set(by_word):
        raise InputError(
            f"{name} holds an RGChannelSet, which has raw signals and no probe ids. Give the "
            "folder of IDAT files, or save the result of preprocessNoob."
        )
    if best := next((word for word in _ASSAYS if word in by_word), None):
        frames = {best: by_word[best]}
    elif {"meth", "unmeth"} <= set(by_word):
        on, off = by_word["meth"], by_word["unmeth"]
        signals = [on.add_suffix(" Methylated Signal"), off.add_suffix(" Unmethylated Signal")]
        frames = {"signals": pd.concat(signals, axis=1)}
    for key, frame in frames.items():
        yield path if len(frames) == 1 else f"{path}${key}".lstrip("$"), _Found(frame, samples)


def _assays(container: SimpleNamespace) -> dict[str, Any]:
    """Find the matrices of a SummarizedExperiment, new or old, or of an ExpressionSet."""
    for slots in [
        ("assays", "data", "listData"),
        ("assays", ".xData", ".->data", "listData"),
        ("assayData",),
    ]:
        if isinstance(assays := _slot(container, *slots), Mapping | list):
            return _named(assays)
    return {}


def _assay(
    values: Any, container: SimpleNamespace, samples: pd.DataFrame | None, name: str
) -> pd.DataFrame:
    """Label a container's matrix. The container's own names count, as they do in R."""
    if (frame := _frame(values)) is None:
        raise InputError(
            f"The values of {name} are sparse, or lie in another file. "
            "In R, save them with saveRDS(as.matrix(assay(x)), 'betas.rds')."
        )
    for slots in [("NAMES",), ("rowRanges", "ranges", "NAMES")]:
        if isinstance(probes := _slot(container, *slots), np.ndarray):
            frame.index = probes
    if samples is not None and not isinstance(samples.index, pd.RangeIndex):
        frame.columns = samples.index
    return frame


def _frame(thing: Any) -> pd.DataFrame | None:
    """Convert a matrix, a data frame or Bioconductor's DataFrame. Anything else gives None."""
    if isinstance(thing, pd.DataFrame):
        return thing
    if getattr(thing, "ndim", 0) == 2:
        if isinstance(thing, np.ndarray):
            return pd.DataFrame(thing)
        return thing.to_pandas().rename_axis(index=None, columns=None)
    if hasattr(thing, "nrows") and isinstance(columns := _slot(thing, "listData"), Mapping | list):
        length, ids = int(thing.nrows[0]), _slot(thing, "rownames")
        plain_columns = {
            key: cells
            for key, cells in _named(columns).items()
            if getattr(cells, "shape", None) == (length,)
        }
        frame = pd.DataFrame(plain_columns, pd.RangeIndex(length))
        return frame.set_axis(ids) if isinstance(ids, np.ndarray) else frame
    return None


def _slot(thing: Any, *names: str) -> Any:
    """Follow slots of objects and entries of environments, or give None."""
    for name in names:
        thing = thing.get(name) if isinstance(thing, Mapping) else getattr(thing, name, None)
    return thing


def _named(items: Mapping[Any, Any] | list[Any]) -> dict[str, Any]:
    pairs = items.items() if isinstance(items, Mapping) else enumerate(items, 1)
    return {str(key): item for key, item in pairs}
