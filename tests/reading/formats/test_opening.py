import gzip

import pytest

from compendium import read_cohort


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
