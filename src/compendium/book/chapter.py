"""What every chapter uses to read data, show results and record claims."""

import base64
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import HTML
from matplotlib.figure import Figure
from myst_nb import glue
from sklearn.base import clone

from compendium.book import outputs, stored
from compendium.book.claims_table import claims_html
from compendium.book.ledger import best_evidence, claims_of, ledger
from compendium.cache import remembered
from compendium.cohorts.cohort import Cohort
from compendium.cohorts.read import read_cohort
from compendium.errors import InputError, check_choice
from compendium.figures.explorable import Explorable
from compendium.figures.export import figure_bytes
from compendium.figures.theme import stamp, stamp_text, use_theme
from compendium.models.base import Clock
from compendium.spreadsheet import to_csv

Result = TypeVar("Result")
AnyClock = TypeVar("AnyClock", bound=Clock)
Data = Cohort | Sequence[Cohort] | str | None


class Chapter:
    """One run of a chapter. `name` is its file stem."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.claims = claims_of(name)
        self._rows: dict[str, dict[str, Any]] = {}
        self._data: dict[str, bool] = {}
        self._stored_data: list[str] = []
        # Names alone, since a cohort of whole arrays should be freed once it has been used.
        self._cohort_names: list[str] = []
        self._figures = 0
        self._answer = ""
        use_theme()

    def read(
        self, cohort: Any, samples: Any = None, *, role: str = "", name: str = "", **options: Any
    ) -> Cohort:
        """Read a cohort, and describe it in the page's banner with its `role` and any new `name`.

        `cohort` is what `read_cohort` takes, or a mapping of its arguments with ``source`` among
        them, which is how a plan overrides the reader. A list may hold such mappings too.
        """
        found = _read(cohort, {"samples": samples} | options)
        found = replace(found, name=name or found.name)
        self._data[_described(found, role)] = found.simulated
        self._cohort_names.append(found.name)
        return found

    def read_if_given(self, cohort: Any, **options: Any) -> list[Cohort]:
        """Read an optional cohort as `read` does, into a list of one; or return an empty list."""
        return [self.read(cohort, **options)] if cohort else []

    def uses(self, description: str, *, simulated: bool | None = None) -> None:
        """Name data in the banner that did not come through `read`."""
        label = {True: " (simulated)", False: " (real measurements)", None: ""}[simulated]
        self._data[description + label] = bool(simulated)

    def fit(self, clock: AnyClock, cohort: Cohort) -> AnyClock:
        """Return a fitted copy of a clock, from the cache if any chapter has made it before."""
        return self.cached(_fit, clone(clock), cohort.betas, cohort.age, cohort.samples["study"])

    def cached(self, function: Callable[..., Result], *arguments: Any, **keywords: Any) -> Result:
        """Call one of the package's functions, unless this code has seen these inputs before."""
        inputs = function, arguments, keywords
        return remembered("fits", inputs, lambda: function(*arguments, **keywords))

    def glue(self, **values: object) -> None:
        """Offer numbers or short phrases to the prose, which shows them with ``glue:text``."""
        for name, value in values.items():
            glue(name, outputs.number(value), display=False)

    def say(self, text: str, *, store: str = "", data: Data = None) -> None:
        """Show a sentence that the run has computed. `store` and `data` are as for `figure`."""
        outputs.show_html(outputs.paragraph(text), text, **self._to_store(store, text, data))

    def answer(self, text: str) -> None:
        """Give this run's answer, which is shown at the top with a paragraph for each line."""
        self._answer = text

    def figure(
        self,
        figure: Figure,
        caption: str,
        alt: str,
        *,
        store: str = "",
        simulated: bool | None = None,
        data: Data = None,
    ) -> None:
        """Show a figure with its number, stamped with the `data` that it draws.

        By default that is all the data of the page, and it is simulated if any of them is.
        With a `store` name, ``make stored`` keeps it for runs that lack the data to draw it.
        """
        image = _stamped(figure, *self._source(data, simulated))
        record = self._to_store(store, caption, data, simulated, alt=alt, image=image)
        outputs.show_image(image, self._numbered(caption), alt, **record)

    def explore(
        self,
        figure: Explorable,
        caption: str,
        alt: str,
        *,
        simulated: bool | None = None,
        data: Data = None,
    ) -> None:
        """Show a figure with a slider. Print and notebooks get its still, as from `figure`."""
        source, simulated = self._source(data, simulated)
        live = outputs.explorable_html(figure.for_plotly(), stamp_text(source, simulated))
        image = _stamped(figure.still(), source, simulated)
        outputs.show_image(image, self._numbered(caption), alt, live)

    def table(
        self, table: pd.DataFrame | pd.Series, caption: str, *, store: str = "", data: Data = None
    ) -> None:
        """Show a table under its caption. `store` and `data` are as for `figure`."""
        flat = outputs.flatten(table)
        record = self._to_store(
            store, caption, data, table=flat.to_csv(index=False, lineterminator="\n")
        )
        outputs.show_table(flat, caption, **record)

    def stored(self, name: str) -> None:
        """Show a figure, table or sentence from a run on the real studies, marked as stored."""
        self._stored_data = stored.show_stored(self.name, name, self._stored_data, self._numbered)

    def download(self, table: pd.DataFrame, name: str) -> None:
        """Offer a table as a CSV inside the page. A build also writes it beside the page."""
        # The file travels without the page's banner.
        text, name = to_csv(table), f"simulated_{name}" if self._simulated else name
        outputs.show_html(
            outputs.download_link(name, text), name, download={"name": name, "text": text}
        )

    def claim(
        self, id: str, value: float, data: Cohort | str, *, note: str = "", **judging: Any
    ) -> None:
        """Record this run's value for a claim of ``data/claims``.

        `data` is the cohort that gave it, or ``paper``, ``other`` or ``simulated``. `judging` goes
        to `Claim.verdict`: ``comparable``, ``spread`` and ``same_direction``.
        """
        check_choice("claim", id, self.claims)
        claim = self.claims[id]
        if isinstance(data, Cohort):
            own = bool(data.studies) and set(data.studies) <= set(claim.cohort)
            data = "simulated" if data.simulated else "paper" if own else "other"
        if math.isfinite(value):
            verdict = claim.verdict(value, data, **judging)
            self._rows[id] = claim.row(
                value=float(value), data=data, verdict=verdict, note=note or claim.note
            )

    def finish(self) -> None:
        """Show the paper's numbers beside our best evidence, and fill in the banner at the top."""
        title, lines = "Data in this run", list(self._data)
        if self._simulated:
            title = "This page uses simulated data"
            lines.append(
                "A simulation shows what an analysis can find. It says nothing about real people."
            )
        banner = outputs.notice(title, lines, "warning" if self._simulated else "note")
        if self._answer:
            banner = outputs.notice("The answer", self._answer.splitlines(), "important") + banner
        glue("banner", HTML(banner), display=False)
        record = self._to_store("answer", self._answer) if self._answer else {}
        if self.claims:
            rows = list(self._rows.values())
            best = best_evidence(ledger([self.name], rows), stored.stored_ledger([self.name]))
            outputs.show_html(claims_html(best), "Claims", claims=rows, **record)
        elif record:
            outputs.show_html("", "", **record)

    @property
    def _simulated(self) -> bool:
        return any(self._data.values())

    def _source(self, data: Data, simulated: bool | None) -> tuple[str, bool]:
        """Name the data of a result, and tell whether they are simulated unless that is given."""
        if data is None:
            names = self._cohort_names or list(self._data)
            made_up = self._simulated
        elif isinstance(data, str):
            names, made_up = [data], self._simulated
        else:
            cohorts = [data] if isinstance(data, Cohort) else data
            names = [cohort.name for cohort in cohorts]
            made_up = any(cohort.simulated for cohort in cohorts)
        return "; ".join(dict.fromkeys(names)), made_up if simulated is None else simulated

    def _numbered(self, caption: str) -> str:
        self._figures += 1
        return f"Figure {self._figures}. {caption}"

    def _to_store(
        self,
        name: str,
        caption: str,
        data: Data = None,
        simulated: bool | None = None,
        **content: str,
    ) -> dict[str, Any]:
        if not name:
            return {}
        source, simulated = self._source(data, simulated)
        described = list(self._data) if data is None else [stamp_text(source, simulated)]
        about = {"name": name, "caption": caption, "data": described, "simulated": simulated}
        return {"store": about | content}


def _described(cohort: Cohort, role: str) -> str:
    kind = "simulated" if cohort.simulated else "real"
    size = f"{len(cohort):,} {kind} samples at {cohort.betas.shape[1]:,} CpGs"
    opening = f"For the {role}, we use" if role else "We use"
    return f"{opening} {size}, from {cohort.name}."


def _stamped(figure: Figure, source: str, simulated: bool) -> str:
    """Finish a figure, and return it as a PNG in base64."""
    stamp(figure, source, simulated=simulated)
    image = base64.b64encode(figure_bytes(figure)).decode()
    plt.close(figure)
    return image


def as_arguments(cohort: Any) -> dict[str, Any]:
    """Give a cohort as a mapping with its ``source``, whichever way a plan wrote it."""
    return dict(cohort) if isinstance(cohort, Mapping) else {"source": cohort}


def _read(cohort: Any, options: dict[str, Any]) -> Cohort:
    given = as_arguments(cohort)
    if "source" not in given:
        raise InputError(f"A cohort given as a mapping needs a source, but has only {list(given)}.")
    source, options = given.pop("source"), options | given
    if isinstance(source, list):
        only = {"sites": options.get("sites")}
        source = [_read(one, only) if isinstance(one, Mapping) else one for one in source]
    return read_cohort(source, **options)


def _fit(clock: AnyClock, betas: pd.DataFrame, age: pd.Series, study: pd.Series) -> AnyClock:
    return clock.fit(betas, age, study)
