"""What should be said once about a whole cohort, and not on every row."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import pandas as pd

from compendium.clocks import scope
from compendium.clocks.about import About, describe_clock, published_within
from compendium.clocks.blends import blended_samples
from compendium.clocks.seen import training_studies
from compendium.clocks.stated_ages import fault_of_stated_ages
from compendium.cohorts.cohort import Cohort
from compendium.errors import examples
from compendium.models.base import NO_SKILL, Clock
from compendium.models.remarks import Remark

_GRAVEST_FIRST = (
    *("no_skill", "trained_on", "tissue", "age_range", "caveat"),
    *("not_normalised", "terms", "shared_gaps"),
)


@dataclass(frozen=True)
class Caution:
    """One warning about a run.

    Attributes
    ----------
    kind : str
        ``age_unit``, ``age_order``, ``age_offset``, ``impossible_age``, ``blend``, ``tissue``,
        ``age_range``, ``trained_on``, ``not_normalised``, ``shared_gaps``, ``terms``,
        ``caveat`` or ``no_skill``.
    text : str
        Whole sentences, which name the clocks.
    clocks : tuple of str
        The clocks that it concerns, or none if it is about the cohort.
    samples : tuple of str
        For ``blend``, the samples that it concerns.
    """

    kind: str
    text: str
    clocks: tuple[str, ...] = ()
    samples: tuple[str, ...] = ()


def cautions(
    clocks: Mapping[str, Clock], cohort: Cohort, tables: Mapping[str, pd.DataFrame]
) -> list[Caution]:
    """List the warnings for the clocks that have a table, with those about the cohort first."""
    fault = fault_of_stated_ages(clocks, cohort, tables)
    of_ages = [Caution(*fault)] if fault else []
    shared = defaultdict(list)
    for name in tables:
        about = describe_clock(clocks[name], name)
        for kind, text in _about_clock(clocks[name], about, cohort):
            # Ages in a wrong unit are outside every range, and one warning says why.
            if kind != "age_range" or not of_ages:
                shared[kind, text].append(name)
    of_clocks = [
        Caution(kind, f"{', '.join(names)}: {text}.", tuple(names))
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
    if about.caveat:
        yield "caveat", about.caveat
    if about.terms:
        yield "terms", about.terms


def _describe_seen(studies: pd.Series, n_samples: int, about: About) -> str:
    names = examples(studies.unique())
    if not about.public:
        return (
            f"the clock was trained on a study called {names}. "
            "If these are the same samples, that flatters it"
        )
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
