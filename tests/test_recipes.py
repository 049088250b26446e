import base64
import hashlib
import re

import pandas as pd
import pytest

from compendium.errors import InputError
from compendium.files import DATA, SOURCES
from recipes.derive import RECIPES, make_studies
from recipes.extracts import by_nearest_centroid
from recipes.nhanes import read_mortality
from recipes.origins import BLOOD_STUDIES, Origin, geo_path, read_origins
from recipes.publishable import files_listing, unlicensed_ids

PANEL = "ELOVL2_6\tAge\n" + "".join(f"{30 + age / 2}\t{age}\n" for age in range(20, 30))


@pytest.fixture
def origins(geo_folder, monkeypatch):
    """Put a made-up panel, and GSE207605, into a mirror, and return the panel's origins."""
    monkeypatch.setenv("COMPENDIUM_ORIGINS", str(geo_folder.root))
    for study in BLOOD_STUDIES:
        geo_folder.put("GSE207605", f"suppl/GSE207605_{study}.csv.gz", ",GSM1\nage,40\n")
    digest = hashlib.sha256(PANEL.encode()).hexdigest()
    found = [
        Origin("human_panel", f"panel_{split}", "a/b", "c0ffee", None, f"{split}.csv", digest)
        for split in ["train", "test"]
    ]
    for origin in found:
        (geo_folder.root / origin.place).parent.mkdir(parents=True, exist_ok=True)
        (geo_folder.root / origin.place).write_bytes(PANEL.encode())
    return found


def test_files_from_a_server_stay_raw_and_tables_are_derived_apart(
    origins, server, tmp_path, monkeypatch
):
    monkeypatch.setenv("COMPENDIUM_ORIGINS", server.url)
    make_studies(tmp_path / "out", tmp_path / "raw", origins)
    panel = pd.read_csv(tmp_path / "out/human_targeted_panel.csv", index_col="sample")
    assert panel.loc["N011"].to_dict() == {"ELOVL2_6": 40, "age": 20, "split": "test"}
    assert (tmp_path / "raw/a/b/c0ffee/train.csv").read_text() == PANEL
    assert (tmp_path / "out/geo" / geo_path("GSE40279")).is_file()

    made, asked = (tmp_path / "out/origins.csv").stat().st_mtime_ns, len(server.requests)
    make_studies(tmp_path / "out", tmp_path / "raw", origins)
    assert ((tmp_path / "out/origins.csv").stat().st_mtime_ns, len(server.requests)) == (
        made,
        asked,
    )


@pytest.mark.parametrize(("changed", "message"), [(True, "checksum"), (False, "no file at")])
def test_a_changed_or_absent_origin_leaves_no_folder(
    origins, geo_folder, tmp_path, changed, message
):
    file = geo_folder.root / origins[1].place
    file.unlink()
    if changed:
        file.write_text(PANEL.replace("20", "21"))
    with pytest.raises(InputError, match=f"{message}.*COMPENDIUM_ORIGINS"):
        make_studies(tmp_path / "out", tmp_path / "raw", origins)
    assert not (tmp_path / "out").exists()


def test_a_users_file_is_not_overwritten(origins, tmp_path):
    (tmp_path / "human_targeted_panel.csv").write_text("mine")
    with pytest.raises(InputError, match="which this recipe did not make"):
        make_studies(tmp_path, tmp_path / "raw", origins)
    assert (tmp_path / "human_targeted_panel.csv").read_text() == "mine"


def test_a_site_that_lists_unlicensed_samples_is_caught(origins, tmp_path):
    make_studies(tmp_path / "out", tmp_path / "raw", origins)
    table, site = (tmp_path / "out/human_targeted_panel.csv").read_bytes(), tmp_path / "site"
    site.mkdir()
    (site / "ages.csv").write_bytes(table)
    (site / "link.html").write_text(
        f'href="data:text/csv;base64,{base64.b64encode(table).decode()}"'
    )
    (site / "prose.html").write_text("Take N001 and N002.")
    found = files_listing(unlicensed_ids(tmp_path / "out"), site)
    assert [path.name for path in found] == ["ages.csv", "link.html"]


def test_every_origin_is_pinned_used_and_in_the_manual():
    origins, page = read_origins(), (SOURCES / "docs/studies.md").read_text("utf-8")
    assert {origin.recipe for origin in origins} == set(RECIPES)
    assert len({origin.name for origin in origins}) == len(origins)
    for origin in origins:
        assert re.fullmatch("[0-9a-f]{40} [0-9a-f]{64}", f"{origin.commit} {origin.sha256}")
        link = f"https://github.com/{origin.repository}/tree/{origin.commit}"
        assert f"({link}) | {origin.licence or 'none found'} |" in page


def test_an_unnamed_sample_takes_the_nearest_type():
    values = pd.DataFrame({"cg1": [0, 1, 9, 10, 7], "cg2": 0})
    labels = by_nearest_centroid(values, pd.Series(["b", "b", "nk", "nk", None]))
    assert labels.tolist() == ["b", "b", "nk", "nk", "nk"]


def test_a_mortality_file_is_read_by_position(tmp_path):
    rows = ["00001         2.   ..", "00002         1100600"]
    (tmp_path / "deaths.dat").write_text(f"{rows[0]:42}.  .\n{rows[1]:42}17816\n")
    table = read_mortality(tmp_path / "deaths.dat")
    assert table.loc[2].tolist() == [1, 1, 6, 178, 16]
    assert table.loc[1].count() == 1


def test_the_real_origins_give_the_tables_of_the_studies_folder(studies, tmp_path, monkeypatch):
    if not (studies / "origins").is_dir():
        pytest.skip("the studies folder has no mirror of the origins")
    monkeypatch.setenv("COMPENDIUM_ORIGINS", str(studies / "origins"))
    monkeypatch.setenv("COMPENDIUM_GEO", str(studies / "geo"))
    make_studies(tmp_path / "out", tmp_path / "raw", read_origins())
    names = pd.read_csv(tmp_path / "out/origins.csv")["table"].unique()
    assert len(names) == 13
    for name in names:
        ours, theirs = (pd.read_csv(folder / name) for folder in (tmp_path / "out", studies))
        assert ours.equals(theirs), name
    assert files_listing(unlicensed_ids(tmp_path / "out"), DATA / "stored") == []
