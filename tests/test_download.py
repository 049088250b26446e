import gzip
import hashlib
import time
from types import SimpleNamespace

import numpy as np
import pytest

from compendium import InputError
from compendium.download import download, part, web


@pytest.fixture
def file(server, tmp_path):
    source = server.root / "a.gz"
    source.parent.mkdir()
    source.write_bytes(gzip.compress(np.random.default_rng(0).bytes(1000)))
    target = tmp_path / "out" / "a.gz"
    return SimpleNamespace(
        source=source,
        target=target,
        get=lambda **given: download(f"{server.url}/a.gz", target, **given).read_bytes(),
        data=source.read_bytes(),
    )


def test_a_cut_download_goes_on_where_it_stopped(server, file):
    server.faults = ["cut"]
    assert file.get() == file.data
    assert [asked for _, asked in server.requests] == [None, f"bytes={len(file.data) - 40}-"]
    assert [path.name for path in file.target.parent.glob("*.part")] == []


def test_any_number_of_cuts_is_outlasted_while_bytes_come(server, file):
    server.faults = ["cut soon"] * 8
    assert file.get() == file.data


@pytest.mark.parametrize("change", ["none", "new version", "no ranges"])
def test_a_later_run_resumes_only_the_same_file(change, server, file, capsys):
    server.faults = ["cut"] * 4
    with pytest.raises(InputError, match="cut off"):
        file.get()
    assert not file.target.exists()
    if change == "new version":
        file.source.write_bytes(gzip.compress(np.random.default_rng(1).bytes(1000)))
    server.ranges = change != "no ranges"
    capsys.readouterr()
    assert file.get() == file.source.read_bytes()
    assert (
        capsys.readouterr().err == ("Resuming" if change == "none" else "Downloading") + " a.gz\n"
    )


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("cut, with no length given", "cut off or damaged"),
        ("stall", "silent for 0.1 seconds"),
        ("html", "an HTML page"),
        (503, "503"),
        (404, "There is no file at"),
    ],
)
def test_a_lasting_fault_is_named_and_a_passing_one_outlasted(fault, cause, server, file):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(web, "SILENCE_SECONDS", 0.1 if fault == "stall" else 30)
        server.faults = [fault] * 6
        with pytest.raises(InputError, match=cause):
            file.get()
    assert not file.target.exists()
    server.faults = [] if fault == "stall" else [fault] * 2
    assert file.get() == file.data


def test_the_server_gets_the_pause_that_it_asks_for(server, file, monkeypatch, capsys):
    pauses = []
    monkeypatch.setattr(time, "sleep", pauses.append)
    server.faults, server.wait = [429], 7200
    with pytest.raises(InputError, match="a wait of 120 minutes"):
        file.get()
    server.faults, server.wait = [429], 10
    assert file.get() == file.data
    assert pauses == [10]
    assert "Waiting 10 s" in capsys.readouterr().err


def test_a_checksum_is_held_against_servers_folders_and_earlier_files(file):
    right, wrong = hashlib.sha256(file.data).hexdigest(), "0" * 64
    with pytest.raises(InputError, match="expected checksum"):
        file.get(sha256=wrong)
    with pytest.raises(InputError, match="expected checksum"):
        download(str(file.source), file.target, wrong)
    assert not file.target.exists()
    assert download(str(file.source), file.target, right).read_bytes() == file.data
    with pytest.raises(InputError, match="Delete it"):
        file.get(sha256=wrong)


def test_a_message_shows_no_password(server, tmp_path):
    with pytest.raises(InputError) as refusal:
        download(server.url.replace("//", "//me:secret@") + "/absent", tmp_path / "absent")
    assert "secret" not in str(refusal.value)


def test_a_download_past_the_limit_is_refused(file, monkeypatch):
    monkeypatch.setattr(part, "MAX_BYTES", 10)
    with pytest.raises(InputError, match="over the limit of 10 bytes"):
        file.get()
    assert list(file.target.parent.glob("*.part")) == []
