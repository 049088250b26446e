import pandas as pd

from compendium import read_cohort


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


def test_samples_named_like_probes(clean):
    ids = ["CG01", "CG02", "RS1001", "RS1002"]
    assert list(read_cohort(clean.set_axis(ids).T).betas.index) == ids


def test_the_id_column_is_found_given_or_absent(clean, write):
    table = clean.assign(age=40).reset_index(drop=True)
    assert list(read_cohort(write(table.to_csv(index=False))).betas.index[:2]) == ["row 1", "row 2"]
    table = table.assign(sample=list("abcd"), tube=[7, 8, 9, 10])
    assert list(read_cohort(table).betas.index) == list("abcd")
    assert list(read_cohort(table, id_column="tube").betas.index) == ["7", "8", "9", "10"]


def test_a_panel_named_by_probe_and_gene(clean):
    assert read_cohort(clean.add_suffix(" (ELOVL2)")).betas.shape == (4, 6)


def test_a_panels_sample_ids_may_come_last(clean, write):
    panel = clean.set_axis([f"GENE{number}" for number in range(6)], axis=1)
    path = write(panel.assign(sample=panel.index).to_csv(index=False))
    assert list(read_cohort(path).betas.index) == list(clean.index)
