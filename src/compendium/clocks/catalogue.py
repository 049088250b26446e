"""The table of published clocks and their papers, read from ``data/published``."""

import csv
from dataclasses import dataclass

from compendium.files import DATA

# The kind of clock that is meant to give the stated age, and so can be scored against it.
CALENDAR_AGE = "calendar age"


@dataclass(frozen=True)
class Citation:
    """A paper, in BibTeX's fields."""

    key: str
    author: str
    year: str
    title: str
    journal: str
    doi: str

    @property
    def short(self) -> str:
        """The first author and the year, such as ``Horvath 2013``."""
        return f"{self.author.partition(',')[0]} {self.year}"

    def bibtex(self) -> str:
        """Return the entry for a ``.bib`` file."""
        fields = {
            "author": self.author,
            # The second braces keep the capitals of names such as DNA.
            "title": f"{{{self.title}}}",
            "journal": self.journal,
            "year": self.year,
            "doi": self.doi,
        }
        lines = [f"  {name} = {{{value}}}" for name, value in fields.items()]
        return f"@article{{{self.key},\n" + ",\n".join(lines) + "\n}\n"


@dataclass(frozen=True)
class Recipe:
    """One row of ``clocks.csv``: what defines a published clock, beside its weights.

    Attributes
    ----------
    ages : tuple of float, or None
        The ages in years that it is meant for.
    formula : str
        A key of `compendium.clocks.formulas.FORMULAS`.
    file : str
        Its weights, in ``data/published`` or else in biolearn's wheel.
    studies : tuple of str
        Public series that it was trained on.
    licensor : str
        Who licenses its commercial use, if that is known to be restricted.
    normalisation : str
        A step that its authors apply by default, and that compendium does not.
    caveat : str
        A weakness that every run should mention.
    """

    title: str
    kind: str
    unit: str
    tissue: str
    ages: tuple[float, float] | None
    formula: str
    file: str
    intercept: float
    citation: Citation
    also_called: tuple[str, ...]
    studies: tuple[str, ...]
    licensor: str
    normalisation: str
    caveat: str


def _rows(file: str) -> list[dict[str, str]]:
    with (DATA / "published" / file).open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines))


def _recipe(row: dict[str, str]) -> Recipe:
    return Recipe(
        title=row["title"],
        kind=row["kind"],
        unit=row["unit"],
        tissue=row["tissue"],
        ages=(float(row["youngest"]), float(row["oldest"])) if row["oldest"] else None,
        formula=row["formula"],
        file=row["file"],
        intercept=float(row["intercept"]),
        citation=PAPERS[row["paper"]],
        also_called=tuple(row["also_called"].split()),
        studies=tuple(row["studies"].split()),
        licensor=row["licensor"],
        normalisation=row["normalisation"],
        caveat=row["caveat"],
    )


PAPERS = {row["key"]: Citation(**row) for row in _rows("papers.csv")}
PUBLISHED = {row["name"]: _recipe(row) for row in _rows("clocks.csv")}
