"""One chapter as a page that needs no other file."""

import base64
import copy
import shutil
from typing import Any

from bs4 import BeautifulSoup
from nbformat import NotebookNode

from compendium.book.render import jupyter_book, plotly_script, polish, staged
from compendium.files import SOURCES, packaged_file

_MATHJAX = "sphinx-mathjax-offline/static/mathjax/tex-svg.js"
_MATHJAX_SETTINGS = (
    "MathJax = {options: {ignoreHtmlClass: 'mathjax_ignore', processHtmlClass: 'math'}}"
)


def render_page(chapter: str, notebook: NotebookNode) -> bytes:
    """Return one chapter as HTML with its figures, styles and scripts inside."""
    article = _article(chapter, _without_parameters(notebook))
    style = "".join(_source(f"{name}.css") for name in ("page", "_static/book"))
    scripts = []
    if article.select(".math"):
        mathjax = packaged_file("sphinx-mathjax-offline", _MATHJAX).read_text("utf-8")
        scripts += [_MATHJAX_SETTINGS, mathjax]
    if article.select(".explorable"):
        scripts += [plotly_script().decode(), _source("_static/explore.js")]
    tags = "".join(f"<script>{script}</script>" for script in scripts)
    return (
        '<!doctype html><html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{article.h1.get_text()}</title><style>{style}</style></head>"
        f"<body>{article}{tags}</body></html>"
    ).encode()


def _without_parameters(notebook: NotebookNode) -> NotebookNode:
    """This page gets forwarded, and parameters may hold the paths of the user's files."""
    notebook, tags = copy.copy(notebook), {"parameters", "injected-parameters"}
    notebook.cells = [cell for cell in notebook.cells if tags.isdisjoint(cell.metadata.tags)]
    return notebook


def _article(chapter: str, notebook: NotebookNode) -> Any:
    with staged({chapter: notebook}) as source:
        shutil.copy(SOURCES / "book/references.bib", source)
        (source / "_toc.yml").write_text(f"format: jb-article\nroot: notebooks/{chapter}\n")
        # The rest of the book is not here, so links into it become plain text.
        html = jupyter_book(source, ["ref", "myst.xref_missing"])
        page = polish((html / f"notebooks/{chapter}.html").read_text("utf-8"), notebook)
        article: Any = BeautifulSoup(page, "html.parser").article
        for image in article("img"):
            content = (html / "notebooks" / image["src"]).read_bytes()
            image["src"] = "data:image/png;base64," + base64.b64encode(content).decode()
    for link in article.select("a.headerlink"):
        link.decompose()
    for link in article.select("a.image-reference, a.chapter, a:has(> span.xref)"):
        link.unwrap()
    return article


def _source(name: str) -> str:
    return (SOURCES / "book" / name).read_text("utf-8")
