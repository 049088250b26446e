"""Results on the real studies, kept in the repository for builds that cannot reach those.

``python -m compendium.book.stored BUILD`` refreshes them from a finished build.
"""

import base64
import json
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import nbformat
import pandas as pd
from nbformat import NotebookNode

from compendium.book import outputs
from compendium.book.ledger import ledger_from_files
from compendium.errors import InputError
from compendium.files import DATA, replacing
from compendium.spreadsheet import to_csv

STORED = DATA / "stored"


def store(build: Path, target: Path = STORED) -> None:
    """Replace the stored results of each chapter that the build's plan changed."""
    for chapter, files in results_of(build).items():
        for name, content in files.items():
            with replacing(target / chapter / name) as scratch:
                scratch.write_bytes(content)
        for path in (target / chapter).glob("*"):
            if path.name not in files:
                path.unlink()


def results_of(build: Path) -> dict[str, dict[str, bytes]]:
    """Return, by chapter, the files that a build would store."""
    notebooks = {
        path.stem: nbformat.read(path, 4) for path in sorted(build.glob("notebooks/*.ipynb"))
    }
    return {
        chapter: _files(notebook)
        for chapter, notebook in notebooks.items()
        if any("injected-parameters" in cell.metadata.tags for cell in notebook.cells)
    }


def _files(notebook: NotebookNode) -> dict[str, bytes]:
    """Collect a chapter's claims, and what it marked to store, unless they are simulated."""
    files: dict[str, bytes] = {}
    for item in outputs.records(notebook, "store"):
        name = item.pop("name")
        if item.pop("simulated"):
            continue
        if "image" in item:
            files[f"{name}.png"] = base64.b64decode(item.pop("image"))
        if "table" in item:
            files[f"{name}.csv"] = item.pop("table").encode()
        files[f"{name}.json"] = (json.dumps(item, indent=1, ensure_ascii=False) + "\n").encode()
    rows = [row for rows in outputs.records(notebook, "claims") for row in rows]
    if real := [row for row in rows if row["data"] != "simulated"]:
        files["claims.csv"] = to_csv(pd.DataFrame(real)).encode()
    return files


def stored_ledger(chapters: Sequence[str] = ()) -> pd.DataFrame:
    """Return the ledger of the stored run."""
    return ledger_from_files(STORED.glob("*/claims.csv"), chapters)


def stored_text(chapter: str, name: str) -> str:
    """Return a stored sentence. ``answer`` is the one that led the chapter's page."""
    return str(_about(chapter, name)["caption"])


def show_stored(
    chapter: str, name: str, described: list[str], numbered: Callable[[str], str]
) -> list[str]:
    """Display a stored result, and return its data, which is named unless `described`."""
    about = _about(chapter, name)
    data = ". ".join(about["data"])
    if about["data"] == described:
        data = "It uses the same data as the stored result above"
    source = f"Stored result, not from this run. {data}."
    outputs.show_html(outputs.paragraph(source, "stored"), source)
    caption = about["caption"]
    image, table = (STORED / chapter / f"{name}.{kind}" for kind in ("png", "csv"))
    if image.exists():
        content = base64.b64encode(image.read_bytes()).decode()
        outputs.show_image(content, numbered(caption), about["alt"])
    elif table.exists():
        cells = pd.read_csv(table, dtype=str, na_filter=False, header=None)
        outputs.show_table(cells[1:].set_axis(cells.iloc[0].tolist(), axis=1), caption)
    else:
        outputs.show_html(outputs.paragraph(caption), caption)
    return list(about["data"])


def _about(chapter: str, name: str) -> dict[str, Any]:
    path = STORED / chapter / f"{name}.json"
    if not path.exists():
        raise InputError(
            f"There is no stored result {name!r} of {chapter}; `make stored` makes it."
        )
    return dict(json.loads(path.read_text("utf-8")))


if __name__ == "__main__":
    store(Path(sys.argv[1]))
