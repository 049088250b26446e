import re

from compendium.files import PACKAGE

FLOW = [
    "errors",
    "wording",
    "files",
    "receipts",
    "output_folder",
    "download",
    "wheels",
    "cache_keys",
    "cache",
    "parallel",
    "spreadsheet",
    "reading",
    "cohorts",
    "arrays",
    "models",
    "clocks",
    "stats",
    "figures",
    "report",
    "book",
    "cli",
]


def test_imports_run_only_against_the_flow():
    backwards = [
        (path.name, imported)
        for path in PACKAGE.rglob("*.py")
        if (own := path.relative_to(PACKAGE).parts[0].removesuffix(".py")) != "__init__"
        for imported in re.findall(r"from compendium\.(\w+)", path.read_text("utf-8"))
        if FLOW.index(imported) > FLOW.index(own)
    ]
    assert backwards == []
