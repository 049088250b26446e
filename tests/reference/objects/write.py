"""Writes the AnnData files of this folder, from made-up values. It needs the package anndata."""

import anndata
import numpy as np
import pandas as pd
from scipy import sparse

anndata.settings.allow_write_nullable_strings = True

betas = np.arange(1, 13).reshape(3, 4) / 16
betas[2, 1] = np.nan
people = pd.DataFrame(
    {
        "age": pd.array([30, None, 50]),
        "sex": pd.Categorical(["M", "F", None]),
        "smoker": pd.array([True, None, False]),
        "town": pd.array(["Köln", None, "Oslo"]),
    },
    ["S1", "S2", "S3"],
)
probes = pd.DataFrame(index=[f"cg{number:08}" for number in range(1, 5)])

anndata.AnnData(betas, people, probes, layers={"raw": betas / 2}).write("dense.h5ad")
anndata.AnnData(sparse.csc_matrix(betas.T), probes, people).write("sparse.h5ad")
