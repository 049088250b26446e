import bz2
import gzip
import lzma
import zipfile

import pytest

from compendium import read_cohort
from compendium.reading.formats import packed, text


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress])
def test_compression_is_known_by_content(pack, clean, write, same):
    same(read_cohort(write(pack(clean.to_csv().encode()), "misnamed.txt")))


def test_absent_files_and_folders(tmp_path, refusal):
    assert "No such file" in refusal(tmp_path / "absent.csv")
    assert "is a folder" in refusal(tmp_path)


def test_limits_on_size(clean, write, refusal, monkeypatch):
    path = write(clean.to_csv())
    monkeypatch.setattr(text, "MAX_LINE", 20)
    assert "a line of 20 characters" in refusal(path)
    monkeypatch.setattr(packed, "MAX_FILE", 100)
    assert "the limit is 100" in refusal(path)


def test_a_zip_of_one_table_or_of_several(clean, tmp_path, same, refusal):
    with zipfile.ZipFile(path := tmp_path / "lab.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("run/betas.csv", clean.to_csv())
        archive.writestr("__MACOSX/run/._betas.csv", "\0\5")
    same(read_cohort(path))
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("sheet.csv", "id,age\nS1,30\n")
    assert "holds 2 files (run/betas.csv, sheet.csv)" in refusal(path)
    same(cohort := read_cohort(path, path, part="run/betas.csv", samples_part="sheet.csv"))
    assert cohort.age["S1"] == 30
