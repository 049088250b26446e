"""Noob: background correction from out-of-band signals, and dye bias, for one array alone.

The method is that of Triche et al. (2013) and Fortin et al. (2017), as minfi's `preprocessNoob`
has it. Signals have 16 bits, so the fit works on a histogram, and the correction is a table.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import erfcx

from compendium.reading.idat.layout import COLOURS, Layout, Readings
from compendium.reading.idat.scans import Scans

OFFSET = 15
# Makes the median absolute deviation of a normal variable its standard deviation.
MAD_TO_SD = 1.4826
_LEVELS = np.arange(2**16, dtype=float)
_HUBER_LIMIT, _HUBER_TOLERANCE = 1.5, 1e-6
_LEAST_MEAN_SIGNAL = 10


class Background(NamedTuple):
    """The model of one colour: normal background (μ, σ) plus exponential signal of mean α."""

    mu: float
    sigma: float
    alpha: float

    @classmethod
    def fit(cls, out_of_band: np.ndarray, in_band: np.ndarray) -> "Background":
        """Estimate the background from one set of signals, and the mean signal from the other."""
        mu, sigma = huber(out_of_band)
        typical, _ = huber(np.maximum(in_band, 1))
        return cls(mu, sigma, max(typical - mu, _LEAST_MEAN_SIGNAL))

    def correct(self, signals: np.ndarray) -> np.ndarray:
        """Return the expected true signal, z + σ φ(z/σ) / Φ(z/σ), plus the offset."""
        z = signals - self.mu - self.sigma**2 / self.alpha
        # This is φ/Φ, in a form that does not underflow far below the background.
        ratio = np.sqrt(2 / np.pi) / erfcx(-z / (self.sigma * np.sqrt(2)))
        return z + self.sigma * ratio + OFFSET


class Noob(NamedTuple):
    """The correction of one array: each colour's background, and the factor for red."""

    green: Background
    red: Background
    dye_factor: float

    @classmethod
    def fit(cls, layout: Layout, scans: Scans, raw: Readings) -> "Noob | None":
        """Fit the correction. None for a blank array, whose background does not vary."""
        green, red = (
            Background.fit(layout.out_of_band(scans, colour), layout.in_band(raw, colour))
            for colour in ("green", "red")
        )
        if green.sigma == 0 or red.sigma == 0:
            return None
        green_controls = green.correct(scans.green[layout.controls["green"]])
        red_controls = red.correct(scans.red[layout.controls["red"]])
        return cls(green, red, green_controls.mean() / red_controls.mean())

    def apply(self, layout: Layout, raw: Readings) -> Readings:
        """Correct every probe's two signals."""
        levels = np.maximum(_LEVELS, 1)
        tables = {
            "green": self.green.correct(levels),
            "red": self.red.correct(levels) * self.dye_factor,
        }
        corrected = Readings(*np.empty((2, len(layout.probes))))
        for run, design in layout.groups:
            for new, old, colour in zip(corrected, raw, COLOURS[design], strict=True):
                tables[colour].take(old[run], out=new[run], mode="clip")
        return corrected


def huber(signals: np.ndarray) -> tuple[float, float]:
    """Return Huber's location of 16-bit signals, and their MAD, as R's `MASS::huber` does."""
    counts = np.bincount(signals)
    values = np.flatnonzero(counts)
    counts = counts[values].astype(float)
    location = _median(values, counts)
    distances = np.abs(values - location)
    order = np.argsort(distances, kind="stable")
    scale = MAD_TO_SD * _median(distances[order], counts[order])
    reach = _HUBER_LIMIT * scale
    while scale > 0:
        updated = values.clip(location - reach, location + reach) @ counts / len(signals)
        if abs(updated - location) < _HUBER_TOLERANCE * scale:
            break
        location = updated
    return location, scale


def _median(ascending: np.ndarray, counts: np.ndarray) -> float:
    so_far = np.cumsum(counts)
    middle = [(so_far[-1] - 1) // 2, so_far[-1] // 2]
    return float(ascending[np.searchsorted(so_far, middle, side="right")].mean())
