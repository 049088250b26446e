import pytest

from compendium import read_cohort

HEADER = """!Series_title\t"made up"
!Series_supplementary_file\t"suppl/GSE1_betas.csv.gz"
!Sample_title\t"S1"\t"S2"
!Sample_geo_accession\t"GSM1"\t"GSM2"
!Sample_characteristics_ch1\t"height: 70""\t"age: 70"
!Sample_characteristics_ch1\t"age: 61"\t"height: 64""
!Sample_data_row_count\t"{rows}"\t"{rows}"
!series_matrix_table_begin
"ID_REF"\t"GSM1"\t"GSM2"
"""
END = "!series_matrix_table_end\n"


def test_a_cell_that_ends_in_a_quote_shifts_no_age(write):
    samples = read_cohort(write(HEADER.format(rows=1) + '"cg1"\t0.1\t0.2\n' + END)).samples
    assert (list(samples["age"]), list(samples["height"])) == ([61, 70], ['70"', '64"'])


@pytest.mark.parametrize("ids", [["GSM2", "GSM1"], ["S2", "S1"]])
def test_a_series_matrix_without_values_is_a_sheet(ids, clean, write, refusal):
    path = write(HEADER.format(rows=0) + END, "GSE1_series_matrix.txt.gz")
    assert "GSE1_betas.csv.gz. Give one of those, and this file with --samples" in refusal(path)
    assert list(read_cohort(clean[:2].set_axis(ids), path).age) == [70, 61]


def test_a_series_matrix_that_stops_between_rows_is_cut_off(write, refusal):
    assert "is cut off" in refusal(write(HEADER.format(rows=2) + '"cg1"\t0.1\t0.2\n'))
