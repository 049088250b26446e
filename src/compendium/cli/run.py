"""``compendium run``: one chapter."""

from pathlib import Path
from typing import Annotated

import typer

from compendium.cli.shared import Folder, Jobs, PlanName, Scheduler, app, tell
from compendium.errors import InputError


# typer has no option that repeats and takes two values, so -p is read from what it leaves over.
@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def run(
    words: Annotated[
        list[str], typer.Argument(metavar="CHAPTER [-p NAME VALUE]...", show_default=False)
    ],
    plan: PlanName = "embedded",
    out: Folder = Path("_build"),
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Run one chapter, and make its notebook and a page that stands alone.

    Each -p changes a parameter. Write a list as '[a, b]' and a mapping as '{group: control}'.
    """
    from compendium.book import plans
    from compendium.book.build import Build
    from compendium.output_folder import OutputFolder

    chapter, typed = _chapter_and_parameters(words)
    known = plans.defaults(chapter)
    changes = {name: plans.parse_value(text, known.get(name)) for name, text in typed.items()}
    parameters = plans.read_plan(plan).get(chapter, {}) | plans.checked(chapter, changes)
    tell(f"Wrote {Build({chapter: parameters}, OutputFolder(out), jobs, scheduler).page(chapter)}")


def _chapter_and_parameters(words: list[str]) -> tuple[str, dict[str, str]]:
    rest, parameters = list(words), {}
    while "-p" in rest[:-2]:
        at = rest.index("-p")
        parameters[rest[at + 1]] = rest[at + 2]
        del rest[at : at + 3]
    if len(rest) != 1:
        raise InputError(
            f"Expected one chapter and any number of -p NAME VALUE, but got: {' '.join(rest)}"
        )
    return rest[0], parameters
