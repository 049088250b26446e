"""Does a score differ between cases and controls, once age is allowed for?"""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from compendium.errors import InputError, check_choice
from compendium.stats.design.factors import as_numbers, side_by_side
from compendium.stats.design.matrix import design_matrix
from compendium.stats.groups import FEWEST_PER_GROUP, rank_sum
from compendium.stats.linear.regression import Fit, regress

_FEWEST_AGES_FOR_A_CUBIC = 6


def compare_cases(
    score: ArrayLike,
    age: ArrayLike,
    is_case: ArrayLike,
    *,
    cluster: ArrayLike | None = None,
    method: str = "robust",
) -> pd.Series:
    """Compare a score between cases and controls of the same age.

    By default age is a natural spline and errors are robust, as in `moderator_test`. `cluster`
    gives each sample's person, family or batch. ``method="paper"`` is R's
    ``aov(score ~ age * case)``, which finds false effects when cases are older than controls.
    Samples with a gap are left out. Returns the numbers of ``cases`` and ``controls``, and:

    - ``difference``, ``low``, ``high``, ``p``: cases minus controls, with 95 % limits;
    - ``d``: that difference in residual standard deviations;
    - ``auc``: the chance that a case outscores a control, after removing the trend with age;
    - ``p_age``, ``p_interaction``: for a slope with age, and for one that differs in cases;
    - ``p_curved``: ``p`` with a curve for age. By the paper's method the curve is a cubic.
    """
    check_choice("method", method, ["robust", "paper"])
    if cluster is not None and method == "paper":
        raise InputError("The paper's ANOVA cannot allow for clusters. Use the default method.")
    numbers = {"score": score, "age": age, "case": is_case}
    data = side_by_side(**numbers, **({} if cluster is None else {"cluster": cluster}))
    data = data.assign(**{name: as_numbers(data[name]) for name in numbers})
    data = data.dropna(subset=list(numbers))
    _check(data)
    fit = _fit(data, "case", ["age"], method)
    effect = fit.table().iloc[0]
    if effect["problem"]:
        raise InputError(
            f"Cases cannot be compared with controls of the same age: being a case "
            f"{effect['problem']}."
        )
    adjusted = fit.residuals + effect["estimate"] * data["case"]
    cases, controls = adjusted[data["case"] == 1], adjusted[data["case"] == 0]
    return pd.Series(
        {
            "cases": len(cases),
            "controls": len(controls),
            "difference": effect["estimate"],
            "low": effect["low"],
            "high": effect["high"],
            "d": effect["estimate"] / np.sqrt(fit.residuals @ fit.residuals / fit.spare),
            "auc": rank_sum(cases, controls).statistic / (len(cases) * len(controls)),
            **(_sequential_tests(data) if method == "paper" else _robust_tests(data, effect["p"])),
        }
    )


def _fit(data: pd.DataFrame, tested: str, adjust: list[str], method: str) -> Fit:
    design = design_matrix(
        data,
        tested,
        adjust,
        cluster="cluster" if "cluster" in data else None,
        method="linear" if method == "paper" else method,
    )
    return regress(design, data["score"].to_numpy())


def _p(data: pd.DataFrame, tested: str, adjust: list[str], method: str = "robust") -> float:
    return float(_fit(data, tested, adjust, method).table()["p"][0])


def _robust_tests(data: pd.DataFrame, p: float) -> dict[str, float]:
    data = data.assign(extra_slope=data["case"] * data["age"])
    return {
        "p": p,
        "p_age": _p(data, "age", ["case"]),
        "p_interaction": _p(data, "extra_slope", ["case", "age"]),
        "p_curved": p,
    }


def _sequential_tests(data: pd.DataFrame) -> dict[str, float]:
    from statsmodels.formula.api import ols
    from statsmodels.stats.anova import anova_lm

    ages = data["age"].nunique()
    if ages > 1 and (data.groupby("case")["age"].nunique() < 2).any():
        raise InputError(
            "All cases, or all controls, have the same age, so their slopes with age cannot be "
            "compared. Keep only the samples of that age."
        )
    # As a number, the group keeps its place after age; statsmodels would move text to the front.
    formula = "score ~ age * case" if ages > 1 else "score ~ case"
    p = anova_lm(ols(formula, data).fit(), typ=1)["PR(>F)"]
    curved = np.nan
    if ages >= _FEWEST_AGES_FOR_A_CUBIC:
        scaled = (data["age"] - data["age"].mean()) / data["age"].std()
        cubic = data.assign(square=scaled**2, cube=scaled**3)
        curved = _p(cubic, "case", ["age", "square", "cube"], "paper")
    return {
        "p": p["case"],
        "p_age": p.get("age", np.nan),
        "p_interaction": p.get("age:case", np.nan),
        "p_curved": curved,
    }


def _check(data: pd.DataFrame) -> None:
    if not data["case"].isin([0, 1]).all():
        raise InputError("is_case must be true for a case and false for a control.")
    for code, name in enumerate(["controls", "cases"]):
        if (found := (data["case"] == code).sum()) < FEWEST_PER_GROUP:
            raise InputError(
                f"Only {found} {name} have both a score and an age; {FEWEST_PER_GROUP} are needed."
            )
    if data["score"].nunique() < 2:
        raise InputError(f"The score is {data['score'].iloc[0]:g} in all {len(data):,} samples.")
