"""What every chapter's source must have."""

import ast
import re

import nbformat
import pytest

from compendium.book import plans
from compendium.files import SOURCES

every_chapter = pytest.mark.parametrize("chapter", plans.chapters())


def test_the_contents_list_every_chapter():
    assert {path.stem for path in SOURCES.glob("notebooks/*.py")} == set(plans.chapters())


@every_chapter
def test_the_pair_is_in_sync_and_has_no_outputs(chapter):
    paired = nbformat.read(plans.source_path(chapter).with_suffix(".ipynb"), 4).cells
    script = plans.source_notebook(chapter).cells
    ours, theirs = (
        [(c.cell_type, c.source, c.metadata.get("tags")) for c in cells]
        for cells in (script, paired)
    )
    assert ours == theirs, "run `make pairs`"
    assert not any(cell.get("outputs") for cell in paired)


@every_chapter
def test_it_has_a_banner_goals_parameters_and_exercises(chapter):
    cells = plans.source_notebook(chapter).cells
    assert "{glue} banner" in cells[0].source
    assert any("What you will learn" in cell.source for cell in cells)
    assert plans.defaults(chapter)
    assert 2 <= sum("solution" in cell.metadata.get("tags", []) for cell in cells) <= 3


def code_cells(chapter, *, bookkeeping):
    cells = [cell for cell in plans.source_notebook(chapter).cells if cell.cell_type == "code"]
    return [c for c in cells if ("bookkeeping" in c.metadata.get("tags", [])) == bookkeeping]


def nodes(cells, kind):
    return [n for cell in cells for n in ast.walk(ast.parse(cell.source)) if isinstance(n, kind)]


@every_chapter
def test_a_students_copy_needs_nothing_from_the_bookkeeping(chapter):
    books, lesson = (code_cells(chapter, bookkeeping=kind) for kind in (True, False))
    made = {name.id for name in nodes(books, ast.Name) if isinstance(name.ctx, ast.Store)}
    made |= {alias.asname or alias.name for alias in nodes(books, ast.alias)}
    assert not made & {name.id for name in nodes(lesson, ast.Name)}
    assert not {"claim", "finish", "glue"} & {node.attr for node in nodes(lesson, ast.Attribute)}


@every_chapter
def test_cells_are_short_and_branches_live_in_the_package(chapter):
    for cell in code_cells(chapter, bookkeeping=True):
        assert len(ast.parse(cell.source).body) <= 4, cell.source
    for cell in code_cells(chapter, bookkeeping=False):
        tags = set(cell.metadata.get("tags", []))
        if not tags & {"parameters", "solution"}:
            assert len(cell.source.splitlines()) <= 22, cell.source
            assert not nodes([cell], ast.If), cell.source


@every_chapter
def test_a_lesson_imports_only_public_names(chapter):
    api = (SOURCES / "book/api.md").read_text("utf-8")
    public = set(re.findall(r"^\.\. auto\w+:: (\S+)", api, re.M))
    imported = {
        f"{node.module}.{alias.name}"
        for node in nodes(code_cells(chapter, bookkeeping=False), ast.ImportFrom)
        for alias in node.names
        if node.module.startswith("compendium")
    }
    assert imported - {f"compendium.figures.{chapter}"} <= public
