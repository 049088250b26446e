"""Two real cohorts that two public packages carry."""

import ast
import gzip
import json

import numpy as np
import pandas as pd

from compendium.cohorts.cohort import Cohort
from compendium.errors import check_choice
from compendium.reading.notes import Kind, Note
from compendium.wheels import biolearn_file, wheel_file

# Measured values of one CpG tie about 30 times at most; a filled-in mean, 140 times or more.
_FILLED_TIES = 100


def read_embedded(name: str) -> Cohort:
    """Read ``blood`` or ``brain``."""
    readers = {"blood": _blood, "brain": _brain}
    check_choice("embedded cohort", name, readers)
    betas, age, notes = readers[name]()
    label = f"embedded:{name}"
    samples = pd.DataFrame({"age": age, "sex": None, "study": label}, betas.index.rename("sample"))
    return Cohort(betas.rename_axis("sample"), samples, label, notes=notes)


def _blood() -> tuple[pd.DataFrame, np.ndarray, tuple[Note, ...]]:
    # Despite its name, the file is gzip.
    model = json.loads(gzip.decompress(biolearn_file("GP-age_model_71_cpgs.json.zip").read_bytes()))
    values, age = np.array(model["X"]), np.ravel(model["Y"])
    for column in values.T:
        levels, ties = np.unique(column, return_counts=True)
        if ties.max() >= _FILLED_TIES:
            column[column == levels[ties.argmax()]] = np.nan
    ids = [f"blood{number:04}" for number in range(1, len(age) + 1)]
    changes = (
        f"Turned {np.isnan(values).sum():,} values that were filled-in means back into gaps.",
        f"Set {(age < 0).sum()} ages below zero to zero; the ages carry added noise.",
    )
    notes = tuple(Note(Kind.CHANGED, said) for said in changes)
    return pd.DataFrame(values, ids, _blood_sites()), age.clip(0), notes


def _blood_sites() -> list[str]:
    source = wheel_file("biolearn", "biolearn/model.py").read_text("utf-8")
    start = source.index("[", source.index('"sites"', source.index('"GPAge71"')))
    return list(ast.literal_eval(source[start : source.index("]", start) + 1]))


def _brain() -> tuple[pd.DataFrame, np.ndarray, tuple[Note, ...]]:
    paths = [
        wheel_file("EpigeneticPacemaker", f"EpigeneticPacemaker/ExampleData/GSE74193_{part}.tsv.gz")
        for part in ("train", "test")
    ]
    table = pd.concat([pd.read_table(path, index_col=0, engine="pyarrow").T for path in paths])
    age = table.pop("Age").to_numpy()
    said = f"{(age < 0).sum()} samples are fetal: their ages, counted from birth, are negative."
    return table.rename_axis(columns=None), age, (Note(Kind.READ_AS, said),)
