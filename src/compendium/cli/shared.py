"""What the commands share: the application, their common options, and reading a cohort."""

import inspect
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from compendium.cohorts.options import OPTIONS
from compendium.errors import InputError

if TYPE_CHECKING:
    from compendium.cohorts.cohort import Cohort
    from compendium.models.base import Clock

app = typer.Typer(
    help="An executable paper on epigenetic age, and the clocks that it builds.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        from compendium.files import DISTRIBUTION

        print(f"compendium {version(DISTRIBUTION)}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Hold the options that belong to no command."""


PlanName = Annotated[
    str,
    typer.Option(metavar="NAME|FILE", help="Parameters by chapter: embedded, geo or a YAML file."),
]
Folder = Annotated[Path, typer.Option(metavar="DIR", help="Where the results go.")]
Jobs = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Cores to use; by default, all.")
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Send grids and folds to this Dask scheduler.")
]
Sheet = Annotated[
    str | None, typer.Option(metavar="SHEET", help="A table of ages and more, by sample id.")
]
Where = Annotated[
    list[str] | None,
    typer.Option(
        metavar="COLUMN=VALUE", help="Keep only these samples. Repeat it to add values or columns."
    ),
]
MaxMissing = Annotated[
    float | None,
    typer.Option(
        min=0,
        max=1,
        metavar="SHARE",
        help="How much of a published clock's CpGs may be missing; by default, 0.3.",
    ),
]
MaxShift = Annotated[
    float | None,
    typer.Option(
        min=0,
        metavar="YEARS",
        help="How far gaps may be expected to move a published age; by default, 10.",
    ),
]


def with_reader_options(command: Callable[..., None]) -> Callable[..., None]:
    """Turn a command's ``**reading`` into one flag for each override of the reader."""
    signature = inspect.signature(command)
    *own, _ = signature.parameters.values()
    flags = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=typer.Option(
                None, help=option.help, metavar="|".join(option.choices or ["TEXT"])
            ),
            annotation=str | None,
        )
        for name, option in OPTIONS.items()
    ]
    vars(command)["__signature__"] = signature.replace(parameters=[*own, *flags])
    return command


def read(
    sources: list[str], samples: str | None, where: list[str] | None, **options: Any
) -> "Cohort":
    from compendium.cohorts.read import read_cohort

    conditions: dict[str, list[str]] = {}
    for condition in where or []:
        column, equals, value = condition.partition("=")
        if not equals:
            raise InputError(
                f"--where needs COLUMN=VALUE, such as group=control, not {condition!r}."
            )
        conditions.setdefault(column, []).append(value)
    cohort = read_cohort(
        sources[0] if len(sources) == 1 else sources, samples, where=conditions, **options
    )
    tell(f"Read {cohort!r}{' (simulated)' if cohort.simulated else ''}", *cohort.notes)
    return cohort


def set_limits(clocks: Mapping[str, "Clock"], **limits: float | None) -> None:
    """Give the limits on gaps to the published clocks, also inside a calibrated one."""
    from compendium.clocks.about import published_within

    given = {name: value for name, value in limits.items() if value is not None}
    published = [*filter(None, map(published_within, clocks.values()))]
    if given and not published:
        flag = "--" + next(iter(given)).replace("_", "-")
        raise InputError(f"{flag} is for published clocks, and none was chosen.")
    for clock in published:
        clock.set_params(**given)


def tell(*lines: str) -> None:
    print(*lines, sep="\n", file=sys.stderr)
