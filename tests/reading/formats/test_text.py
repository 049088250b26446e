import pytest

from compendium import read_cohort

WESTERN = ["Müller", "São Paulo", "°C", "±", "€", "½", "ÅÄÖ", "“x”"]


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1252", WESTERN),
        *((name, [*WESTERN, "β", "≥5", "病例"]) for name in ("utf-8", "utf-8-sig", "utf-16")),
    ],
)
def test_a_short_sheet_keeps_its_letters(encoding, words, clean, write):
    for word in words:
        path = write(f"id,place\r\nS1,{word}\r\nS2,b\r\n".encode(encoding))
        assert read_cohort(clean, path).samples["place"]["S1"] == word


def test_excels_unicode_text(clean, write, same):
    same(read_cohort(write(clean.to_csv(sep="\t", lineterminator="\r\n").encode("utf-16"))))


def test_a_letter_far_down_a_sheet_decides_too(clean, write):
    rows = "".join(f"T{number},{'x' * 500}\n" for number in range(2500))
    path = write(f"id,place\n{rows}S1,Köln\n".encode("cp1252"))
    assert read_cohort(clean, path).samples["place"]["S1"] == "Köln"


def test_another_encoding_is_named_by_the_option(clean, write, refusal):
    path = write("id,group\nS1,病例\n".encode("gbk"))
    assert any("--samples-encoding" in note for note in read_cohort(clean, path).notes)
    assert read_cohort(clean, path, samples_encoding="gbk").samples["group"]["S1"] == "病例"
    assert "Unknown encoding 'gkb'" in refusal(clean, path, samples_encoding="gkb")


def test_the_advice_for_utf16_without_a_mark_works(clean, write, refusal, same):
    path = write(clean.to_csv().encode("utf-16-le"))
    assert "such as utf-16-le, with --encoding" in refusal(path)
    same(read_cohort(path, encoding="utf-16-le"))


def test_a_nul_that_a_database_left(clean, write):
    assert read_cohort(clean, write("id,age\nS1\0,30\nS2,40\n")).age["S1"] == 30
