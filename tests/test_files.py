import pytest

from compendium.files import replacing


def test_an_interrupted_write_keeps_the_old_file_and_leaves_no_scrap(tmp_path):
    target = tmp_path / "ages.csv"
    target.write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(target) as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("ages.csv", "old")]


@pytest.mark.parametrize("name", ["file/ages.csv", "folder"])
def test_an_unwritable_output_is_named_as_the_user_gave_it(tmp_path, name):
    (tmp_path / "file").touch()
    (tmp_path / "folder").mkdir()
    with pytest.raises(OSError, match=f"Cannot write .*{name}: ") as caught:  # noqa: SIM117
        with replacing(tmp_path / name) as scratch:
            scratch.write_text("ages")
    assert ".part" not in str(caught.value)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["file", "folder"]
