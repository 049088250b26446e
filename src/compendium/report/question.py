"""What a report is asked, checked against the sheet."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import pandas as pd

from compendium.cohorts.spelling import one_spelling
from compendium.errors import InputError, check_choice
from compendium.stats.factors import read_column

# A covariate that nobody asked for must not cost many samples.
_MOSTLY_KNOWN = 0.9
_USUAL_COVARIATES = ("sex", "study")


@dataclass(frozen=True)
class Question:
    """The sheet's columns by their role; see `make_report`. An empty name is not given."""

    test: tuple[str, ...] = ()
    adjust: tuple[str, ...] = ()
    cluster: str = ""
    time: str = ""
    event: str = ""
    person: str = ""
    visit: str = ""
    baseline: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if bool(self.time) != bool(self.event):
            raise InputError(
                "Survival needs two columns: --time for the length of follow-up, and --event for "
                "whether it ended in the event."
            )
        if self.visit and not self.person:
            raise InputError("--visit needs --person, the column that says whose sample each is.")

    def in_sheet(self, sheet: pd.DataFrame) -> "Question":
        """Spell each column as the sheet does, whatever its letter case, or refuse it."""
        spelt = {str(column).casefold(): column for column in sheet.columns}

        def find(name: str) -> str:
            if name and name not in sheet:
                name = spelt.get(name.casefold(), name)
                check_choice("sheet column", name, sheet.columns)
            if name and sheet[name].isna().all():
                raise InputError(f"The column {name!r} has no value for any of these samples.")
            return name

        roles = ("cluster", "time", "event", "person", "visit")
        return replace(
            self,
            test=tuple(dict.fromkeys(map(find, self.test))),
            adjust=tuple(dict.fromkeys(map(find, self.adjust))),
            baseline={find(column): level for column, level in self.baseline.items()},
            **{role: find(getattr(self, role)) for role in roles},
        )

    def covariates(self, sheet: pd.DataFrame) -> list[str]:
        """List what the tests adjust for beside age: sex and study if they vary, and `adjust`."""
        usual = [
            column
            for column in _USUAL_COVARIATES
            if sheet[column].nunique() > 1 and sheet[column].notna().mean() >= _MOSTLY_KNOWN
        ]
        return [column for column in dict.fromkeys([*usual, *self.adjust]) if column != "age"]

    def groups(self, sheet: pd.DataFrame) -> pd.DataFrame:
        """Return the tested columns that hold levels, as opposed to amounts."""
        levels = {
            column: one_spelling(sheet[column])
            for column in self.test
            if sheet[column].nunique() == 2
            or not read_column(sheet[column], as_levels=column in self.baseline).is_amount
        }
        return pd.DataFrame(levels, sheet.index)

    @property
    def columns(self) -> list[str]:
        """Every column that has a role."""
        roles = [self.person, self.visit, *self.test, *self.adjust, self.cluster]
        return [column for column in dict.fromkeys([*roles, self.time, self.event]) if column]


def names(given: str | Iterable[str] | None) -> tuple[str, ...]:
    """Take one name or several."""
    return (given,) if isinstance(given, str) and given else tuple(map(str, given or ()))
