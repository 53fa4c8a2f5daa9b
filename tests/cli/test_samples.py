import wekalike
from wekalike import datasets

from command_support import command, succeeds


def test_the_samples_are_copied_with_their_credits(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    succeeds("samples")
    assert sorted(path.stem for path in (tmp_path / "datasets").glob("*.arff")) == datasets.names()
    assert len(wekalike.read("datasets/iris.arff")) == 150
    assert "R. A. Fisher" in (tmp_path / "datasets/README.md").read_text(encoding="utf-8")


def test_a_users_file_is_never_overwritten(tmp_path):
    (tmp_path / "iris.arff").write_text("mine")
    assert "iris.arff is already there" in succeeds(["samples", str(tmp_path)]).out
    assert (tmp_path / "iris.arff").read_text() == "mine"
    assert (tmp_path / "vote.arff").exists()


def test_a_folder_that_cannot_be_made(tmp_path):
    (tmp_path / "file").touch()
    result = command(["samples", str(tmp_path / "file")])
    assert result.status == 1
    assert "cannot make the folder" in result.err
