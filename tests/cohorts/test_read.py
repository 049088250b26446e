import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from compendium import read_cohort
from compendium.models.sites import choose_sites
from compendium.reading.formats import delimited, text
from compendium.reading.matrix import gather
from compendium.reading.notes import Kind


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr(delimited, "CHUNK_CHARACTERS", 60)
    monkeypatch.setattr(text, "BLOCK_CHARACTERS", 30)


def test_files_join_on_the_union_of_cpgs_as_studies(clean, write):
    files = [
        write(clean.iloc[:2, :4].to_csv(), "a/m.csv"),
        write(clean.iloc[2:, 2:].T.to_csv(), "b/m.csv"),
    ]
    cohort = read_cohort(files)
    assert list(cohort.samples["study"]) == ["m", "m", "m (2)", "m (2)"]
    assert list(cohort.betas.count()) == [2, 2, 4, 4, 2, 2]
    assert cohort.betas.fillna(clean).equals(clean)
    sheet = pd.DataFrame({"study": list("xyxy")}, clean.index)
    assert list(read_cohort(files, sheet, where={"study": "y"}).betas.index) == ["S2", "S4"]


def test_ids_repeated_across_files_are_named(clean, write, refusal):
    files = [write(clean[:3].to_csv(), "a.csv"), write(clean[1:].to_csv(), "b.csv")]
    assert refusal(files) == "Sample ids repeat in a, b: S2, S3."


def test_absent_cpgs_are_not_columns_and_none_found_is_explained(clean):
    assert list(read_cohort(clean.T, sites=["cg00000002", "cg9"]).betas) == ["cg00000002"]
    cohort = read_cohort(clean.T, sites=["cg9"])
    assert cohort.betas.shape == (4, 0)
    assert "wanted (cg9); the file has ids such as cg00000000" in cohort.notes[-1]


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize("suffixes", [("_TC21", "_BC11"), ("", "")])
def test_replicates_are_averaged(turned, suffixes, clean, write, same, small_chunks):
    low, high = (clean - 0.02).add_suffix(suffixes[0]), (clean + 0.02).add_suffix(suffixes[1])
    low.iloc[0, 0], high.iloc[0, 0] = np.nan, clean.iloc[0, 0]
    table = pd.concat([low, high], axis=1)
    path = write((table.T if turned else table).to_csv())
    same(cohort := read_cohort(path, sites=clean.columns))
    assert "Averaged the replicates of 6 CpGs." in cohort.notes
    np.testing.assert_allclose(read_cohort(path, replicates="first").betas, low)


def test_other_probes_are_kept(clean):
    names = ["ch.2.30415474F_TC21", "rs10796216_BC11", "CG00000009", "ch.X.938089F"]
    expected = ["ch.2.30415474F", "rs10796216", "cg00000009", "ch.X.938089F"]
    assert list(read_cohort(clean.iloc[:, :4].set_axis(names, axis=1).T).betas) == expected


@pytest.mark.parametrize("turned", [False, True])
def test_whole_array_statistics_cover_unwanted_probes(turned, clean, write, small_chunks):
    clean.iloc[0, 3] = np.nan
    path = write((clean.T if turned else clean).to_csv())
    cohort = read_cohort(path, sites=["cg00000001"], whole_array_stats=True)
    assert cohort.betas.shape == (4, 1)
    np.testing.assert_allclose(
        cohort.samples[["array_mean", "array_sd", "array_sites"]].T,
        clean.T.agg(["mean", "std", "count"]),
    )


def test_screening_in_blocks_matches_choosing_from_everything(planted, write, monkeypatch):
    monkeypatch.setattr(text, "BLOCK_CHARACTERS", 10_000)
    betas, age = planted
    betas.iloc[::9, ::2] = np.nan
    betas["cg1"] = (age / 100).where(age > 80)  # Perfect, but rarely measured.
    table = betas.assign(age=age, group=["case", "control"] * 200)
    files = [write(table[:150].to_csv(), "a.csv"), write(table[150:].T.to_csv(), "b.csv")]
    cohort = read_cohort(files, where={"group": "control"}, screen=5)
    assert set(cohort.betas) == set(choose_sites(betas[1::2], age[1::2], 5).index)
    assert len(cohort) == 200


def test_screening_needs_ages(clean, refusal):
    assert "0 samples of known age" in refusal(clean, screen=2)


def test_large_matrices_are_single_precision_and_larger_are_refused(
    clean, write, refusal, monkeypatch, small_chunks
):
    monkeypatch.setattr(gather, "SINGLE_PRECISION_ABOVE", 15)
    path = write(clean.T.to_csv())
    np.testing.assert_equal(read_cohort(path).betas.to_numpy(), clean.to_numpy(np.float32))
    monkeypatch.setattr(gather, "MAX_VALUES", 20)
    assert "more than 20 values" in refusal(path)


def test_unknown_options_are_refused(clean, refusal):
    assert "Did you mean 'scale'" in refusal(clean, scales="percent")
    assert "fraction, percent, m-value" in refusal(clean, scale="beta")


def test_a_cohort_in_memory_takes_the_same_arguments(blood):
    cohort = read_cohort(blood, sites=blood.betas.columns[:9], screen=3)
    assert set(cohort.betas) == set(choose_sites(blood.betas.iloc[:, :9], blood.age, 3).index)


@given(st.integers(0, 2**32 - 1), st.sampled_from(",\t"), st.booleans(), st.booleans())
def test_any_part_of_a_file_reads_back(tmp_path_factory, seed, separator, turned, percent):
    rng = np.random.default_rng(seed)
    values = rng.uniform(0.2, 1, rng.integers(3, 9, 2))
    values[0, rng.integers(3)] = np.nan
    betas = pd.DataFrame(values).add_prefix("cg0000000").add_prefix("S", axis=0)
    table = betas * (100 if percent else 1)
    (table.T if turned else table).to_csv(path := tmp_path_factory.mktemp("m") / "m", sep=separator)
    sites = betas.columns[rng.random(betas.shape[1]) < 0.6]
    np.testing.assert_allclose(read_cohort(path, sites=sites).betas, betas[sites])


@pytest.mark.parametrize(
    ("path", "sheet", "shape", "first"),
    [
        ("down_syndrome/betas.csv", "down_syndrome/samples.csv", (87, 143), 0.2198332),
        ("purified_cells/m_values.csv.gz", "purified_cells/samples.csv", (37, 5000), 0.72962),
        ("tcga_laml/betas.csv.gz", "tcga_laml/samples.csv", (194, 1065), 0.8273),
        ("cell_mixtures/betas.csv", "blood_samples.csv", (50, 500), 0.34528),
        ("cell_mixtures/reference.csv", None, (7, 333), 0.034),
        ("gse40279_clock_cpgs.csv.gz", None, (656, 418), 0.306689),
        ("whale_targeted_panel.csv", None, (89, 184), 0.7001),
        ("geo_formats/GSE110554_signals.txt.gz", None, (49, 200), 5001 / 7224),
        ("geo_formats/GSE116992_GPL21145_signals.csv.gz", None, (22, 200), 8869.45 / 10271.46),
        ("geo_formats/GSE53045_matrix_signal_GEO.txt.gz", None, (111, 200), 7977 / 14601),
        ("geo_formats/GSE50660_matrix_processed.csv.gz", None, (464, 200), 0.08232),
        ("geo_formats/GSE158089_series_matrix.txt", None, (14, 6), 0.799643689),
    ],
)
def test_real_files_read_as_they_are(path, sheet, shape, first, studies):
    cohort = read_cohort(studies / path, sheet and studies / sheet)
    assert cohort.betas.shape == shape
    assert cohort.betas.iloc[0, 0] == pytest.approx(first, abs=1e-4)
    assert not sheet or cohort.age.notna().all()


@pytest.mark.parametrize(
    ("name", "sheet", "clean_copy", "options"),
    [
        ("Ltd_CpG_beta_example.RData", "GSE55763_sample_sheet.xlsx", "replicates/betas.csv.gz", {}),
        ("methylation.rds", None, "purified_cells/m_values.csv.gz", {}),
        ("downsyndrome.h5ad", None, "down_syndrome/betas.csv", {}),
        (
            "age_and_methylation_data.rdata",
            "age_and_methylation_data.rdata",
            "whale_targeted_panel.csv",
            {
                "part": "logit.meth",
                "scale": "logit",
                "samples_part": "age.df",
                "age_column": "age.best",
            },
        ),
    ],
)
def test_real_objects_agree_with_the_tables_made_from_them(
    name, sheet, clean_copy, options, studies
):
    files = {path.name: path for path in (studies / "origins").rglob("*")}
    cohort = read_cohort(files[name], files.get(sheet), **options)
    expected = read_cohort(studies / clean_copy).betas
    np.testing.assert_allclose(cohort.betas.reindex_like(expected), expected, atol=0.01)
    assert cohort.age[expected.index].notna().all()


def test_an_option_that_would_change_nothing_is_refused(blood, clean, refusal):
    assert "--scale (in Python, scale=) would change nothing" in refusal(blood, scale="percent")
    assert "applies to IDAT files" in refusal(clean, manifest="manifest.csv")


def test_every_note_has_a_kind(clean, write):
    cohort = read_cohort([clean[:2] * 100, clean[2:].T], write("id,age,sex\ns1,>90,1\nS9,3,2\n"))
    assert len(cohort.notes) > 4
    assert cohort.notes_of(*Kind) == cohort.notes
