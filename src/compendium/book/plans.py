"""Chapters, their parameters, and plans that change them."""

import ast
import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import jupytext
from nbformat import NotebookNode
from ruamel.yaml import YAMLError

from compendium.errors import InputError, check_choice
from compendium.files import DATA, SOURCES, read_yaml

Plan = dict[str, dict[str, Any]]


@cache
def chapters() -> tuple[str, ...]:
    """Return the chapters' names in the order of the table of contents."""
    parts = read_yaml(SOURCES / "_toc.yml")["parts"]
    files = [Path(page["file"]) for part in parts for page in part["chapters"]]
    return tuple(file.name for file in files if file.parent.name == "notebooks")


def source_path(chapter: str) -> Path:
    """Return the path of a chapter's script."""
    check_choice("chapter", chapter, chapters())
    return SOURCES / "notebooks" / f"{chapter}.py"


def source_notebook(chapter: str) -> NotebookNode:
    """Return a chapter as a notebook with no outputs."""
    notebook = jupytext.reads(source_path(chapter).read_text("utf-8"), "py:percent")
    notebook.metadata.pop("jupytext", None)
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
    return notebook


def title(chapter: str) -> str:
    """Return a chapter's title."""
    return str(source_notebook(chapter).cells[0].source.partition("\n")[0].removeprefix("# "))


@cache
def defaults(chapter: str) -> dict[str, Any]:
    """Return the values in a chapter's parameters cell."""
    cells = source_notebook(chapter).cells
    (cell,) = (cell for cell in cells if "parameters" in cell.metadata.get("tags", []))
    lines = [line for line in ast.parse(cell.source).body if isinstance(line, ast.Assign)]
    return {ast.unparse(line.targets[0]): ast.literal_eval(line.value) for line in lines}


def read_plan(name: str, _seen: tuple[Path, ...] = ()) -> Plan:
    """Read a shipped plan by name, or a YAML file, and check every name in it."""
    shipped = {path.stem: path for path in sorted((DATA / "plans").glob("*.yaml"))}
    path = shipped.get(name, Path(name))
    if not path.is_file():
        raise InputError(f"The plan {name!r} is neither a file nor one of: {', '.join(shipped)}.")
    if path in _seen:
        raise InputError(f"The plan {name} extends itself.")
    try:
        content = read_yaml(path) or {}
    except YAMLError as error:
        # The rest of the message is advice for programmers.
        cause = str(error).partition("\n\nTo suppress")[0].strip()
        raise InputError(f"The plan {name} is not valid YAML: {cause}") from None
    if not isinstance(content, dict):
        raise InputError(f"The plan {name} must list chapters, each with its parameters under it.")
    plan = read_plan(str(content.pop("extends")), (*_seen, path)) if "extends" in content else {}
    for chapter, changes in content.items():
        plan[chapter] = plan.get(chapter, {}) | checked(chapter, changes or {})
    return plan


def checked(chapter: str, changes: Mapping[str, Any]) -> dict[str, Any]:
    """Refuse misspelt parameters, of which papermill only warns, and values of the wrong kind."""
    known = defaults(chapter)
    if not isinstance(changes, Mapping):
        raise InputError(f"Under {chapter}, a plan needs lines of the form `parameter: value`.")
    result = {}
    for name, value in changes.items():
        check_choice(f"parameter of {chapter}", name, known)
        default = known[name]
        if isinstance(default, int | float) and value is not None:
            check_kind(name, value, default)
        elif (
            isinstance(default, dict)
            and not isinstance(value, dict | None)
            and "source" not in default
        ):
            raise InputError(
                f"{name} must be a mapping, such as '{{group: control}}', not {value!r}."
            )
        elif isinstance(default, list) and not isinstance(value, list | None):
            value = [value]
        result[name] = value
    return result


def check_kind(name: str, value: Any, default: float) -> None:
    """Refuse a value that is not of the default's kind."""
    kinds = {bool: "true or false", int: "a whole number", float: "a number"}
    if type(value) is not type(default) and (type(value), type(default)) != (int, float):
        raise InputError(f"{name} must be {kinds[type(default)]}, not {value!r}.")


def parse_value(text: str, default: Any) -> Any:
    """Read a value typed after ``-p``: a list or mapping in brackets, a number, or else text."""
    try:
        if text.startswith(("[", "{")):
            return read_yaml(text)
        return (
            text if isinstance(default, str) else json.loads(text.lower().replace("none", "null"))
        )
    except (ValueError, YAMLError):
        return text
