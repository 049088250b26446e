import pytest

from compendium import InputError
from compendium import output_folder as module
from compendium.output_folder import OutputFolder


def test_an_edited_file_is_neither_replaced_nor_removed(tmp_path):
    folder = OutputFolder(tmp_path)
    folder.write({"html/a": b"1", "html/b": b"1", "html/c": b"1"})
    (tmp_path / "html/b").write_text("my notes")
    with pytest.raises(InputError, match="changes to html/b, which would be lost"):
        folder.write({"html/a": b"2", "html/b": b"2"})
    assert (tmp_path / "html/a").read_text() == "1"

    folder.write({"html/a": b"2"}, replaces="html/")
    left = {path.name: path.read_text() for path in tmp_path.glob("html/*")}
    assert left == {"a": "2", "b": "my notes"}


def test_an_interrupted_write_still_knows_both_versions(tmp_path, monkeypatch):
    folder, replacing = OutputFolder(tmp_path), module.replacing
    folder.write({"a": b"1", "b": b"1"})

    def interrupted(path):
        if path.name == "b":
            raise KeyboardInterrupt
        return replacing(path)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(module, "replacing", interrupted)
        folder.write({"a": b"2", "b": b"2"})
    assert [(tmp_path / name).read_text() for name in "ab"] == ["2", "1"]
    assert folder.taken("ab") == []
