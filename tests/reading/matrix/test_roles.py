import numpy as np
import pandas as pd
import pytest

from compendium import read_cohort


@pytest.mark.parametrize(
    "suffixes",
    [
        (" ", " Detection Pval"),
        (".AVG_Beta", ".Detection.Pval"),
        ("", "_pval"),
        ("", ".1"),
        ("", "DectionPvalue"),
        ("", "_P"),
        ("", "_detection"),
        None,
    ],
)
def test_detection_p_masks_values(suffixes, write):
    names = [f"X{n}{end}" for n in (1, 2) for end in suffixes or ()]
    header = ",".join(names or ["X1", "Detection Pval", "X2", "Detection Pval"])
    path = write(f"ID_REF,{header}\ncg1,0.1,<1E-16,0.2,0.02\ncg2,0.3,0,0.4,0\ncg3,0.5,0.01,0.6,0\n")
    cohort = read_cohort(path)
    assert list(cohort.betas.index) == ["X1", "X2"]
    np.testing.assert_equal(cohort.betas.to_numpy(), [[0.1, 0.3, 0.5], [np.nan, 0.4, 0.6]])
    assert "Masked 1 values with detection P above 0.01." in cohort.notes
    assert read_cohort(path, detection_p="0.05").betas.notna().all(axis=None)


@pytest.mark.parametrize(
    "more", [{}, {"Intensity": 9, "Avg_NBEADS_A": 9, "Detection Pval": 0}, {"Avg_NBEADS": 12}]
)
def test_a_genomestudio_report(more, clean, write, same):
    columns = {"Index": range(1, 7), "TargetID": clean.columns, "METHYL27_LOCI": np.nan}
    for sample, betas in clean.iterrows():
        columns |= {f"{sample}.{k}": v for k, v in {"AVG_Beta": betas.to_numpy(), **more}.items()}
    table = pd.DataFrame(columns).assign(PROBE_SNPS_10=12345).to_csv(sep="\t", index=False)
    text = f"[Header]\nProject\tAge\n[Sample Methylation Profile]\n{table}"
    same(read_cohort(write(text + "[Control Probe Profile]\nIndex\tTargetID\n1\tSTAINING\n")))


def test_the_results_of_a_test_are_neither_samples_nor_detection_p(clean, same):
    same(read_cohort(clean.T.assign(**{"logFC": 0.2, "P.Value": 0.04, "adj.P.Val": 0.3})))


def test_methylated_standards_are_samples(clean):
    ids = ["Methylated control", "Unmethylated control", "S1", "S2"]
    assert list(read_cohort(clean.set_axis(ids).T).betas.index) == ids


def test_a_repeat_that_r_renamed_is_not_a_p_value(clean):
    assert len(read_cohort(clean.set_axis(["A", "A.1", "B", "B.1"]).T)) == 4


@pytest.mark.parametrize(
    "ids", [["A_M", "A_U", "B_M", "B_U"], ["A", "A_P", "B", "B_P"], ["A", "A_M", "B", "B_M"]]
)
def test_a_letter_after_a_sample_of_betas_is_part_of_its_name(ids, clean):
    assert list(read_cohort(clean.set_axis(ids).T).betas.index) == ids


@pytest.mark.parametrize("digits", [0, 1])
@pytest.mark.parametrize(
    "ids",
    ["M1 M2 U1 U2", "UC_1 UC_2 MC_1 MC_2", "SEM_A SEM_B BLD_A BLD_B", "V1 V2 V3 V4"],
)
def test_samples_in_percent_whose_names_look_like_something_else(ids, digits, clean):
    table = (clean * 100).round(digits).set_axis(ids.split()).T
    assert list(read_cohort(table).betas.index) == ids.split()


def test_standard_errors_beside_betas_are_no_samples(clean, same):
    same(
        read_cohort(pd.concat([clean.T.add_suffix("_beta"), clean.T.add_suffix("_SE") / 9], axis=1))
    )
