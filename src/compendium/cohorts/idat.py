"""A folder or an archive of IDAT files as a cohort."""

import os
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import cpu_count
from tqdm import tqdm

from compendium.cohorts.cohort import Cohort
from compendium.cohorts.manifests import layouts_for
from compendium.errors import examples
from compendium.reading.idat.detection import DETECTION_LIMIT
from compendium.reading.idat.finding import (
    Entry,
    both_colours,
    entries,
    find_pairs,
    holds_idat,
    is_idat_file,
)
from compendium.reading.idat.layout import Layout
from compendium.reading.idat.measuring import Measurement, Sites, measure, read_scans
from compendium.reading.idat.naming import name_samples
from compendium.reading.idat.quality import MOST_FAILED
from compendium.reading.matrix.gather import SINGLE_PRECISION_ABOVE, check_size
from compendium.reading.notes import Kind, Note

# The columns that every sample gets, and their types.
CHECKS = {
    "platform": object,
    "failed_probes": float,
    "log_methylated": float,
    "log_unmethylated": float,
    "intensity_passes": "boolean",
    "signal_sex": object,
    "fingerprint": object,
}
_STATISTICS = {"array_mean": float, "array_sd": float, "array_sites": int}
# Each thread holds one array, of up to 100 MB.
_MOST_THREADS = 4
Wanted = Collection[str] | None


class IdatFiles(tuple[Path, ...]):
    """IDAT files that were named one by one, as a shell does for ``scans/*.idat``."""


def is_idat_source(source: object) -> bool:
    """Whether this is IDAT files, or the path of a folder or an archive that holds some."""
    return isinstance(source, IdatFiles) or _is_path_that(holds_idat, source)


def with_idat_files_joined(sources: list[Any]) -> list[Any]:
    """Make one source of the IDAT files in a list and put it first."""
    joined, files = [], []
    for source in sources:
        if _is_path_that(is_idat_file, source):
            files.append(Path(source).expanduser())
        else:
            joined.append(source)
    return [IdatFiles(files), *joined] if files else joined


def _is_path_that(test: Callable[[Path], bool], source: object) -> bool:
    try:
        return isinstance(source, str | Path) and source != "" and test(Path(source).expanduser())
    except OSError:
        return False


def _find(source: str | Path | IdatFiles) -> tuple[str, list[Entry]]:
    """Name a source after its folder or archive, and list its files."""
    if not isinstance(source, IdatFiles):
        path = Path(source).expanduser()
        if not is_idat_file(path):
            return re.sub(r"(?i)(_RAW)?(\.tar|\.zip)?$", "", path.resolve().name), list(
                entries(path)
            )
        source = IdatFiles([path])
    files = [file.parent.resolve() / file.name for file in source]
    root = Path(os.path.commonpath([file.parent for file in files]))
    return root.name, both_colours(files, root)


class IdatSource:
    """The pairs of IDAT files at a path, with their manifests. Each is processed alone.

    Parameters
    ----------
    sheet : DataFrame, optional
        The user's sample sheet, as text. Samples get the kind of id that it uses.
    manifest : str, optional
        The path of Illumina's manifest, or of several with commas between.

    Attributes
    ----------
    facts : DataFrame
        What an Illumina sheet among the files says of each sample, as text.
    """

    def __init__(
        self,
        source: str | Path | IdatFiles,
        sheet: pd.DataFrame | None = None,
        *,
        manifest: str | None = None,
        detection_p: float = DETECTION_LIMIT,
        replicates: str = "mean",
    ) -> None:
        self.name, files = _find(source)
        self.pairs = find_pairs(files)
        self.facts, self._unscanned = name_samples(self.pairs, files, sheet)
        self.layouts = layouts_for(self.pairs, files, manifest)
        self.detection_p, self.replicates = detection_p, replicates

    def read(self, wanted: Wanted = None, statistics: bool = False) -> Cohort:
        """Correct every array, and keep the `wanted` CpGs and the checks on each."""
        columns = _Columns(self.layouts, wanted, self.replicates)
        whole = (
            _Columns(self.layouts, None, self.replicates)
            if statistics and wanted is not None
            else columns
        )
        values = _empty(len(self.pairs), len(columns.names), self.name)

        def fill(row: int) -> dict[str, Any]:
            betas, checks = self._measure(row)
            columns.put(values[row], self.layouts[row], betas)
            if statistics:
                checks |= _statistics(whole.sites[self.layouts[row]].values(betas))
            return checks

        with ThreadPoolExecutor(min(_MOST_THREADS, cpu_count())) as threads:
            done = threads.map(fill, range(len(values)))
            rows = list(tqdm(done, "Arrays", len(values), leave=False, delay=2, disable=None))
        types = CHECKS | (_STATISTICS if statistics else {})
        samples = pd.DataFrame(rows, self.facts.index, list(types)).astype(types)
        samples = samples.where(samples.notna()).assign(study=self.name)
        betas = pd.DataFrame(values, self.facts.index, columns.names, copy=False)
        absent = wanted if wanted and columns.names.empty else ()
        notes = *self._method_notes(columns), *self._trouble_notes(samples, absent)
        return Cohort(betas, samples, self.name, notes=notes)

    def rows(self, wanted: Wanted = None) -> Iterator[pd.DataFrame]:
        """Yield the betas of one sample after another, on the same columns."""
        columns = _Columns(self.layouts, wanted, self.replicates)
        for row, layout in enumerate(self.layouts):
            values = np.empty((1, len(columns.names)))
            columns.put(values[0], layout, self._measure(row).betas)
            yield pd.DataFrame(values, self.facts.index[[row]], columns.names, copy=False)

    def _measure(self, row: int) -> Measurement:
        layout = self.layouts[row]
        return measure(read_scans(self.pairs[row], layout), layout, self.detection_p)

    def _method_notes(self, columns: "_Columns") -> Iterator[Note]:
        kinds = Counter(layout.platform or "unknown kind" for layout in self.layouts)
        counts = ", ".join(f"{count:,} of {kind}" for kind, count in kinds.items())
        yield Note(Kind.READ_AS, f"Corrected each array by noob, from its IDAT files ({counts}).")
        if self.detection_p < 1:
            said = f"Masked values with a detection P above {self.detection_p:g}."
            yield Note(Kind.CHANGED, said)
        if repeated := max(sites.n_repeated for sites in columns.sites.values()):
            how = {"mean": "Averaged the replicates", "first": "Kept the first replicate"}
            yield Note(Kind.CHANGED, f"{how[self.replicates]} of {repeated:,} CpGs.")

    def _trouble_notes(self, samples: pd.DataFrame, absent: Collection[str]) -> Iterator[Note]:
        blank, failed = samples["log_methylated"].isna(), samples["failed_probes"]
        if blank.any():
            said = f"These arrays are blank, and have no values: {examples(samples.index[blank])}."
            yield Note(Kind.UNKNOWN, said)
        if len(poor := failed[~blank & (failed > MOST_FAILED)].sort_values(ascending=False)):
            shares = examples(f"{sample} ({share:.0%})" for sample, share in poor.items())
            yield Note(Kind.DOUBT, f"Many probes failed on these arrays: {shares}.")
        if self._unscanned:
            said = f"The sample sheet lists arrays that have no files: {examples(self._unscanned)}."
            yield Note(Kind.JOIN, said)
        if absent:
            said = f"The arrays have none of the CpGs wanted ({examples(sorted(absent)[:3])})."
            yield Note(Kind.UNKNOWN, said)


class _Columns:
    """The CpGs of all kinds of array together, and where each kind's values go among them."""

    def __init__(self, layouts: list[Layout], wanted: Wanted, replicates: str) -> None:
        self.sites = {
            layout: Sites(layout, wanted, replicates) for layout in dict.fromkeys(layouts)
        }
        names = [sites.names for sites in self.sites.values()]
        self.names = reduce(lambda a, b: a.union(b, sort=False), names).rename(None)
        self._places = {
            layout: self.names.get_indexer(sites.names) if len(names) > 1 else slice(None)
            for layout, sites in self.sites.items()
        }

    def put(self, row: np.ndarray, layout: Layout, betas: np.ndarray) -> None:
        row[:] = np.nan
        row[self._places[layout]] = self.sites[layout].values(betas)


def _empty(n_samples: int, n_sites: int, name: str) -> np.ndarray:
    check_size(n_samples * n_sites, name)
    single = n_samples * n_sites > SINGLE_PRECISION_ABOVE
    return np.empty((n_samples, n_sites), np.float32 if single else float)


def _statistics(values: np.ndarray) -> dict[str, float]:
    measured = pd.Series(values[~np.isnan(values)])
    return {"array_mean": measured.mean(), "array_sd": measured.std(), "array_sites": len(measured)}
