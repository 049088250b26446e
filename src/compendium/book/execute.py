"""Running one chapter with papermill, in the Python that we are running in."""

import logging
import os
import re
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import papermill
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from nbformat import NotebookNode, v4
from papermill.exceptions import PapermillExecutionError

from compendium.book import outputs
from compendium.book.plans import source_notebook, title
from compendium.errors import InputError

_WARNING = re.compile(r"\w*Warning: .*")
_LONGEST_TMPDIR = 70


class ChapterError(InputError):
    """A chapter failed or warned. The message names the cell and the cause."""


def execute(
    chapter: str, parameters: Mapping[str, Any], environment: Mapping[str, str]
) -> NotebookNode:
    """Return the executed chapter, with nothing in it that differs from run to run."""
    # papermill would log what we raise, and a complaint about an optional formatter.
    logging.getLogger("papermill").setLevel(logging.CRITICAL)
    source = source_notebook(chapter)
    if "cohort" in parameters:
        # A chapter can mark what only a student wants, to leave a clean report on a user's cohort.
        source.cells = [
            cell for cell in source.cells if "lesson" not in cell.metadata.get("tags", [])
        ]
    with tempfile.TemporaryDirectory(dir=_room_for_sockets()) as scratch:
        try:
            notebook = papermill.execute_notebook(
                source,
                None,
                dict(parameters),
                kernel_name="python3",
                language="python",
                progress_bar=False,
                kernel_manager_class=_own_kernel(Path(scratch), environment),
            )
        except PapermillExecutionError as error:
            cause = (
                error.evalue if error.ename == "InputError" else f"{error.ename}: {error.evalue}"
            )
            raise _failure(chapter, error.exec_count, error.source, cause) from None
        except RuntimeError as error:
            raise ChapterError(
                f"{chapter} stopped: {error}. It may have run out of memory."
            ) from None
    notebook.metadata.pop("papermill")
    for number, cell in enumerate(notebook.cells):
        cell.id, cell.metadata = f"cell-{number}", {"tags": cell.metadata.get("tags", [])}
        logged = [output for output in cell.get("outputs", []) if output.get("name") == "stderr"]
        if warning := _WARNING.search("".join(output.text for output in logged)):
            raise _failure(chapter, cell.execution_count, cell.source, warning[0])
        for output in logged:
            cell.outputs.remove(output)
    return notebook


def failure_page(chapter: str, why: str) -> NotebookNode:
    """Return the notebook that stands in the book for a chapter that failed."""
    notice = outputs.notice("This chapter failed, and has no results", why.splitlines(), "error")
    shown = [v4.new_output("display_data", {"text/html": notice})]
    cells = [
        v4.new_markdown_cell(f"# {title(chapter)} (failed)", metadata={"tags": []}),
        v4.new_code_cell("# It failed.", outputs=shown, metadata={"tags": ["bookkeeping"]}),
    ]
    return v4.new_notebook(cells=cells, metadata=source_notebook(chapter).metadata)


def _room_for_sockets() -> str | None:
    """A socket's path holds about 100 bytes, which a cluster's TMPDIR can use up alone."""
    too_long = len(os.fsencode(tempfile.gettempdir())) > _LONGEST_TMPDIR
    return "/tmp" if os.name == "posix" and too_long else None


def _failure(chapter: str, number: int, source: str, cause: str) -> ChapterError:
    first_line = source.strip().partition("\n")[0]
    return ChapterError(
        f"{chapter} failed in code cell {number}, which starts `{first_line}`:\n  {cause}"
    )


def _own_kernel(scratch: Path, environment: Mapping[str, str]) -> type[AsyncKernelManager]:
    """Make a kernel manager that ignores the user's kernels, IPython profile and plot back end."""
    spec = KernelSpec(
        argv=[
            sys.executable,
            "-m",
            "ipykernel_launcher",
            "-f",
            "{connection_file}",
            "--log-level=50",
        ],
        language="python",
    )
    settings = {
        "IPYTHONDIR": str(scratch),
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    }

    class OwnKernel(AsyncKernelManager):
        kernel_spec = spec

        async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
            if os.name == "posix":
                # Kernels that start together can race for a port, but not for a file.
                self.transport, self.ip = "ipc", str(scratch / "kernel")
            await super().start_kernel(**options, env={**os.environ, **settings, **environment})

    return OwnKernel
