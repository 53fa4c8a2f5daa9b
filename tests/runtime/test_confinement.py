"""Option text cannot name files out of bounds, or code to import, however deeply it nests."""

import os

import pytest

from wekalike import Classifier, Option, OptionError
from wekalike.base.scheme import from_spec
from wekalike.runtime.confinement import Limits, confined

from support import sample


@pytest.fixture
def folder(tmp_path, monkeypatch):
    inside = tmp_path / "inside"
    inside.mkdir()
    for place in (inside, tmp_path):
        (place / "words.txt").write_text("the\n")
    (tmp_path / "inside-not.txt").write_text("the\n")
    (inside / "link.txt").symlink_to(tmp_path / "words.txt")
    (inside / "mine.py").write_text("open('imported', 'w')\n")
    monkeypatch.chdir(inside)
    with confined(Limits((os.path.realpath(inside),))):
        yield inside


def stop_words(path):
    return (
        f'FilteredClassifier -F "StringToWordVector -stopwords-handler \\"WordsFromFile -stopwords {path}\\""'
    )


@pytest.mark.parametrize("path", ["../words.txt", "link.txt", "../inside-not.txt", "../absent", "../*.txt"])
def test_files_outside_are_refused(folder, path):
    for spec in (stop_words(path), f"Bagging -W CostSensitiveClassifier -- -C {path}"):
        with pytest.raises(OptionError, match="outside the folder"):
            from_spec(spec)


def test_files_inside_are_taken(folder):
    assert "words.txt" in from_spec(stop_words("words.txt")).spec()


def test_a_plug_in_need_not_declare_its_file_options(folder):
    class Reader(Classifier):
        source = Option("", "-source", "Where to look.")

    assert Reader(source="words.txt").source == "words.txt"
    for path in ("../words.txt", "../w*.txt", "li*.txt", ".."):
        with pytest.raises(OptionError, match="outside the folder"):
            Reader(source=path)


def test_a_link_in_a_folder_of_costs_is_not_followed_out(folder):
    (folder / "iris.cost").symlink_to(folder.parent / "words.txt")
    with pytest.raises(OptionError, match="outside the folder"):
        from_spec("CostSensitiveClassifier -N .").buildClassifier(sample("iris"))


@pytest.mark.parametrize("name", ["mine.py", "mine.py:Mine", "mine:Mine", "json.JSONDecoder", "json:loads"])
def test_no_code_is_imported(folder, name):
    for spec in (name, f"Bagging -W {name}", f'Vote -B "FilteredClassifier -F {name}"'):
        with pytest.raises(OptionError, match="cannot name Python code"):
            from_spec(spec)
    assert not (folder / "imported").exists()


def test_an_allowed_estimator_takes_no_other_code_as_a_parameter(folder):
    pytest.importorskip("sklearn")
    with confined(Limits((), frozenset({"sklearn.ensemble:BaggingClassifier"}))):
        assert from_spec("sklearn.ensemble.BaggingClassifier -n_estimators 3").n_estimators == 3
        # Like any other text that names no estimator, it stays text.
        assert (
            from_spec("sklearn.ensemble.BaggingClassifier -estimator mine.Mine()").estimator == "mine.Mine()"
        )
    assert not (folder / "imported").exists()
