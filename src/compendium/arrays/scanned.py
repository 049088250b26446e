"""One array's signals before and after noob, for looking at what the correction does."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from compendium.cohorts.idat import IdatSource, is_idat_source
from compendium.cohorts.stand_ins.scans import made_up_betas, made_up_manifest, made_up_scans
from compendium.errors import InputError, check_choice
from compendium.reading.idat.detection import Detection
from compendium.reading.idat.layout import Layout
from compendium.reading.idat.measuring import read_scans
from compendium.reading.idat.noob import Noob
from compendium.reading.idat.scans import Scans

SIMULATED = "simulated:array"
_SIMULATED_SITES = 50_000


@dataclass(frozen=True, eq=False)
class ArraySignals:
    """The signals of one array, as `read_signals` returns them.

    Attributes
    ----------
    name : str
        The sample's id.
    raw, corrected : DataFrame
        Each probe's ``methylated`` and ``unmethylated`` signal, before and after noob.
    design : Series
        ``II``, or ``Grn`` or ``Red`` for design I in that colour.
    detection_p : Series
        The chance that background alone gives so bright a probe.
    in_band, out_of_band : dict of ndarray
        For ``green`` and ``red``, the probes' own raw signals, and those that measure background.
    model : DataFrame
        For each colour, noob's ``mu``, ``sigma`` and ``alpha``, and the ``dye_factor``.
    truth : Series or None
        The true methylation, which only a simulated array has.
    """

    name: str
    raw: pd.DataFrame
    corrected: pd.DataFrame
    design: pd.Series
    detection_p: pd.Series
    in_band: dict[str, np.ndarray]
    out_of_band: dict[str, np.ndarray]
    model: pd.DataFrame
    truth: pd.Series | None = None

    @property
    def simulated(self) -> bool:
        """Whether the signals were made up."""
        return self.truth is not None


def read_signals(
    source: str | Path, sample: str | None = None, *, manifest: str | None = None, seed: int = 0
) -> ArraySignals:
    """Read one array of a folder or an archive of IDAT files: `sample`, or else the first.

    ``simulated:array`` makes one up from `seed`. Genotype probes are left out, and EPICv2's
    replicates keep a row each.
    """
    if source == SIMULATED:
        made_up = made_up_manifest(_SIMULATED_SITES, seed)
        truth = made_up_betas(made_up, seed)
        scans = made_up_scans(made_up, truth, female=True, seed=seed)
        array = _describe("a made-up array", Layout(made_up, scans.addresses), scans)
        return replace(array, truth=truth[array.raw.index])
    if not is_idat_source(source):
        raise InputError(f"There are no IDAT files at {source}. Give their folder, or {SIMULATED}.")
    arrays = IdatSource(source, manifest=manifest and str(manifest))
    ids = list(arrays.facts.index)
    name = ids[0] if sample is None else str(sample)
    check_choice("sample", name, ids)
    pair, layout = arrays.pairs[ids.index(name)], arrays.layouts[ids.index(name)]
    return _describe(name, layout, read_scans(pair, layout))


def _describe(name: str, layout: Layout, scans: Scans) -> ArraySignals:
    raw = layout.raw_signals(scans)
    if (noob := Noob.fit(layout, scans, raw)) is None:
        raise InputError(f"The array {name} is blank: its background does not vary.")
    kept = layout.in_manifest_order[layout.in_manifest_order < layout.n_methylation]
    design = np.concatenate([np.full(run.stop - run.start, kind) for run, kind in layout.groups])
    model = pd.DataFrame([noob.green, noob.red], ["green", "red"])
    return ArraySignals(
        name,
        raw=pd.DataFrame(raw._asdict(), layout.probes, dtype=float).iloc[kept],
        corrected=pd.DataFrame(noob.apply(layout, raw)._asdict(), layout.probes).iloc[kept],
        design=pd.Series(design, layout.probes, name="design").iloc[kept],
        detection_p=pd.Series(Detection(layout, scans, raw).p_values(), layout.probes).iloc[kept],
        in_band={colour: layout.in_band(raw, colour) for colour in model.index},
        out_of_band={colour: layout.out_of_band(scans, colour) for colour in model.index},
        model=model.assign(dye_factor=[1, noob.dye_factor]),
    )
