import pytest

from compendium import InputError, read_cohort
from compendium.reading.formats import text_chunks

ROWS = "".join(f"cg{number},0.25,0.5\n" for number in range(10, 30))


def outcome(path):
    try:
        cohort = read_cohort(path)
    except InputError as error:
        return str(error)
    return cohort.betas.to_csv(), cohort.samples.to_csv(), cohort.notes


@pytest.mark.parametrize("decimal_comma", [False, True])
@pytest.mark.parametrize(
    "line",
    [
        "cg1,0.1,0.2",
        '"cg1","0.1",1e-2',
        " cg1 , 0.1,0.2 ",
        "cg1,NA,",
        "cg1,null,NULL",
        "cg1,NaN,n/a",
        "cg1,0.1",
        "cg1,0.1,0.2,0.3",
        "cg1,0.1,fail",
        "cg1,inf,0.2",
        "cg1,10%,0.2",
        "cg10_TC21,0.1,0.2",
        "age,30,40.5",
        "sex,F,M",
        "batch,7,10",
        "slide,200000000001,200000000002",
        "# a remark",
        "",
        ",,",
        ",0.1,0.2",
    ],
)
def test_polars_changes_nothing_but_the_time(line, decimal_comma, write, monkeypatch):
    text = f"id,S1,S2\n{ROWS}{line}\ncg99,0.3,0.4\n"
    path = write(text.replace(",", ";").replace(".", ",") if decimal_comma else text)
    without = outcome(path)
    monkeypatch.setattr(text_chunks, "POLARS_CHARACTERS", 0)
    monkeypatch.setattr(text_chunks, "POLARS_ROWS", 0)
    assert outcome(path) == without
