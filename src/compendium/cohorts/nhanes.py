"""NHANES 1999–2002: published clocks' values and deaths in older Americans, without any CpGs."""

from pathlib import Path

import pandas as pd

from compendium.errors import InputError, examples
from compendium.reading.sex_words import FEMALE, MALE, sex_of

NAME = "NHANES 1999–2002"
# Everyone older is recorded as this age too.
TOP_AGE = 85
SMOKING = "Smoking score"
# Each score's column in the survey, and what it was trained to predict.
SCORES = pd.DataFrame(
    [
        ("Horvath", "HorvathAge", "age"),
        ("Hannum", "HannumAge", "age"),
        ("Skin & Blood", "SkinBloodAge", "age"),
        ("Zhang", "ZhangAge", "age"),
        ("Lin", "LinAge", "age"),
        ("Vidal-Bralo", "VidalBraloAge", "age"),
        ("PhenoAge", "PhenoAge", "health"),
        ("DunedinPoAm", "DunedinPoAm", "health"),
        ("GrimAge2", "GrimAge2Mort", "health"),
        (SMOKING, "PACKYRSMort", "smoking"),
    ],
    columns=["score", "column", "trained on"],
).set_index("score")
# Neutrophils are left out, since they make up the rest.
CELLS = ["CD8TPP", "CD4TPP", "Nkcell", "Bcell", "MonoPP"]
_FACTS = ["age", "sex", "XY_Estimation", "permth_exm", "mortstat"]


def read_nhanes(path: str | Path) -> pd.DataFrame:
    """Read the table that ``make studies`` derives.

    Returns ``age``, ``sex``, ``sex_matches`` (that of the DNA), ``years`` and ``died``, then a
    column for each of `SCORES` and `CELLS`.
    """
    remedy = "`nhanes` takes nhanes_1999_2002.csv.gz of the studies folder: see docs/studies.md."
    try:
        table = pd.read_csv(path, index_col=0)
    except (OSError, EOFError, ValueError) as error:
        raise InputError(f"Cannot read {Path(path).name} ({error}). {remedy}") from None
    if lacking := [name for name in [*_FACTS, *SCORES["column"], *CELLS] if name not in table]:
        raise InputError(f"{Path(path).name} lacks the columns {examples(lacking)}. {remedy}")
    sex = table["sex"].map(sex_of)
    facts = pd.DataFrame(
        {
            "age": table["age"],
            "sex": sex,
            "sex_matches": sex == table["XY_Estimation"].map({1: FEMALE, 2: MALE}),
            "years": table["permth_exm"] / 12,
            "died": table["mortstat"],
        }
    )
    scores = table[SCORES["column"]].set_axis(SCORES.index, axis=1)
    return pd.concat([facts, scores, table[CELLS]], axis=1)
