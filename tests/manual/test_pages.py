from pathlib import Path

import pytest

from compendium.files import SOURCES

PAGES = [*sorted(SOURCES.glob("docs/howto/*.md")), SOURCES / "book/primer.md"]
UNCHECKED = [
    page for page in PAGES if not Path(__file__).with_name(f"test_{page.stem}.py").exists()
]


@pytest.mark.parametrize("page", UNCHECKED, ids=lambda page: page.stem)
def test_the_commands_run(page, folder, follow):
    follow(page)
