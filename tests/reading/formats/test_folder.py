import pandas as pd
import pytest

from compendium import read_cohort
from compendium.reading.notes import Kind


def as_methylprep(betas):
    signals = {"noob_meth": 900.5, "noob_unmeth": 800.5, "poobah_pval": 0.03, "quality_mask": 0}
    table = pd.DataFrame({**signals, "meth": 950, "unmeth": 850, "beta_value": betas, "m_value": 2})
    return table.to_csv(index_label="IlmnID")


FILES = {
    "{}.txt": lambda betas: (
        "#VALUE = Average Beta\n" + betas.rename("VALUE").to_csv(sep="\t", index_label="ID_REF")
    ),
    "case/{}.methylation_array.sesame.level3betas.txt": lambda betas: betas.to_csv(
        sep="\t", header=False
    ),
    "{}_processed.csv": as_methylprep,
    "{}.csv.gz": lambda betas: betas.rename("Beta").to_csv(index_label="Probe_ID"),
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_for_each_sample_is_named_after_it(name, clean, write, same, tmp_path):
    paths = [write(FILES[name](betas), f"run/{name.format(id)}") for id, betas in clean.iterrows()]
    assert list(read_cohort(paths[1]).samples.index) == ["S2"]
    for source in (paths, tmp_path / "run"):
        same(cohort := read_cohort(source))
        assert len(cohort.studies) == 1


def test_a_folder_may_hold_its_sheet_and_other_things(clean, write, same, tmp_path):
    for name, betas in clean.iterrows():
        write(betas[::-1].to_csv() if name == "S2" else betas.to_csv(), f"run/{name}.csv")
    write(b"\x89PNG", "run/plot.png")
    write(b"\0\5", "run/._S1.csv")
    cohort = read_cohort(tmp_path / "run", write("id,age\nS3,30\n", "run/sheet.csv"))
    same(cohort)
    assert cohort.age["S3"] == 30
    assert "plot.png" in cohort.notes_of(Kind.LEFT_OUT)[0]


def test_a_damaged_file_does_not_drop_its_sample_unseen(clean, write, refusal, tmp_path):
    write(clean.iloc[0].to_csv(), "run/S1.csv")
    write("", "run/S2.csv")
    assert "S2.csv is empty" in refusal(tmp_path / "run")
