"""AnnData's .h5ad files, read by the layout that its specification gives them."""

from typing import Any

import numpy as np
import pandas as pd

from compendium.errors import InputError, check_choice, examples
from compendium.reading.formats.frames import (
    CHUNK_CELLS,
    FrameTable,
    as_text_frame,
    frame_table,
    needed_names,
)
from compendium.reading.formats.packed import File
from compendium.reading.formats.table import Wanted
from compendium.reading.options import spelled
from compendium.reading.probe_ids import PROBE

HDF5 = b"\x89HDF\r\n"


def anndata_table(
    file: File, layer: str | None, option: str, sites: Wanted, sheet: bool
) -> FrameTable:
    """Open ``X``, or the `layer` that `option` sets. As a `sheet`, open the table of samples."""
    import h5py

    try:
        with h5py.File(file.seekable(), "r") as store:
            if not all(isinstance(store.get(axis), h5py.Group) for axis in ("obs", "var")):
                raise InputError(
                    f"{file.name} is an HDF5 file, but not one of AnnData 0.7 or later. "
                    "Save the matrix as CSV or parquet."
                )
            rows, columns = _index(store["obs"]), _index(store["var"])
            # Samples are the observations by custom, but some programs have it the other way.
            probes_in_rows = any(map(PROBE.fullmatch, rows[:50]))
            samples = _data_frame(store["var" if probes_in_rows else "obs"])
            if sheet:
                return frame_table(file.name, samples, None)
            kept_rows, kept_columns = needed_names(rows, sites), needed_names(columns, sites)
            values = _values(_matrix(store, layer, option, file.name), kept_rows, kept_columns)
            frame = pd.DataFrame(values, rows[kept_rows], columns[kept_columns], copy=False)
    except InputError:
        raise
    except (OSError, KeyError, IndexError, ValueError) as error:
        raise file.damaged(error) from None
    frame = frame.rename_axis("probe" if probes_in_rows else "sample")
    return frame_table(file.name, frame, None, as_text_frame(samples))


def _matrix(store: Any, layer: str | None, option: str, name: str) -> Any:
    layers = dict(store.get("layers", {}))
    if layer is not None:
        check_choice(f"layer of {name}", layer, layers)
        return layers[layer]
    if "X" not in store:
        raise InputError(
            f"{name} has no matrix X. Choose one of its layers ({examples(layers) or 'none'}) "
            f"with {spelled(option)}."
        )
    return store["X"]


def _values(matrix: Any, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Read the marked rows and columns, a slab at a time."""
    if "shape" in matrix.attrs:
        from scipy import sparse

        by_rows = matrix.attrs["encoding-type"] == "csr_matrix"
        parts = tuple(matrix[part][()] for part in ("data", "indices", "indptr"))
        held = (sparse.csr_array if by_rows else sparse.csc_array)(parts, matrix.attrs["shape"])
        return np.asarray(held[rows][:, columns].toarray())
    values = np.empty((rows.sum(), columns.sum()), matrix.dtype)
    step, done = max(1, CHUNK_CELLS // max(1, len(columns))), 0
    for at in range(0, len(rows), step):
        if (kept := rows[at : at + step]).any():
            values[done : done + kept.sum()] = matrix[at : at + step][np.ix_(kept, columns)]
            done += kept.sum()
    return values


def _index(frame: Any) -> pd.Index:
    return pd.Index(_column(frame[frame.attrs["_index"]])).astype(str)


def _data_frame(frame: Any) -> pd.DataFrame:
    columns = {name: _column(frame[name]) for name in frame.attrs["column-order"]}
    return pd.DataFrame(columns, _index(frame))


def _column(stored: Any) -> Any:
    """Decode an array of numbers or text, a categorical, or an array with a mask for its gaps."""
    if "categories" in stored.attrs:  # As AnnData 0.7 wrote a categorical.
        levels = _column(stored.file[stored.attrs["categories"]])
        return pd.Categorical.from_codes(stored[()], levels)
    if hasattr(stored, "dtype"):
        return (stored.asstr() if stored.dtype.kind in "OS" else stored)[()]
    if "codes" in stored:
        return pd.Categorical.from_codes(stored["codes"][()], _column(stored["categories"]))
    return np.where(stored["mask"][()], None, _column(stored["values"]))
