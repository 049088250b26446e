import gzip

import numpy as np
import pandas as pd
import pytest

from compendium.arrays.cells import cell_reference
from compendium.arrays.quantiles import QuantileReference, read_probe_types
from compendium.errors import InputError


@pytest.fixture(scope="module")
def arrays(simulated_arrays):
    betas = simulated_arrays[0].iloc[:, :30_000]
    types = pd.Series(np.resize(["I", "II", "II"], 30_000), betas.columns)
    return betas, types, QuantileReference.fit(betas, types)


def test_undoes_a_different_distortion_of_each_design(arrays):
    betas, types, reference = arrays
    typical = betas.median().to_frame().T
    bent = typical ** types.map({"I": 0.5, "II": 2})
    np.testing.assert_allclose(reference.transform(bent), typical)


def test_matches_ranking_by_pandas_alone_or_in_a_batch(arrays):
    betas, types, reference = arrays
    normalised, sites = reference.transform(betas), types.index[types == "I"]
    ranks = betas[sites].rank(axis=1).to_numpy(int) - 1
    np.testing.assert_allclose(normalised[sites], np.sort(betas[sites].median())[ranks])
    assert reference.transform(betas.iloc[[3], ::-1])[betas.columns].equals(normalised.iloc[[3]])


def test_tied_values_stay_tied_and_gaps_stay_gaps(arrays):
    betas, types, reference = arrays
    gappy = betas.round(3).mask(np.random.default_rng(0).random(betas.shape) < 0.1)
    normalised = reference.transform(gappy)
    assert normalised.isna().equals(gappy.isna())
    assert (normalised - reference.transform(betas)).abs().mean(axis=None) < 0.005
    assert normalised.iloc[0].groupby([gappy.iloc[0], types]).nunique().max() == 1


def test_training_medians_skip_gaps_and_badly_measured_probes(arrays):
    betas, types, _ = arrays
    gappy = betas.copy()
    gappy.iloc[0, :100] = gappy.iloc[:4, 0] = np.nan
    np.testing.assert_allclose(QuantileReference.fit(gappy, types).medians, gappy.median()[1:])


def test_sex_does_not_leak_into_other_cpgs_unless_asked(simulated_arrays):
    betas = simulated_arrays[0].copy()
    betas.iloc[1, :30_000] = betas.iloc[0, :30_000]
    betas = betas.drop(columns=cell_reference().index)
    types = pd.Series("II", betas.columns)
    for sex_probes in False, True:
        reference = QuantileReference.fit(betas, types, sex_probes=sex_probes)
        man, woman = reference.transform(betas[:2]).iloc[:, :30_000].to_numpy()
        assert np.allclose(man, woman) != sex_probes


def test_refuses_a_partial_array(arrays):
    betas, types, reference = arrays
    with pytest.raises(InputError, match="S0 has 1,000 of the reference's 10,000 type I probes"):
        reference.transform(betas.iloc[:, :3000])
    with pytest.raises(InputError, match="3,000 of the manifest's 3,000 probes"):
        QuantileReference.fit(betas.iloc[:, :3000], types[:3000])


@pytest.mark.parametrize("heading", [0, 7])
def test_reads_a_manifest(tmp_path, heading):
    text = "Illumina, Inc.,,\n" * heading + "IlmnID,Name,AddressA_ID,Infinium_Design_Type\n"
    text += "".join(f"cg{n}_TC21,cg{n // 2},1,{'II' if n > 3 else 'I'}\n" for n in range(8))
    path = tmp_path / "manifest.csv.gz"
    path.write_bytes(gzip.compress(f"{text}[Controls],,,\n2763,STAINING,Red,DNP (High)\n".encode()))
    assert read_probe_types(path).to_dict() == {"cg0": "I", "cg1": "I", "cg2": "II", "cg3": "II"}


def test_refuses_what_is_no_manifest(tmp_path):
    path = tmp_path / "sheet.csv"
    with pytest.raises(InputError, match="no manifest at"):
        read_probe_types(path)
    path.write_text("sample,age\nS1,30\n")
    with pytest.raises(InputError, match=r"sheet\.csv is not .* Name, Infinium"):
        read_probe_types(path)
