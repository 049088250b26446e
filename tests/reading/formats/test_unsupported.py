import tarfile

import pytest

from compendium import read_cohort

CALLS = {
    "Bismark's coverage": ("", "chr1\t{0}\t{0}\t25\t1\t3"),
    "on scaffolds": ("", "scaffold_1\t{0}\t{0}\t25\t1\t3"),
    "Bismark's report": ("", "1\t{0}\t+\t3\t4\tCG\tCGA"),
    "Bismark's reads": ("Bismark methylation extractor version v0.22\n", "r\t+\tchr1\t{0}\tZ"),
    "bedMethyl": (
        "",
        "chr1\t{0}\t{0}\tm\t20\t.\t{0}\t{0}\t255,0,0\t20\t5.00\t1\t19\t0\t0\t0\t0\t0",
    ),
    "bedGraph": ("track type=bedGraph\n", "chr1\t{0}\t{0}\t25"),
    "methylKit": (
        "chrBase\tchr\tbase\tstrand\tcoverage\tfreqC\tfreqT\n",
        "chr1.{0}\tchr1\t{0}\tF\t20\t10\t90",
    ),
    "DSS": ("chr\tpos\tN\tX\n", "chr1\t{0}\t9\t4"),
    "nanopolish": ("chromosome\tstart\tcalled_sites\tgroup_sequence\n", "chr1\t{0}\t9\tA{0}"),
    "FASTQ": ("", "@read{0}\n" + "ACGT" * 9 + "\n+\n" + "I" * 36),
}


@pytest.mark.parametrize("kind", CALLS)
def test_sequencing_files_are_refused_with_advice(kind, write, refusal):
    header, row = CALLS[kind]
    text = header + "".join(row.format(position) + "\n" for position in range(1000, 1100, 9))
    assert "as in ID_REF,S1_meth,S1_unmeth" in refusal(write(text, "sample.gz"))


@pytest.mark.parametrize("site", ["cg16867657", "chr6:11044877"])
@pytest.mark.parametrize(("columns", "cells"), [("S1_meth,S1_unmeth", "3,9"), ("S1", "0.25")])
def test_that_advice_works(site, columns, cells, write):
    cohort = read_cohort(write(f"ID_REF,{columns}\n{site},{cells}\n"))
    assert cohort.betas.to_dict() == {site: {"S1": 0.25}}


def test_other_formats_are_named_for_what_they_are(clean, write, refusal, tmp_path):
    clean.to_feather(tmp_path / "feather")
    clean.to_pickle(tmp_path / "pickle")
    with tarfile.open(tmp_path / "run.tar.gz", "w:gz") as archive:
        archive.add(write(clean.to_csv()), "betas.csv")
    assert "a feather file. Save it as CSV or parquet" in refusal(tmp_path / "feather")
    assert "a Python pickle" in refusal(tmp_path / "pickle")
    assert "Unpack it" in refusal(tmp_path / "run.tar.gz")
    assert "a SOFT file" in refusal(write("^SAMPLE = GSM1\n!sample_table_begin\nID_REF\tVALUE\n"))
