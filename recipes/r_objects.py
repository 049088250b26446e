"""R's files, and the two Bioconductor classes that the origins hold."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import rdata


def read_r(path: Path) -> Any:
    """Return the object of an ``.rds`` file, or those of any other R file by name."""
    with warnings.catch_warnings():
        # An object of a class that rdata does not know comes as its parts, which is what we want.
        warnings.filterwarnings("ignore", "Missing constructor for R class")
        return rdata.read_rds(path) if path.suffix == ".rds" else rdata.read_rda(path)


def data_frame(frame: Any) -> pd.DataFrame:
    """Convert a ``DFrame`` of plain columns."""
    columns = {str(name): np.asarray(values) for name, values in frame.listData.items()}
    return pd.DataFrame(columns, frame.rownames)


def assay(experiment: Any) -> np.ndarray:
    """Return the one matrix of a ``SummarizedExperiment``."""
    (matrix,) = experiment.assays.data.listData
    return np.asarray(matrix)
