"""What a clock measures and whom it is for, whether it is shipped, published or a user's own."""

from dataclasses import dataclass, replace

from compendium.clocks.calibrated import CalibratedClock
from compendium.clocks.catalogue import CALENDAR_AGE, PAPERS, Citation
from compendium.clocks.published import PublishedClock
from compendium.models.base import Clock

_SHIPPED_TITLES = {"blood": "compendium's blood clock", "wkde": "compendium's WKDE clock"}


@dataclass(frozen=True)
class About:
    """A clock's description.

    Attributes
    ----------
    name, title : str
        What to type, and what to call it in a sentence.
    kind : str
        What it was built to follow, such as ``calendar age``, ``health`` or ``pace``.
    unit : str
    tissue : str
        The tissues that it is for, ``any``, or empty if that is not known.
    ages : tuple of float, or None
        The ages in years that it is for.
    inputs : tuple of str
        What it needs beside its CpGs: any of ``age``, ``sex`` and ``whole array``.
    citation : Citation or None
    terms : str
        A known restriction on its use, or an empty string.
    normalisation : str
        A step that its authors apply by default and compendium does not, or an empty string.
    caveat : str
        A weakness that every run should mention, or an empty string.
    public : bool
        Whether it is shipped or published, and so a clock for humans with public training data.
    """

    name: str
    title: str
    kind: str = CALENDAR_AGE
    unit: str = "years"
    tissue: str = ""
    ages: tuple[float, float] | None = None
    inputs: tuple[str, ...] = ()
    citation: Citation | None = None
    terms: str = ""
    normalisation: str = ""
    caveat: str = ""
    public: bool = False

    @property
    def is_age(self) -> bool:
        """Whether its value is in years, and so can be set beside a stated age."""
        return self.unit == "years"

    @property
    def suits_blood(self) -> bool:
        """Whether it may be used on ordinary blood, as far as is known."""
        return bool({"blood", "any", ""} & set(self.tissue.split(", ")))


def describe_clock(clock: Clock, name: str = "") -> About:
    """Describe any fitted clock. `name` is for one that has none, such as a saved clock."""
    if isinstance(clock, CalibratedClock):
        about = describe_clock(clock.clock, name)
        title = f"{about.title}, calibrated"
        return replace(about, name=name or about.name, title=title, normalisation="")
    if isinstance(clock, PublishedClock):
        return _describe_published(clock)
    shipped = clock.training_.get("shipped", "")
    youngest, oldest = clock.training_["age_range"]
    return About(
        name=name or shipped or "clock",
        title=_SHIPPED_TITLES.get(shipped, name or "the trained clock"),
        tissue=clock.training_.get("tissue", ""),
        ages=(youngest, oldest),
        citation=PAPERS["wkde2025"] if shipped == "wkde" else None,
        public=bool(shipped),
    )


def published_within(clock: Clock) -> PublishedClock | None:
    """Give the published clock that this is, or that it calibrates."""
    if isinstance(clock, CalibratedClock):
        return published_within(clock.clock)
    return clock if isinstance(clock, PublishedClock) else None


def _describe_published(clock: PublishedClock) -> About:
    recipe = clock.recipe
    return About(
        name=clock.name,
        title=recipe.title,
        kind=recipe.kind,
        unit=recipe.unit,
        tissue=recipe.tissue,
        ages=recipe.ages,
        inputs=clock.inputs,
        citation=recipe.citation,
        terms=f"commercial use needs a licence from {recipe.licensor}" if recipe.licensor else "",
        normalisation=recipe.normalisation,
        caveat=recipe.caveat,
        public=True,
    )
