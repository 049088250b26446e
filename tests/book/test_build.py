"""The build's machinery, on a book of two tiny chapters."""

import json
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pytest

from compendium.files import SOURCES

TINY = """# %% [markdown]
# # Tiny
#
# It says {glue:text}`said`, and $x^2$.

# %% tags=["parameters"]
path = "input.txt"
step = "pass"

# %%
import pathlib, sys, warnings
from myst_nb import glue

with open("log.txt", "a") as log:
    print(sys.executable, file=log)
glue("said", pathlib.Path(path).read_text(), display=False)

# %%
exec(step)

# %% tags=["bookkeeping"]
print("for the", "ledger")

# %% tags=["solution"]
print("the answer is", 6 * 7)
"""


@pytest.fixture
def start(tmp_path, monkeypatch):
    sources = tmp_path / "sources"
    for folder in ["notebooks", "docs", "data/stored", "book/_static"]:
        (sources / folder).mkdir(parents=True)
    for name in ["_config.yml", "book/references.bib", "book/page.css", "book/_static/book.css"]:
        shutil.copy(SOURCES / name, sources / name)
    (sources / "book/index.md").write_text("# Front\n")
    (sources / "notebooks/tiny.py").write_text(TINY)
    (sources / "notebooks/claims.py").write_text("# %% [markdown]\n# # Claims\n\n# %%\n1\n")
    (sources / "_toc.yml").write_text(
        "format: jb-book\nroot: index\n"
        "parts: [{chapters: [file: notebooks/tiny, file: notebooks/claims]}]"
    )
    monkeypatch.chdir(tmp_path)
    Path("input.txt").write_text("<b>hello</b>")

    def start(*words):
        script = "import compendium.files as f, compendium.cli as c; "
        script += "f.SOURCES = f.Path('sources').resolve(); c.main()"
        command = [sys.executable, "-c", script, *words, "--out", "out"]
        return subprocess.Popen(command, stderr=subprocess.PIPE, text=True)

    return start


def finish(process):
    said = process.communicate(timeout=200)[1]
    assert "Traceback" not in said
    return process.returncode, said


def runs():
    return Path("log.txt").read_text().splitlines()


def test_a_book_is_made_in_this_python_and_remade_only_when_an_input_changes(start, monkeypatch):
    Path("kernels/python3").mkdir(parents=True)
    Path("kernels/python3/kernel.json").write_text(
        json.dumps({"argv": ["false"], "language": "python"})
    )
    monkeypatch.setenv("JUPYTER_PATH", str(Path.cwd()))
    sources = sorted(Path("sources").rglob("*"))
    Path("plan.yaml").write_text("tiny: {path: input.txt}")

    at_once = [start("build", "--plan", "plan.yaml") for _ in range(2)]
    assert [finish(process)[0] for process in at_once] == [0, 0]
    assert runs() == [sys.executable]
    assert sorted(Path("sources").rglob("*")) == sources
    assert "&lt;b&gt;hello" in Path("out/html/notebooks/tiny.html").read_text()
    student = nbformat.read("out/student/tiny.ipynb", 4)
    assert "answer is" not in str(student) and "ledger" not in str(student)
    page = Path("out/html/notebooks/tiny.html").read_text()
    assert "for the ledger" in page and "bookkeeping" not in page
    assert 'href="../student/tiny.ipynb"' in page
    for name in ["notebooks", "html/_sources/notebooks", "html/student"]:
        assert "{glue" not in Path(f"out/{name}/tiny.ipynb").read_text()
    assert r"It says \<b\>hello" in student.cells[0].source

    Path("input.txt").write_text("goodbye")
    Path("out/html/mine.txt").write_text("kept")
    Path("out/student/tiny.ipynb").write_text("my answers")
    assert "your version of student/tiny.ipynb" in finish(start("build", "--plan", "plan.yaml"))[1]
    assert Path("out/student/tiny.ipynb").read_text() == "my answers"
    assert len(runs()) == 2
    assert "goodbye" in Path("out/html/notebooks/tiny.html").read_text()
    assert Path("out/html/mine.txt").read_text() == "kept"

    Path("sources/book/index.md").write_text("# Front\n\n[broken](nowhere.md)\n")
    code, said = finish(start("build", "--plan", "plan.yaml"))
    assert code == 1 and "nowhere" in said
    assert "broken" not in Path("out/html/index.html").read_text()


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ("1 / 0", "ZeroDivisionError: division by zero"),
        ("warnings.warn('odd')", "UserWarning: odd"),
    ],
)
def test_a_failure_or_warning_names_its_cell_and_cause(start, step, cause):
    code, said = finish(start("run", "tiny", "-p", "step", step))
    assert code == 1
    assert f"tiny failed in code cell 4, which starts `exec(step)`:\n  {cause}" in said
    assert not Path("out/notebooks").exists()


def test_a_failed_chapter_leaves_the_rest_of_the_book_and_a_page_that_says_why(start):
    Path("plan.yaml").write_text("tiny: {path: <i>absent.txt}")
    code, said = finish(start("build", "--plan", "plan.yaml"))
    assert code == 1 and "absent.txt" in said and "The rest of the book is in" in said
    page = Path("out/html/notebooks/tiny.html").read_text()
    assert "This chapter failed" in page and "&lt;i&gt;absent.txt" in page
    assert "Tiny (failed)" in Path("out/html/index.html").read_text()
    assert Path("out/notebooks/claims.ipynb").exists()


def test_an_interrupted_run_leaves_nothing_and_the_next_makes_a_page_that_stands_alone(
    start, monkeypatch
):
    process = start("run", "tiny", "-p", "step", "import time; time.sleep(100)")
    while not Path("log.txt").exists() and process.poll() is None:
        time.sleep(0.1)
    process.send_signal(signal.SIGINT)
    assert finish(process)[0] == 130
    assert not list(Path("out").rglob("*.ipynb*"))

    # On clusters, TMPDIR is often too long for the path of a socket.
    (long := Path("t" * 100).resolve()).mkdir()
    monkeypatch.setenv("TMPDIR", str(long))
    finish(start("run", "tiny", "-p", "path", str(Path("input.txt").resolve())))
    page = Path("out/tiny.html").read_text()
    assert "Show solution" in page and "the answer is 42" in page
    assert "<link" not in page and "<script src" not in page
    assert str(Path.cwd()) not in page


def test_a_users_file_in_the_way_stops_the_build_before_it_starts(start):
    Path("out/notebooks").mkdir(parents=True)
    Path("out/notebooks/tiny.ipynb").write_text("mine")
    assert "notebooks/tiny.ipynb, which compendium did not make" in finish(start("build"))[1]
    assert Path("out/notebooks/tiny.ipynb").read_text() == "mine"
    assert not Path("log.txt").exists()
