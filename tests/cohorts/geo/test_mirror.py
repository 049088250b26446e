import numpy as np
import pandas as pd
import pytest

from compendium import InputError, read_cohort
from compendium.cohorts import geo
from compendium.reading.matrix.blocks import Matrix

AGES = ["age: 10", "age: 20", "age: 30", "age: 40"]


def kept(geo_folder):
    files = [path for path in geo_folder.cache.rglob("*") if path.is_file()]
    return sorted(path.name for path in files if path.suffix != ".lock")


@pytest.mark.parametrize("platform", ["", "-GPL1"])
def test_a_second_reading_asks_nothing_of_the_server(platform, server, geo_folder, clean, capsys):
    geo_folder.series("GSE1234", [AGES], clean, platform)
    first = read_cohort("geo:GSE1234")
    assert capsys.readouterr() == ("", f"Downloading GSE1234{platform}_series_matrix.txt.gz\n")
    server.requests.clear()
    assert read_cohort("geo:GSE1234").betas.equals(first.betas)
    assert not server.requests


def test_a_passing_404_is_outlasted_and_a_lasting_fault_gets_advice(server, geo_folder, clean):
    geo_folder.series("GSE1234", [AGES], clean)
    server.faults = [503] * 6
    with pytest.raises(InputError, match=r"503 .* set COMPENDIUM_GEO to a mirror"):
        read_cohort("geo:GSE1234")
    server.faults = [404, 404]
    assert len(read_cohort("geo:GSE1234")) == 4


def test_an_absent_series_is_named(server, geo_folder, refusal):
    assert "matrix/GSE12_series_matrix.txt.gz. Check the accession" in refusal("geo:GSE12")
    assert len(set(server.requests)) == 2
    assert kept(geo_folder) == []


def test_records_come_without_the_table(server, geo_folder):
    betas = pd.DataFrame(np.random.default_rng(0).random((4, 30_000))).add_prefix("cg")
    geo_folder.series("GSE1234", [AGES], betas)
    server.faults = ["cut"]  # Reading to the end would fail, and ask again.
    assert list(geo.read_samples("geo:GSE1234")["age"]) == [10, 20, 30, 40]
    assert (len(server.requests), kept(geo_folder)) == (1, ["GSE1234_series_matrix.txt.gz.header"])


def test_the_size_still_to_download(server, geo_folder, clean):
    size = geo_folder.series("GSE1234", [AGES], clean).stat().st_size
    sources = ["geo:GSE1234", "geo:GSE1234", "embedded:blood", "geo:GSE9", "geo:GSE207605/GSE40279"]
    unknown = ["GSE9", "GSE207605_GSE40279.csv.gz"]
    assert geo.download_size(sources) == (size, unknown)
    geo.fetch("geo:GSE1234")
    assert geo.download_size(sources) == (0, unknown)


def test_a_selection_is_not_parsed_twice_unless_something_changed(geo_folder, clean, monkeypatch):
    passes, blocks = [], Matrix.blocks
    monkeypatch.setattr(Matrix, "blocks", lambda *given: passes.append(1) or blocks(*given))
    ages = [[f"age: {age}" for age in (10, 20, 30, 40)]]
    geo_folder.series("GSE1234", ages, clean)
    sites = list(clean.columns[:2])
    first, second = (read_cohort("geo:GSE1234", sites=sites) for _ in range(2))
    assert len(passes) == 1
    assert (second.betas.equals(first.betas), second.notes) == (True, first.notes)

    assert list(read_cohort("geo:GSE1234", sites=sites[:1]).betas) == sites[:1]
    assert read_cohort("geo:GSE1234", sites=sites, age_unit="months").age.max() == 40 / 12
    assert len(read_cohort("geo:GSE1234", sites=sites, where={"age": 10})) == 1
    for age in (5, 6):
        sheet = pd.DataFrame({"age": age}, first.samples.index)
        assert set(read_cohort("geo:GSE1234", sheet, sites).age) == {age}
    geo_folder.series("GSE1234", ages, clean / 2)
    np.testing.assert_allclose(read_cohort("geo:GSE1234", sites=sites).betas, first.betas / 2)
