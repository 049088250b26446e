import gzip
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from fixtures.real import require

from compendium import read_cohort
from compendium.cohorts import geo
from compendium.cohorts.labels import arms

AGES = ["age: 10", "age: 20", "age: NA", "age: 40"]


def test_keys_go_by_cell_and_not_by_line(geo_folder, clean):
    lines = [
        ["Age: 10", "sex: M", "age: >89", "age: 40"],
        ["sex: F", "age: 20", "dnamage: 7", "note: a\rb"],
        ["drug: x", "", "", ""],
        ["drug: y", "", "", ""],
    ]
    geo_folder.series("GSE1234", lines, clean)
    cohort = read_cohort("geo:gse1234")
    np.testing.assert_equal(cohort.betas.to_numpy(), clean.to_numpy())
    np.testing.assert_equal(cohort.age.to_numpy(), [10, 20, np.nan, 40])
    assert list(cohort.samples.loc["GSM1", ["sex", "drug", "drug 2"]]) == ["female", "x", "y"]
    assert (cohort.samples["note"]["GSM4"], cohort.studies) == ("a b", ["GSE1234"])
    assert "'>89', so 1 samples have no age" in "".join(cohort.notes)


def test_a_series_matrix_that_lacks_its_end_is_refused(geo_folder, clean, write, refusal):
    text = gzip.decompress(geo_folder.series("GSE1234", [AGES], clean).read_bytes())
    assert list(read_cohort(write(text)).age.dropna()) == [10, 20, 40]
    assert "cut off" in refusal(write(text.removesuffix(b"!series_matrix_table_end\n")))


def test_platforms_are_joined_or_chosen(geo_folder, clean):
    smoking = ["smoking_status: SM", "smoking_status: NS"]
    geo_folder.series("GSE224807", [smoking], clean[:2], "-GPL1")
    geo_folder.series("GSE224807", [smoking], clean[2:], "-GPL12", first=3)
    assert sorted(read_cohort("geo:GSE224807", where={"smoker": "no"}).age.index) == [
        "GSM2",
        "GSM4",
    ]
    assert list(read_cohort("geo:GSE224807/GPL1").age.index) == ["GSM1", "GSM2"]


def test_without_a_table_the_files_on_offer_are_listed(geo_folder, clean, refusal):
    geo_folder.series("GSE1234", [AGES], files=["a.csv.gz", "RAW.tar"], title=clean.index)
    geo_folder.put("GSE1234", "suppl/a.csv.gz", clean[::-1].T.to_csv())
    assert "On offer: RAW.tar, a.csv.gz" in refusal("geo:GSE1234")
    cohort = read_cohort("geo:GSE1234/a.csv.gz")
    assert (cohort.age["GSM4"], cohort.betas.loc["GSM4"].sum()) == (40, clean.loc["S4"].sum())
    geo_folder.put("GSE1234", "suppl/b.csv.gz", clean.add_prefix("B", axis=0).T.to_csv())
    assert "(BS1, BS2, BS3 and 1 more) match no one field" in refusal("geo:GSE1234/b.csv.gz")


def test_ages_in_days_and_groups_by_title(geo_folder, clean):
    days = [f"age at diagnosis (days): {n}" for n in (1461, 365.25, "NA", 0)]
    geo_folder.put("GSE124413", "suppl/GSE124413_matrix_processed.csv.gz", clean.T.to_csv())
    titles = ["gDNA from normal human bone marrow 1", *(f"gDNA from subject {n}" for n in "ABC")]
    geo_folder.series("GSE124413", [days], description=clean.index, title=titles)
    samples = read_cohort("geo:GSE124413").samples
    np.testing.assert_equal(samples["age"].to_numpy(), [4, 1, np.nan, 0])
    assert list(samples["group"]) == ["control", "AML", "AML", "AML"]


def test_controls_found_by_their_wording(geo_folder, clean, refusal):
    source, controls = "geo:GSE131752", {"where": {"group": "control"}}
    kinds = ["kind: Normal donor", "kind: WRN", "kind: WRN", "kind: LMNA"]
    geo_folder.series("GSE131752", [AGES, kinds], clean)
    assert list(read_cohort(source).samples["group"]) == ["control", *["progeroid syndrome"] * 3]
    karyotypes = ["karyotype: normal"] * 2 + ["karyotype: t(8;21)"] * 2
    geo_folder.series("GSE131752", [AGES, kinds, karyotypes], clean)
    assert "age, kind, karyotype. Give --group-column" in refusal(source, **controls)
    assert len(read_cohort(source, group_column="kind", control="normal donor", **controls)) == 1


def test_an_age_at_diagnosis_counts_only_where_the_catalogue_says_so(geo_folder, clean):
    kinds = ["leukemic blast"] * 3 + ["normal bone marrow progenitor cells"]
    ages = [f"age at diagnosis in years: {n}" for n in (50, 60, 70, "NA")]
    for accession in "GSE58477", "GSE1234":
        geo_folder.series(accession, [[f"cell type: {kind}" for kind in kinds], ages], clean)
    samples = read_cohort("geo:GSE58477").samples
    np.testing.assert_equal(samples["age"].to_numpy(), [50, 60, 70, np.nan])
    assert list(samples["group"]) == ["AML", "AML", "AML", "control"]
    assert read_cohort("geo:GSE1234").age.isna().all()


def test_samples_taken_under_treatment_are_marked(geo_folder, clean):
    times = [f"timepoint: {time}" for time in ("BL", "RES", "NR", "Control")]
    geo_folder.series("GSE153347", [times, ["patient diagnosis: AML"] * 3 + [""]], clean)
    found = arms(read_cohort("geo:GSE153347"), untreated="untreated")
    assert found.dropna().to_dict() == {"GSM1": "case", "GSM4": "control"}


def test_studies_of_patients_give_no_controls(geo_folder, clean):
    studies = ["GSE87648", "GSE72775", "GSE157131"]
    diagnoses = [f"simplified_diagnosis: {code}" for code in ("HL", "CD", "HS", "UC")]
    for first, study in zip((1, 5, 9), studies, strict=True):
        table = clean.assign(age=40).set_axis([f"GSM{first + n}" for n in range(4)])
        geo_folder.put("GSE207605", f"suppl/GSE207605_{study}.csv.gz", table.T.to_csv())
        geo_folder.series(study, [diagnoses if first == 1 else AGES], first=first)
    cohort = read_cohort(f"geo:GSE207605/{','.join(studies)}", where={"group": "control"})
    assert list(cohort.age.index) == ["GSM1", "GSM3"]


def test_donor_and_cell_type_are_cut_from_the_source(geo_folder, clean):
    sources = ["F1_CD15", "F1_WB", "F2_CD4", "blank"]
    geo_folder.series("GSE224807", [["smoking_status: NS"] * 4], clean, source_name_ch1=sources)
    samples = read_cohort("geo:GSE224807").samples.fillna("")
    assert list(samples["cell_type"]) == ["CD15", "whole blood", "CD4", ""]
    assert list(samples["donor"]) == ["F1", "F1", "F2", ""]


def test_the_real_cases_of_gse52588(studies, geo_folder):
    known = pd.read_csv(studies / "down_syndrome/samples.csv", index_col=0)
    geo_folder.series("GSE52588", [["age: 1"] * 87], first=1272122)
    group = geo.read_samples("geo:GSE52588")["group"]
    assert group.replace("Down syndrome", "test").to_dict() == known["status"].to_dict()


def test_a_saved_series_matrix_without_a_table_names_the_files(geo_folder, refusal):
    assert "files: a.csv.gz" in refusal(geo_folder.series("GSE1234", [AGES], files=["a.csv.gz"]))


def test_an_unknown_key_for_age_is_never_guessed(geo_folder, clean, refusal):
    geo_folder.series("GSE128064", [["years lived: 3"] * 4, ["dnamage: 5"] * 4], clean)
    assert "Its keys: years lived, dnamage" in refusal("geo:GSE128064")
    assert read_cohort("geo:GSE128064", age_column="years lived").age.eq(3).all()


def test_a_series_with_its_own_sheet(geo_folder, clean):
    geo_folder.series("GSE165081", [["tissue: blood"] * 4], title=list("abcd"))
    geo_folder.put("GSE165081", "suppl/GSE165081_M.csv.gz", np.log2(clean / (1 - clean)).T.to_csv())
    sheet = "Sample_Name,Age,group\nS4,4,PD\nS3,3,PD\nS2,2,Control\nS1,1,Control\n"
    geo_folder.put("GSE165081", "suppl/GSE165081_Sample_Sheet.PD-CN.csv.gz", sheet)
    cohort = read_cohort("geo:GSE165081", where={"group": "control"})
    assert list(cohort.age) == [1, 2]
    np.testing.assert_allclose(cohort.betas, clean[:2])


def test_a_reanalysed_study_takes_its_group_from_its_own_header(geo_folder, clean, refusal):
    source, controls = "geo:GSE207605/GSE51032", {"group": "control"}
    table = clean.set_axis(["GSM4", "GSM3", "GSM2", "GSM1"]).assign(age=[4, 3, 2, 1])
    geo_folder.put("GSE207605", "suppl/GSE207605_GSE51032.csv.gz", table.T.to_csv())
    assert "sex and group are unknown" in read_cohort(source).notes[-1]
    assert "needs a sample sheet, or the series matrix" in refusal(source, where=controls)
    sheet = pd.DataFrame({"group": ["control", "case"]}, ["GSM3", "GSM4"])
    assert list(read_cohort(source, sheet, where=controls).age) == [3]
    geo_folder.series("GSE51032", [AGES, ["", "", "cancer type (icd-10): C50", ""]])
    assert list(read_cohort(source, where=controls).age) == [4, 2, 1]
    assert "Did you mean 'GSE51032'" in refusal("geo:GSE207605/GSE51033")


def test_fetching_from_a_folder_fills_the_cache(geo_folder, clean):
    geo_folder.series("GSE1234", [AGES], clean, "-GPL1")
    assert geo_folder.cache in geo.fetch("geo:GSE1234")[0].parents
    shutil.rmtree(geo_folder.root)
    assert len(read_cohort("geo:GSE1234")) == 4


@pytest.mark.parametrize("source", ["geo:52588", "geo:GSM1", "geo:GSE1/../x", "geo:GSE1/a/b"])
def test_malformed_accessions(source, refusal):
    assert "Write it like geo:GSE52588" in refusal(source)


def test_the_catalogue_is_well_formed():
    catalogue = geo.catalogue()
    assert len(set(catalogue["GSE207605"]["studies"]) & set(catalogue)) == 19
    fields = {"studies", "files", "sheet", "join", "age", "age_unit", "columns"}
    for entry in catalogue.values():
        assert set(entry) <= fields | {"group", "population", "has_controls"}
        for rules in [entry.get("group", []), *entry.get("columns", {}).values()]:
            for _, pattern, *value in rules if isinstance(rules, list) else []:
                assert re.compile(pattern).pattern == pattern
                assert all(isinstance(one, str | None) for one in value)


def test_the_real_header_of_gse87571_joins_its_two_files(studies, geo_folder):
    require(studies, "geo/series/GSE87nnn")
    shutil.copytree(
        studies / "geo/series/GSE87nnn",
        geo_folder.root / "series/GSE87nnn",
        copy_function=shutil.copyfile,
    )
    for folder in geo_folder.root.rglob("GSE*"):
        folder.chmod(0o700)
    samples = geo.read_samples("geo:GSE87571")
    assert (len(samples), samples["age"].isna().sum()) == (732, 3)
    for part, name in [(1, "X2"), (2, "X1")]:
        text = f"ID_REF\t{name}\t{name}.1\ncg1\t0.{part}\t0\ncg2\t0.5\t0\ncg3\t0.5\t0.3\n"
        geo_folder.put("GSE87571", f"suppl/GSE87571_matrix{part}of2.txt.gz", text)
    cohort = read_cohort("geo:GSE87571", where={"group": "control"})
    assert cohort.age.to_dict() == {"GSM2333902": 55, "GSM2333901": 72}
    np.testing.assert_equal(cohort.betas.to_numpy(), [[0.1, 0.5, np.nan], [0.2, 0.5, np.nan]])


def test_the_real_studies_match_pandas(studies, monkeypatch):
    monkeypatch.setenv("COMPENDIUM_GEO", str(studies / "geo"))
    paths = sorted(studies.glob("geo/series/*/GSE207605/suppl/*"))
    sources = [f"geo:GSE207605/{re.findall(r'GSE[0-9]+', path.name)[1]}" for path in paths]
    cohort = read_cohort(sources, studies / "blood_samples.csv", zeros="keep")
    expected = pd.concat(pd.read_csv(path, index_col=0).T for path in paths)
    assert (len(cohort), (cohort.samples["group"] == "control").sum()) == (3728, 2884)
    np.testing.assert_allclose(cohort.age, expected.pop("age"), atol=1e-3)
    np.testing.assert_allclose(cohort.betas, expected[cohort.betas.columns], atol=1e-12)
