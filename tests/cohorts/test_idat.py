import gzip
import shutil
import tarfile
import tracemalloc
import zipfile
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from fixtures.idat import idat_bytes, manifest_text, padded, write_pair

from compendium import InputError, read_cohort
from compendium.arrays.genotypes import same_person
from compendium.arrays.signals import signal_problems
from compendium.cohorts.idat import IdatSource, is_idat_source
from compendium.cohorts.manifests import GEO_MANIFESTS
from compendium.cohorts.stand_ins.scans import made_up_betas, made_up_manifest, made_up_scans
from compendium.reading.idat.scans import Scans
from compendium.reading.notes import Kind

BARCODES = [f"200123456789_R0{row}C01" for row in (1, 2, 3)]
SHEET = """[Header],,,
Investigator Name,Someone,,
,,,
[Data],,,
Sample_Name,Sentrix_ID,Sentrix_Position,Age
Cleo,200123456789,R03C01,70
Ann,200123456789,R01C01,30
Ben,200123456789,R02C01,50
Dan,200123456789,R04C01,9
"""


def read(source, sheet=None, wanted=None, statistics=False, **options):
    return IdatSource(source, sheet, **options).read(wanted, statistics)


@pytest.fixture(scope="module")
def arrays():
    """Three small arrays: a woman, a man, and the woman again."""
    manifest = made_up_manifest(2000)
    truth = [made_up_betas(manifest, person) for person in (0, 1, 0)]
    scans = [
        padded(made_up_scans(manifest, betas, female=row != 1, seed=row), "27K")
        for row, betas in enumerate(truth)
    ]
    return SimpleNamespace(manifest=manifest, truth=pd.DataFrame(truth, BARCODES), scans=scans)


@pytest.fixture
def lab(arrays, geo_folder, write, tmp_path):
    """Their folder, and a mirror of GEO with their manifest."""
    write(manifest_text(arrays.manifest, "27K"), f"geo/{GEO_MANIFESTS['27K']}")
    for barcode, scans in zip(BARCODES, arrays.scans, strict=True):
        write_pair(tmp_path / "lab" / barcode, scans)
    return tmp_path / "lab"


def test_a_folder_gives_the_planted_betas_sexes_and_people(lab, arrays):
    cohort = read(lab)
    assert (cohort.name, list(cohort.samples.index)) == ("lab", BARCODES)
    assert list(cohort.betas) == [name for name in arrays.truth if not name.startswith("rs")]
    assert (cohort.betas - arrays.truth).abs().mean(axis=None) < 0.03
    assert list(cohort.samples["signal_sex"]) == ["female", "male", "female"]
    assert list(same_person(cohort.samples["fingerprint"])) == [*BARCODES[:2], BARCODES[0]]
    np.testing.assert_allclose(cohort.samples["failed_probes"], cohort.betas.isna().mean(axis=1))
    unmasked = read(lab, detection_p=1)
    assert unmasked.betas.notna().all(axis=None)
    assert unmasked.samples.equals(cohort.samples)


def test_a_sample_is_the_same_alone_and_with_few_cpgs(lab):
    whole = read(lab)
    wanted = {"site7", "site3", "rs10796216", "absent"}
    alone = read(lab / f"{BARCODES[1]}_Red.idat", wanted=wanted, statistics=True)
    assert list(alone.betas) == ["site3", "site7", "rs10796216"]
    assert alone.betas.iloc[:, :2].equals(whole.betas.loc[[BARCODES[1]], ["site3", "site7"]])
    row = whole.betas.loc[BARCODES[1]]
    statistics = alone.samples[["array_mean", "array_sd", "array_sites"]].iloc[0]
    np.testing.assert_allclose(statistics, [row.mean(), row.std(), row.count()])
    assert pd.concat(IdatSource(lab).rows()).equals(whole.betas)


@pytest.mark.parametrize("packing", ["nested", "tar", "zip"])
def test_geos_names_gzip_and_archives_give_the_same(packing, lab, arrays, tmp_path):
    clean, source = read(lab), tmp_path / "GSE1_RAW"
    for row, (barcode, scans) in enumerate(zip(BARCODES, arrays.scans, strict=True)):
        write_pair(source / f"slide {row}" / f"GSM{row + 1}_{barcode}", scans, ".idat.gz")
    (source / f"._GSM1_{BARCODES[0]}_Grn.idat").write_text("left by macOS")
    # GEO's archives hold the manifest, so none is fetched.
    shutil.move(tmp_path / "geo" / GEO_MANIFESTS["27K"], source)
    if packing != "nested":
        source = Path(shutil.make_archive(source, packing, source))
    assert is_idat_source(source)
    cohort = read(source)
    assert cohort.name == "GSE1"
    assert cohort.betas.equals(clean.betas.set_axis(["GSM1", "GSM2", "GSM3"]))
    by_barcode = pd.DataFrame({"id": BARCODES})
    assert list(read(source, by_barcode).samples.index) == BARCODES


def test_a_series_archive_gets_the_ages_of_its_header(lab, arrays, geo_folder, tmp_path):
    for row, (barcode, scans) in enumerate(zip(BARCODES, arrays.scans, strict=True), 1):
        write_pair(tmp_path / "raw" / f"GSM{row}_{barcode}", scans, ".idat.gz")
    header = geo_folder.series("GSE1234", [["age: 30", "age: 50", "age: 70"]])
    shutil.make_archive(header.parents[1] / "suppl/GSE1234_RAW", "tar", tmp_path / "raw")
    cohort = read_cohort("geo:GSE1234/GSE1234_RAW.tar")
    assert cohort.age.to_dict() == {"GSM1": 30, "GSM2": 50, "GSM3": 70}
    np.testing.assert_array_equal(cohort.betas, read(lab).betas)


def test_files_named_one_by_one_are_one_study(lab):
    whole = read_cohort(lab)
    listed = read_cohort(sorted(lab.glob("*.idat")))
    assert listed.betas.equals(whole.betas) and listed.samples.equals(whole.samples)
    assert list(read_cohort(list(lab.glob("*R0[13]*Red.idat"))).samples.index) == BARCODES[::2]


@pytest.mark.parametrize(
    "ids",
    [
        {"file": [f"{barcode}_Grn.idat" for barcode in BARCODES]},
        {"Basename": [f"C:\\scans\\{barcode}" for barcode in BARCODES]},
        {"Slide": ["200123456789.0"] * 3, "Array": ["R01C01", "R02C01", "R03C01"]},
    ],
)
def test_a_users_sheet_may_know_the_arrays_in_several_ways(ids, lab):
    sheet = pd.DataFrame(ids).assign(age=[30, 50, 70])[::-1]
    assert list(read_cohort(lab, sheet).age) == [30, 50, 70]


def test_an_unpacked_copy_and_a_circle_of_links_do_no_harm(lab):
    file = lab / f"{BARCODES[0]}_Grn.idat"
    Path(f"{file}.gz").write_bytes(gzip.compress(file.read_bytes(), 1))
    (lab / "again").symlink_to(lab)
    assert len(read(lab)) == 3


def test_other_paths_are_no_idat_source(tmp_path, write):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.write(write("cg1,0.5"))
    others = [tmp_path, tmp_path / "a.zip", tmp_path / "absent.idat", "geo:GSE1", "x" * 999, "", 1]
    assert not any(map(is_idat_source, others))


def test_illuminas_sheet_names_and_describes_the_samples(lab):
    (lab / "SampleSheet.csv").write_text(SHEET)
    (lab / "results.csv").write_text("Sentrix_ID,Sentrix_Position,x\n2E+11,R01C01,1\n")
    source = IdatSource(lab)
    assert source.facts["Age"].to_dict() == {"Ann": "30", "Ben": "50", "Cleo": "70"}
    assert "R04C01" in source.read(()).notes_of(Kind.JOIN)[0]
    (lab / "SampleSheet.csv").write_text(SHEET.replace("Cleo", "Ann"))
    assert list(IdatSource(lab).facts.index) == BARCODES


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("200123456789", "2.00123E+11", "rounded the sample sheet's Sentrix_ID"),
        ("R04C01", "R01C01", "R01C01 more than once, with different Sample_Name, Age"),
    ],
)
def test_a_spoilt_sheet_is_refused(old, new, message, lab):
    (lab / "SampleSheet.csv").write_text(SHEET.replace(old, new))
    with pytest.raises(InputError, match=message):
        read(lab)


def test_arrays_of_several_kinds_make_one_cohort(lab, write, tmp_path):
    truths, given = {}, []
    for seed, platform in enumerate(["450K", "EPIC", "EPICv2"], 1):
        manifest = made_up_manifest(2000 + seed, seed)
        if platform == "EPICv2":
            manifest = replace(manifest, probes=manifest.probes.rename({"site1": "site0"}))
        truths[platform] = made_up_betas(manifest, seed)
        truths[platform].iloc[:2] = 0.2, 0.8
        scans = made_up_scans(manifest, truths[platform], female=False, seed=seed)
        write_pair(lab / platform, padded(scans, platform))
        text = manifest_text(manifest, platform)
        if platform == "450K":
            write(text, f"geo/{GEO_MANIFESTS[platform]}")
        else:
            given.append(str(write(text, f"{platform}.csv")))
    with pytest.raises(InputError, match=r"EPICv2_Grn\.idat .* GEO has no manifest .* --manifest"):
        read(lab, manifest=given[0])
    with zipfile.ZipFile(tmp_path / "product files.zip", "w") as archive:
        archive.writestr("notes.csv", "a,b")
        archive.write(given.pop(), "v2/EPIC-8v2-0_A1.csv")
    manifests = f"{tmp_path / 'product files.zip'},{given[0]}"

    cohort = read(lab, manifest=manifests)
    assert list(cohort.samples["platform"]) == ["27K"] * 3 + list(truths)
    assert list(cohort.betas["site2001"].notna()) == [False] * 4 + [True] * 2
    for platform, truth in truths.items():
        assert (cohort.betas.loc[platform] - truth[2:]).abs().mean() < 0.03
    assert cohort.betas.loc["EPICv2", "site0"] == pytest.approx(0.5, abs=0.1)
    first = read(lab / "EPICv2_Grn.idat", manifest=manifests, replicates="first")
    assert first.betas.loc["EPICv2", "site0"] == pytest.approx(0.2, abs=0.1)


GREEN, RED = (f"{BARCODES[1]}_{colour}.idat" for colour in ("Grn", "Red"))


def rewritten(name, change):
    return lambda lab: (lab / name).write_bytes(change((lab / name).read_bytes()))


def cut_gzip(lab):
    (lab / f"{RED}.gz").write_bytes(gzip.compress((lab / RED).read_bytes(), 1)[:-20])
    (lab / RED).unlink()


def swap_colours(lab):
    for old, new in (GREEN, "x"), (RED, GREEN), ("x", RED):
        (lab / old).rename(lab / new)


def of_size(count):
    means = np.arange(count).astype(np.uint16)
    return lambda lab: write_pair(lab / BARCODES[1], Scans(np.arange(count), means, means[::-1]))


FAULTS = {
    "no red": (lambda lab: (lab / RED).unlink(), f"no _Red.idat for {GREEN}"),
    "no green": (lambda lab: (lab / GREEN).unlink(), f"no _Grn.idat for {RED}"),
    "empty": (rewritten(GREEN, lambda data: b""), f"{GREEN} is cut off"),
    "half": (rewritten(RED, lambda data: data[:300_000]), f"{RED} is cut off"),
    "nearly whole": (rewritten(RED, lambda data: data[:-1]), f"{RED} is cut off"),
    "cut gzip": (cut_gzip, f"{RED}.gz is cut off"),
    "web page": (rewritten(GREEN, lambda data: b"<html>"), f"{GREEN} is not an IDAT file"),
    "version 1": (rewritten(RED, lambda data: b"IDAT\1" + data[5:]), f"{RED} .* another format"),
    "two samples": (
        lambda lab: shutil.copy(lab / f"{BARCODES[0]}_Red.idat", lab / RED),
        f"{GREEN} and {RED} are halves of different samples",
    ),
    "two arrays": (
        rewritten(RED, lambda data: idat_bytes(np.arange(9), np.arange(9))),
        f"{RED} are halves of different arrays",
    ),
    "one colour twice": (lambda lab: shutil.copy(lab / GREEN, lab / RED), f"{RED} are copies"),
    "swapped": (swap_colours, f"{RED} have each other's colours"),
    "mammal": (of_size(41_006), f"{GREEN} .* the mammalian array"),
    "unknown": (of_size(12_345), f"{GREEN} has 12,345 addresses"),
    "same size": (of_size(55_300), f"{GREEN} has other addresses"),
    "no colour": (lambda lab: (lab / RED).rename(lab / "a.idat"), "a.idat must end in _Grn"),
    "twice": (lambda lab: shutil.copytree(lab, lab / "copy"), "copy/.* have the same name"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_faulty_file_is_named(fault, lab):
    spoil, message = FAULTS[fault]
    spoil(lab)
    with pytest.raises(InputError, match=message):
        read(lab)


def test_a_cut_archive_is_named(lab, tmp_path):
    with tarfile.open(path := tmp_path / "GSE1_RAW.tar", "w") as archive:
        archive.add(lab, "")
    path.write_bytes(path.read_bytes()[:2_000_000])
    with pytest.raises(InputError, match=r"GSE1_RAW\.tar is cut off"):
        is_idat_source(path)


def test_a_wrong_cut_or_absent_manifest_is_named(lab, arrays, write, tmp_path):
    for text, message in [
        (
            manifest_text(made_up_manifest(2000, seed=9)),
            r"_Grn\.idat .* m\.csv is not its manifest",
        ),
        (manifest_text(arrays.manifest)[:50_000], r"m\.csv lists no .* may be cut off"),
        (b"sample,age\n", r"m\.csv is not Illumina's CSV manifest"),
    ]:
        with pytest.raises(InputError, match=message):
            read(lab, manifest=str(write(text, "m.csv")))
    shutil.rmtree(tmp_path / "geo")
    with pytest.raises(InputError, match=r"kind 27K, whose manifest .* --manifest"):
        read(lab)


def test_a_blank_array_has_no_values_and_spoils_no_other(lab, arrays):
    before, dark = read(lab), np.zeros_like(arrays.scans[0].green)
    write_pair(lab / "blank", Scans(arrays.scans[0].addresses, dark, dark))
    cohort = read(lab, statistics=True)
    assert cohort.betas[:3].equals(before.betas)
    assert cohort.betas.loc["blank"].isna().all()
    assert cohort.samples.loc["blank", "failed_probes"] == 1
    assert "blank" in cohort.notes_of(Kind.UNKNOWN)[0]


def test_an_array_with_many_failed_probes_is_pointed_out(lab, arrays):
    assert not read(lab).notes_of(Kind.DOUBT)
    addresses, green, red = arrays.scans[0]
    dead = np.isin(addresses, arrays.manifest.probes[["a", "b"]][::5])
    write_pair(lab / "poor", Scans(addresses, *(np.where(dead, 500, c) for c in (green, red))))
    cohort = read(lab)
    assert cohort.samples.loc["poor", "failed_probes"] == pytest.approx(0.21, abs=0.02)
    assert list(signal_problems(read_cohort(lab).samples) != "") == [False] * 3 + [True]
    assert "poor (2" in cohort.notes_of(Kind.DOUBT)[0]


def test_a_dim_epic_array_fails_the_intensity_rule(arrays, write, tmp_path):
    scans = padded(made_up_scans(arrays.manifest, arrays.truth.iloc[0], female=True), "EPIC")
    write_pair(tmp_path / "scans/bright", scans)
    write_pair(tmp_path / "scans/dim", Scans(scans.addresses, scans.green // 8, scans.red // 8))
    manifest = write(manifest_text(arrays.manifest), "manifest.csv")
    samples = read_cohort(tmp_path / "scans", manifest=manifest).samples
    assert list(signal_problems(samples)) == ["", "the array is dim"]


def peak_bytes(lab, repeats):
    source = IdatSource(lab)
    source.pairs, source.layouts = source.pairs * repeats, source.layouts * repeats
    source.facts = pd.DataFrame(index=range(len(source.pairs)))
    tracemalloc.start()
    source.read({"site1"}, statistics=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def test_memory_does_not_grow_with_the_number_of_arrays(lab, monkeypatch):
    monkeypatch.setattr("compendium.cohorts.idat.cpu_count", lambda: 1)
    one_arrays_betas = 8 * 2400
    assert peak_bytes(lab, 11) - peak_bytes(lab, 1) < 30 * one_arrays_betas / 2
