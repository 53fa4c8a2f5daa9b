import pickle
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wekalike import Classifier, OptionError, SchemeError, WekalikeError, classifiers, filters, selection
from wekalike.base.lookup import registry
from wekalike.base.scheme import from_spec
from wekalike.cli import main
from wekalike.experiment.fingerprints import SchemeTrace

from support import ROOT, sample, sample_path
from toolbox_support import built

LEARNER = '''
from wekalike import Option
from wekalike.classifiers import ZeroR

class Mine(ZeroR):
    """Says so."""
    depth = Option(1, "-depth", "How deep.")
'''


def python(script, *arguments, **options):
    done = subprocess.run(
        [sys.executable, "-c", script, *map(str, arguments)], capture_output=True, **options
    )
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode().strip()


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Lay out a package as pip would, on the import path."""
    monkeypatch.syspath_prepend(tmp_path)

    def installing(package, source, **classifiers):
        (tmp_path / f"{package}.py").write_text(source)
        about = tmp_path / f"{package}-1.0.dist-info"
        about.mkdir()
        (about / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: 1.0\n")
        points = "".join(f"{name} = {package}:{target}\n" for name, target in classifiers.items())
        (about / "entry_points.txt").write_text(f"[wekalike.classifiers]\n{points}")
        monkeypatch.syspath_prepend(tmp_path)  # This also clears the import caches.

    return installing


@pytest.mark.parametrize("entry", registry.BUILT_IN, ids=lambda entry: entry.name)
def test_every_built_in_is_found_by_each_of_its_names(entry):
    scheme = getattr({"classifier": classifiers, "filter": filters}.get(entry.role, selection), entry.name)
    assert registry.full_name(scheme) == (entry.weka_name or entry.name)
    for name in (
        entry.name,
        registry.full_name(scheme),
        entry.target,
        entry.python_name,
    ):
        assert registry.find(name, entry.role) is scheme


@pytest.mark.parametrize(
    ("name", "found"),
    [
        (".Logistic", "Logistic"),
        ("bayes.NaiveBayes", "NaiveBayes"),
        ("supervised.attribute.Discretize", "SupervisedDiscretize"),
        (".unsupervised.instance.Resample", "Resample"),
    ],
)
def test_a_unique_ending_is_enough(name, found):
    assert registry.find(name).title() == found


@pytest.mark.parametrize(
    ("name", "role", "message"),
    [
        (
            ".Discretize",
            None,
            "unsupervised.attribute.Discretize .* or .*filters.supervised.attribute.Discretize",
        ),
        ("NaiveBays", None, "Did you mean 'NaiveBayes'"),
        ("weka.classifiers.rules.oner", None, "Did you mean 'OneR'"),
        ("SVC", None, "Did you mean 'sklearn.svm.SVC'"),
        ("Normalize", "classifier", "is a filter, but a classifier is needed"),
        ("nowhere.py:A", None, "there is no file nowhere.py"),
        ("nowhere:A", None, "no module 'nowhere'"),
        ("json:JSONDecodr", None, "Did you mean 'JSONDecoder'"),
        ("json:JSONDecoder", None, "not a Classifier"),
    ],
)
def test_a_wrong_name_is_explained(name, role, message):
    with pytest.raises(WekalikeError, match=message):
        registry.find(name, role)


@given(st.text("Z.:/\\ \0é", max_size=6))
def test_any_name_gives_our_own_error(name):
    with pytest.raises(WekalikeError):
        registry.find(name)


def test_a_built_in_imports_only_itself():
    script = """if True:
        import sys, wekalike
        from wekalike.base.scheme import from_spec
        from_spec("NaiveBayes").buildClassifier(wekalike.read(sys.argv[1]))
        print([m for m in sys.modules if m.endswith(("one_r", "importlib.metadata", "plugins", "scipy"))])
    """
    assert python(script, sample_path("iris")) == "[]"


def test_a_file_plug_in_travels_to_another_process(tmp_path, monkeypatch):
    (tmp_path / "a folder").mkdir()
    (tmp_path / "a folder" / "mine.py").write_text(LEARNER)
    monkeypatch.chdir(tmp_path / "a folder")
    model = built(from_spec("FilteredClassifier -W mine.py:Mine -- -depth 4"), sample("iris"))
    assert type(from_spec("mine:Mine")) is type(model.classifier)
    script = """if True:
        import pickle, sys
        from wekalike.base.scheme import from_spec
        print(pickle.load(sys.stdin.buffer).model.depth, from_spec(sys.argv[1]).classifier.depth)
    """
    assert python(script, model.spec(), input=pickle.dumps(model), cwd=tmp_path) == "4 4"


def test_a_changed_file_is_loaded_again_and_changes_the_fingerprint(tmp_path):
    (tmp_path / "limits_of_mine.py").write_text("DEPTH = 1\n")
    path = tmp_path / "mine.py"
    path.write_text(f"from limits_of_mine import DEPTH\n{LEARNER}")
    spec = f"FilteredClassifier -W {path}:Mine"
    fingerprints = [SchemeTrace(from_spec(spec)).fingerprint]
    (tmp_path / "limits_of_mine.py").write_text("DEPTH = 2\n")
    fingerprints.append(SchemeTrace(from_spec(spec)).fingerprint)
    path.write_text(path.read_text().replace("Option(1", "Option(2"))
    fingerprints.append(SchemeTrace(from_spec(spec)).fingerprint)
    assert len(set(fingerprints)) == 3 and from_spec(spec).classifier.depth == 2


def test_a_class_made_here_is_found_by_its_spec_and_its_name():
    class MadeHere(Classifier):
        pass

    assert type(from_spec(MadeHere().spec())) is type(from_spec("MadeHere")) is MadeHere


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("\nimport no_such_module", r"ModuleNotFoundError.*mine.py, line 2"),
        ("def (", r"SyntaxError.*line 1"),
        ("raise SystemExit(0)", "SystemExit"),
        (f"{LEARNER}    def __init__(self, depth): pass", "Declare its settings with Option"),
    ],
)
def test_a_broken_file_is_explained(source, message, tmp_path):
    (tmp_path / "mine.py").write_text(source)
    with pytest.raises(SchemeError, match=message):
        from_spec(f"{tmp_path}/mine.py:Mine")


def test_entry_points_are_lazy_and_a_broken_one_spares_the_rest(install, capsys):
    install("fine_package", LEARNER, Fine="Mine", ZeroR="Mine")
    install("broken_package", "1 / 0", Broken="Mine")
    with pytest.raises(OptionError, match="Did you mean 'Fine'"):
        registry.find("Fina")
    assert "fine_package" not in sys.modules
    assert from_spec("Fine -depth 3").spec() == "fine_package:Mine -depth 3"
    assert registry.find("ZeroR") is classifiers.ZeroR
    with pytest.raises(SchemeError, match="broken_package:Mine: ZeroDivisionError"):
        registry.find("Broken")
    assert main(["list"]) == 0
    printed = capsys.readouterr()
    assert "Says so." in printed.out and "call it fine_package:Mine" in printed.out
    assert all(entry.name in printed.out for entry in registry.BUILT_IN)
    assert "the plug-in Broken is broken" in printed.err


def test_two_packages_with_one_name(install):
    install("first_package", LEARNER, Same="Mine")
    install("second_package", LEARNER, Same="Mine")
    with pytest.raises(OptionError, match=r"_package:Mine .* or .*_package:Mine"):
        registry.find("Same")


def test_an_installed_plug_ins_model_loads_by_itself(install, tmp_path):
    install("saved_package", LEARNER, Mine="Mine")
    assert (
        main(["Mine", "-depth", "7", "-t", str(sample_path("iris")), "-no-cv", "-d", f"{tmp_path}/model"])
        == 0
    )
    assert python("import wekalike; print(wekalike.load('model').depth)", cwd=tmp_path) == "7"


def test_a_scripts_model_loads_when_its_file_is_named(tmp_path, capsys):
    script, iris = ROOT / "examples/wekalike-centroid/wekalike_centroid.py", str(sample_path("iris"))
    subprocess.run(
        [sys.executable, script, "-t", iris, "-d", tmp_path / "model"], check=True, capture_output=True
    )
    assert main([f"{script}:NearestCentroid", "-l", f"{tmp_path}/model", "-T", iris]) == 0
    assert "Centroids\nIris-setosa: [5.006" in capsys.readouterr().out
