"""Download the public files behind the book's real results, and derive the studies folder."""

import argparse
import sys
from pathlib import Path

from compendium.errors import InputError
from compendium.files import cache_folder
from recipes.derive import make_studies
from recipes.origins import read_origins


def main() -> None:
    """Run the command."""
    parser = argparse.ArgumentParser("python -m recipes", description=__doc__)
    parser.add_argument("out", type=Path, metavar="OUT_DIR", help="the studies folder to make")
    parser.add_argument(
        "--raw", type=Path, help="where to keep the untouched files; by default in your cache"
    )
    arguments = parser.parse_args()
    try:
        raw = arguments.raw or cache_folder("origins")
        derived = make_studies(arguments.out, raw, read_origins())
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")
    state = f"is derived from the files in {raw}" if derived else "was already up to date"
    print(f"{arguments.out} {state}.", file=sys.stderr)


if __name__ == "__main__":
    main()
