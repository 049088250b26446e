"""The data files that two other packages' wheels carry."""

from pathlib import Path

from compendium.files import packaged_file


def wheel_file(package: str, path: str) -> Path:
    """Find a file of the wheel of ``biolearn`` or ``EpigeneticPacemaker``."""
    return packaged_file(package, path)


def biolearn_file(name: str) -> Path:
    """Find one of biolearn's data files."""
    return wheel_file("biolearn", f"biolearn/data/{name}")
