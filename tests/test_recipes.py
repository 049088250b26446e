import hashlib
import re
from dataclasses import replace

import pandas as pd
import pytest

from compendium.book.outputs import download_link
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


def test_a_second_run_downloads_and_derives_nothing(origins, server, tmp_path, monkeypatch):
    monkeypatch.setenv("COMPENDIUM_ORIGINS", server.url)
    assert make_studies(tmp_path / "out", tmp_path / "raw", origins)
    server.requests.clear()
    assert not make_studies(tmp_path / "out", tmp_path / "raw", origins)
    assert server.requests == []


def test_a_lost_table_is_made_again_and_the_others_keep_their_dates(origins, tmp_path):
    out = tmp_path / "out"
    make_studies(out, tmp_path / "raw", origins)
    made = (out / "origins.csv").stat().st_mtime_ns
    (out / "human_targeted_panel.csv").unlink()
    assert make_studies(out, tmp_path / "raw", origins)
    assert len(pd.read_csv(out / "human_targeted_panel.csv")) == 20
    assert (out / "origins.csv").stat().st_mtime_ns == made


def test_a_newly_pinned_file_changes_its_table(origins, geo_folder, tmp_path):
    make_studies(tmp_path / "out", tmp_path / "raw", origins)
    longer = f"{PANEL}70\t80\n".encode()
    newer = replace(origins[1], path="newer.csv", sha256=hashlib.sha256(longer).hexdigest())
    (geo_folder.root / newer.place).write_bytes(longer)
    make_studies(tmp_path / "out", tmp_path / "raw", [origins[0], newer])
    assert pd.read_csv(tmp_path / "out/human_targeted_panel.csv")["age"].iloc[-1] == 80


@pytest.mark.parametrize("served", [False, True], ids=["a folder", "a server"])
@pytest.mark.parametrize(
    ("content", "message"),
    [(PANEL.replace("20", "21"), "checksum"), (PANEL[:-8], "checksum"), (None, "no file at")],
    ids=["changed", "cut", "absent"],
)
def test_a_spoilt_origin_leaves_no_folder(
    origins, server, tmp_path, monkeypatch, served, content, message
):
    monkeypatch.setenv("COMPENDIUM_ORIGINS", server.url if served else str(server.root))
    file = server.root / origins[1].place
    file.unlink()
    if content:
        file.write_text(content)
    with pytest.raises(InputError, match=f"{message}.*COMPENDIUM_ORIGINS"):
        make_studies(tmp_path / "out", tmp_path / "raw", origins)
    assert not (tmp_path / "out").exists()


def test_a_cut_file_in_a_mirror_of_geo_is_refused(origins, geo_folder, tmp_path):
    file = geo_folder.root / geo_path("GSE42861")
    file.write_bytes(file.read_bytes()[:-6])
    with pytest.raises(InputError, match="cut off or damaged"):
        make_studies(tmp_path / "out", tmp_path / "raw", origins)
    assert not (tmp_path / "out").exists()


def test_a_raw_file_that_changed_after_its_download_is_refused(origins, tmp_path):
    make_studies(tmp_path / "out", tmp_path / "raw", origins)
    (tmp_path / "raw" / origins[0].place).write_text(PANEL[:-8])
    with pytest.raises(InputError, match="checksum"):
        make_studies(tmp_path / "out", tmp_path / "raw", origins)


@pytest.mark.parametrize("made_before", [False, True])
@pytest.mark.parametrize("name", ["human_targeted_panel.csv", "receipt.json"])
def test_a_users_file_or_edit_is_not_overwritten(origins, tmp_path, name, made_before):
    out = tmp_path / "out"
    out.mkdir()
    if made_before:
        make_studies(out, tmp_path / "raw", origins)
    (out / name).write_text("mine")
    with pytest.raises(InputError, match=f"holds {name}, which this recipe did not make"):
        make_studies(out, tmp_path / "raw", origins)
    assert (out / name).read_text() == "mine"


def test_a_site_that_lists_unlicensed_samples_is_caught(origins, tmp_path):
    make_studies(tmp_path / "out", tmp_path / "raw", origins)
    table, site = (tmp_path / "out/human_targeted_panel.csv").read_bytes(), tmp_path / "site"
    site.mkdir()
    (site / "ages.csv").write_bytes(table)
    (site / "link.html").write_text(download_link("ages.csv", table.decode()))
    (site / "prose.html").write_text("Take N001 and N002.")
    found = files_listing(unlicensed_ids(tmp_path / "out"), site)
    assert [path.name for path in found] == ["ages.csv", "link.html"]


def test_numbered_people_are_told_from_other_numbers(tmp_path):
    ids = pd.Index(range(7, 7000, 7))
    (tmp_path / "people.csv").write_text("".join(f"{number},61\n" for number in ids))
    (tmp_path / "script.js").write_text(str(list(range(500))))
    assert files_listing([ids], tmp_path) == [tmp_path / "people.csv"]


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
    monkeypatch.setenv("COMPENDIUM_CACHE", str(tmp_path / "cache"))
    make_studies(tmp_path / "out", tmp_path / "raw", read_origins())
    names = pd.read_csv(tmp_path / "out/origins.csv")["table"].unique()
    assert len(names) == 13
    for name in names:
        ours, theirs = (pd.read_csv(folder / name) for folder in (tmp_path / "out", studies))
        assert ours.equals(theirs), name
    assert files_listing(unlicensed_ids(tmp_path / "out"), DATA / "stored") == []
    plan = (DATA / "plans/studies.yaml").read_text("utf-8")
    assert set(re.findall(r"[\w/]+\.csv(?:\.gz)?", plan)) <= set(names)
    assert set(re.findall(r"geo:GSE207605/(\w+)", plan)) <= set(BLOOD_STUDIES)
