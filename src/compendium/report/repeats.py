"""What repeated samples tell: how reliable each clock is, and how large a trial must be."""

from collections.abc import Mapping
from contextlib import suppress

import numpy as np
import pandas as pd

from compendium.clocks.about import About
from compendium.cohorts.spelling import one_spelling, spellings
from compendium.errors import InputError, check_choice
from compendium.report.effects import Study
from compendium.stats.reliability import reliability
from compendium.stats.trials import people_per_arm

ONE_SAMPLE, BEFORE_AND_AFTER, NOISE_ALONE = "one sample", "change", "change, at best"
DESIGNS = {
    ONE_SAMPLE: "one sample of each person",
    BEFORE_AND_AFTER: "each person's change, and that varies as it did here",
    NOISE_ALONE: "each person's change, and only technical noise varies, which is the best case",
}
EVERYONE = "everyone"
# Unless the user gives an effect: a year, or for other units about as large a share of the spread.
_USUAL_YEARS, _USUAL_SDS = 1.0, 0.2


def replicate_sets(study: Study, same_dna: pd.Series) -> pd.Series:
    """Number the sets of samples from one person at one time, which is the visit or the age."""
    question, sheet = study.question, study.sheet
    person = spellings(sheet[question.person]) if question.person else same_dna.reindex(sheet.index)
    time = spellings(sheet[question.visit]) if question.visit else sheet["age"].fillna(0)
    return sheet.groupby([person, time]).ngroup()


def reliability_table(
    values: pd.DataFrame, residuals: pd.DataFrame, sets: pd.Series
) -> pd.DataFrame:
    """Give each clock's agreement within `sets`, as it is and once age is taken out."""
    rows = {}
    for clock in values:
        with suppress(InputError):
            rows[clock] = reliability(values[clock], sets)._asdict()
            if clock in residuals:
                of_residual = reliability(residuals[clock], sets)._asdict()
                rows[clock] |= {
                    f"residual_{key}": of_residual[key] for key in ("icc", "low", "high")
                }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("clock")


def person_changes(study: Study) -> pd.DataFrame:
    """Give each clock's change, in rows named by ``person``, ``visits`` and ``arm``."""
    groups = study.question.groups(study.sheet)
    arm = next((column for column in study.arms if column in groups), "")
    parts = []
    for change in study.changes():
        labels = one_spelling(change.sheet[arm]) if arm else EVERYONE
        rows = change.scores[study.values.columns].rename_axis("person")
        rows = rows.assign(visits=change.span, arm=labels)
        parts.append(rows.set_index(["visits", "arm"], append=True))
    return pd.concat(parts) if parts else pd.DataFrame()


def change_table(by_person: pd.DataFrame) -> pd.DataFrame:
    """Give each clock's mean change since the first visit, in each arm."""
    if by_person.empty:
        return pd.DataFrame()
    values = by_person.rename_axis(columns="clock").melt(ignore_index=False).reset_index()
    groups = values.groupby(["visits", "clock", "arm"], sort=False)["value"]
    table = groups.agg(people="count", mean="mean", sd="std").reset_index()
    return table[["clock", "visits", "arm", "people", "mean", "sd"]]


def size_table(
    about: Mapping[str, About],
    spread: pd.Series,
    changed: pd.DataFrame,
    reliable: pd.DataFrame,
    effect: float | Mapping[str, float] | None,
) -> pd.DataFrame:
    """Count the people per arm for each clock and design. `spread` is the SD at equal age."""
    designs = {ONE_SAMPLE: spread}
    if len(changed):
        last = changed[changed["visits"] == changed["visits"].iloc[-1]].dropna()
        spare = last["people"] - 1
        squares = (spare * last["sd"] ** 2).groupby(last["clock"]).sum()
        designs[BEFORE_AND_AFTER] = np.sqrt(squares / spare.groupby(last["clock"]).sum())
    elif len(reliable):
        designs[NOISE_ALONE] = np.sqrt(2) * reliable["within_sd"]
    rows = [
        (clock, design, size, sd[clock], people_per_arm(size, sd[clock]))
        for clock, size in _effects(about, spread, effect).items()
        for design, sd in designs.items()
        if sd.get(clock, 0) > 0
    ]
    return pd.DataFrame(rows, columns=["clock", "design", "effect", "sd", "people_per_arm"])


def _effects(
    about: Mapping[str, About], spread: pd.Series, effect: float | Mapping[str, float] | None
) -> dict[str, float]:
    in_years = [name for name in about if about[name].is_age]
    usual = {name: float(f"{_USUAL_SDS * sd:.1g}") for name, sd in spread[spread > 0].items()}
    usual |= dict.fromkeys(in_years, _USUAL_YEARS)
    if effect is None:
        return usual
    if not isinstance(effect, Mapping):
        effect = {"": effect}
    named = {name: size for name, size in effect.items() if name}
    for name in named:
        check_choice("clock", name, about)
    # A size without a name is in years, unless no clock is.
    unnamed = dict.fromkeys(in_years or about, effect[""]) if "" in effect else {}
    return usual | unnamed | named
