"""The pacemaker paper's equation 4, for any columns of a sheet."""

from collections.abc import Sequence

import pandas as pd

from compendium.errors import InputError, check_choice, examples
from compendium.stats.cell_mix import COMPONENTS, has_fractions, with_cell_components
from compendium.stats.design.factors import exposure_scales
from compendium.stats.design.matrix import as_list
from compendium.stats.design.repeats import repeat_columns
from compendium.stats.linear.regression import corrected
from compendium.stats.moderators import moderator_test


class Exposures:
    """Factors to test one by one, beside age and whatever the sheet has of sex and cell mix.

    Parameters
    ----------
    samples : DataFrame
        The sheet. The cell mix is three principal components of its cell fractions.
    factors : str or list of str
        Columns of amounts or levels. An amount is also tested by its logarithm.
    baseline : str, optional
        The level of the first factor that the others are compared with.
    pooled : bool
        Fit all studies together, each with its own intercept.
    adjust, cluster, max_female
        As in `moderator_test`.

    Attributes
    ----------
    table : DataFrame
        A column for each factor on each scale, such as ``dose`` and ``log dose``.
    covariates : list of str
        What every test is adjusted for, besides age.
    notes : list of str
        What was done with values that are not plain numbers.
    """

    def __init__(
        self,
        samples: pd.DataFrame,
        factors: str | Sequence[str],
        *,
        baseline: str | None = None,
        adjust: str | Sequence[str] | None = (),
        pooled: bool = False,
        cluster: str | None = None,
        max_female: float | None = None,
    ) -> None:
        self.samples, self.pooled = samples, pooled
        self.cluster, self.max_female = cluster, max_female
        self.factors = as_list(factors)
        if not self.factors:
            raise InputError("Name at least one column of the sheet as the factor.")
        self.baseline = {} if baseline is None else {self.factors[0]: baseline}
        self.table, self.notes = pd.DataFrame(index=samples.index), list[str]()
        for name in self.factors:
            check_choice("sheet column", name, samples.columns)
            if name in self.baseline:
                self.table[name] = samples[name]
                continue
            scales, notes = exposure_scales(samples[name])
            self.table[name] = scales["as given"]
            if "logged" in scales:
                self.table[f"log {name}"] = scales["logged"]
            self.notes += notes
        usual = ["sex", "study"] if pooled else ["sex"]
        recorded = [name for name in usual if name in samples and samples[name].count()]
        cell_mix = COMPONENTS if has_fractions(samples) else []
        self.covariates = as_list([*as_list(adjust), *recorded, *cell_mix])

    @property
    def together(self) -> str | None:
        """The column whose samples must stay on one side of a split: clusters, or else repeats."""
        return self.cluster or next(iter(repeat_columns(self.samples)), None)

    def test(
        self,
        scores: pd.Series | pd.DataFrame,
        method: str = "robust",
        training: pd.Series | None = None,
    ) -> pd.DataFrame:
        """Return `moderator_test`'s rows for every column of `table`, corrected together.

        The components of the cell mix are fitted on the samples that `training` marks, or on all.
        """
        sheet = self.samples.assign(**self.table)
        if has_fractions(sheet):
            sheet = with_cell_components(sheet, sheet if training is None else sheet[training])
        tables = [
            moderator_test(
                scores,
                sheet,
                name,
                adjust=self.covariates,
                by=None if self.pooled else "study",
                baseline=self.baseline,
                max_female=self.max_female,
                cluster=self.cluster,
                method=method,
            )
            for name in self.table
        ]
        effects = pd.concat(tables, ignore_index=True)
        if effects["p"].isna().all():
            raise InputError(f"{examples(self.factors)} could not be tested: {effects['note'][0]}.")
        by_model = effects.groupby("model")["p"]
        return effects.assign(p_adjusted=by_model.transform(lambda p: corrected(p.to_numpy())))
