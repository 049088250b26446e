import numpy as np
import pandas as pd
import pytest
from fixtures.real import require
from hypothesis import given
from hypothesis import strategies as st

from compendium.arrays.cells import CELL_TYPES, CellComponents, cell_fractions, cell_reference
from compendium.errors import InputError

REFERENCE = cell_reference()


def mixtures(reference=REFERENCE, seed=0):
    truth = np.random.default_rng(seed).dirichlet(np.ones(6), 5)
    return truth, pd.DataFrame(truth, columns=reference.columns) @ reference.T


@pytest.mark.parametrize("array", ["450K", "EPIC"])
def test_recovers_mixtures_and_finds_their_reference(array):
    truth, betas = mixtures(cell_reference(array))
    np.testing.assert_allclose(cell_fractions(betas), truth, atol=1e-9)
    np.testing.assert_allclose(cell_fractions(betas, array), truth, atol=1e-9)


@given(st.integers(0, 1000))
def test_noise_and_gaps_leave_each_sample_to_itself(seed):
    truth, betas = mixtures(seed=seed)
    rng = np.random.default_rng(seed)
    betas = (betas + rng.normal(0, 0.02, betas.shape)).mask(rng.random(betas.shape) < 0.2)
    fractions = cell_fractions(betas, REFERENCE)
    assert (fractions >= 0).all(axis=None) and np.abs(fractions - truth).max(axis=None) < 0.04
    assert cell_fractions(betas.iloc[[2], ::-1], REFERENCE).equals(fractions.iloc[[2]])


def test_real_bloods_agree_with_independent_estimates(studies):
    require(studies, "cell_mixtures")
    betas, reference = (
        pd.read_csv(studies / "cell_mixtures" / name, index_col=0)
        for name in ("betas.csv", "reference.csv")
    )
    ours = cell_fractions(betas.T, reference)
    ours["Neutro"] += ours.pop("Eosino")
    ours = ours[["Neutro", "CD4T", "CD8T", "B", "Mono", "NK"]].set_axis(CELL_TYPES, axis=1)
    theirs = pd.read_csv(studies / "blood_samples.csv", index_col=0).loc[ours.index, ours.columns]
    r = ours.corrwith(theirs)
    assert r["granulocyte"] > 0.98 and r.min() > 0.65
    assert (ours - theirs).abs().mean().max() < 0.05


def test_a_sample_with_too_few_cpgs_gets_none():
    truth, betas = mixtures()
    betas.iloc[0, 200:] = np.nan
    assert list(cell_fractions(betas)["nk"].isna()) == [True, False, False, False, False]
    np.testing.assert_allclose(cell_fractions(betas, min_measured=0.3), truth, atol=1e-6)


def test_refuses_a_panel_and_percentages():
    _, betas = mixtures()
    with pytest.raises(InputError, match=r"need 300 of the reference's 600 CpGs.* more than 40"):
        cell_fractions(betas.iloc[:, :40])
    with pytest.raises(InputError, match="betas must be fractions"):
        cell_fractions(100 * betas)


def test_components_come_from_the_training_samples_alone():
    fractions = pd.DataFrame(np.random.default_rng(0).dirichlet([9, 3, 2, 1], 60))
    training, others = fractions[:40], fractions[40:].copy()
    others.iloc[0, 0] = np.nan
    vectors = np.linalg.eigh(training.cov())[1][:, :-3:-1]
    scores = CellComponents.fit(training, 2).transform(others.iloc[:, ::-1])
    np.testing.assert_allclose(scores.abs(), ((others - training.mean()) @ vectors).abs())
    with pytest.raises(InputError, match="3 components to 2 samples"):
        CellComponents.fit(training[:2])
