"""The one design matrix: how every test codes factors, covariates, age and clusters."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from compendium.errors import InputError, check_choice, examples
from compendium.models.trend import root_age
from compendium.stats.design.age_curve import age_curve
from compendium.stats.design.factors import as_numbers, choose_baseline, names_labels, read_column
from compendium.stats.design.repeats import clusterings, repeat_columns

METHODS = ("robust", "paper", "linear")
_LEVELS_ALWAYS_ALLOWED = 10


class Term(NamedTuple):
    """A column of the matrix: an amount, or one level of a factor against its baseline."""

    factor: str
    level: str | None = None
    baseline: str | None = None

    @property
    def name(self) -> str:
        """The factor for an amount, and else such as "current vs never"."""
        return self.factor if self.level is None else f"{self.level} vs {self.baseline}"


@dataclass(frozen=True, eq=False)
class Design:
    """A sheet's columns as numbers.

    Attributes
    ----------
    terms, values
        What each column is, and samples × terms with NaN for a gap.
    tested : list of str
        The factors whose effects are wanted. The rest are adjusted for.
    age : ndarray or None
        Kept apart, because its curve depends on which samples a fit uses.
    clusters : dict
        For each column within which errors may be correlated, every sample's cluster.
    notes : list of str
        What was assumed in reading the sheet.
    """

    terms: list[Term]
    values: np.ndarray
    tested: list[str]
    age: np.ndarray | None
    clusters: dict[str, np.ndarray]
    method: str
    notes: list[str]

    @property
    def complete(self) -> np.ndarray:
        """Marks the samples without a gap."""
        has_age = True if self.age is None else np.isfinite(self.age)
        return np.asarray(np.isfinite(self.values).all(axis=1) & has_age)

    def take(self, rows: np.ndarray) -> Self:
        """Keep some samples, by position or by a mask."""
        return replace(
            self,
            values=self.values[rows],
            age=None if self.age is None else self.age[rows],
            clusters={name: numbers[rows] for name, numbers in self.clusters.items()},
        )

    def keep(self, kept: Sequence[bool] | np.ndarray) -> Self:
        """Keep the terms that a mask marks."""
        terms = [term for term, wanted in zip(self.terms, kept, strict=True) if wanted]
        return replace(self, terms=terms, values=self.values[:, np.asarray(kept, bool)])

    def columns_of(self, factors: Collection[str]) -> np.ndarray:
        """Mark the terms of some factors."""
        return np.array([term.factor in factors for term in self.terms], bool)

    def age_terms(self, fitted: np.ndarray) -> np.ndarray:
        """Return the columns that stand for age, in a fit on the samples that `fitted` marks."""
        if self.age is None:
            return np.empty((len(self.values), 0))
        if self.method == "robust":
            return age_curve(self.age, self.age[fitted], fitted.sum())
        return np.c_[self.age, root_age(self.age)] if self.method == "paper" else self.age[:, None]


def design_matrix(
    samples: pd.DataFrame,
    tested: str | Sequence[str] = (),
    adjust: str | Sequence[str] = (),
    *,
    baseline: Mapping[str, object] | None = None,
    cluster: str | Sequence[str] | None = None,
    method: str = "robust",
) -> Design:
    """Code the columns to test and those to adjust for.

    ``age`` among the latter enters as a curve: a natural spline by the ``"robust"`` method, age
    and √age by ``"paper"``, and a straight line by ``"linear"``. Only the first looks for repeated
    people that `cluster` does not declare.
    """
    check_choice("method", method, METHODS)
    tested, baseline = as_list(tested), baseline or {}
    names = as_list([*tested, *as_list(adjust)])
    for name in [*names, *baseline]:
        check_choice("sheet column", name, samples.columns)
    age = None
    if "age" in names and "age" not in tested:
        names.remove("age")
        age = _read_age(samples["age"])
    terms, blocks, notes = [], [np.empty((len(samples), 0))], []
    for name in names:
        given = baseline.get(name)
        column = read_column(
            samples[name], as_levels=given is not None, nuisance=name not in tested
        )
        notes += column.notes
        if column.is_amount or not column.values.count():
            terms.append(Term(name))
            blocks.append(column.values.to_numpy(float, na_value=np.nan)[:, None])
        else:
            own_terms, indicators = _indicators(samples[name], column.values, given)
            terms += own_terms
            blocks.append(indicators)
    declared = as_list(cluster)
    repeats = repeat_columns(samples) if method == "robust" else []
    clusters = clusterings(samples, declared, [name for name in repeats if name not in tested])
    notes += [
        f"samples that share a {name} are treated as a cluster"
        for name in clusters
        if name not in declared
    ]
    return Design(terms, np.hstack(blocks), tested, age, clusters, method, notes)


def score_columns(scores: pd.Series | pd.DataFrame) -> pd.DataFrame:
    """Return scores as a table of floats. One without a name is called ``score``."""
    table = pd.DataFrame(scores).rename(columns={0: "score"})
    return pd.DataFrame({name: as_numbers(column) for name, column in table.items()}, table.index)


def sheet_of(scores: pd.Series | pd.DataFrame, samples: pd.DataFrame) -> pd.DataFrame:
    """Return the sheet's row for each score, by id."""
    if len(strangers := scores.index.difference(samples.index)):
        raise InputError(
            f"{len(strangers):,} scores have ids that the sheet lacks: {examples(strangers)}."
        )
    sheet = samples.loc[scores.index]
    if sheet.index.has_duplicates:
        repeated = examples(sheet.index[sheet.index.duplicated()].unique())
        raise InputError(f"These sample ids occur twice: {repeated}. Give each row its own.")
    return sheet


def as_list(names: str | Sequence[str] | None) -> list[str]:
    """Give one name, several or none as a list, each once."""
    if names is None:
        return []
    return [names] if isinstance(names, str) else list(dict.fromkeys(names))


def _read_age(column: pd.Series) -> np.ndarray:
    age = read_column(column)
    if column.count() and not age.is_amount:
        raise InputError(f"age must be in years, but it holds {examples(column.unique(), 3)}.")
    return np.asarray(age.values.to_numpy(float, na_value=np.nan))


def _indicators(
    column: pd.Series, labels: pd.Series, baseline: object
) -> tuple[list[Term], np.ndarray]:
    codes, levels = pd.factorize(labels)
    counts = pd.Series(np.bincount(codes[codes >= 0]), levels)
    counts = counts.loc[sorted(levels, key=str.casefold)]
    most = max(_LEVELS_ALWAYS_ALLOWED, counts.sum() / (1.5 if names_labels(column.name) else 3))
    if len(counts) > most:
        raise InputError(
            f"{column.name} has {len(counts):,} different texts in {counts.sum():,} samples "
            f"({examples(counts.index, 3)}). Write amounts as plain numbers, or merge levels."
        )
    base = choose_baseline(column, counts, baseline)
    others = [level for level in counts.index if level != base] or [base]
    indicators = np.where(codes[:, None] < 0, np.nan, codes[:, None] == levels.get_indexer(others))
    return [Term(column.name, level, base) for level in others], indicators
