import pytest

from compendium import InputError


@pytest.mark.parametrize(
    "text",
    [
        # GEOquery's cells, of which the second sample's are in another order.
        "geo_accession,characteristics_ch1,characteristics_ch1.1\n"
        "S1,gender: female,age (years): 61\nS2,age (years): 70,gender: male\n",
        "geo_accession,age:ch1,gender:ch1\nS1,61,female\nS2,70,male\n",
        # GEOparse's columns, with age on two lines of the series.
        "geo_accession,characteristics_ch1.0.age,characteristics_ch1.1.age,"
        "characteristics_ch1.2.gender\nS1,61,,F\nS2,,70,M\n",
    ],
)
def test_the_tables_that_geos_clients_write(text, sheet):
    samples = sheet(text)[:2]
    assert (list(samples["age"]), list(samples["sex"])) == ([61, 70], ["female", "male"])


def test_two_sheets_under_each_other_must_line_up(sheet):
    first = "id,age,bmi\nS1,58,22\n"
    assert list(sheet(first + "id,age,bmi\nS2,47,24\n")["age"][:2]) == [58, 47]
    with pytest.raises(InputError, match="second header, with its columns in another order"):
        sheet(first + "id,bmi,age\nS2,24,47\n")
