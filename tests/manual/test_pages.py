from pathlib import Path

from compendium.files import SOURCES


def test_every_how_to_has_a_test_of_its_results():
    pages = {page.stem for page in SOURCES.glob("docs/howto/*.md")}
    tested = {path.stem.removeprefix("test_") for path in Path(__file__).parent.glob("test_*.py")}
    assert pages
    assert pages - tested == set()
