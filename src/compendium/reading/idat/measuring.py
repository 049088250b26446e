"""One pair of files, from its scans to its betas and the checks on it."""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from compendium.errors import InputError
from compendium.reading.idat import quality
from compendium.reading.idat.detection import DETECTION_LIMIT, Detection
from compendium.reading.idat.finding import Pair
from compendium.reading.idat.layout import Layout, Readings
from compendium.reading.idat.noob import Noob
from compendium.reading.idat.scans import Scans, read_pair
from compendium.reading.probes import is_whole_array


class Measurement(NamedTuple):
    """A beta for each of a layout's probes, and the array's columns for the sheet."""

    betas: np.ndarray
    checks: dict[str, Any]


def read_scans(pair: Pair, layout: Layout) -> Scans:
    """Read a pair, and check that it is what the layout and its names say."""
    scans = read_pair(pair)
    if not np.array_equal(scans.addresses, layout.addresses):
        raise InputError(
            f"{pair.green.name} has other addresses than the other files of its size. "
            "It is damaged, or an array of another kind."
        )
    # Each of these controls is bright in one colour only.
    green, red = layout.controls["green"], layout.controls["red"]
    if (
        scans.red[green].mean() > 2 * scans.green[green].mean()
        and scans.green[red].mean() > 2 * scans.red[red].mean()
    ):
        raise InputError(f"{pair.green.name} and {pair.red.name} have each other's colours.")
    return scans


def measure(scans: Scans, layout: Layout, detection_p: float = DETECTION_LIMIT) -> Measurement:
    """Correct an array by noob, mask the probes whose P is above `detection_p`, and judge it."""
    raw = layout.raw_signals(scans)
    if (noob := Noob.fit(layout, scans, raw)) is None:
        checks = {"platform": layout.platform, "failed_probes": 1.0}
        return Measurement(np.full(len(layout.probes), np.nan), checks)
    signals = noob.apply(layout, raw)
    total = signals.methylated + signals.unmethylated
    betas = signals.methylated / total

    detection = Detection(layout, scans, raw)
    failed = detection.failed()
    genotypes = layout.genotypes
    calls = np.where((genotypes < 0) | failed[genotypes], np.nan, betas[genotypes])
    betas[failed if detection_p == DETECTION_LIMIT else detection.failed(detection_p)] = np.nan
    checks = {
        "platform": layout.platform,
        "failed_probes": failed[: layout.n_methylation].mean(),
        **_intensity(layout, signals),
        "signal_sex": _sex(layout, total),
        "fingerprint": quality.fingerprint(calls),
    }
    return Measurement(betas, checks)


def _intensity(layout: Layout, signals: Readings) -> dict[str, Any]:
    x, y = (quality.log_median(side[: layout.n_methylation]) for side in signals)
    if layout.platform == "450K" and is_whole_array(layout.n_methylation):
        passes = bool(quality.passes_intensity(x, y))
    elif layout.platform == "27K":
        # Most of its probes are unmethylated, so even a good array's methylated median is dim.
        passes = None
    else:
        # The rule's line depends on the mix of probes, but its least brightness hardly does.
        passes = x >= quality.MIN_INTENSITY
    return {"log_methylated": x, "log_unmethylated": y, "intensity_passes": passes}


def _sex(layout: Layout, total: np.ndarray) -> str | None:
    if min(len(layout.on_x), len(layout.on_y)) < quality.FEWEST_SEX_PROBES:
        return None
    return quality.sex_by_brightness(
        quality.log_median(total[layout.on_x]), quality.log_median(total[layout.on_y])
    )


class Sites:
    """The CpGs to keep of a layout, with EPICv2's replicates merged.

    Genotype probes identify a person, so they are kept only if `wanted` names them.
    """

    def __init__(self, layout: Layout, wanted: Collection[str] | None, replicates: str) -> None:
        probes = layout.in_manifest_order
        if wanted is None:
            probes = probes[probes < layout.n_methylation]
        else:
            probes = probes[layout.probes.isin(list(wanted))[probes]]
        names = layout.probes[probes]
        again = names.duplicated()
        self.names: pd.Index = names[~again]
        self._first = probes[~again]
        repeated = names[again].unique()
        self.n_repeated = len(repeated)
        averaged = repeated if replicates == "mean" else repeated[:0]
        self._averaged = np.flatnonzero(self.names.isin(averaged))
        member = names.isin(averaged)
        self._members = probes[member]
        self._group = self.names[self._averaged].get_indexer(names[member])

    def values(self, betas: np.ndarray) -> np.ndarray:
        """Turn a beta for each probe into one for each of `names`."""
        values = betas[self._first]
        values[self._averaged] = pd.Series(betas[self._members]).groupby(self._group).mean()
        return values
