"""The sheet of the ten blood studies of GSE207605."""

import pandas as pd

from recipes.origins import BLOOD_STUDIES, Raw

# The studies whose own tables from GEO are among the origins.
_WITH_RECORDS = ["GSE40279", "GSE42861", "GSE51032"]
_CELLS = {
    "Gran": "granulocyte",
    "CD4T": "cd4_t",
    "CD8T": "cd8_t",
    "B": "b_cell",
    "Mono": "monocyte",
    "NK": "nk",
}
_SEXES = {"f": "female", "m": "male"}
# The other studies with patients. Everyone else is from the general population.
_DIAGNOSES = {"GSE41169": "schizophrenia", "GSE64495": "syndrome x"}
_COLUMNS = ["study", "age", "sex", "group", *_CELLS.values(), "smoking", "years_to_diagnosis"]


def blood_samples(raw: Raw) -> dict[str, pd.DataFrame]:
    """Give each sample its age from GSE207605, and what other tables say of it."""
    labels = pd.read_csv(raw["labels"], index_col="GSM_ID", dtype=str)
    labels = labels[~labels.index.duplicated()]
    sheets = []
    for study in BLOOD_STUDIES:
        ages = pd.read_csv(raw[study], index_col=0, nrows=1).loc["age"]
        if study in _WITH_RECORDS:
            facts = _from_records(raw, study)
        else:
            facts = _from_labels(labels.reindex(ages.index), study)
        sheets.append(facts.reindex(ages.index).assign(study=study, age=ages))
    return {"blood_samples.csv": pd.concat(sheets)[_COLUMNS].rename_axis("sample")}


def _from_labels(labels: pd.DataFrame, study: str) -> pd.DataFrame:
    sheet = pd.DataFrame({"sex": labels["sex"].str.lower().map(_SEXES), "group": "control"})
    if study in _DIAGNOSES:
        sheet.loc[labels["case_control"] == "case", "group"] = _DIAGNOSES[study]
    return sheet


def _from_records(raw: Raw, study: str) -> pd.DataFrame:
    records = pd.read_csv(raw[f"{study} records"], sep="\t", index_col="geo_accession")
    sheet = pd.DataFrame({"sex": records["gender:ch1"].str.lower().map(_SEXES), "group": "control"})
    if study == "GSE42861":
        sheet["group"] = records["disease state:ch1"].replace("Normal", "control")
        sheet["smoking"] = records["smoking status:ch1"].mask(lambda status: status == "na")
    if study == "GSE51032":
        sheet.loc[records["cancer type (icd-10):ch1"].notna(), "group"] = "cancer"
        sheet["years_to_diagnosis"] = records["time to diagnosis:ch1"]
    return sheet.join(_cell_fractions(raw, study, records))


def _cell_fractions(raw: Raw, study: str, records: pd.DataFrame) -> pd.DataFrame:
    fractions = pd.read_csv(raw[f"{study} cells"], index_col="SampleID").rename(columns=_CELLS)
    if study == "GSE40279":
        # These go by the array's position, which a key links to the number in a sample's title.
        key = pd.read_csv(raw["GSE40279 key"], sep="\t", names=["row", "number", "position"])
        accessions = pd.Series(records.index, records["title"].str.split().str[-1].astype(int))
        fractions.index = fractions.index.map(key.set_index("position")["number"].map(accessions))
    else:
        fractions.index = fractions.index.str.split("_").str[0]
    return fractions.round(4)
