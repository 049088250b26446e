"""The clocks' results, with what the report needs to know of each clock."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from compendium.clocks.about import About, describe_clock
from compendium.clocks.catalogue import CALENDAR_AGE
from compendium.clocks.cautions import Caution
from compendium.clocks.several import Predictions
from compendium.errors import InputError

_MAKE_A_CLOCK_USELESS = ("tissue", "age_range", "no_skill")


@dataclass(frozen=True, eq=False)
class Scores:
    """The predictions of at least one clock."""

    predictions: Predictions

    def __post_init__(self) -> None:
        if not self.predictions.tables:
            reasons = "; ".join(f"{name}: {why}" for name, why in self.predictions.skipped.items())
            raise InputError(f"No clock can run on {self.predictions.cohort.name}. {reasons}.")

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """The table of each clock that ran."""
        return self.predictions.tables

    @cached_property
    def values(self) -> pd.DataFrame:
        """Samples × clocks."""
        return self.predictions.values

    @cached_property
    def about(self) -> dict[str, About]:
        """The description of each clock that ran."""
        return {name: describe_clock(self.predictions.clocks[name], name) for name in self.tables}

    @cached_property
    def lead(self) -> str:
        """The clock that checks the samples: if possible one of calendar age, with intervals."""

        def merits(name: str) -> tuple[bool, ...]:
            about, clock = self.about[name], self.predictions.clocks[name]
            in_scope = not self.cautions(*_MAKE_A_CLOCK_USELESS, clock=name)
            return about.is_age, about.kind == CALENDAR_AGE, in_scope, clock.has_interval

        return max(self.tables, key=merits)

    def cautions(self, *kinds: str, clock: str = "") -> list[Caution]:
        """List the cautions of some kinds, about any clock or about one."""
        return [
            caution
            for caution in self.predictions.cautions
            if caution.kind in kinds and (not clock or clock in caution.clocks)
        ]

    @property
    def grave_cautions(self) -> list[Caution]:
        """The cautions about the cohort itself, and those that put even the lead clock in doubt."""
        of_cohort = self.cautions("age_unit", "age_order", "age_offset")
        return of_cohort + self.cautions(*_MAKE_A_CLOCK_USELESS, clock=self.lead)

    @property
    def lesser_cautions(self) -> list[Caution]:
        """The other cautions, but for those that the checks on samples repeat."""
        said = [*self.grave_cautions, *self.cautions("blend", "impossible_age")]
        return [caution for caution in self.predictions.cautions if caution not in said]
