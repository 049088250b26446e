import csv

import numpy as np
import pandas as pd
import pytest

from compendium import read_cohort
from compendium.reading.formats import packed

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


def test_gaps_however_spelled(write):
    path = write("id,S1,S2,S3\ncg1,0.1,NA,null\ncg2,,n/a,0.3\ncg3,#N/A,0.2, NaN\n")
    assert np.nansum(read_cohort(path).betas) == pytest.approx(0.6)


def test_a_quote_that_r_escaped(clean, write):
    path = write('"id" "height" "age"\n"S1" "70\\"" 61\n"S2" "5 ft" 70\n')
    samples = read_cohort(clean, path).samples[:2]
    assert (list(samples["height"]), list(samples["age"])) == (['70"', "5 ft"], [61, 70])


def test_tcgas_header_of_two_lines(write):
    fields = "\tBeta_value\tGene_Symbol\tChromosome\tGenomic_Coordinate"
    header = (
        "Hybridization REF" + "\tT-1" * 4 + "\tT-2" * 4 + "\nComposite Element REF" + fields * 2
    )
    cohort = read_cohort(write(f"{header}\ncg1\t0.1\tFHL2\t2\t1060\t0.2\tFHL2\t2\t1060\n"))
    assert cohort.betas["cg1"].to_dict() == {"T-1": 0.1, "T-2": 0.2}
