"""The WKDE paper's analysis of deaths in one cohort, on `cox_model` and `cox_scan`."""

from collections.abc import Sequence

import pandas as pd
from scipy.stats import false_discovery_control

from compendium.cohorts.cohort import Cohort
from compendium.cohorts.training import drop_incomplete
from compendium.errors import InputError, check_choice
from compendium.models.base import Clock
from compendium.models.sites import age_correlations, choose_sites
from compendium.stats.acceleration import residuals
from compendium.stats.follow_up import follow_up
from compendium.stats.survival import cox_model, cox_scan

PAPER_SITE = "cg11436113"
_MEASURES = ["delta_age", "variation_score"]


class SurvivalStudy:
    """A cohort with follow-up, filtered as in the WKDE paper.

    CpGs, and then samples, that lack more than `max_missing` of their values are dropped, and so
    are deaths within `skip_years`. Every model has the `covariates`, and the full one the
    `further` columns too. Columns of numbers are amounts, unless they are `categorical`.

    Attributes
    ----------
    given, cohort : Cohort
        Before and after the filter on gaps.
    sheet : DataFrame
        The people to analyse, with ``years`` and ``died``.
    basic : list of str
        The `covariates`, without sex if the sheet does not have two.
    measures : list of str
        The columns that `add_clock` gave the sheet. Until then, age stands in for them.
    """

    def __init__(
        self,
        cohort: Cohort,
        covariates: Sequence[str] | None = ("age", "sex"),
        max_missing: float = 0.1,
        *,
        time_column: str = "years",
        event_column: str = "died",
        time_unit: str = "years",
        skip_years: float | None = 2,
        further: Sequence[str] | None = None,
        categorical: Sequence[str] | None = None,
    ) -> None:
        self.given, self.cohort = cohort, drop_incomplete(cohort, max_missing)
        self.further = list(further or [])
        for column in [*self.further, *(categorical or [])]:
            check_choice("sheet column", column, cohort.samples.columns)
        check_choice("`time_column`", time_column, cohort.samples.columns)
        check_choice("`event_column`", event_column, cohort.samples.columns)
        samples = self.cohort.samples.astype(dict.fromkeys(categorical or [], "category"))
        self.sheet = follow_up(samples, time_column, event_column, time_unit, skip_years or 0)
        self._check_sheet()
        both_sexes = self.sheet["sex"].nunique() > 1
        self.basic = [name for name in covariates or [] if name != "sex" or both_sexes]
        self.measures = ["age"]
        self.clock: Clock | None = None
        self.training: Cohort | None = None

    def add_clock(self, clock: Clock, training: Cohort) -> None:
        """Add the ``delta_age`` and ``variation_score`` of a WKDE clock fitted on `training`."""
        scores = clock.predict_table(self.cohort.betas)
        self.sheet = self.sheet.assign(
            delta_age=scores["predicted_age"] - self.cohort.age,
            variation_score=scores["variation_score"],
        )
        self.clock, self.training, self.measures = clock, training, list(_MEASURES)

    def models(self, method: str = "robust") -> pd.DataFrame:
        """Fit the clock's two measures each alone, both together, and with the further columns.

        Returns a row per measure and model (``basic``, ``mutual``, ``full``): the columns of
        `CoxFit.table`, the people ``lost``, the p-values ``drift`` and ``any_drift`` of the check
        on proportional hazards, and the fit's ``notes``.
        """
        models = [("basic", [measure]) for measure in _MEASURES] + [("mutual", _MEASURES)]
        if self.further:
            models.append(("full", [*_MEASURES, *self.further]))
        rows = {}
        for model, terms in models:
            fit = cox_model(self.sheet, [*terms, *self.basic], method=method)
            drift = fit.proportionality["p"]
            for measure in fit.table.index.intersection(_MEASURES):
                rows[measure, model] = fit.table.loc[measure].to_dict() | {
                    "lost": fit.lost,
                    "drift": drift[measure],
                    "any_drift": drift["GLOBAL"],
                    "notes": fit.notes,
                }
        table = pd.DataFrame.from_dict(rows, orient="index").rename_axis(["measure", "model"])
        return table.loc[_MEASURES]

    def scan(self, n_sites: int | None = 491, method: str = "robust") -> pd.DataFrame:
        """Run `cox_scan` on the clock's CpGs, and on the `n_sites` that follow age best.

        Without a clock, or with None for `n_sites`, every CpG is scanned. The rows come smallest
        p-value first, and add the false discovery rate ``q``, ``r_with_age`` and ``in_clock``.
        """
        betas, trend, in_clock = self.cohort.betas, pd.Series(dtype=float), pd.Index([])
        if self.clock is not None and self.training is not None:
            known, in_clock = self.training, pd.Index(self.clock.sites_)
            trend = age_correlations(known.betas, known.age)
            if n_sites is not None:
                betas = betas[choose_sites(known.betas, known.age, n_sites).index.union(in_clock)]
        scan = cox_scan(betas, self.sheet, self.basic, method=method).dropna(subset="p")
        scan = scan.assign(
            q=false_discovery_control(scan["p"]),
            r_with_age=trend.reindex(scan.index),
            in_clock=scan.index.isin(in_clock),
        )
        return scan.sort_values("p", kind="stable")

    def _check_sheet(self) -> None:
        if not self.sheet["age"].count():
            raise InputError(f"{self.cohort.name} has nobody with both an age and a follow-up.")
        if not self.sheet["died"].any():
            raise InputError(
                f"{self.cohort.name} has no deaths among its {len(self.sheet):,} people. "
                "Check `event_column`, `time_unit` and `skip_years`."
            )


def hazard_per_sd(sheet: pd.DataFrame, score: str, covariates: Sequence[str]) -> pd.Series:
    """Return a score's row of `CoxFit.table`, per standard deviation of what age leaves of it.

    That ``sd`` is returned too. On this scale, scores in different units can be compared.
    """
    sd = residuals(sheet[score], sheet[["age"]], method="linear").std()
    scaled = sheet.assign(**{score: sheet[score] / sd})
    row = cox_model(scaled, [score, *covariates]).table.loc[score]
    return pd.Series(row.to_dict() | {"sd": sd})
