"""Running chapters, unless nothing that they depend on has changed, and writing the results."""

import sys
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import count
from multiprocessing.pool import ThreadPool
from pathlib import Path

import nbformat
from joblib import cpu_count
from nbformat import NotebookNode

from compendium.book import plans
from compendium.book.execute import ChapterError, execute, failure_page
from compendium.book.handouts import as_bytes, plain_copy, student_copy
from compendium.book.inputs import input_stamps, series_in
from compendium.book.ledger import ledger
from compendium.book.outputs import records
from compendium.book.render import prose_files, render_book
from compendium.book.rounds import rounds
from compendium.book.single_page import render_page
from compendium.cache_keys import code_version, content_digest, digest
from compendium.cohorts import geo
from compendium.errors import InputError, examples
from compendium.files import DATA, replacing
from compendium.output_folder import OutputFolder
from compendium.parallel import connect
from compendium.spreadsheet import to_csv
from compendium.wheels import fetch_embedded

# It reports on the others, so it runs after them.
_LAST = "claims"


@dataclass
class Build:
    """One build into one folder. `jobs` is how many cores to use; by default, all."""

    plan: plans.Plan
    folder: OutputFolder
    jobs: int | None = None
    scheduler: str | None = None

    def book(self) -> Path:
        """Run every chapter, and return the path of the book's front page.

        A chapter that fails gets a page that says why, and the error comes after the book is made.
        """
        chapters = plans.chapters()
        with self.folder.locked():
            self.folder.check_free(["html/index.html"])
            fetch_embedded()
            # The longest chapters come late in the book, and should not be the last to start.
            failures = self._run([chapter for chapter in reversed(chapters) if chapter != _LAST])
            # Results of other parameters must not pass for this plan's in the ledger.
            for chapter in failures:
                self._forget(chapter)
            failures |= self._run([_LAST])
            done = {name: self._executed(name) for name in chapters if name not in failures}
            self._write_student_copies(done)
            self._render(done, failures)
        front_page = self.folder.path / "html/index.html"
        if failures:
            raise ChapterError(
                "\n".join([*failures.values(), f"The rest of the book is in {front_page}"])
            )
        return front_page

    def page(self, chapter: str) -> Path:
        """Run one chapter, and return the path of its page."""
        name = f"{chapter}.html"
        with self.folder.locked():
            self.folder.check_free([name])
            if failures := self._run([chapter]):
                raise ChapterError(failures[chapter])
            self._write_ledger()
            self.folder.write({name: render_page(chapter, self._executed(chapter))})
        return self.folder.path / name

    def _run(self, chapters: list[str]) -> dict[str, str]:
        """Write the notebooks and tables of the chapters that succeed; say why the others fail."""
        self.folder.check_free(["claims.csv", *(f"notebooks/{name}.ipynb" for name in chapters)])
        if _LAST in chapters:
            self._write_ledger()
        due = [chapter for chapter in chapters if not self._kept(chapter).exists()]
        if unchanged := [chapter for chapter in chapters if chapter not in due]:
            _report(f"Unchanged: {', '.join(unchanged)}")
        failures = dict(self._execute_all(due)) if due else {}
        for chapter in chapters:
            if chapter not in failures:
                self._write_results(chapter)
        return failures

    def _write_results(self, chapter: str) -> None:
        notebook = self._executed(chapter)
        tables = {item["name"]: item["text"].encode() for item in records(notebook, "download")}
        self.folder.write({f"notebooks/{chapter}.ipynb": as_bytes(plain_copy(notebook))} | tables)
        for name in tables:
            _report(f"Wrote {self.folder.path / name}")

    def _execute_all(self, chapters: list[str]) -> Iterator[tuple[str, str]]:
        """Run chapters side by side, keep those that succeed, and yield the failures."""
        if self.scheduler:
            # A wrong address should cost seconds, and not a chapter's run.
            with connect(self.scheduler):
                pass
        unavailable = self._fetch(chapters)
        _report(f"Running {', '.join(chapters)}")
        done = count(1)
        for turn in rounds(chapters, self.plan, self.jobs or cpu_count()):
            attempt = partial(self._attempt, environment=turn.environment, unavailable=unavailable)
            with ThreadPool(turn.at_once) as pool:
                for chapter, seconds, failure in pool.imap_unordered(attempt, turn.chapters):
                    outcome = f"{'FAILED' if failure else 'done'} in {seconds:.0f} s"
                    _report(f"[{next(done)}/{len(chapters)}] {chapter} {outcome}")
                    if failure:
                        yield chapter, failure

    def _attempt(
        self, chapter: str, environment: dict[str, str], unavailable: Mapping[str, InputError]
    ) -> tuple[str, float, str]:
        """Run a chapter and keep it. Return its name, its seconds, and why it failed if it did."""
        if chapter in unavailable:
            return chapter, 0, f"{chapter} cannot run: {unavailable[chapter]}"
        start, kept = time.perf_counter(), self._kept(chapter)
        settings = {"COMPENDIUM_LEDGER": str((self.folder.path / "claims.csv").resolve())}
        if self.scheduler:
            settings["COMPENDIUM_SCHEDULER"] = self.scheduler
        try:
            notebook = execute(chapter, self.plan.get(chapter, {}), environment | settings)
        except ChapterError as error:
            return chapter, time.perf_counter() - start, str(error)
        self._forget(chapter)
        with replacing(kept) as scratch:
            scratch.write_bytes(as_bytes(notebook))
        return chapter, time.perf_counter() - start, ""

    def _fetch(self, chapters: list[str]) -> dict[str, InputError]:
        """Download here, where progress shows. Return the chapters that lack their data."""
        needs = {name: series_in(self.plan.get(name, {})) for name in chapters}
        series = list(dict.fromkeys(source for sources in needs.values() for source in sources))
        size, unknown = geo.download_size(series)
        if not size and not unknown:
            return {}
        besides = f", and files of unknown size: {examples(unknown)}" if unknown else ""
        _report(f"To download from GEO: {size / 1e6:,.0f} MB{besides}")
        errors = {}
        for source in series:
            try:
                geo.fetch(source)
            except InputError as error:
                errors[source] = error
        return {name: errors[s] for name, sources in needs.items() for s in sources if s in errors}

    def _write_student_copies(self, notebooks: Mapping[str, NotebookNode]) -> None:
        copies = {f"student/{name}.ipynb": student_copy(nb) for name, nb in notebooks.items()}
        # These are meant to be worked in, so a change is no reason to stop.
        if worked_in := self.folder.taken(copies):
            _report(f"Kept your version of {examples(worked_in)}")
        self.folder.write({n: as_bytes(nb) for n, nb in copies.items() if n not in worked_in})

    def _render(self, done: Mapping[str, NotebookNode], failures: Mapping[str, str]) -> None:
        runs = [self._kept(chapter).name for chapter in done]
        key = digest(runs, failures, content_digest(prose_files()))
        rendered = self.folder.private / "rendered"
        if rendered.exists() and rendered.read_text() == key and self.folder.is_whole("html/"):
            return
        _report("Rendering the book")
        apologies = {chapter: failure_page(chapter, why) for chapter, why in failures.items()}
        site = render_book({**done, **apologies}, whole=not failures)
        files = {f"html/{name}": content for name, content in site.items()}
        rendered.unlink(missing_ok=True)
        self.folder.write(files, replaces="html/")
        rendered.write_text(key)

    def _write_ledger(self) -> None:
        notebooks = [nbformat.read(path, 4) for path in self.folder.private.glob("runs/*/*.ipynb")]
        rows = [
            row for notebook in notebooks for rows in records(notebook, "claims") for row in rows
        ]
        self.folder.write({"claims.csv": to_csv(ledger([], rows)).encode()})

    def _forget(self, chapter: str) -> None:
        for earlier in (self.folder.private / "runs" / chapter).glob("*.ipynb"):
            earlier.unlink()

    def _executed(self, chapter: str) -> NotebookNode:
        (path,) = (self.folder.private / "runs" / chapter).glob("*.ipynb")
        return nbformat.read(path, 4)

    def _kept(self, chapter: str) -> Path:
        """Name the executed notebook after everything that it depends on."""
        parameters = self.plan.get(chapter, {})
        sources = [
            plans.source_path(chapter),
            DATA / f"claims/{chapter}.yaml",
            *DATA.glob("stored/*/*"),
        ]
        if chapter == _LAST:
            sources.append(self.folder.path / "claims.csv")
        key = digest(code_version(), content_digest(sources), parameters, input_stamps(parameters))
        return self.folder.private / "runs" / chapter / f"{key}.ipynb"


def _report(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
