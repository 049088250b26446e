"""Made-up old people and their deaths, drawn from a model, since real ones are too few."""

from functools import cache

import numpy as np
import pandas as pd

from compendium.cohorts.cohort import Cohort
from compendium.cohorts.stand_ins.ageing import blood, expected, stand_in
from compendium.reading.sex_words import FEMALE, MALE

# People, deaths, and the mean and SD of age that the paper analyses in LBC1921 and LBC1936.
_PUBLISHED = {1921: (374, 367, 79.11, 0.59), 1936: (721, 285, 69.56, 0.84)}
# The paper's filters should have something to remove.
_EARLY_DEATHS, _FAILED_ARRAYS = 20, 3
PLANTED_SITE = "cg19283806"
# Large on purpose: the variation score is a noisy measure of scatter.
PER_PERCENT, PER_YEAR_OF_SCATTER = 0.95, 1.06
_GOMPERTZ_RATE = 0.1
_TRUTH = (
    f"each 1 % of methylation at {PLANTED_SITE} multiplies the rate of death by {PER_PERCENT}, and "
    f"each year of scatter among a person's CpG ages by {PER_YEAR_OF_SCATTER}. So a high variation "
    "score should mean earlier death, the opposite of the paper's finding. We enlarged the effects "
    "until cohorts of this size could detect them, so small p-values are by design"
)


def survival_stand_in(name: str, *, born: int, planted: bool = True, seed: int = 0) -> Cohort:
    """Draw a cohort with the size, ages and deaths of a Lothian one, and nothing else of it.

    Each person's CpG ages are scattered by their ``true_scatter``. If `planted`, that and the
    methylation of `PLANTED_SITE` change the hazard. Age, sex and smoking always do.
    """
    rng = np.random.default_rng([born, seed])
    kept, deaths, mean_age, sd_age = _PUBLISHED[born]
    n = kept + _EARLY_DEATHS + _FAILED_ARRAYS
    sheet = _people(rng.normal(mean_age, sd_age, n), rng)
    sites = blood().betas.columns
    offsets = sheet[["true_scatter"]].to_numpy() * rng.normal(size=(n, len(sites)))
    values = expected(sheet[["age"]].to_numpy() + offsets)
    values = (values + rng.normal(size=values.shape) @ _noise_factor().T).clip(0, 1)

    risk = _GOMPERTZ_RATE * (sheet["age"] - 70) + 0.4 * (sheet["sex"] == "male")
    risk += sheet["smoking"].map({"never": 0, "former": 0.2, "current": 0.7})
    if planted:
        percent = 100 * values[:, sites.get_loc(PLANTED_SITE)]
        risk += np.log(PER_PERCENT) * (percent - percent.mean())
        risk += np.log(PER_YEAR_OF_SCATTER) * (sheet["true_scatter"] - 15)
    years = 2 + np.log1p(6 * rng.exponential(size=n) / np.exp(risk.to_numpy())) / _GOMPERTZ_RATE
    years[kept : kept + _EARLY_DEATHS] = rng.uniform(0, 1.9, _EARLY_DEATHS)
    census = np.sort(years[:kept])[deaths - 1]
    days = np.ceil(365.25 * np.minimum(years, census))
    sheet = sheet.assign(years=days / 365.25, died=(years <= census).astype(int))

    values[-_FAILED_ARRAYS:, ::3] = np.nan
    values[::5, -1] = np.nan
    return stand_in(name, values, sheet, _TRUTH if planted else "no link with methylation")


def _people(age: np.ndarray, rng: np.random.Generator) -> pd.DataFrame:
    n = len(age)
    return pd.DataFrame(
        {
            "age": age,
            "sex": rng.choice([FEMALE, MALE], n),
            "smoking": rng.choice(["never", "former", "current"], n, p=[0.45, 0.45, 0.1]),
            "bmi": np.where(rng.random(n) < 0.04, np.nan, rng.normal(27, 4, n)),
            "grip_strength": np.where(rng.random(n) < 0.06, np.nan, rng.normal(27, 7, n)),
            "true_scatter": rng.uniform(0, 30, n),
        }
    )


@cache
def _noise_factor() -> np.ndarray:
    """Factor the covariance of real old people's departures from the trajectories."""
    old = blood().subset(blood().age > 60)
    residuals = old.betas - expected(old.age.to_numpy()[:, None])
    return np.linalg.cholesky(residuals.fillna(residuals.mean()).cov())
