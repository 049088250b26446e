"""What a report is asked, checked against the sheet."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import pandas as pd

from compendium.cohorts.spelling import one_spelling, spellings
from compendium.errors import InputError, check_choice, examples
from compendium.stats.design.factors import read_column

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
        question = replace(
            self,
            test=tuple(dict.fromkeys(map(find, self.test))),
            adjust=tuple(dict.fromkeys(map(find, self.adjust))),
            baseline={find(column): level for column, level in self.baseline.items()},
            **{role: find(getattr(self, role)) for role in roles},
        )
        question._check_visits(sheet)
        question._check_times(sheet)
        return question

    def _check_visits(self, sheet: pd.DataFrame) -> None:
        if not self.visit:
            return
        visits = spellings(sheet[self.visit]).groupby(spellings(sheet[self.person])).nunique()
        if visits.max() < 2:
            raise InputError(
                f"No value of {self.person} occurs at two values of {self.visit}, so there is no "
                "change to measure. A person needs the same id at every visit."
            )

    def _check_times(self, sheet: pd.DataFrame) -> None:
        if not self.time:
            return
        times = sheet[self.time].dropna()
        if len(wrong := times[~(pd.to_numeric(times, errors="coerce") >= 0)]):
            raise InputError(
                f"{self.time} must hold the length of follow-up, as a number from zero up, but it "
                f"holds {examples(wrong.unique(), 3)}."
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


def column_names(given: str | Iterable[str] | None) -> tuple[str, ...]:
    """Take one name or several."""
    return (given,) if isinstance(given, str) and given else tuple(map(str, given or ()))
