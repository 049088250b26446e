"""The public files behind the studies folder, and getting them."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from compendium.download import Unavailable, download
from compendium.files import read_yaml

# The files that a recipe reads, by the names that origins.yaml gives them.
Raw = Mapping[str, Path]

GITHUB = "https://raw.githubusercontent.com"
BLOOD_STUDIES = [
    "GSE40279",
    "GSE42861",
    "GSE51032",
    "GSE103657",
    "GSE154566",
    "GSE30870",
    "GSE36054",
    "GSE41169",
    "GSE64495",
    "GSE73103",
]


@dataclass(frozen=True)
class Origin:
    """A file in a public repository, and the recipe that reads it under `name`."""

    recipe: str
    name: str
    repository: str
    commit: str
    licence: str | None
    path: str
    sha256: str

    @property
    def place(self) -> str:
        """The file's path at GitHub, in a mirror, and in the raw folder."""
        return f"{self.repository}/{self.commit}/{self.path}"

    def fetch(self, raw: Path) -> Path:
        """Return the file in the raw folder, verified, after downloading it if need be."""
        root = os.environ.get("COMPENDIUM_ORIGINS") or GITHUB
        try:
            return download(f"{root.rstrip('/')}/{self.place}", raw / self.place, self.sha256)
        except Unavailable as error:
            advice = "COMPENDIUM_ORIGINS can name a mirror of these files."
            raise Unavailable(f"{error} {advice}") from None


def read_origins() -> list[Origin]:
    """List the files of origins.yaml."""
    return [
        Origin(recipe, name, source["repository"], source["commit"], source["licence"], **file)
        for recipe, sources in read_yaml(Path(__file__).with_name("origins.yaml")).items()
        for source in sources
        for name, file in source["files"].items()
    ]


def geo_path(study: str) -> str:
    """Return where GEO keeps a study of GSE207605."""
    return f"series/GSE207nnn/GSE207605/suppl/GSE207605_{study}.csv.gz"
