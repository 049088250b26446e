"""NHANES 1999–2002: the clocks' values, joined to ages and to deaths."""

from pathlib import Path

import pandas as pd

from recipes.origins import Raw
from recipes.r_objects import read_r

_CYCLES = ["1999-2000", "2001-2002"]
# The first and last character of each field in the CDC's public-use linked mortality files.
_MORTALITY_FIELDS = {
    "SEQN": (1, 6),
    "eligstat": (15, 15),
    "mortstat": (16, 16),
    "ucod_leading": (17, 19),
    "permth_int": (43, 45),
    "permth_exm": (46, 48),
}


def nhanes(raw: Raw) -> dict[str, pd.DataFrame]:
    """Keep the people whose methylation was measured."""
    clocks = pd.read_sas(raw["nhanes_clocks"]).astype({"SEQN": int}).set_index("SEQN")
    deaths = pd.concat(
        read_mortality(raw[f"nhanes_deaths {cycle}"]).assign(cycle=cycle) for cycle in _CYCLES
    )
    survey = read_r(raw["nhanes_people"])["NHANES4"]
    # An id is the year and SEQN, which R wrote as 1e+05 in one case.
    survey.index = survey["sampleID"].str.split("_").str[1].astype(float).astype(int)
    people = pd.DataFrame({"age": survey["age"], "sex": survey["gender"].map({1: "M", 2: "F"})})
    measured = clocks.dropna(subset="HorvathAge")
    parts = [deaths[["cycle"]], people, deaths.drop(columns="cycle"), measured]
    table = pd.concat([part.loc[measured.index] for part in parts], axis=1)
    return {"nhanes_1999_2002.csv.gz": table.rename_axis("SEQN")}


def read_mortality(path: Path) -> pd.DataFrame:
    """Read a linked mortality file, in which a dot is a gap."""
    spans = [(first - 1, last) for first, last in _MORTALITY_FIELDS.values()]
    names = list(_MORTALITY_FIELDS)
    return pd.read_fwf(path, colspecs=spans, names=names, na_values=".", index_col="SEQN")
