"""The figures and tables of the chapter on deaths."""

from collections.abc import Mapping
from functools import reduce

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from compendium.errors import InputError, check_choice
from compendium.figures.estimates import with_limits
from compendium.figures.survival import kaplan_meier
from compendium.figures.theme import COLOURS, GREY, panels
from compendium.stats.mortality import PAPER_SITE, SurvivalStudy
from compendium.stats.survival import extremes

_RATIO = "hazard ratio (95 % limits)"


def survival(studies: Mapping[str, SurvivalStudy], column: str, share: float) -> Figure:
    """Draw the survival of those with the highest and the lowest `share` of a measure or a CpG."""
    figure, axes = panels(1, len(studies), height=3.4, squeeze=False)
    for ax, (name, study) in zip(axes.flat, studies.items(), strict=True):
        source = study.sheet if column in study.measures else study.cohort.betas
        kaplan_meier(ax, study.sheet, extremes(source.loc[study.sheet.index, column], share), name)
    return figure


def chosen_site(studies: Mapping[str, SurvivalStudy], scan: pd.DataFrame, wanted: str) -> str:
    """Choose a CpG that all cohorts have: the `wanted` one, the paper's, or the scan's best."""
    shared = reduce(pd.Index.intersection, [s.cohort.betas.columns for s in studies.values()])
    if wanted:
        check_choice("CpG", wanted, shared)
        return wanted
    if PAPER_SITE in shared:
        return PAPER_SITE
    p = scan["p"][scan.index.isin(shared)]
    if p.empty:
        raise InputError("The cohorts share none of the scanned CpGs. Run them one at a time.")
    return str(p.idxmin())


def volcano(scans: Mapping[str, pd.DataFrame]) -> Figure:
    """Draw each CpG's p-value against its hazard ratio, coloured by its trend with age."""
    figure, axes = panels(1, len(scans), height=3.2, squeeze=False, sharey=True)
    for ax, (name, scan) in zip(axes.flat, scans.items(), strict=True):
        trend = scan["r_with_age"]
        _points(ax, scan[trend.isna()], GREY, "link with age unknown")
        _points(ax, scan[trend >= 0], COLOURS[1], "gains with age")
        _points(ax, scan[trend < 0], COLOURS[0], "loses with age")
        ax.axhline(-np.log10(0.05), color=GREY, linewidth=1, zorder=0)
        ax.set(title=name, xlabel="Hazard ratio per 1 % methylation", ylabel="−log₁₀ p")
        ax.legend(fontsize="small")
    return figure


def forest(ratios: pd.DataFrame, trained_on: pd.Series) -> Figure:
    """Draw each score's hazard ratio with its limits, coloured by what it was trained on."""
    figure, ax = panels(height=1 + 0.3 * len(ratios))
    rows = ratios.assign(place=range(len(ratios)))
    for colour, (target, own) in zip(COLOURS, rows.groupby(trained_on), strict=False):
        ax.hlines(own["place"], own["low"], own["high"], colour)
        ax.plot(own["hazard_ratio"], own["place"], "o", color=colour, label=f"trained on {target}")
    ax.axvline(1, color=GREY, linewidth=1, zorder=0)
    ax.set_yticks(rows["place"], rows.index)
    ax.invert_yaxis()
    ax.set_xlabel("Hazard ratio per standard deviation")
    ax.legend(loc="upper right")
    return figure


def models_table(fits: pd.DataFrame, papers: pd.DataFrame) -> pd.DataFrame:
    """Lay out the results of `SurvivalStudy.models`, beside the paper model's p-values."""
    shown = pd.DataFrame(
        {
            _RATIO: with_limits(fits, "hazard_ratio", ".3f"),
            "p": fits["p"],
            "p, paper's model": papers["p"],
            "people lost": fits["lost"],
            "p, drift": fits["drift"],
            "p, any drift": fits["any_drift"],
        }
    )
    return shown.rename(index=lambda name: name.replace("_", " "))


def ratio_table(terms: pd.DataFrame) -> pd.DataFrame:
    """Lay out `CoxFit.table`."""
    shown = pd.DataFrame({_RATIO: with_limits(terms, "hazard_ratio", ".3f"), "p": terms["p"]})
    return shown.rename(index=lambda name: name.replace("_", " "))


def hits_table(scan: pd.DataFrame) -> pd.DataFrame:
    """Lay out rows of a scan."""
    shown = scan[["p", "q"]].assign(**{_RATIO: with_limits(scan, "hazard_ratio", ".3f")})
    return shown.rename_axis("CpG")


def _points(ax: Axes, scan: pd.DataFrame, colour: str, label: str) -> None:
    if len(scan):
        height = -np.log10(scan["p"])
        ax.scatter(scan["hazard_ratio"], height, 12, colour, alpha=0.7, linewidths=0, label=label)
