"""What a blood sample is made of, told from its methylation (Houseman et al. 2012)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from compendium.errors import InputError, check_choice, examples
from compendium.wheels import biolearn_file

CELL_TYPES = ("granulocyte", "cd4_t", "cd8_t", "b_cell", "monocyte", "nk")
_REFERENCES = {"450K": "450K_reinius_12_reference.csv", "EPIC": "EPIC_salas_18_reference.csv"}
_NAMES = {
    "neutrophil": "granulocyte",
    "cd4_t_cell": "cd4_t",
    "cd8_t_cell": "cd8_t",
    "nk_cell": "nk",
}


def cell_reference(array: str = "450K") -> pd.DataFrame:
    """Return the mean methylation of six purified blood cell types, as 600 CpGs × types.

    ``450K`` is from Reinius et al. 2012 and ``EPIC`` from Salas et al. 2018, both as biolearn
    ships them.
    """
    check_choice("cell reference", array, _REFERENCES)
    table = pd.read_csv(biolearn_file(_REFERENCES[array]), index_col=0)
    return table.rename(columns=_NAMES)[list(CELL_TYPES)]


def cell_fractions(
    betas: pd.DataFrame, reference: pd.DataFrame | str | None = None, *, min_measured: float = 0.5
) -> pd.DataFrame:
    """Estimate the share of each cell type in each sample.

    The shares w minimise ‖β − R w‖² with w ≥ 0. As in minfi, they are not forced to sum to one,
    so a sum far from one shows a sample that the reference does not describe.

    Parameters
    ----------
    betas : DataFrame
        Samples × CpGs.
    reference : DataFrame or str, optional
        CpGs × cell types, or a name for `cell_reference`. By default, the shipped reference with
        more of its CpGs in `betas`.
    min_measured : float
        The share of the reference's CpGs that a sample needs. One with fewer gets NaN.
    """
    from scipy.optimize import nnls

    cells = _choose_reference(betas, reference)
    profiles = cells.to_numpy(dtype=float)
    values = betas.reindex(columns=cells.index).to_numpy(dtype=float)
    for name, array in ("reference", profiles), ("betas", values):
        if (np.abs(array - 0.5) > 1).any():
            raise InputError(f"The {name} must be fractions from 0 to 1, not percent or M-values.")
    measured = ~np.isnan(values) & ~np.isnan(profiles).any(axis=1)
    needed = max(min_measured * len(cells), cells.shape[1])
    enough = measured.sum(axis=1) >= needed
    if not enough.any():
        raise InputError(
            f"Cell fractions need {needed:.0f} of the reference's {len(cells):,} CpGs, but no "
            f"sample has more than {measured.sum(axis=1).max(initial=0)}; they lack "
            f"{examples(cells.index[~measured.any(axis=0)], 3)}. Read those CpGs too, give "
            "another reference, or put fractions in the sample sheet."
        )
    fractions = np.full((len(values), cells.shape[1]), np.nan)
    for row in np.flatnonzero(enough):
        fractions[row] = nnls(profiles[measured[row]], values[row, measured[row]])[0]
    return pd.DataFrame(fractions, betas.index, cells.columns)


def _choose_reference(betas: pd.DataFrame, reference: pd.DataFrame | str | None) -> pd.DataFrame:
    if isinstance(reference, pd.DataFrame):
        return reference
    shipped = map(cell_reference, _REFERENCES if reference is None else [reference])
    return max(shipped, key=lambda table: table.index.isin(betas.columns).sum())


@dataclass(frozen=True, eq=False)
class CellComponents:
    """Principal components of cell fractions, which stand for the cell mix in a regression.

    Attributes
    ----------
    centre : Series
        The training samples' mean fractions.
    loadings : DataFrame
        Cell types × components, ``PC1`` first.
    explained : Series
        Each component's share of the training variance.
    """

    centre: pd.Series
    loadings: pd.DataFrame
    explained: pd.Series

    @classmethod
    def fit(cls, fractions: pd.DataFrame, n_components: int = 3) -> "CellComponents":
        """Fit centred, unscaled components to the training samples that have every fraction."""
        from sklearn.decomposition import PCA

        known = fractions.dropna()
        if not 1 <= n_components <= min(len(known) - 1, known.shape[1]):
            raise InputError(
                f"Cannot fit {n_components} components to {len(known):,} samples with "
                f"{known.shape[1]} cell types."
            )
        pca = PCA(n_components, svd_solver="full").fit(known)
        names = [f"PC{number + 1}" for number in range(n_components)]
        return cls(
            known.mean(),
            pd.DataFrame(pca.components_.T, known.columns, names),
            pd.Series(pca.explained_variance_ratio_, names),
        )

    def transform(self, fractions: pd.DataFrame) -> pd.DataFrame:
        """Score any samples on the training components; NaN where a fraction is unknown."""
        for cell_type in self.centre.index:
            check_choice("cell type", cell_type, fractions.columns)
        return (fractions[self.centre.index] - self.centre) @ self.loadings
