"""The mix of cells, as three columns of a sheet that a regression can take."""

import numpy as np
import pandas as pd

from compendium.arrays.cells import CELL_TYPES, CellComponents

COMPONENTS = ["PC1", "PC2", "PC3"]


def with_cell_components(samples: pd.DataFrame, training: pd.DataFrame) -> pd.DataFrame:
    """Add ``PC1`` to ``PC3`` of the cell fractions to a sheet, or NaN if it has none.

    The components are those of the `training` sheet if that has fractions, and else its own.
    """
    if (components := cell_components(samples, training)) is None:
        return samples.assign(**dict.fromkeys(COMPONENTS, np.nan))
    return samples.assign(**components.transform(samples))


def cell_components(samples: pd.DataFrame, training: pd.DataFrame) -> CellComponents | None:
    """Fit the components that `with_cell_components` uses."""
    if not has_fractions(samples):
        return None
    source = training if has_fractions(training) else samples
    return CellComponents.fit(source[list(CELL_TYPES)], len(COMPONENTS))


def has_fractions(samples: pd.DataFrame) -> bool:
    """Whether enough samples have all six cell fractions to fit three components."""
    return len(samples.reindex(columns=CELL_TYPES).dropna()) > len(COMPONENTS)
