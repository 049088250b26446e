import numpy as np
import pandas as pd
import pytest

from compendium.arrays.sex import sex_components, sex_from_betas
from compendium.errors import InputError


def on(chromosome):
    return sex_components().query("pca == @chromosome").index


def whole_array(betas):
    return pd.DataFrame({"array_mean": betas.mean(axis=1), "array_sd": betas.std(axis=1)})


def test_recovers_sex_from_the_whole_array_or_a_part(simulated_arrays):
    betas, truth = simulated_arrays
    assert sex_from_betas(betas)["sex"].equals(truth["sex"])
    assert sex_from_betas(betas[on("X")[:200]], whole_array(betas))["sex"].equals(truth["sex"])


def with_background(betas, values):
    filler = pd.DataFrame(np.tile(values, (len(betas), 1)), betas.index).add_prefix("cg8")
    return betas[sex_components().index].join(filler)


def test_a_selection_of_unmethylated_cpgs_does_not_move_the_scores(simulated_arrays):
    betas, truth = simulated_arrays
    like_27k = sex_from_betas(with_background(betas, np.linspace(0, 0.3, 27_000)))
    assert like_27k["sex"].equals(truth["sex"])
    pd.testing.assert_frame_equal(like_27k, sex_from_betas(betas[sex_components().index]))


def test_a_whole_array_is_standardised_by_its_own_mean_and_spread(simulated_arrays):
    betas = with_background(simulated_arrays[0][:2], np.linspace(0, 1, 300_000))
    pd.testing.assert_frame_equal(sex_from_betas(0.2 + betas / 2), sex_from_betas(betas))


def test_chromosomes_that_disagree_or_are_missing_give_no_sex(simulated_arrays):
    betas = simulated_arrays[0].copy()
    betas.loc["S1", on("Y")] = betas.loc["S0", on("Y")]
    betas.loc["S2", on("X")] = float("nan")
    assert list(sex_from_betas(betas).query("sex.isna()").index) == ["S1", "S2"]


def test_eighteen_x_probes_tell_the_sex_of_real_cells(studies):
    m_values = pd.read_csv(studies / "purified_cells/m_values.csv.gz", index_col=0).T
    betas = 1 / (1 + 2**-m_values)
    known = pd.read_csv(studies / "purified_cells/samples.csv", index_col=0)["sex"]
    called = sex_from_betas(betas, whole_array(betas), min_probes=10)["sex"]
    assert called.str[0].str.upper().to_dict() == known.to_dict()


def test_refuses_too_few_probes(simulated_arrays):
    betas = simulated_arrays[0]
    with pytest.raises(InputError, match="50 probes on X, but the betas have 7"):
        sex_from_betas(betas[on("X")[:7]])
