"""Array studies of which a repository holds some of the CpGs."""

from typing import Any

import h5py
import numpy as np
import pandas as pd

from recipes.origins import Raw
from recipes.r_objects import assay, data_frame, read_r

_STATUS = {"Down syndrome": "test", "healthy": "control"}
# The stored results were first made without this CpG. We know of no fault in it.
_LEUKAEMIA_LEFT_OUT = ["cg05484093"]
# How the names of sorted samples begin.
_CELL_PREFIXES = {
    "B": "b_cell",
    "Th": "cd4_t",
    "Tc": "cd8_t",
    "Mono": "monocyte",
    "Neut": "neutrophil",
    "NKpan": "nk",
}


def down_syndrome(raw: Raw) -> dict[str, pd.DataFrame]:
    """Unpack GSE52588 from an AnnData file, which has its CpGs as observations."""
    with h5py.File(raw["down_syndrome"]) as file:
        sites, samples = (file[f"{axis}/_index"].asstr()[:] for axis in ["obs", "var"])
        betas = pd.DataFrame(file["X"][:], sites, samples)
        facts = {
            "sex": _categories(file["var/sex"]),
            "age": file["var/age"][:],
            "status": [_STATUS[label] for label in _categories(file["var/status"])],
        }
    return {
        "down_syndrome/betas.csv": betas,
        "down_syndrome/samples.csv": pd.DataFrame(facts, samples),
    }


def clock_cpgs(raw: Raw) -> dict[str, pd.DataFrame]:
    """Pass on GSE40279 at Horvath's and Hannum's CpGs, as text, so that no digit changes."""
    table = pd.read_csv(raw["clock_cpgs"], index_col=0, dtype=str)
    return {"gse40279_clock_cpgs.csv.gz": table}


def replicates(raw: Raw) -> dict[str, pd.DataFrame]:
    """Join the twice-measured samples of GSE55763 to GEO's records, by the array's position."""
    betas = read_r(raw["replicate_betas"])["exampleBetas"].to_pandas()
    betas = betas.rename_axis(index="sample", columns=None)
    records = pd.read_excel(raw["replicate_records"])
    records = records.set_axis(records["title"].str.split().str[-1]).loc[betas.index]
    numbers = records["description"].str.extract(
        r"group (?P<replicate>\d+), sample (?P<person>\d+)"
    )
    sheet = pd.DataFrame(
        {
            "gsm": records["geo_accession"],
            "person": numbers["person"].astype(int),
            "replicate": numbers["replicate"].astype(int),
            "age": records["characteristics_ch1.3.age"],
            "sex": records["characteristics_ch1.2.gender"],
        }
    )
    # Python rounds a decimal tie exactly, where NumPy's scaling can tip it either way.
    rounded = betas.map(lambda value: round(value, 5))
    return {"replicates/betas.csv.gz": rounded, "replicates/samples.csv": sheet}


def purified_cells(raw: Raw) -> dict[str, pd.DataFrame]:
    """Unpack GSE110554. A cell type comes from the sample's name, or else from its values."""
    experiment = read_r(raw["purified_cells"])
    facts = data_frame(experiment.colData).rename_axis("sample")
    m_values = pd.DataFrame(assay(experiment), experiment.NAMES, facts.index.rename(None))
    named = facts["Sample_Name"].str.extract(r"^([A-Za-z]+)", expand=False).map(_CELL_PREFIXES)
    sheet = pd.DataFrame(
        {
            "age": facts["Age"].astype(int),
            "sex": facts["Sex"],
            "smoker": facts["smoker"],
            "cell_type": by_nearest_centroid(m_values.T, named),
        }
    )
    return {
        "purified_cells/m_values.csv.gz": m_values.round(4),
        "purified_cells/samples.csv": sheet,
    }


def by_nearest_centroid(values: pd.DataFrame, labels: pd.Series) -> pd.Series:
    """Give each row without a label that of the group whose mean lies nearest to it."""
    centroids = values.groupby(labels).mean()
    distances = centroids.apply(lambda mean: ((values - mean) ** 2).sum(axis=1), axis=1)
    return labels.fillna(distances.idxmin())


def leukaemia(raw: Raw) -> dict[str, pd.DataFrame]:
    """Unpack TCGA's acute myeloid leukaemia: its CpGs off X and Y, and each patient's survival."""
    study = read_r(raw["leukaemia"])["toyRawAml"]
    experiment = study["rawDnam"]
    patients = pd.Index(experiment.colData.listData["patient"])
    betas = _autosomal_cpgs(experiment).set_axis(patients, axis=1).drop(_LEUKAEMIA_LEFT_OUT)
    betas = betas.dropna(how="all").sort_index()
    betas = betas.apply(lambda values: values.fillna(values.mean()), axis=1)
    clinical = study["clinical"].drop_duplicates("bcr_patient_barcode")
    clinical = clinical.set_index("bcr_patient_barcode").loc[patients]
    died = clinical["vital_status"] == "Dead"
    sheet = pd.DataFrame(
        {
            "age": clinical["age_at_initial_pathologic_diagnosis"],
            "sex": clinical["gender"].str.lower(),
            "days": clinical["days_to_death"].where(died, clinical["days_to_last_followup"]),
            "died": died.astype(int),
        }
    )
    return {
        "tcga_laml/betas.csv.gz": betas.round(4),
        "tcga_laml/samples.csv": sheet.rename_axis("sample"),
    }


def _autosomal_cpgs(experiment: Any) -> pd.DataFrame:
    sites = pd.Index(experiment.rowRanges.ranges.NAMES, name="dim_0")
    runs = experiment.rowRanges.seqnames
    on_x_or_y = np.repeat(runs.values.isin(["chrX", "chrY"]), runs.lengths)
    return pd.DataFrame(assay(experiment), sites)[sites.str.startswith("cg") & ~on_x_or_y]


def _categories(column: Any) -> np.ndarray:
    return column["categories"].asstr()[:][column["codes"][:]]
