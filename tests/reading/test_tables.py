import bz2
import csv
import gzip
import lzma

import numpy as np
import pandas as pd
import pytest

from compendium import read_cohort
from compendium.reading.formats import packed, text

FORMS = {
    "comma": lambda t: t.to_csv(),
    "tab": lambda t: t.to_csv(sep="\t"),
    "semicolon and decimal comma": lambda t: t.to_csv(sep=";", decimal=","),
    "quoted decimal comma": lambda t: t.to_csv(decimal=","),
    "all quoted": lambda t: t.to_csv(quoting=csv.QUOTE_ALL),
    "space after comma": lambda t: t.to_csv().replace(",", ", "),
    "write.table": lambda t: t.to_csv(sep=" ", index_label=False, quoting=csv.QUOTE_NONNUMERIC),
    "write.table with tabs": lambda t: t.to_csv(sep="\t", index_label=False),
    "leading index": lambda t: t.rename_axis("ID").reset_index().to_csv(),
    "ids last": lambda t: t.assign(ID=t.index).to_csv(index=False),
    "title": lambda t: "Run 7, plate 2\n\n" + t.to_csv(),
    "padded title": lambda t: "Run 7" + "," * t.shape[1] + "\n" + t.to_csv(index_label="name"),
    "comment": lambda t: "# made by R\n" + t.to_csv(),
    "Excel's separator line": lambda t: "sep=;\n" + t.to_csv(sep=";"),
    "byte order mark": lambda t: "\ufeff" + t.to_csv(index_label="ID"),
    "Windows line ends": lambda t: t.to_csv(lineterminator="\r\n"),
    "old Mac line ends": lambda t: t.to_csv(lineterminator="\r"),
    "stray carriage return": lambda t: t.to_csv().replace("\n", "\r\r\n", 1),
    "empty rows": lambda t: t.to_csv().replace("\n", "\n\n,,\n"),
    "trailing separator": lambda t: t.to_csv(lineterminator="\n").replace("\n", ",\n"),
    "totals": lambda t: pd.concat([t, t.sum().to_frame("Total").T]).to_csv(),
    "per cent signs": lambda t: t.map("{:.1%}".format).to_csv(),
}


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize("form", FORMS)
def test_text_as_people_save_it_reads_like_the_clean_file(form, turned, clean, write, same):
    same(read_cohort(write(FORMS[form](clean.T if turned else clean))))


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress])
def test_compression_is_known_by_content(pack, clean, write, same):
    same(read_cohort(write(pack(clean.to_csv().encode()), "misnamed.txt")))


@pytest.mark.parametrize("turned", [False, True])
def test_workbooks_parquet_and_frames(turned, clean, tmp_path, same):
    table = clean.T.copy() if turned else clean.copy()
    table.to_excel(tmp_path / "m.xlsx", startrow=2)
    table.to_parquet(tmp_path / "m.parquet")
    for source in (tmp_path / "m.xlsx", tmp_path / "m.parquet", table, table.reset_index()):
        same(read_cohort(source))


def test_a_frame_is_not_changed(clean):
    percent = clean * 100
    assert read_cohort(percent).betas.max(axis=None) < 1
    assert percent.equals(clean * 100)


def test_a_workbook_with_two_tables_needs_a_choice(clean, tmp_path, same, refusal):
    with pd.ExcelWriter(path := tmp_path / "lab.xlsx") as book:
        pd.DataFrame({"age": [1, 2, 3, 4]}, clean.index).to_excel(book, sheet_name="people")
        clean.to_excel(book, sheet_name="betas")
    assert "people, betas. Choose with --worksheet" in refusal(path)
    cohort = read_cohort(path, path, worksheet="betas", samples_worksheet="people")
    same(cohort)
    assert list(cohort.age) == [1, 2, 3, 4]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("id,S1,S2\n", "no rows of data"),
        ("id,S1,S2\ncg1,,\ncg2,NA,null\n", "no methylation values"),
        ("<!DOCTYPE html>\n<p>Not found</p>", "web page"),
        ("cg1,0.1,0.2\ncg2,0.3,0.4\n", "starts with the values of cg1"),
        ("id,S1,S2\ncg1,0.1,0.2\ncg2,0.3\ncg3,0.3,0.2\n", "Line 3 of matrix.csv (cg2) has 2 cells"),
        ("id,S1,S2\ncg1,0.1,0.2\ncg2,0,3,0,4\ncg3,0.3,0.2\n", "has 5 cells, but the header has 3"),
        ('id,S1,S2\ncg1,"0.1,0.2\ncg2,0.3,0.4\n', "Line 2 of matrix.csv has an unmatched quote"),
        ("id,S1,S2\ncg1,0.1,0.2\ncg2,0.3,fail\n", "'fail', which is not a number, in row cg2"),
        ("S1,S2\ncg1,0.1,\ncg2,0.3,\n", "one cell short"),
        ("id,S1\r,S2,S3\ncg1,0.1,0.2,0.3\ncg2,0.3,0.4,0.5\n", "carriage return"),
        (b"\xd0\xcf\x11\xe0 and so on", "Save it as xlsx or CSV"),
        (b"PK\3\4 and so on", "cut off or damaged"),
        (b"PAR1 and so on", "cut off or damaged"),
        # No timestamp: the bytes are the test's id, on which parallel workers must agree.
        (gzip.compress(b"id,S1\n" + b"cg1,0.5\n" * 99, mtime=0)[:-12], "cut off or damaged"),
    ],
)
def test_a_faulty_file_is_named_for_what_it_is(content, cause, write, refusal):
    assert cause in refusal(write(content))


def test_absent_files_and_folders(tmp_path, refusal):
    assert "No such file" in refusal(tmp_path / "absent.csv")
    assert "is a folder" in refusal(tmp_path)


def test_a_cut_off_last_line_is_seen_even_if_it_is_not_wanted(write, refusal):
    rows = "".join(f"cg{n},0.1,0.2\n" for n in range(150_000))
    assert "Line 150,002" in refusal(write(f"id,S1,S2\n{rows}cg999999,0."), sites=["cg1"])


def test_a_column_may_start_with_a_thousand_blanks(write):
    rows = "".join(f"cg{n},0.1,{'' if n < 1500 else 0.2}\n" for n in range(1600))
    assert list(read_cohort(write(f"id,S1,S2\n{rows}")).betas.count(axis=1)) == [1600, 100]


def test_a_large_file_is_unpacked_by_a_thread(clean, write, same, refusal, monkeypatch):
    monkeypatch.setattr(packed, "THREADED_ABOVE", 0)
    same(read_cohort(path := write(clean.T.to_csv(), "m.csv.gz")))
    assert "cut off" in refusal(write(path.read_bytes()[:-12]))


def test_limits_on_size(clean, write, refusal, monkeypatch):
    path = write(clean.to_csv())
    monkeypatch.setattr(text, "MAX_LINE", 20)
    assert "a line of 20 characters" in refusal(path)
    monkeypatch.setattr(packed, "MAX_FILE", 100)
    assert "the limit is 100" in refusal(path)


def test_gaps_however_spelled(write):
    path = write("id,S1,S2,S3\ncg1,0.1,NA,null\ncg2,,n/a,0.3\ncg3,#N/A,0.2, NaN\n")
    assert np.nansum(read_cohort(path).betas) == pytest.approx(0.6)
