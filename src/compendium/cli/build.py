"""``compendium build``: the whole book."""

from pathlib import Path

from compendium.cli.shared import Folder, Jobs, PlanName, Scheduler, app, tell


@app.command()
def build(
    plan: PlanName = "embedded",
    out: Folder = Path("_build"),
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Run every chapter and make the book."""
    from compendium.book.build import Build
    from compendium.book.plans import read_plan
    from compendium.output_folder import OutputFolder

    tell(f"Wrote {Build(read_plan(plan), OutputFolder(out), jobs, scheduler).book()}")
