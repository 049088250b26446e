"""Results on the real studies, kept in the repository for builds that cannot reach those.

``python -m compendium.book.stored BUILD`` refreshes them from a finished build.
"""

import base64
import json
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import nbformat
import pandas as pd

from compendium.book import outputs
from compendium.book.ledger import ledger_from_files
from compendium.errors import InputError
from compendium.files import DATA, replacing
from compendium.spreadsheet import to_csv

STORED = DATA / "stored"


def store(build: Path, target: Path = STORED) -> None:
    """Keep the claims and the marked figures and tables of each chapter that the plan changed."""
    for path in sorted((build / "notebooks").glob("*.ipynb")):
        notebook = nbformat.read(path, 4)
        if not any("injected-parameters" in cell.metadata.tags for cell in notebook.cells):
            continue
        files: dict[str, bytes] = {}
        for item in outputs.records(notebook, "store"):
            name = item.pop("name")
            if item.pop("simulated"):
                continue
            if "image" in item:
                files[f"{name}.png"] = base64.b64decode(item.pop("image"))
            else:
                files[f"{name}.csv"] = item.pop("table").encode()
            files[f"{name}.json"] = (json.dumps(item, indent=1, ensure_ascii=False) + "\n").encode()
        rows = [row for rows in outputs.records(notebook, "claims") for row in rows]
        if real := [row for row in rows if row["data"] != "simulated"]:
            files["claims.csv"] = to_csv(pd.DataFrame(real)).encode()
        for name, content in files.items():
            with replacing(target / path.stem / name) as scratch:
                scratch.write_bytes(content)


def stored_ledger(chapters: Sequence[str] = ()) -> pd.DataFrame:
    """Return the ledger of the stored run."""
    return ledger_from_files(STORED.glob("*/claims.csv"), chapters)


def show_stored(
    chapter: str, name: str, described: list[str], numbered: Callable[[str], str]
) -> list[str]:
    """Display a stored figure or table, and return its data, which is named unless `described`."""
    path = STORED / chapter / f"{name}.json"
    if not path.exists():
        raise InputError(
            f"There is no stored result {name!r} of {chapter}; `make stored` makes it."
        )
    about = json.loads(path.read_text("utf-8"))
    data = ". ".join(about["data"])
    if about["data"] == described:
        data = "It uses the same data as the stored result above"
    source = f"Stored result, not from this run. {data}."
    outputs.show_html(outputs.paragraph(source, "stored"), source)
    caption = about["caption"]
    if "alt" in about:
        image = base64.b64encode(path.with_suffix(".png").read_bytes()).decode()
        outputs.show_image(image, numbered(caption), about["alt"])
    else:
        cells = pd.read_csv(path.with_suffix(".csv"), dtype=str, na_filter=False, header=None)
        outputs.show_table(cells[1:].set_axis(cells.iloc[0].tolist(), axis=1), caption)
    return list(about["data"])


if __name__ == "__main__":
    store(Path(sys.argv[1]))
