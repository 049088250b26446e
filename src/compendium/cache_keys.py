"""Fingerprints that tell a cache when its entries are out of date."""

import hashlib
import json
import shutil
import subprocess
import sys
from collections.abc import Iterable
from functools import cache
from importlib.metadata import version
from pathlib import Path

from compendium.files import DATA, DISTRIBUTION, PACKAGE, SOURCES, sha256_of

LIBRARIES = [
    "numpy",
    "scipy",
    "pandas",
    "scikit-learn",
    "statsmodels",
    "lifelines",
    "matplotlib",
    "seaborn",
]


def digest(*parts: object) -> str:
    """Return a short hash of JSON values."""
    return hashlib.sha256(json.dumps(parts, default=str).encode()).hexdigest()[:20]


def content_digest(paths: Iterable[Path]) -> str:
    """Return a short hash of the names and contents of files."""
    files = sorted(path for path in paths if path.is_file())
    return digest([(path.name, sha256_of(path)) for path in files])


def library_versions() -> dict[str, str]:
    """Return the versions of Python and of the libraries that compute or draw."""
    own = {"Python": sys.version.split()[0], "compendium": version(DISTRIBUTION)}
    return own | {name: version(name) for name in LIBRARIES}


@cache
def code_version() -> str:
    """Return a hash of the package, its shipped clocks and catalogue, and its libraries."""
    files = [*PACKAGE.rglob("*.py"), *DATA.glob("*")]
    files += [path for name in ("clocks", "probes", "published") for path in DATA.glob(f"{name}/*")]
    return digest(content_digest(files), library_versions())


def provenance() -> dict[str, str]:
    """Return the versions, the code's hash and, in a git checkout, the commit."""
    versions = library_versions() | {"code hash": code_version()}
    if (SOURCES / ".git").exists() and shutil.which("git"):
        command = ["git", "-C", str(SOURCES), "describe", "--always", "--dirty"]
        versions["commit"] = subprocess.run(command, capture_output=True, text=True).stdout.strip()
    return versions
