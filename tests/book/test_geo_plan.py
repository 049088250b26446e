"""The whole geo plan, on a simulated mirror with the layouts and keys of GEO's series.

Where docs/geo.md lists a key, value or layout as unknown, the one here is made up.
"""

import gzip
import os
import subprocess
import sys
from functools import cache

import numpy as np
import pandas as pd
import pytest

from compendium.arrays.cells import cell_reference
from compendium.arrays.sex import sex_components
from compendium.book.execute import execute
from compendium.book.outputs import records
from compendium.book.plans import chapters, read_plan
from compendium.clocks.published import PUBLISHED, PublishedClock
from compendium.cohorts.manifests import GEO_MANIFESTS
from compendium.wheels import biolearn_file

pytestmark = pytest.mark.skipif(
    not os.environ.get("COMPENDIUM_SLOW"), reason="takes minutes; set COMPENDIUM_SLOW=1"
)
# The first three are probes of the pyrosequencing panel.
AGE_SITES = ["cg16867657", "cg22454769", "cg19283806", *(f"cg9{n:07}" for n in range(257))]
# Each study of GSE207605: its youngest and oldest, and the values of the keys of its header.
REANALYSED = {
    "GSE103657": (0, 5, {"Sex": ["F", "M"]}),
    "GSE30870": (89, 100, {"disease status": ["healthy sample"]}),
    "GSE36054": (1, 17, {"gender": ["F", "M"]}),
    "GSE73103": (14, 34, {"Sex": ["Female", "Male"]}),
    "GSE64495": (20, 88, {"disease status": ["Control"] * 9 + ["Syndrome X"]}),
    "GSE40279": (20, 88, {"gender": ["F", "M"]}),
    "GSE41169": (20, 88, {"diseasestatus (1=control, 2=scz patient)": [1, 1, 2, 2]}),
    "GSE42861": (20, 88, {"disease state": ["Normal"] * 2 + ["rheumatoid arthritis"] * 2}),
    "GSE51032": (20, 88, {"cancer type (icd-10)": ["", "", "", "C50"]}),
}
WHOLE_ARRAYS = ["GSE40279", "GSE41169", "GSE42861", "GSE51032", "GSE64495"]


@cache
def probes():
    """Return a typical value for each probe. Those that the chapters ask for come first."""
    clocks = pd.concat(PublishedClock(name).reference for name in PUBLISHED)
    rest = pd.read_csv(biolearn_file("sesame_450k_median.csv"), index_col="Probe_ID")["median"]
    special = pd.Series(0.5, [*sex_components().index, *cell_reference().index])
    typical = pd.concat([special, clocks, rest.dropna()])
    return typical[~typical.index.duplicated()]


def age_betas(years, rng):
    """Return the age CpGs of people whose epigenetic ages are `years`."""
    fixed, count = np.random.default_rng(0), len(AGE_SITES)
    # Rates must differ in size, or the zero-sum form cancels a cluster whose CpGs all rise.
    rates = fixed.choice([-1, 1], count) * fixed.uniform(0.001, 0.007, count)
    return pd.DataFrame(0.5 + np.outer(years - 55, rates), columns=AGE_SITES)


def people(series, size, youngest=20, oldest=88, first=None):
    """Return a sheet by accession. The simulation reads `age`, `female`, `shift` and `scatter`."""
    rng, first = np.random.default_rng(int(series[3:])), first or int(series[3:]) * 1000
    sheet = pd.DataFrame(index=[f"GSM{first + number}" for number in range(size)])
    age = rng.uniform(youngest, oldest, size).round(1)
    return sheet.assign(age=age, female=1 - np.arange(size) % 2, shift=0.0, scatter=0.0)


def measure(sheet, n_probes=0):
    """Return probes × samples. Being female adds four years, and `scatter` disorders the CpGs."""
    rng, female = np.random.default_rng(int(sheet.index[0][3:])), sheet["female"].to_numpy()
    ageing = age_betas((sheet["age"] + 4 * sheet["female"] + sheet["shift"]).to_numpy(), rng)
    ageing += rng.normal(size=ageing.shape) * sheet[["scatter"]].to_numpy()
    betas = ageing.T
    if n_probes:
        sex, cells = sex_components(), cell_reference()
        male = sex["pca"].map({"X": -34, "Y": 10}) * sex["coeff"]
        z = sex[["mean"]].to_numpy() + np.outer(male, 1 - 2 * female)
        mixed = cells @ rng.dirichlet([24, 6, 3, 2, 3, 2], len(sheet)).T
        flat = pd.concat([probes()[:n_probes]] * len(sheet), axis=1, ignore_index=True)
        betas = pd.concat([betas, pd.DataFrame(0.5 + 0.35 * z, sex.index), mixed, flat])
        betas = betas[~betas.index.duplicated()]
    betas = (betas + rng.normal(0, 0.015, betas.shape)).clip(0.001, 0.999).round(3)
    return betas.set_axis(sheet.index, axis=1).rename_axis("ID_REF")


def with_p(betas, ending, p):
    columns = {n + end: p if end else betas[n] for n in betas for end in ("", ending)}
    return pd.DataFrame(columns)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(text.encode(), 1))


class Mirror:
    """A folder in GEO's layout."""

    def __init__(self, root):
        self.root = root

    def put(self, series, name, text):
        write(self.root / f"series/{series[:-3]}nnn/{series}/{name}", text)

    def matrix(self, series, sheet, keys, betas=None, platform="", **fields):
        """Write a series matrix. Short lists of values repeat, and a blank moves the rest up."""
        size, betas = len(sheet), pd.DataFrame(columns=sheet.index) if betas is None else betas
        pairs = [[v and f"{k}: {v}" for v in np.resize(keys[k], size).astype(str)] for k in keys]
        moved = [sorted(cells, key=lambda cell: not cell) for cells in zip(*pairs, strict=True)]
        rows = [("geo_accession", sheet.index), *fields.items()]
        rows += [("characteristics_ch1", row) for row in zip(*moved, strict=True)]
        rows += [("data_row_count", [len(betas)] * size)]
        lines = ["\t".join([f"!Sample_{key}", *(f'"{cell}"' for cell in row)]) for key, row in rows]
        table = betas.to_csv(sep="\t", index_label="ID_REF")
        lines += ["!series_matrix_table_begin", f"{table}!series_matrix_table_end\n"]
        text = "\n".join([f'!Series_geo_accession\t"{series}"', *lines])
        self.put(series, f"matrix/{series}{platform}_series_matrix.txt.gz", text)


def write_reanalysed(mirror):
    for series, (youngest, oldest, keys) in REANALYSED.items():
        sheet, whole = people(series, 50, youngest, oldest), series in WHOLE_ARRAYS
        betas = measure(sheet, 30_000 * whole)
        table = pd.concat([sheet[["age"]].T, betas.loc[AGE_SITES]])
        mirror.put("GSE207605", f"suppl/GSE207605_{series}.csv.gz", table.to_csv())
        ages = {"age (y)" if series == "GSE40279" else "age": sheet["age"]}
        mirror.matrix(series, sheet, keys | ages, betas if whole else None)


def write_pacemaker_series(mirror):
    """Neither header gives sex or cell fractions, so that the arrays have to tell them."""
    sheet, names = people("GSE87571", 50), [f"X{n + 1}" for n in range(50)]
    titles = [f"{name} genomic DNA from whole blood" for name in names]
    keys = {"age": sheet["age"], "disease state": ["normal"]}
    mirror.matrix("GSE87571", sheet, keys, title=titles)
    betas = measure(sheet, 30_000).set_axis(names, axis=1)
    for part, half in enumerate([names[:25], names[25:]], 1):
        text = with_p(betas[half], ".1", 0).to_csv(sep="\t")
        mirror.put("GSE87571", f"suppl/GSE87571_matrix{part}of2.txt.gz", text)
    designs = np.resize(["I", "II", "II"], len(betas))
    manifest = pd.DataFrame({"Name": betas.index, "Infinium_Design_Type": designs})
    write(
        mirror.root / GEO_MANIFESTS["450K"],
        "heading,,\n" * 7 + manifest.to_csv(index_label="IlmnID"),
    )

    # Being e times as exposed adds four years.
    dose, titles = np.random.default_rng(1).normal(0, 0.5, 80), [f"P{n}" for n in range(80)]
    sheet = people("GSE116339", 80).assign(shift=4 * dose)
    keys = {"age": sheet["age"], "pbb-153": ["<LOD", *np.exp(dose[1:]).round(3)]}
    mirror.matrix("GSE116339", sheet, keys, title=titles)
    text = measure(sheet, 30_000).set_axis(titles, axis=1).iloc[:, ::-1].to_csv()
    mirror.put("GSE116339", "suppl/GSE116339_Processed_Matrix.csv.gz", text)


def write_cells(mirror):
    """B cells look ten years older than their donors, and T cells ten years younger."""
    shifts = np.repeat([10, -10, -10, 0, 0, 0, 0], 7)
    sheet = people("GSE110554", 49, 20, 60).assign(shift=shifts)
    kinds = np.repeat(["Bcell", "CD4T", "CD8T", "Mono", "Neu", "NK", "MIX"], 7)
    keys = {"cell type": kinds, "age": sheet["age"], "smoker": ["No"] * 5 + ["Yes", ""]}
    mirror.matrix("GSE110554", sheet, keys, measure(sheet))

    sheet = people("GSE224807", 49, 25, 60)
    sheet = sheet.assign(age=np.tile(sheet["age"][:7], 7), female=1, shift=shifts)
    kinds = ["CD19", "CD4", "CD8", "CD14", "CD15", "CD56", "WB"]
    sources = [f"F{donor}_{kind}" for kind in kinds for donor in range(7)]
    sources[-7] = "F7_WB"  # Not everyone gave both.
    keys, betas = {"smoking_status": ["NS"] * 6 + ["SM"]}, measure(sheet)
    mirror.matrix("GSE224807", sheet, keys, betas, "-GPL13534", source_name_ch1=sources)
    mirror.matrix("GSE224807", people("GSE1", 4), keys, None, "-GPL21145")


def write_diseases(mirror):
    """Each series has 16 cases, whose CpGs scatter, and most have 16 controls after them."""

    def arms(case, control):
        return [case] * 16 + [control] * 16

    def patients(series, *ages, **more):
        return people(series, 32, *ages, **more).assign(scatter=arms(0.12, 0))

    def of_cases(values):
        return [*values[:16], *[""] * 16]

    for series, age_key, keys in [
        ("GSE133986", "age", {"disease state": ["AML"]}),
        ("GSE62298", "", {"dnmt3a mutation status": ["wt", "mut"]}),
        (
            "GSE153347",
            "",
            {"patient diagnosis": arms("AML", ""), "timepoint": arms("BL", "Control")},
        ),
        ("GSE118241", "", {"disease state": arms("myelofibrosis", "control")}),
        ("GSE67751", "age", {"dnamage": [1], "hivstatus": arms("HIV+", "HIV-")}),
        ("GSE131752", "age", {"diagnosis": arms("Werner syndrome", "healthy control")}),
    ]:
        sheet = patients(series)
        mirror.matrix(
            series, sheet, keys | {age_key: sheet["age"]} if age_key else keys, measure(sheet)
        )

    sheet = patients("GSE58477")
    kinds = arms("leukemic blast", "normal bone marrow progenitor cells")
    keys = {"age at diagnosis in years": of_cases(sheet["age"]), "cell type": kinds}
    mirror.matrix("GSE58477", sheet, keys, measure(sheet))

    # The one array that is whole enough for Zhang's clock. Its cases end at GSM1272150.
    sheet = patients("GSE52588", first=1272151 - 16)
    mirror.matrix("GSE52588", sheet, {"age": sheet["age"]}, measure(sheet, 305_000))

    sheet, names = patients("GSE124413", 1, 20), [f"S{n}" for n in range(32)]
    starts = arms("gDNA from subject", "gDNA from normal human bone marrow")
    titles = [f"{start} {name}" for start, name in zip(starts, names, strict=True)]
    keys = {"gender": ["Female", "Male"]}
    keys["age at diagnosis (days)"] = of_cases((365.25 * sheet["age"]).astype(int))
    mirror.matrix("GSE124413", sheet, keys, title=titles, description=names)
    text = with_p(measure(sheet).set_axis(names, axis=1), " Detection Pval", 0).to_csv()
    mirror.put("GSE124413", "suppl/GSE124413_matrix_processed.csv.gz", text)

    sheet = patients("GSE165081", 50, 85)
    mirror.matrix("GSE165081", sheet, {"group": arms("PD", "Control")}, title=names)
    betas = measure(sheet).set_axis(names, axis=1)
    mirror.put("GSE165081", "suppl/GSE165081_M.csv.gz", np.log2(betas / (1 - betas)).to_csv())
    own = pd.DataFrame({"Sample_Name": names, "Age": sheet["age"], "Sex": ["F", "M"] * 16})
    mirror.put("GSE165081", "suppl/GSE165081_Sample_Sheet.PD-CN.csv.gz", own.to_csv(index=False))

    # Azacitidine undoes most of the scatter.
    sheet = people("GSE152710", 48).assign(scatter=np.repeat([0.12, 0.02, 0], 16))
    times, names = np.repeat(["DX", "3-5M", "CTR"], 16), [f"S{n}" for n in range(48)]
    titles = [f"{n}_smp_{'CTR' if time == 'CTR' else n % 16}" for n, time in enumerate(times)]
    keys = {"time afer diagnosis": times, "treatment": ["AZA"] * 32 + ["NA"] * 16}
    mirror.matrix("GSE152710", sheet, keys, title=titles, description=names)
    text = with_p(measure(sheet).set_axis(names, axis=1), "_pval", 1e-16).to_csv(sep="\t")
    mirror.put("GSE152710", "suppl/GSE152710_Matrix_processed.tsv.gz", text)


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    root = tmp_path_factory.mktemp("geo")
    for writer in write_reanalysed, write_pacemaker_series, write_cells, write_diseases:
        writer(Mirror(root / "mirror"))
    return {"COMPENDIUM_GEO": str(root / "mirror"), "COMPENDIUM_CACHE": str(root / "cache")}


@pytest.fixture(scope="module")
def claims(environment, tmp_path_factory):
    """Build the book as a user would, and return this run's values by chapter and claim."""
    out = tmp_path_factory.mktemp("book")
    start = [sys.executable, "-c", "from compendium.cli import main; main()"]
    build = ["build", "--plan", "geo", "--jobs", "1", "--out", out]
    subprocess.run([*start, *build], env=os.environ | environment, check=True)
    assert {page.stem for page in out.glob("html/notebooks/*.html")} == set(chapters())
    return pd.read_csv(out / "claims.csv", index_col=["chapter", "id"])["value"]


def test_all_nine_published_clocks_give_ages(claims):
    found = claims["benchmarking"]
    assert (found["published_clocks"], found["studies"]) == (9, 11)
    assert found.notna().all()


def test_the_planted_shifts_of_cell_types_are_found(claims):
    found = claims["purified_cells"]
    assert (found["dated_samples"], found["paired_samples"]) == (30, 42)
    assert found[["b_relative", "b_paired"]].eq(1).all()
    assert found[["cd8_relative", "cd4_paired", "cd8_paired"]].eq(-1).all()


def test_the_planted_diseases_are_found_and_no_other(claims):
    found = claims["disease_variation"]
    assert found.drop("GSE41169").lt(0.001).all() and found["GSE41169"] > 0.001


def test_the_planted_exposure_is_found(claims):
    found = claims["pbb_moderators"]
    assert found["samples"] == 80 and found["pacemaker_p"] < 1e-6


def test_the_planted_sex_effect_is_found(environment):
    # One probe in seven is on X or Y here, so ranking them too would distort the planted effect.
    settings = read_plan("geo")["epm_universal"] | {"sex_probes": False}
    notebook = execute("epm_universal", settings, environment)
    found = {row["id"]: row["value"] for row in records(notebook, "claims")[0]}
    assert (found["training_samples"], found["validation_samples"]) == (95, 200)
    assert found["sex_series"] == 4 and found["pacemaker_sex"] == 1
    assert found["pacemaker_pc2"] == 0 and found["pacemaker_r2"] > 0.9
