"""A report as files: the page, its tables and figures, and the methods with their references."""

import base64
import re
from collections.abc import Iterator, Mapping
from datetime import date
from pathlib import Path

import matplotlib.pyplot as plt
from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from compendium.cache_keys import library_versions
from compendium.clocks.catalogue import Citation
from compendium.figures.export import figure_bytes
from compendium.figures.theme import stamp, use_theme
from compendium.output_folder import OutputFolder
from compendium.report.findings import findings
from compendium.report.methods import Methods, methods
from compendium.report.results import Results
from compendium.report.sections.blocks import Figures, Panel, Table
from compendium.report.sections.order import sections
from compendium.spreadsheet import to_csv

PAGE = "report.html"
MAIN_FILES = (PAGE, "samples.csv", "tests.csv", "methods.md", "references.bib")
_FOLDERS = ("figures/", "tables/")


def report_files(results: Results) -> dict[str, bytes]:
    """Return the content of each file, by its path in the report's folder."""
    parts = sections(results)
    blocks = [block for part in parts.values() for block in part]
    panels = [panel for block in blocks if isinstance(block, Figures) for panel in block.panels]
    drawings = {panel.name: _svg(panel, results) for panel in panels}
    tables = {"samples": results.samples, "tests": results.tests}
    tables |= {
        f"tables/{one.name}": one.data for one in blocks if isinstance(one, Table) and one.name
    }
    if "agreement" in drawings:
        tables["tables/agreement"] = results.agreement
    if results.cohort.simulated:
        # A table travels without the page that says so.
        tables = {name: table.assign(simulated=True) for name, table in tables.items()}

    paragraph = methods(results)
    page = _template().render(
        cohort=results.cohort,
        date=date.today().isoformat(),
        versions=library_versions(),
        warnings=results.warnings,
        findings=findings(results),
        sections=parts,
        images={name: base64.b64encode(svg).decode() for name, svg in drawings.items()},
        methods=paragraph,
    )
    texts = {
        PAGE: page,
        "methods.md": "\n\n".join(_markdown(paragraph)) + "\n",
        "references.bib": paragraph.bibtex,
        **{f"{name}.csv": to_csv(table) for name, table in tables.items()},
    }
    figures = {f"figures/{name}.svg": svg for name, svg in drawings.items()}
    return {name: text.encode() for name, text in texts.items()} | figures


def write_files(files: Mapping[str, bytes], path: Path) -> None:
    """Write a report over an earlier one, but over no file that the user made or changed."""
    folder = OutputFolder(path)
    with folder.locked():
        folder.check_free(files)
        for prefix in _FOLDERS:
            inside = {name: files[name] for name in files if name.startswith(prefix)}
            folder.write(inside, replaces=prefix)
        folder.write({name: files[name] for name in MAIN_FILES})


def _svg(panel: Panel, results: Results) -> bytes:
    with plt.rc_context():
        use_theme()
        figure = panel.draw()
        if results.cohort.simulated:
            stamp(figure, results.cohort.name, simulated=True)
        svg = figure_bytes(figure, "svg")
    plt.close(figure)
    return svg


def _template() -> Template:
    environment = Environment(
        loader=PackageLoader("compendium.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["reference"] = _reference
    environment.tests["table"] = lambda block: isinstance(block, Table)
    return environment.get_template("page.html")


def _reference(paper: Citation) -> str:
    authors = paper.author.replace(" and others", " et al.")
    doi = f" doi:{paper.doi}" if paper.doi else ""
    return f"{authors} ({paper.year}). {paper.title}. {paper.journal}.{doi}"


def _markdown(paragraph: Methods) -> Iterator[str]:
    yield "# Methods"
    # The names of a sheet's columns must not turn into links, HTML or mathematics.
    yield re.sub(r"[\\`*\[\]<>$]", r"\\\g<0>", paragraph.text)
    if paragraph.references:
        yield "## References"
        yield "\n".join(f"- {_reference(paper)}" for paper in paragraph.references)
