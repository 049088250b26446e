"""Site selection, the array steps and the moderator test, beside the usual ways of doing them."""

import warnings

import numpy as np
import pandas as pd
from harness import Job

from compendium.arrays.cells import cell_fractions, cell_reference
from compendium.arrays.quantiles import QuantileReference
from compendium.cohorts.embedded import read_embedded
from compendium.models.clusters import select_sites
from compendium.models.pacemaker import Pacemaker
from compendium.stats.design.age_curve import spline_df
from compendium.stats.moderators import moderator_test

TERMS = ["PC1", "PC2", "PC3", "sex"]
MODELS = ["pacemaker", "cluster_net", "full_net"]


def load(folder):
    return pd.read_pickle(folder / "input.pkl")


def prepare_selection(folder, scale):
    brain = read_embedded("brain")
    people = pd.concat([brain.betas.assign(age=brain.age.clip(lower=0))] * scale, ignore_index=True)
    people.to_pickle(folder / "input.pkl")


def prepare_families(folder, scale):
    """Simulate 1,500 people at 3,000 CpGs, half of which follow age and err in 30 families."""
    rng, people, sites = np.random.default_rng(0), 1500 * scale, 3000
    age = rng.uniform(0, 90, people)
    drift = rng.choice([-0.002, 0, 0, 0.002], sites)
    shared = rng.normal(0, 0.02, (people, 30))[:, rng.integers(30, size=sites)]
    betas = 0.5 + np.outer(age - 45, drift) + shared + rng.normal(0, 0.012, (people, sites))
    pd.DataFrame(betas).add_prefix("site").assign(age=age).to_pickle(folder / "input.pkl")


def our_selection(folder):
    betas = load(folder)
    age = betas.pop("age")
    cuts = {"max_residual": 0.025, "preference": -2.5 * len(age) / 675}
    return lambda: select_sites(betas, age, Pacemaker(zero_sum=True, folds=10), **cuts)


def authors_selection(folder):
    from EpigeneticPacemaker.EpigeneticPacemakerCV import EpigeneticPacemakerCV
    from sklearn.cluster import AffinityPropagation

    betas = load(folder)
    age, values = betas.pop("age").to_numpy(), betas.to_numpy().T
    warnings.simplefilter("ignore")

    def work():
        sites = values[[abs(np.corrcoef(site, age)[0, 1]) > 0.4 for site in values]]
        residuals = np.array([site - np.polyval(np.polyfit(age, site, 1), age) for site in sites])
        tight = np.abs(residuals).mean(axis=1) <= 0.025
        labels = AffinityPropagation(preference=-2.5 * len(age) / 675, random_state=1).fit_predict(
            residuals[tight]
        )
        for label in np.flatnonzero(np.bincount(labels) >= 10):
            EpigeneticPacemakerCV(cv_folds=10).fit(sites[tight][labels == label], age)

    return work


def prepare_mixtures(folder, scale):
    rng, reference = np.random.default_rng(0), cell_reference()
    betas = pd.DataFrame(rng.dirichlet(np.ones(6), 500 * scale), columns=reference.columns)
    (betas @ reference.T + rng.normal(0, 0.02, (len(betas), 600))).to_pickle(folder / "input.pkl")


def prepare_sorted_cells(folder, scale):
    """Nearly pure cells, measured noisily, so that most fractions end at their limit of zero."""
    rng, reference = np.random.default_rng(0), cell_reference()
    shares = pd.DataFrame(rng.dirichlet(np.full(6, 0.05), 500 * scale), columns=reference.columns)
    betas = shares @ reference.T + rng.normal(0, 0.08, (len(shares), 600))
    betas.clip(0, 1).to_pickle(folder / "input.pkl")


def our_fractions(folder):
    betas = load(folder)
    return lambda: cell_fractions(betas, "450K")


def cvxpy_fractions(folder):
    import cvxpy

    betas, reference = load(folder).to_numpy(), cell_reference().to_numpy()

    def work():
        for sample in betas:
            shares = cvxpy.Variable(6, nonneg=True)
            objective = cvxpy.Minimize(cvxpy.norm(reference @ shares - sample))
            cvxpy.Problem(objective, [cvxpy.sum(shares) == 1]).solve(cvxpy.ECOS)

    return work


def prepare_arrays(folder, scale):
    values = np.random.default_rng(0).random((30 * scale, 485_000), np.float32)
    sites = [f"cg{number:08}" for number in range(values.shape[1])]
    pd.DataFrame(values, columns=sites).to_pickle(folder / "input.pkl")


def prepare_rounded_arrays(folder, scale):
    """Larger arrays with real betas' two peaks, rounded to three decimals, so that most tie."""
    values = np.random.default_rng(0).beta(0.4, 0.4, (12 * scale, 865_000)).round(3)
    sites = [f"cg{number:08}" for number in range(values.shape[1])]
    pd.DataFrame(values.astype(np.float32), columns=sites).to_pickle(folder / "input.pkl")


def arrays_and_types(folder):
    betas = load(folder)
    return betas, pd.Series(np.resize(["I", "II", "II", "II"], betas.shape[1]), betas.columns)


def our_normalisation(folder):
    betas, types = arrays_and_types(folder)
    return lambda: QuantileReference.fit(betas, types).transform(betas)


def scipy_normalisation(folder):
    from scipy.stats import rankdata

    betas, types = arrays_and_types(folder)

    def work():
        values = betas.to_numpy().copy()
        for design in "I", "II":
            part = values[:, types == design]
            target = np.sort(np.median(part, axis=0))
            ranks = rankdata(part, axis=1) - 1
            values[:, types == design] = np.interp(ranks, np.arange(len(target)), target)

    return work


def prepare_studies(folder, scale):
    rng, size = np.random.default_rng(0), 4600 * scale
    sheet = pd.DataFrame(rng.normal(size=(size, 6)), columns=[*TERMS[:3], *MODELS])
    sheet["age"], sheet["sex"] = rng.uniform(0, 90, size), rng.choice(["female", "male"], size)
    sheet.assign(study=rng.integers(14, size=size)).to_pickle(folder / "input.pkl")


def prepare_repeats(folder, scale):
    """One study in which everyone is measured twice, on 24 plates."""
    prepare_studies(folder, scale)
    sheet = load(folder).assign(study=0)
    sheet = sheet.assign(person=sheet.index // 2, plate=sheet.index % 24)
    sheet.to_pickle(folder / "input.pkl")


def our_test(folder):
    sheet = load(folder)
    adjust = ["plate"] if "plate" in sheet else []
    return lambda: moderator_test(sheet[MODELS], sheet, TERMS, adjust=adjust)


def statsmodels_test(folder):
    """Fit the same spline with robust errors, though without their degrees of freedom."""
    from statsmodels.formula.api import ols

    sheet = load(folder)
    terms = [*TERMS, "np.log1p(age)", *(["C(plate)"] if "plate" in sheet else [])]

    def work():
        for _, study in sheet.groupby("study"):
            errors = {"cov_type": "HC3"}
            if "person" in study:
                errors = {"cov_type": "cluster", "cov_kwds": {"groups": study["person"]}}
            spline = f"cr(age, df={spline_df(len(study))}, constraints='center')"
            for model in MODELS:
                fit = ols(f"{model} ~ {' + '.join([*terms, spline])}", study).fit(**errors)
                _ = fit.params, fit.pvalues, fit.conf_int()

    return work


COMPARISONS = {
    ("NumPy, scikit-learn and EpigeneticPacemaker", our_selection, authors_selection): {
        "Choose a pacemaker's CpGs, 675 × 7,503": prepare_selection,
        "Choose a pacemaker's CpGs, 1,500 × 3,000": prepare_families,
    },
    ("cvxpy, as biolearn calls it", our_fractions, cvxpy_fractions): {
        "Cell fractions of 500 mixtures": prepare_mixtures,
        "Cell fractions of 500 sorted samples": prepare_sorted_cells,
    },
    ("SciPy's rankdata", our_normalisation, scipy_normalisation): {
        "Quantile-normalise 30 whole arrays": prepare_arrays,
        "Quantile-normalise 12 rounded EPIC arrays": prepare_rounded_arrays,
    },
    ("statsmodels' formulas", our_test, statsmodels_test): {
        "Moderator test, 14 studies × 3 models": prepare_studies,
        "Moderator test, 2,300 people twice × 3 models": prepare_repeats,
    },
}
JOBS = [
    Job(name, peer_name, 2, prepare, ours, peer)
    for (peer_name, ours, peer), inputs in COMPARISONS.items()
    for name, prepare in inputs.items()
]
