"""The command line: a module for each command.

A command imports what it needs when it runs, so that --help is instant.
"""

import pkgutil
import sys
from importlib import import_module

from compendium.cli.shared import app, tell
from compendium.errors import InputError

for _module in pkgutil.iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")


def main() -> None:
    """Run the command line, with one clear message for whatever the user can put right."""
    try:
        app()
    except (InputError, OSError) as error:
        tell(f"Error: {error}")
        sys.exit(1)
