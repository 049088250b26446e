"""A made-up array and what a scanner would see of it, for where no IDAT file is at hand.

Brightness, background and dye bias are of the size that real 450K bloods show. None follows
noob's own model exactly: the signal is not exponential, and the background is skewed.
"""

import numpy as np
import pandas as pd

from compendium.reading.idat.layout import COLOURS
from compendium.reading.idat.manifest import Manifest
from compendium.reading.idat.scans import Scans
from compendium.reading.probes import genotype_probes, sex_chromosomes

_DESIGN_SHARES = {"II": 0.72, "Grn": 0.10, "Red": 0.18}
_CONTROLS = {"negative": 600, "green": 90, "red": 90}
_SEX_PROBES = {"X": 400, "Y": 40}
_BRIGHTNESS, _BRIGHTNESS_SHAPE = 9000, 6
_BACKGROUND, _BACKGROUND_SHAPE = {"green": 600, "red": 750}, 6
_DYE = {"green": 1.0, "red": 0.8}
_SHARE_DEAD = 0.005


def made_up_manifest(n_sites: int, seed: int = 0) -> Manifest:
    """Lay out `n_sites` made-up CpGs, some real names of X, Y and genotype probes, and controls."""
    rng, chromosome = np.random.default_rng(seed), sex_chromosomes()
    names = [f"site{number}" for number in range(n_sites)]
    for name, count in _SEX_PROBES.items():
        names += list(chromosome.index[chromosome == name][:count])
    names += genotype_probes()
    roles = np.repeat(list(_CONTROLS), list(_CONTROLS.values()))
    addresses = 1_000_000 + rng.choice(90_000_000, 2 * len(names) + len(roles), replace=False)
    a, b, controls = np.split(addresses, [len(names), 2 * len(names)])
    design = rng.choice(list(_DESIGN_SHARES), len(names), p=list(_DESIGN_SHARES.values()))
    probes = pd.DataFrame({"a": a, "b": np.where(design == "II", 0, b), "design": design}, names)
    return Manifest("made-up manifest", probes, pd.Series(roles, controls))


def made_up_betas(manifest: Manifest, seed: int = 0) -> pd.Series:
    """Draw one person's true methylation, mostly near 0 or 1, and their genotypes."""
    rng, names = np.random.default_rng(seed), manifest.probes.index
    genotypes = rng.binomial(2, 0.5, len(names)) / 2
    betas = rng.beta(0.35, 0.35, len(names))
    return pd.Series(np.where(names.isin(genotype_probes()), genotypes, betas), names)


def made_up_scans(manifest: Manifest, betas: pd.Series, *, female: bool, seed: int = 0) -> Scans:
    """Turn true methylation into signals, with background, dye bias and a few dead probes."""
    rng, probes, controls = np.random.default_rng(seed), manifest.probes, manifest.controls
    addresses = np.union1d(np.r_[probes["a"], controls.index], probes["b"][probes["b"] > 0])
    brightness = rng.gamma(_BRIGHTNESS_SHAPE, _BRIGHTNESS / _BRIGHTNESS_SHAPE, len(probes))
    on_y = (sex_chromosomes().reindex(probes.index) == "Y").to_numpy()
    brightness[(rng.random(len(probes)) < _SHARE_DEAD) | (on_y & female)] = 0
    methylated = probes["b"].where(probes["b"] > 0, probes["a"]), brightness * betas
    unmethylated = probes["a"], brightness * (1 - betas)

    light = {colour: np.zeros(len(addresses)) for colour in _DYE}
    for design, colours in COLOURS.items():
        own = (probes["design"] == design).to_numpy()
        for (address, amount), colour in zip((methylated, unmethylated), colours, strict=True):
            light[colour][np.searchsorted(addresses, address[own])] = amount[own]
    seen = []
    for colour, dye in _DYE.items():
        light[colour][np.isin(addresses, controls.index[controls == colour])] = _BRIGHTNESS
        noise = rng.gamma(
            _BACKGROUND_SHAPE, _BACKGROUND[colour] / _BACKGROUND_SHAPE, len(addresses)
        )
        seen.append((dye * light[colour] + noise).clip(0, 2**16 - 1).astype(np.uint16))
    return Scans(addresses, *seen)
