"""What should be said once about a whole cohort, and not on every row."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import pandas as pd

from compendium.clocks import scope
from compendium.clocks.about import About, describe_clock, published_within
from compendium.clocks.blends import blended_samples
from compendium.clocks.predict import suspect
from compendium.clocks.seen import training_studies
from compendium.cohorts.cohort import Cohort
from compendium.errors import examples
from compendium.models.base import NO_SKILL, Clock
from compendium.models.remarks import Remark

_PER_YEAR = {"months": 12, "weeks": 365.25 / 7, "days": 365.25}
# Another unit is blamed if ages are this far off, and it would remove most of that.
_OFF_FOR_UNIT, _LEFT_BY_UNIT = 4, 1 / 3
_FAR_OFF = 20
_FEWEST_FOR_ORDER = 10
_WEAK_CORRELATION = 0.4
_GRAVEST_FIRST = (
    *("no_skill", "trained_on", "tissue", "age_range"),
    *("not_normalised", "terms", "shared_gaps"),
)


@dataclass(frozen=True)
class Caution:
    """One warning about a run.

    Attributes
    ----------
    kind : str
        ``age_unit``, ``age_order``, ``age_offset``, ``impossible_age``, ``blend``, ``tissue``,
        ``age_range``, ``trained_on``, ``not_normalised``, ``shared_gaps``, ``terms`` or
        ``no_skill``.
    text : str
        Whole sentences, which name the clocks.
    clock : str
        The clocks that it concerns, between commas, or nothing if it is about the cohort.
    samples : tuple of str
        For ``blend``, the samples that it concerns.
    """

    kind: str
    text: str
    clock: str = ""
    samples: tuple[str, ...] = ()


def cautions(
    clocks: Mapping[str, Clock], cohort: Cohort, tables: Mapping[str, pd.DataFrame]
) -> list[Caution]:
    """List the warnings for the clocks that have a table, with those about the cohort first."""
    abouts = {name: describe_clock(clocks[name], name) for name in tables}
    of_ages = _about_stated_ages(clocks, abouts, cohort, tables)
    shared = defaultdict(list)
    for name in tables:
        for kind, text in _about_clock(clocks[name], abouts[name], cohort):
            # Ages in a wrong unit are outside every range, and one warning says why.
            if kind != "age_range" or not of_ages:
                shared[kind, text].append(name)
    of_clocks = [
        Caution(kind, f"{', '.join(names)}: {text}.", ",".join(names))
        for (kind, text), names in shared.items()
    ]
    of_clocks.sort(key=lambda caution: _GRAVEST_FIRST.index(caution.kind))
    return [*of_ages, *_about_blends(cohort), *of_clocks]


def shared_gaps(clock: Clock, cohort: Cohort) -> Remark | None:
    """Give a published clock's remark on the CpGs that the file itself lacks."""
    published = published_within(clock)
    return published.absence_remark(cohort.betas) if published else None


def _about_clock(clock: Clock, about: About, cohort: Cohort) -> Iterator[tuple[str, str]]:
    if clock.training_.get("no_better_than_guessing"):
        yield "no_skill", NO_SKILL
    if len(seen := training_studies(clock, cohort).dropna()):
        yield "trained_on", _describe_seen(seen, len(cohort), about)
    if len(tissues := scope.other_tissues(about, cohort.samples).dropna()):
        stated = f"{len(tissues):,} of {len(cohort):,} samples are {examples(tissues.unique(), 3)}"
        yield "tissue", f"made for {about.tissue}, but {stated}"
    elif not about.suits_blood and scope.stated_tissues(cohort.samples).isna().all():
        yield "tissue", f"made for {about.tissue}, so of no use if these samples are blood"
    if about.ages and (count := scope.other_ages(about, cohort.samples).sum()):
        ages = "ages {:.3g} to {:.3g}".format(*about.ages) if about.ages[1] else "newborns"
        yield "age_range", f"made for {ages}, which {count:,} of {len(cohort):,} samples are not"
    if gaps := shared_gaps(clock, cohort):
        yield "shared_gaps", f"in every sample, {gaps.text}"
    if about.normalisation:
        yield (
            "not_normalised",
            f"the values were not normalised. The authors' own code applies {about.normalisation} "
            "first by default, so its results can differ, at times widely",
        )
    if about.terms:
        yield "terms", about.terms


def _describe_seen(studies: pd.Series, n_samples: int, about: About) -> str:
    names = examples(studies.unique())
    if not about.public:
        return f"the clock was trained on a study called {names}, which flatters it there"
    share = "" if len(studies) == n_samples else f"{len(studies):,} of "
    return (
        f"the clock was trained on {share}these samples, or on others of their study ({names}), "
        "which flatters it"
    )


def _about_blends(cohort: Cohort) -> Iterator[Caution]:
    if blends := blended_samples(cohort.betas):
        listed = examples([f"{sample} ({likeness})" for sample, likeness in blends.items()])
        text = f"These look like blends of other samples in the file, and not people: {listed}."
        yield Caution("blend", text, samples=tuple(blends))


def _about_stated_ages(
    clocks: Mapping[str, Clock],
    abouts: Mapping[str, About],
    cohort: Cohort,
    tables: Mapping[str, pd.DataFrame],
) -> list[Caution]:
    """Give at most one warning: the likeliest reason why the sheet's ages are wrong."""
    judges = {
        name: tables[name]["predicted_age"].mask(suspect(tables[name]))
        for name, about in abouts.items()
        if about.kind == "calendar age"
        and (about.suits_blood or len(abouts) == 1)
        and not clocks[name].training_.get("no_better_than_guessing")
    }
    errors = pd.DataFrame(judges, cohort.age.index).sub(cohort.age, axis=0).abs().median().dropna()
    if len(errors):
        # The sheet is at fault only if even the clock that agrees best with it says so.
        name = errors.idxmin()
        pairs = pd.DataFrame({"stated": cohort.age, "predicted": judges[name]}).dropna()
        if found := _wrong_unit(pairs, name) or _wrong_order(pairs, name) or _far_off(pairs, name):
            return [found]
    for about in abouts.values():
        if len(ages := cohort.age[scope.impossible_ages(about, cohort.samples)]):
            listed = examples([f"{sample} ({age:g})" for sample, age in ages.items()])
            text = (
                f"No human has the stated age of {listed}. Check for a slip, a code for "
                "unknown, or another unit (--age-unit)."
            )
            return [Caution("impossible_age", text)]
    return []


def _wrong_unit(pairs: pd.DataFrame, name: str) -> Caution | None:
    # Zero is the same in every unit, so newborns would outvote the others.
    pairs = pairs[pairs["stated"] >= 1]
    if pairs.empty:
        return None

    def error(per_year: float) -> float:
        return float((pairs["stated"] / per_year - pairs["predicted"]).abs().median())

    unit = min(_PER_YEAR, key=lambda unit: error(_PER_YEAR[unit]))
    if error(1) < _OFF_FOR_UNIT or error(_PER_YEAR[unit]) > _LEFT_BY_UNIT * error(1):
        return None
    return Caution(
        "age_unit",
        f"The stated ages may be in {unit}. As years they miss those of {name} by a median of "
        f"{error(1):.1f} years, and as {unit} by {error(_PER_YEAR[unit]):.1f}. "
        f"If so, add --age-unit {unit}.",
    )


def _wrong_order(pairs: pd.DataFrame, name: str) -> Caution | None:
    # Ranks and deciles, so that one absurd age neither raises nor hides this.
    spread = (pairs.quantile(0.9) - pairs.quantile(0.1)) / 2.56
    # Among people of much the same age, a clock's own error leaves little correlation.
    usual_error = 1.2 + 0.07 * pairs["stated"].median()
    if len(pairs) < _FEWEST_FOR_ORDER or spread["stated"] < usual_error or not spread["predicted"]:
        return None
    # A swap or two can wreck the correlation of a small cohort, while the other ages fit.
    delta = pairs["predicted"] - pairs["stated"]
    if (delta - delta.median()).abs().median() < usual_error / 2:
        return None
    if (r := pairs.rank().corr().iloc[0, 1]) >= _WEAK_CORRELATION:
        return None
    return Caution(
        "age_order",
        f"The stated ages hardly follow those of {name} (rank correlation {r:.2f}), so they may "
        "belong to other samples. Was the age column sorted on its own, or shifted by a row?",
    )


def _far_off(pairs: pd.DataFrame, name: str) -> Caution | None:
    if abs(offset := (pairs["predicted"] - pairs["stated"]).median()) < _FAR_OFF:
        return None
    return Caution(
        "age_offset",
        f"The ages of {name} differ from the stated ones by a median of {offset:+.0f} years. "
        "Check the age column and its unit, and that the clock suits the tissue and ages.",
    )
