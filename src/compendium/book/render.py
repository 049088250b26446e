"""Executed notebooks into the pages of the book."""

import base64
import copy
import hashlib
import io
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from html import escape
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from compendium.book.handouts import as_bytes, plain_copy, student_copy
from compendium.errors import InputError
from compendium.files import SOURCES, packaged_file

# MyST takes a chapter's citations for footnotes of its own that lack a definition.
_FALSE_ALARMS = ["myst.domains", "myst.footnote"]
_EXPLORE = (
    '<script src="../_static/plotly.min.js"></script><script src="../_static/explore.js"></script>'
)


def prose_files() -> list[Path]:
    """List the sources of the book other than its chapters."""
    folders = [path for name in ("book", "docs") for path in (SOURCES / name).rglob("*")]
    return [SOURCES / "_config.yml", SOURCES / "_toc.yml", *folders]


def render_book(notebooks: Mapping[str, NotebookNode], *, whole: bool = True) -> dict[str, bytes]:
    """Return the files of the website. Unless it is `whole`, links may lead to what is missing."""
    with staged(notebooks) as source:
        shutil.copytree(SOURCES / "book", source, dirs_exist_ok=True)
        shutil.copytree(SOURCES / "docs", source / "docs")
        shutil.copytree(SOURCES / "data/stored", source / "stored")
        shutil.copy(SOURCES / "_toc.yml", source)
        html = jupyter_book(source, [] if whole else ["ref", "myst.xref_missing"])
        paths = [path for path in html.rglob("*") if path.is_file()]
        files = {path.relative_to(html).as_posix(): path.read_bytes() for path in paths}
    files["_static/plotly.min.js"] = plotly_script()
    for chapter, notebook in notebooks.items():
        name = f"notebooks/{chapter}.html"
        files[name] = _as_part_of_the_book(polish(files[name].decode(), notebook), chapter).encode()
        # The theme's download button offers the first of these.
        files[f"_sources/notebooks/{chapter}.ipynb"] = as_bytes(plain_copy(notebook))
        files[f"student/{chapter}.ipynb"] = as_bytes(student_copy(notebook))
    return files


def plotly_script() -> bytes:
    """Return the library that draws the figures with sliders."""
    return packaged_file("plotly", "plotly/package_data/plotly.min.js").read_bytes()


def _as_part_of_the_book(page: str, chapter: str) -> str:
    downloads = (
        f'<p class="downloads">Download this chapter as <a download href="../_sources/notebooks/'
        f'{chapter}.ipynb">a notebook with its results</a>, or as <a download href="../student/'
        f"{chapter}.ipynb\">a student's copy</a>.</p>"
    )
    page = page.replace("</h1>\n<p>", f"</h1>\n{downloads}<p>", 1)
    return page.replace("</body>", f"{_EXPLORE}</body>") if 'class="explorable' in page else page


@contextmanager
def staged(notebooks: Mapping[str, NotebookNode]) -> Iterator[Path]:
    """Yield a temporary folder of sources that holds the notebooks."""
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, "source")
        (source / "notebooks").mkdir(parents=True)
        for chapter, notebook in notebooks.items():
            nbformat.write(_folded(notebook), source / "notebooks" / f"{chapter}.ipynb")
        yield source


def _folded(notebook: NotebookNode) -> NotebookNode:
    """Drop the code of the bookkeeping, and fold away the solutions and the parameters."""
    notebook = copy.deepcopy(notebook)
    prompts = {
        "solution": "solution",
        "parameters": "parameters",
        "injected-parameters": "the parameters changed for this run",
    }
    for cell in notebook.cells:
        if "bookkeeping" in cell.metadata.get("tags", []):
            cell.metadata.tags = ["remove-input"]
        for tag in prompts.keys() & cell.metadata.get("tags", []):
            cell.metadata.tags = [tag, "hide-cell"]
            cell.metadata.mystnb = {
                f"code_prompt_{action}": f"{action.capitalize()} {prompts[tag]}"
                for action in ("show", "hide")
            }
    return notebook


def polish(page: str, notebook: NotebookNode) -> str:
    """Give each figure its alt text, which MyST-NB ignores, and a link that enlarges it."""
    for output in (output for cell in notebook.cells for output in cell.get("outputs", [])):
        if image := output.get("data", {}).get("image/png"):
            path = f"../_images/{hashlib.sha256(base64.b64decode(image)).hexdigest()}.png"
            alt = escape(output.metadata.get("image/png", {}).get("alt", ""))
            page = page.replace(
                f'<img alt="{path}" src="{path}" />',
                f'<a class="image-reference" href="{path}"><img alt="{alt}" src="{path}" /></a>',
            )
    return page


def jupyter_book(source: Path, excused: list[str]) -> Path:
    """Render a staged folder, failing on any warning but the `excused`, into a new folder."""
    from jupyter_book.sphinx import build_sphinx
    from sphinx.util.console import nocolor

    nocolor()
    html, log = source.with_name("html"), io.StringIO()
    with redirect_stdout(log), redirect_stderr(log):
        failed = build_sphinx(
            source,
            html,
            noconfig=True,
            path_config=SOURCES / "_config.yml",
            confoverrides={
                "external_toc_path": str(source / "_toc.yml"),
                "latex_individualpages": False,
                "suppress_warnings": [*_FALSE_ALARMS, *excused],
            },
            quiet=True,
            warningiserror=True,
            keep_going=True,
        )
    if isinstance(failed, KeyboardInterrupt):
        raise failed
    if failed:
        raise InputError(
            "The pages did not render cleanly:\n" + log.getvalue().replace(f"{source}/", "")
        )
    return html
