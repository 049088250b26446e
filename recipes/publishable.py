"""Check that a built book lists no samples of a table whose origin states no licence."""

import argparse
import base64
import re
import sys
from pathlib import Path

import pandas as pd

from recipes.derive import CREDITS

# A page may name a few samples as examples. More than this is a table of them.
_MOST_NAMED = 10
_TEXTS = {".csv", ".html", ".ipynb", ".js", ".json", ".md", ".tsv", ".txt"}
_EMBEDDED_TABLE = re.compile(r"data:text/csv[^,]*;base64,([\w+/=]+)")
_WORD = re.compile(r"[\w-]+")


def unlicensed_ids(studies: Path) -> list[pd.Index]:
    """Collect the sample ids of each sheet with an origin that states no licence."""
    credits = pd.read_csv(studies / CREDITS)
    names = credits.loc[credits["licence"].isna(), "table"].unique()
    tables = [pd.read_csv(studies / name, index_col=0) for name in names]
    return [table.index for table in tables if "age" in table]


def files_listing(sheets: list[pd.Index], site: Path) -> list[Path]:
    """List the files of a site that name many samples of a sheet, also in a table to download."""
    found = []
    for path in sorted(site.rglob("*")):
        if path.suffix in _TEXTS and path.is_file():
            words = _words(path)
            if any(_are_listed(ids, words) for ids in sheets):
                found.append(path)
    return found


def _words(path: Path) -> set[str]:
    text = path.read_text("utf-8", errors="replace")
    tables = [base64.b64decode(data).decode() for data in _EMBEDDED_TABLE.findall(text)]
    return set(_WORD.findall(" ".join([text, *tables])))


def _are_listed(ids: pd.Index, words: set[str]) -> bool:
    # Ids that are bare numbers, as in NHANES, also turn up by chance in any large script.
    most = len(ids) / 2 if pd.api.types.is_numeric_dtype(ids) else _MOST_NAMED
    return len(words.intersection(ids.astype(str))) > most


def main() -> None:
    """Run the command."""
    parser = argparse.ArgumentParser("python -m recipes.publishable", description=__doc__)
    parser.add_argument("studies", type=Path, help="the folder that the recipe made")
    parser.add_argument("site", type=Path, help="the folder of pages to publish")
    arguments = parser.parse_args()
    for needed in arguments.studies / CREDITS, arguments.site:
        if not needed.exists():
            sys.exit(f"Error: there is no {needed}. Run `make studies` first.")
    if found := files_listing(unlicensed_ids(arguments.studies), arguments.site):
        names = ", ".join(map(str, found))
        sys.exit(f"Error: these list samples from an origin that states no licence: {names}.")


if __name__ == "__main__":
    main()
