"""Detection P: the chance that background alone gives a probe's raw signal, as in minfi."""

import numpy as np
from scipy.special import ndtr, ndtri

from compendium.reading.idat.layout import COLOURS, Layout, Readings
from compendium.reading.idat.noob import MAD_TO_SD
from compendium.reading.idat.scans import Scans

DETECTION_LIMIT = 0.01


class Detection:
    """Each probe's total raw signal, against the negative controls of its colours."""

    def __init__(self, layout: Layout, scans: Scans, raw: Readings) -> None:
        self._total = np.add(*raw, dtype=np.int32)
        noise = {}
        for colour in "green", "red":
            negatives = getattr(scans, colour)[layout.controls["negative"]]
            median = np.median(negatives)
            noise[colour] = np.array([median, MAD_TO_SD * np.median(np.abs(negatives - median))])
        # minfi adds the two readings' standard deviations, and not their variances.
        self._noise = [
            (run, *np.sum([noise[colour] for colour in COLOURS[design]], axis=0))
            for run, design in layout.groups
        ]

    def p_values(self) -> np.ndarray:
        """Return the upper normal tail for each probe."""
        return np.concatenate(
            [ndtr((mean - self._total[run]) / sd) for run, mean, sd in self._noise]
        )

    def failed(self, limit: float = DETECTION_LIMIT) -> np.ndarray:
        """Mark the probes whose P is above `limit`, without computing it."""
        if limit >= 1:
            return np.zeros(len(self._total), bool)
        least = -ndtri(max(limit, np.finfo(float).tiny))
        return np.concatenate(
            [self._total[run] < mean + least * sd for run, mean, sd in self._noise]
        )
