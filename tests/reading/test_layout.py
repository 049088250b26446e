import numpy as np
import pandas as pd
import pytest

from compendium import read_cohort


@pytest.mark.parametrize("turned", [False, True])
def test_age_and_sex_inside_the_matrix(turned, clean, write, same):
    table = clean.assign(Gender=list("FMFM"), **{"Age (months)": [6, 12, 18, 24]}, bmi=22.5)
    table = table.T if turned else table
    for source in (table, write(table.to_csv())):
        cohort = read_cohort(source)
        same(cohort)
        assert list(cohort.age) == [0.5, 1, 1.5, 2]
        assert list(cohort.samples["sex"]) == ["female", "male"] * 2
        assert list(cohort.samples["bmi"]) == [22.5] * 4


def test_annotation_columns_are_not_samples(clean, write, same):
    cohort = read_cohort(write(clean.T.assign(CHR=1, MAPINFO=5e6, note="A,B").to_csv()))
    same(cohort)
    assert "Left out columns that are not samples: CHR, MAPINFO, note." in cohort.notes


def test_own_names_need_evidence_or_the_option(clean, refusal):
    panel = clean.set_axis(["ELOVL2", "FHL2", "KLF14", "ASPA", "PDE4C", "TRIM59"], axis=1)
    assert '--cpgs-in rows|columns (in Python, cpgs_in="rows|columns")' in refusal(panel)
    assert read_cohort(panel, cpgs_in="columns").betas.shape == (4, 6)
    assert read_cohort(panel, cpgs_in="rows").betas.shape == (6, 4)
    for table in (panel, panel.T):
        assert read_cohort(table, pd.DataFrame({"age": 5}, clean.index)).betas.shape == (4, 6)
        assert read_cohort(table, sites=["FHL2"]).betas.shape == (4, 1)
    for table in (panel.assign(age=3), panel.add_suffix("_CpG5"), panel.rename_axis("Sample ID")):
        assert read_cohort(table).betas.shape == read_cohort(table.T.T).betas.shape == (4, 6)


def test_a_covariate_of_a_panel_is_not_a_cpg(clean):
    panel = (clean * 100).set_axis([f"GENE_{n}" for n in range(6)], axis=1)
    panel = panel.assign(age=30, BMI=22.5, CD4T=0.2, score=[1, 2, 3, 4], CRP=2.5, ASPA=2.5)
    panel[["glucose", "Length (cm)", "Vitamin B12 (ng/l)"]] = 5.5
    for table in (panel, panel.T):
        assert list(read_cohort(table).betas.columns[6:]) == ["ASPA"]
        assert list(read_cohort(table).samples["glucose"]) == [5.5] * 4
        assert list(read_cohort(table, not_cpgs="aspa").samples["ASPA"]) == [2.5] * 4


@pytest.mark.parametrize(
    "genes",
    [
        ["Prima1", "Hsf4", "Kcns1", "Aspa", "Wnt", "ELOVL2"],
        ["ELOVL2", "FHL2", "C1orf132", "ASPA promoter", "EDARADD (percent)", "miR29B2"],
    ],
)
def test_genes_are_not_taken_for_words(genes, clean):
    assert list(read_cohort(clean.set_axis(genes, axis=1).assign(age=2)).betas) == genes


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize("added", [["SD"], ["Mean", "SD", "Min", "Max"], ["St. Dev.", "SEM"]])
def test_a_spreadsheets_statistics_are_not_samples(added, turned, clean, write, same):
    table = pd.concat([clean, pd.DataFrame(0.1, added, clean.columns)])
    same(read_cohort(write((table.T if turned else table).to_csv())))


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize("ids", [["Bella", "Max", "JK", "SD"], ["Max"], ["SE", "SD"]])
def test_samples_may_be_called_max_or_sd(ids, turned, clean):
    table = clean[: len(ids)].set_axis(ids)
    assert list(read_cohort(table.T if turned else table).betas.index) == ids


def test_a_panel_may_mix_kinds_of_name(write):
    path = write("ASPA,Age,ELOVL2_CpG1,ELOVL2_CpG2,FHL2\n30,45,20,3,4\n40,50,25,5,6\n")
    assert list(read_cohort(path).betas) == ["ASPA", "ELOVL2_CpG1", "ELOVL2_CpG2", "FHL2"]


def test_one_sample_under_a_title(write):
    cohort = read_cohort(write("My data\n\nname,S1\ncg1,0.1\ncg2,0.2\n"))
    assert cohort.betas.T.to_dict() == {"S1": {"cg1": 0.1, "cg2": 0.2}}


def test_samples_named_like_probes(clean):
    ids = ["CG01", "CG02", "RS1001", "RS1002"]
    assert list(read_cohort(clean.set_axis(ids).T).betas.index) == ids


def test_the_id_column_is_found_given_or_absent(clean, write):
    table = clean.assign(age=40).reset_index(drop=True)
    assert list(read_cohort(write(table.to_csv(index=False))).betas.index[:2]) == ["row 1", "row 2"]
    table = table.assign(sample=list("abcd"), tube=[7, 8, 9, 10])
    assert list(read_cohort(table).betas.index) == list("abcd")
    assert list(read_cohort(table, id_column="tube").betas.index) == ["7", "8", "9", "10"]


@pytest.mark.parametrize(
    "suffixes",
    [(" ", " Detection Pval"), (".AVG_Beta", ".Detection.Pval"), ("", "_pval"), ("", ".1"), None],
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


def test_a_panel_named_by_probe_and_gene(clean):
    assert read_cohort(clean.add_suffix(" (ELOVL2)")).betas.shape == (4, 6)


def test_a_repeat_that_r_renamed_is_not_a_p_value(clean):
    assert len(read_cohort(clean.set_axis(["A", "A.1", "B", "B.1"]).T)) == 4


@pytest.mark.parametrize(
    "names", ["S Unmethylated Signal;S Methylated signal", "S.Signal_A;S.Signal_B"]
)
def test_signals(names, write, refusal):
    path = write(f"ID_REF;{names}\ncg1;900;3000\ncg2;0;0\n")
    np.testing.assert_equal(read_cohort(path).betas.loc["S"].to_numpy(), [0.75, np.nan])
    assert read_cohort(path, signal_offset="0").betas.iloc[0, 0] == pytest.approx(3000 / 3900)
    path = write(f"ID_REF;{names}\ncg1;900;3,000\n")
    assert "--decimal" in refusal(path)
    assert read_cohort(path, decimal="point").betas.iloc[0, 0] == 0.75


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,S1,S2,S1\ncg1,0.1,0.2,0.3\n", "repeats sample ids: S1"),
        ("id,cg1\nS1,0.1\nS2,0.2\nS1,0.3\n", "Sample ids repeat in matrix: S1"),
        ("id,S1,S2\nA_CpG1,0.1,0.2\nA_CpG1,0.1,0.2\n", "repeats CpG names: A_CpG1"),
        ("id,S1,S2\ncg1,0.1,0.2\nid,S3,S4\ncg1,0.3,0.4\n", "second header (S3, S4)"),
        ("id,S1\ncg1,0.1,0.2\ncg2,0.3,0.4\n", "has 3 cells, but the header has 2"),
        ("sample,cpg,beta\nS1,cg1,0.1\nS2,cg1,0.2\n", "long table"),
        ("who,cpg,beta\nS1,cg1,0.1\nS2,cg1,0.2\nS1,cg2,0.1\nS2,cg2,0.2\n", "long table"),
        ("GSM1,GSM2\n0.1,0.2\n0.3,0.4\n", "No column of matrix.csv names the CpGs"),
        ("S1,S2\n0.1,0.2\n0.3,0.4\n", "saved without their names"),
        ("sample,age,sex\nS1,30,F\nS2,40,M\n", "give it with --samples"),
        ("id,S1,,S3\ncg1,0.1,0.2,0.3\n", "Column 3 of matrix.csv holds values but has no name"),
        ("id,cg1,cg2\nS1,0.1,0.2\n,0.3,0.4\n", "Data row 2 of matrix.csv has no sample id"),
    ],
)
def test_tables_that_would_mislead(content, cause, write, refusal):
    assert cause in refusal(write(content))
