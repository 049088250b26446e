import numpy as np
import pandas as pd
import pytest
from fixtures.real import require
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats

from compendium.arrays.scanned import read_signals
from compendium.reading.idat.detection import Detection
from compendium.reading.idat.finding import Entry
from compendium.reading.idat.layout import Layout
from compendium.reading.idat.manifest import read_manifest
from compendium.reading.idat.measuring import measure
from compendium.reading.idat.noob import OFFSET, Background, Noob, huber
from compendium.reading.idat.quality import intensity_gap
from compendium.reading.idat.scans import Scans, read_scan


def beta(signals):
    return signals["methylated"] / signals.sum(axis=1)


@pytest.mark.parametrize("sample", ["4207113116_A", "4207113116_B"])
def test_real_27k_pairs_equal_minfi(sample, studies):
    require(studies, "idat")
    array = read_signals(
        studies / "idat/27k", sample, manifest=studies / "idat/manifest_27k.csv.gz"
    )
    ours = {
        "raw_beta": beta(array.raw),
        "noob_beta": beta(array.corrected),
        "detection_p": array.detection_p,
    }
    for name, values in ours.items():
        minfi = pd.read_csv(studies / f"idat/27k_minfi_{name}.csv.gz", index_col=0)[sample]
        np.testing.assert_allclose(values[minfi.index], minfi, rtol=0, atol=1e-6)


def test_real_450k_signals_equal_minfi_and_the_real_file_fits_the_manifest(studies):
    require(studies, "idat")
    manifest = read_manifest(Entry.of(studies / "idat/manifest_450k.csv.gz"))
    scan = read_scan(Entry.of(studies / "idat/450k_green_only/5723646052_R02C02_Grn.idat.gz"))
    assert (scan.means.sum(), scan.barcode) == (2_537_033_020, "5723646052_R02C02")
    assert (len(scan.addresses), manifest.platform) == (622_399, "450K")
    assert manifest.describes(scan.addresses)

    green, red, betas, p = (
        pd.read_csv(studies / f"idat/450k_blood_signals/{name}.csv.gz", index_col=0)
        for name in ("green", "red", "minfi_noob_beta", "minfi_detection_p")
    )
    layout = Layout(manifest, green.index.to_numpy())
    at = layout.probes.get_indexer(betas.index)
    # A random part of the addresses has too few probes of design I, which needs two.
    design = manifest.probes["design"][layout.probes]
    weights = (manifest.probes["design"].value_counts() / design.value_counts())[design].to_numpy()
    assert green.shape[1] == 6
    for man in green:
        scans = Scans(layout.addresses, *(side[man].to_numpy(np.uint16) for side in (green, red)))
        raw = layout.raw_signals(scans)
        np.testing.assert_allclose(
            measure(scans, layout, 1).betas[at], betas[man], rtol=0, atol=1e-6
        )
        np.testing.assert_allclose(
            Detection(layout, scans, raw).p_values()[at], p[man], rtol=0, atol=1e-6
        )
        masked, checks = measure(scans, layout)
        assert list(np.isnan(masked[at])) == list(p[man] > 0.01)
        assert checks["signal_sex"] == "male"
        signals = Noob.fit(layout, scans, raw).apply(layout, raw)
        medians = (np.quantile(s, 0.5, weights=weights, method="inverted_cdf") for s in signals)
        assert abs(intensity_gap(*map(np.log2, medians))) < 0.2


def test_noob_recovers_the_planted_methylation_and_dye_bias():
    array = read_signals("simulated:array")
    detected = array.detection_p <= 0.01
    before, after = (
        (beta(s) - array.truth)[detected].abs().mean() for s in (array.raw, array.corrected)
    )
    assert after < 0.5 * before
    assert array.model.loc["red", "dye_factor"] == pytest.approx(1 / 0.8, rel=0.02)


@given(st.lists(st.integers(0, 65_535), min_size=1, max_size=60))
def test_the_histogram_gives_hubers_estimate(values):
    signals = np.array(values, np.uint16)
    location, scale = huber(signals)
    assert scale == pytest.approx(1.4826 * stats.median_abs_deviation(signals.astype(float)))
    residuals = np.clip(signals - location, -1.5 * scale, 1.5 * scale)
    assert abs(residuals.mean()) <= 1e-6 * scale


@pytest.mark.parametrize("signal", [1, 500, 900, 5000])
def test_the_correction_is_the_expected_true_signal(signal):
    true = np.linspace(0, 10_000, 200_001)
    density = stats.expon.pdf(true, scale=3000) * stats.norm.pdf(signal - true, 600, 200)
    expected = integrate.simpson(true * density) / integrate.simpson(density)
    assert Background(600, 200, 3000).correct(np.array(signal)) == pytest.approx(expected + OFFSET)


def test_a_signal_far_below_the_background_stays_positive():
    assert OFFSET < Background(5000, 10, 10).correct(np.array(1)) < OFFSET + 1
