"""The whole book, built outside the checkout from a wheel, and then rerun by nbval."""

import os
import re
import subprocess
import sys
import zipfile

import nbformat
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from fixtures.browser import page_faults

from compendium.book import plans
from compendium.files import SOURCES


def python(folder, cache, *words, cwd=None):
    """Run Python with the unpacked wheel ahead of the checkout."""
    settings = {
        "PYTHONPATH": str(folder / "wheel"),
        "COMPENDIUM_CACHE": str(folder / cache),
        "JUPYTER_DATA_DIR": str(folder / "no_kernels"),
        "OMP_NUM_THREADS": "1",
    }
    command = [sys.executable, *map(str, words)]
    done = subprocess.run(
        command, cwd=cwd or folder, env=os.environ | settings, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout[-5000:] + done.stderr[-5000:]
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("book")
    python(folder, "cache", "-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=SOURCES)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "wheel")
    assert str(folder) in python(
        folder, "cache", "-c", "import compendium.files as f; print(f.SOURCES)"
    )
    python(folder, "cache", "-c", "from compendium.cli import main; main()", "build")
    return folder


def test_a_rerun_from_an_empty_cache_gives_the_same_text(folder):
    # One at a time, since nbval's kernels can race for a port if they start together.
    options = ["--nbval", "--nbval-current-env", "-q"]
    report = python(folder, "empty", "-m", "pytest", *options, "_build/notebooks")
    notebooks = [nbformat.read(path, 4) for path in folder.glob("_build/notebooks/*.ipynb")]
    cells = sum(cell.cell_type == "code" for notebook in notebooks for cell in notebook.cells)
    assert len(notebooks) == len(plans.chapters())
    assert f"{cells} passed" in report


def test_a_second_build_runs_nothing(folder):
    said = python(folder, "cache", "-c", "from compendium.cli import main; main()", "build")
    assert "Unchanged" in said and "Running" not in said and "Rendering" not in said


def test_the_ledger_counts_no_stand_in_as_evidence(folder):
    ledger = pd.read_csv(folder / "_build/claims.csv")
    assert set(ledger.loc[ledger["data"] == "simulated", "verdict"]) == {"stand-in only"}
    assert set(ledger.loc[ledger["data"] == "paper", "chapter"]) == {"epm_simulation"}
    assert (ledger["value"].isna() == (ledger["verdict"] == "not run")).all()


@pytest.fixture
def pages(folder):
    found = [path for path in folder.glob("_build/html/**/*.html") if "_static" not in path.parts]
    assert len(found) > 30
    return found


def test_every_page_can_be_read_in_light_and_dark_on_a_desktop_and_a_phone(browser, pages):
    faults = {path.name: page_faults(browser, path) for path in pages}
    assert {name: found for name, found in faults.items() if found} == {}


def test_the_browser_check_sees_each_kind_of_fault(browser, tmp_path):
    (tmp_path / "bad.html").write_text(
        f"<p style='color: #ddd'>pale</p><pre style='overflow: auto'>{'x' * 300}</pre>"
        "<p style='width: 900px'>wide</p><script>missing()</script>"
    )
    faults = " ".join(page_faults(browser, tmp_path / "bad.html"))
    for kind in ["faint", "cut off", "off screen", "scrolls sideways", "script: missing"]:
        assert kind in faults


@pytest.mark.parametrize("chapter", ["kde_construction", "epm_simulation", "joint_clock"])
def test_a_slider_redraws_its_figure_and_print_gets_the_still(browser, folder, chapter):
    page = browser.new_page()
    page.goto((folder / f"_build/html/notebooks/{chapter}.html").as_uri())
    figure, still = page.locator(".explorable"), page.locator(".cell_output:has(.explorable) img")
    drawn, reading = figure.locator(".scatterlayer"), figure.locator("output")
    before = drawn.inner_html(), reading.inner_text()
    figure.locator("input").press("End")
    assert drawn.inner_html() != before[0] and reading.inner_text() != before[1]
    assert not still.first.is_visible()
    page.emulate_media(media="print")
    assert still.first.is_visible() and not figure.is_visible()


def test_pages_are_clean_and_need_no_network(folder, pages):
    for path in pages:
        page = BeautifulSoup(path.read_bytes(), "html.parser")
        loaded = [
            tag.get("src") or tag.get("href") or "" for tag in page(["script", "link", "img"])
        ]
        assert not [address for address in loaded if address.startswith("http")], path.name
        assert all(image.get("alt", "").count(" ") > 2 for image in page.select("article img")), (
            path.name
        )
        shown = " ".join(output.get_text() for output in page.select(".cell_output"))
        stray = re.search(
            rf"Warning|it/s|<\w+[\w. ]* at 0x|np\.float|dtype:|\bnan\b|{re.escape(str(folder))}",
            shown,
        )
        assert not stray, (path.name, stray)


@pytest.mark.parametrize("chapter", plans.chapters())
def test_student_copies_are_plain_and_have_no_solutions(folder, chapter):
    student = nbformat.read(folder / f"_build/student/{chapter}.ipynb", 4).cells
    solutions = [
        c.source
        for c in plans.source_notebook(chapter).cells
        if "solution" in c.metadata.get("tags", [])
    ]
    assert not {cell.source for cell in student} & set(solutions)
    assert sum(cell.source == "# Your answer" for cell in student) == len(solutions)
    prose = "".join(cell.source for cell in student if cell.cell_type == "markdown")
    assert not re.search(r"\{(glue|term|footcite|admonition)", prose)
