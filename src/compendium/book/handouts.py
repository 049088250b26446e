"""Chapters to hand out: notebooks whose prose plain JupyterLab can show."""

import ast
import copy
import re
from itertools import pairwise

import nbformat
from myst_nb.ext.glue import extract_glue_data_cell
from nbformat import NotebookNode

_ROLE = re.compile(r"(?P<space> ?)\{(?P<role>[\w:]+)\}`(?P<text>[^`<]*?)(?: *<[^`]*>)?`")
_REFERENCES = re.compile(r"## References\s+```\{footbibliography\}\s+```")
_LAST_HEADING = re.compile(r"^## .*\s*\Z", re.M)
_DIRECTIVE = re.compile(
    r"^(`{3,}|:{3,})\{([\w:-]+)\} *(.*?)\n(?::[\w-]+:.*?\n)*(.*?)^\1$", re.M | re.S
)


def plain_copy(executed: NotebookNode) -> NotebookNode:
    """Return the executed chapter with its numbers written into its prose."""
    notebook = copy.deepcopy(executed)
    glued = {
        name: output["data"].get("text/html") or ast.literal_eval(output["data"]["text/plain"])
        # Extracting removes outputs, which a rerun under nbval would then not match.
        for cell in copy.deepcopy(executed.cells)
        for name, output in extract_glue_data_cell(cell)
    }
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = _plain_markdown(_REFERENCES.sub("", cell.source), glued)
    notebook.cells = [cell for cell in notebook.cells if cell.source.strip()]
    return notebook


def student_copy(executed: NotebookNode) -> NotebookNode:
    """Return the lesson and the exercises, with no outputs, solutions or bookkeeping."""
    notebook = plain_copy(executed)
    notebook.cells = [cell for cell in notebook.cells if "bookkeeping" not in cell.metadata.tags]
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
        if "solution" in cell.metadata.tags:
            cell.source, cell.metadata.tags = "# Your answer", []
    notebook.cells = _without_empty_sections(notebook.cells)
    return notebook


def as_bytes(notebook: NotebookNode) -> bytes:
    """Return a notebook as the content of its file."""
    return str(nbformat.writes(notebook)).encode()


def _without_empty_sections(cells: list[NotebookNode]) -> list[NotebookNode]:
    """Drop a heading that had nothing under it but bookkeeping."""
    for cell, following in pairwise(cells):
        if cell.cell_type == following.cell_type == "markdown" and following.source[:3] == "## ":
            cell.source = _LAST_HEADING.sub("", cell.source)
    return [cell for cell in cells if cell.source.strip()]


def _plain_markdown(text: str, glued: dict[str, str]) -> str:
    def directive(match: re.Match[str]) -> str:
        _, kind, title, body = match.groups()
        if kind == "glue":
            return glued[title]
        lines = [f"**{title or kind.capitalize()}**", "", *body.strip().splitlines()]
        return "\n".join(f"> {line}" for line in lines) if body.strip() else ""

    def role(match: re.Match[str]) -> str:
        if "cite" in match["role"]:
            return ""
        if match["role"] == "glue:text":
            return match["space"] + re.sub(r"([<>\[\]*_`$\\])", r"\\\1", glued[match["text"]])
        return match["space"] + match["text"]

    return _ROLE.sub(role, _DIRECTIVE.sub(directive, text))
