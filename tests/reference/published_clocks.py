"""Store what other tools give for the published clocks, on simulated whole arrays.

Run in an environment of its own, with torch, biolearn, omniage and pyaging, beside an R that has
preprocessCore. Give it R/PACEProjector.R from github.com/danbelsky/DunedinPACE, at commit 0223437:

    python tests/reference/published_clocks.py PACEProjector.R

biolearn is the reference, but for the clocks in `OMNIAGE_NAMES`, where it rounds an intercept,
flips one's sign or adds a step that the authors do not have. pyaging's wheel has no weights, so its
Han model is given ours: that checks the intercept's use and the age scale, but not the weights.
"""

import subprocess
import sys
import tempfile
from importlib.metadata import distribution, version
from pathlib import Path

import numpy as np
import pandas as pd

BIOLEARN_NAMES = {
    "horvath": "Horvathv1",
    "hannum": "Hannum",
    "phenoage": "PhenoAge",
    "hrsinch-phenoage": "HRSInCHPhenoAge",
    "skin-blood": "Horvathv2",
    "lin": "Lin",
    "vidal-bralo": "VidalBralo",
    "weidner": "Weidner",
    "cortical": "DNAmClockCortical",
    "stoch": "StocH",
    "stocp": "StocP",
    "stocz": "StocZ",
    "causage": "YingCausAge",
    "damage": "YingDamAge",
    "adaptage": "YingAdaptAge",
    "zhang-mortality": "Zhang_10",
    "dunedinpoam": "DunedinPoAm38",
    "bohlin": "Bohlin",
    "mayne": "Mayne",
    "lee-control": "LeeControl",
    "lee-robust": "LeeRobust",
    "lee-refined": "LeeRefinedRobust",
    "epitoc": "EpiTOC1",
    "epitoc2": "EpiTOC2",
    "miage": "MiAge",
    "smoking": "SmokingMcCartney",
    "alcohol": "AlcoholMcCartney",
}
GRIMAGE_NAMES = {"grimage": "GrimAgeV1", "grimage2": "GrimAgeV2"}
OMNIAGE_NAMES = {
    "zhang": "ZhangClock",
    "pedbe": "PedBE",
    "dnamtl": "DNAmTL",
    "knight": "KnightGA",
    "bmi": "McCartneyBMI",
    "body-fat": "McCartneyBodyFat",
    "cholesterol": "McCartneyTotalCholesterol",
    "hdl": "McCartneyHDL",
    "ldl": "McCartneyLDL",
    "education": "McCartneyEducation",
}
# A CpG of small weight in each of the first clocks, which fill gaps as biolearn does.
GAPS = ["cg00374717", "cg22512670", "cg05228408"]
SHEET = pd.DataFrame(
    {"age": [25, 40, 55.5, 70, 85, 60], "sex": ["female", "male"] * 3}, list("ABCDEF")
)


def simulated_arrays(medians):
    """Six noisy copies of the median 450K profile in this file; the last lacks `GAPS`."""
    median = pd.read_csv(medians, index_col=0)["median"]
    # The legacy generator is the one whose stream NumPy promises never to change.
    noise = np.random.RandomState(0).uniform(-0.25, 0.25, (6, len(median)))
    betas = pd.DataFrame((median.to_numpy() + noise).clip(0, 1), SHEET.index, median.index)
    betas.loc["F", GAPS] = np.nan
    return betas


def awkward_for_pace(betas):
    """Arrays on which a careless DunedinPACE goes wrong, by what is awkward about them."""
    complete = betas.drop("F")
    absent = complete.iloc[:, np.arange(betas.shape[1]) % 7 > 0]
    gaps = np.random.RandomState(1).uniform(size=absent.shape) < 0.03
    return {
        "ties": complete.round(2),
        "absent probes": absent,
        "absent probes and empty cells": absent.mask(gaps),
    }


def biolearn_file(name):
    return distribution("biolearn").locate_file(f"biolearn/data/{name}")


def from_biolearn(betas, name):
    from biolearn.data_library import GeoData
    from biolearn.model_gallery import ModelGallery

    model = ModelGallery().get(name)
    sheet = SHEET.assign(sex=SHEET["sex"].map({"female": 0, "male": 1}))
    needed = betas[model.methylation_sites()]
    # biolearn fills from the other samples first, so the one with gaps goes in alone.
    groups = [list("ABCDE"), ["F"]]
    data = (GeoData(sheet.loc[group], needed.loc[group].T.dropna()) for group in groups)
    return pd.concat(map(model.predict, data))


def from_omniage(betas, name):
    import omniage

    complete = betas.drop("F")
    return pd.Series(np.ravel(getattr(omniage, name)().predict(complete.T)), complete.index)


def han_from_pyaging(betas):
    import torch
    from pyaging.models import Han, LinearModel

    path = Path(__file__).parents[2] / "data/published/han2020.csv"
    weights = pd.read_csv(path, index_col=0)["CoefficientTraining"]
    model = Han()
    model.base_model = LinearModel(len(weights))
    model.base_model.linear.weight.data = torch.tensor(weights.to_numpy()[None])
    model.base_model.linear.bias.data = torch.tensor([0.711184864], dtype=torch.float64)
    complete = betas.drop("F")[weights.index]
    return pd.Series(model(torch.tensor(complete.to_numpy())).detach()[:, 0], complete.index)


def pace_from_r(betas):
    """Run each sample on its own, since the authors fill an empty cell from the other samples."""
    means, weights = map(biolearn_file, ["DunedinPACE_Gold_Means.csv", "DunedinPACE.csv"])
    script = Path(__file__).with_name("dunedinpace.R")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "betas.csv")
        betas.filter(pd.read_csv(means, index_col=0).index).T.to_csv(path)
        printed = subprocess.check_output(["Rscript", script, sys.argv[1], path, means, weights])
    return pd.Series(map(float, printed.split()), betas.index)


def all_results(arrays):
    def tool(package):
        return f"{package} {version(package)}"

    for name, theirs in BIOLEARN_NAMES.items():
        yield name, tool("biolearn"), from_biolearn(arrays, theirs)["Predicted"]
    for name, theirs in GRIMAGE_NAMES.items():
        table = from_biolearn(arrays, theirs)
        yield name, tool("biolearn"), table.pop("DNAmGrimAge")
        for part, values in table.filter(like="DNAm").items():
            yield f"{name}_{part.removeprefix('DNAm').lower()}", tool("biolearn"), values
    for name, theirs in OMNIAGE_NAMES.items():
        yield name, tool("omniage"), from_omniage(arrays, theirs)
    yield "han", tool("pyaging"), han_from_pyaging(arrays)
    yield "dunedinpace", "PACEProjector", pace_from_r(arrays.drop("F"))
    for awkward, betas in awkward_for_pace(arrays).items():
        yield f"dunedinpace with {awkward}", "PACEProjector", pace_from_r(betas)


if __name__ == "__main__":
    results = all_results(simulated_arrays(biolearn_file("sesame_450k_median.csv")))
    table = pd.DataFrame({(name, tool): values for name, tool, values in results})
    table.T.rename_axis(["clock", "tool"]).to_csv(
        Path(__file__).with_suffix(".csv"), float_format="%.10g"
    )
