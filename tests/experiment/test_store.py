"""What is run again and what is not."""

import shutil
import sqlite3
import subprocess
import sys
import warnings
from contextlib import closing

import numpy as np
import pytest

import wekalike
from wekalike import Classifier, DataError, Experiment
from wekalike.base.scheme import from_spec
from wekalike.classifiers import Logistic
from wekalike.experiment.fingerprints import SchemeTrace, data_fingerprint
from wekalike.experiment.store import FoldStore, RecordKey

from experiment_support import STORED, Counting, assert_same_results, write_plug_in
from support import sample, sample_path
from tables import as_sparse

IRIS = sample_path("iris")


def folds_run(folder, data, schemes, **settings):
    backend = Counting()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", wekalike.TrustWarning)
        Experiment(data, schemes, **{"runs": 1, "folds": 3} | settings).run(folder / "out", backend=backend)
    return len(backend.tasks)


def fingerprints_elsewhere(specs):
    script = (
        "from wekalike.base.scheme import from_spec\n"
        "from wekalike.experiment.fingerprints import SchemeTrace\n"
        f"print(*(SchemeTrace(from_spec(spec)).fingerprint for spec in {specs!r}))"
    )
    return subprocess.check_output([sys.executable, "-c", script], text=True).split()


def test_only_new_work_is_run(tmp_path):
    assert folds_run(tmp_path, IRIS, "ZeroR") == 3
    assert folds_run(tmp_path, {"renamed": sample("iris")}, {"named": "ZeroR"}) == 0
    assert folds_run(tmp_path, IRIS, ["OneR", "ZeroR"]) == 3
    assert folds_run(tmp_path, IRIS, ["OneR", "ZeroR"], runs=2) == 6
    assert folds_run(tmp_path, IRIS, "OneR", learning_curve=[50, 100]) == 3
    assert folds_run(tmp_path, IRIS, "OneR -B 3") == 3
    assert folds_run(tmp_path, IRIS, "OneR", folds=4) == 4
    experiment = Experiment(IRIS, ["ZeroR", "OneR"], runs=2, folds=3)
    assert_same_results(experiment.run(tmp_path / "out"), experiment.run())


def test_every_part_of_the_data_counts():
    def changed(change):
        data = sample("iris")
        change(data)
        return data_fingerprint(data)

    changes = [
        lambda data: None,
        lambda data: data.instance(149).setValue(0, 5.9 + 1e-12),
        lambda data: data.instance(3).setWeight(2),
        lambda data: data.setClassIndex(0),
        lambda data: data.randomize(1),
    ]
    assert len(set(map(changed, changes))) == len(changes)
    assert data_fingerprint(as_sparse(sample("iris")[:9])) != data_fingerprint(
        as_sparse(sample("iris")[1:10])
    )
    texts = (wekalike.Instances("t", [wekalike.Attribute.string("s")], [[text]]) for text in "ab")
    assert len(set(map(data_fingerprint, texts))) == 2


def test_changed_plug_in_code_is_run_again(tmp_path):
    scheme, source, helper = write_plug_in(tmp_path), tmp_path / "probe.py", tmp_path / "probe_helper.py"
    nested = f"FilteredClassifier -F Standardize -W {scheme}"
    assert [folds_run(tmp_path, IRIS, [scheme, nested]) for _ in range(2)] == [6, 0]
    helper.write_text("K = 1")
    source.write_text(source.read_text() + "\ndef later():\n    import probe_helper\n")
    assert folds_run(tmp_path, IRIS, [scheme, nested]) == 6
    helper.write_text("K = 2")
    assert folds_run(tmp_path, IRIS, [scheme, nested]) == 6


def test_a_changed_file_that_an_option_names_is_run_again(tmp_path):
    costs, counts = tmp_path / "my.cost", []
    for cost in (5, 5, 6):
        costs.write_text(f"2 2\n0 1\n{cost} 0\n")
        counts.append(folds_run(tmp_path, sample_path("vote"), f"CostSensitiveClassifier -C {costs}"))
    assert counts == [3, 0, 3]


NOTEBOOK = """
SCALE = {scale}
def helper(x):
    return x + {shift}
class Mine(Classifier):
    def __init__(self, words):
        super().__init__()
        self.words = words
    def buildClassifier(self, data):
        self.value = helper(SCALE * len(self.words))
"""


def test_code_and_state_without_a_file_count():
    def fingerprint(scale=1, shift=1, words=("a",)):
        cell = {"Classifier": Classifier, "__name__": "notebook"}
        exec(NOTEBOOK.format(scale=scale, shift=shift), cell)
        return SchemeTrace(cell["Mine"](words)).fingerprint

    assert fingerprint() == fingerprint()
    changed = [fingerprint(scale=2), fingerprint(shift=2), fingerprint(words=np.ones(2))]
    assert len({fingerprint(), *changed}) == 4


def test_training_does_not_change_a_fingerprint():
    model = Logistic(ridge=1)
    before = SchemeTrace(model).fingerprint
    model.buildClassifier(sample("iris"))
    assert SchemeTrace(model).fingerprint == before != SchemeTrace(Logistic(ridge=2)).fingerprint


def test_fingerprints_are_the_same_in_another_process(tmp_path):
    tree = "sklearn.tree.DecisionTreeClassifier"
    specs = [write_plug_in(tmp_path), f"sklearn.ensemble.BaggingClassifier -estimator {tree}(max_depth=2)"]
    specs += ["FilteredClassifier -W Logistic", specs[-1].replace("=2", "=3")]
    there = fingerprints_elsewhere(specs)
    assert there == [SchemeTrace(from_spec(spec)).fingerprint for spec in specs]
    assert len(set(there)) == len(specs)


def test_failures_are_tried_again_and_time_outs_only_with_more_time(tmp_path):
    scheme, weather = write_plug_in(tmp_path), sample_path("weather.numeric")
    assert [folds_run(tmp_path, weather, f"{scheme} -fault raise") for _ in range(2)] == [3, 1]
    limits = 0.6, 0.6, 0.7
    assert [folds_run(tmp_path, weather, f"{scheme} -fault hang", time_limit=t) for t in limits] == [3, 0, 1]


def test_a_folder_of_format_version_1_opens(tmp_path):
    folder = shutil.copytree(STORED / "version-1", tmp_path / "old")
    data = data_fingerprint(sample("iris"))
    with closing(sqlite3.connect(folder / "folds.sqlite")) as database:
        (scheme,) = database.execute("SELECT scheme FROM folds ORDER BY rowid").fetchone()
    with closing(FoldStore(str(folder))) as store:
        record = store.get(RecordKey(data, scheme, "3 folds, run 1, fold 2, 100.0%"))
    assert (record.measures["Number_correct"], record.failure) == (16, None)
    comparison = wekalike.compare(folder)
    assert [cell.mean for cell in comparison.cells[0]] == pytest.approx([32, 94 + 2 / 3])
    assert comparison.first_labels == {"iris": "Iris-setosa", "weather.symbolic": "yes"}


@pytest.mark.parametrize(
    ("change", "words"),
    [("PRAGMA user_version = 2", "format version 2"), ("PRAGMA application_id = 7", "another program's")],
)
def test_a_newer_or_foreign_store_is_left_alone(tmp_path, change, words):
    path = shutil.copytree(STORED / "version-1", tmp_path / "out") / "folds.sqlite"
    with closing(sqlite3.connect(path)) as database:
        database.execute(change)
    before = path.read_bytes()
    with pytest.raises(DataError, match=words):
        folds_run(tmp_path, IRIS, "ZeroR")
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("name", "words"), [("folds.sqlite", "damaged"), ("results.csv", "could not be made again")]
)
def test_other_files_are_never_overwritten(tmp_path, name, words):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / name).write_text("my own notes\n" * 50)
    with pytest.raises(DataError, match=words):
        folds_run(tmp_path, IRIS, "ZeroR")
    assert (tmp_path / "out" / name).read_text() == "my own notes\n" * 50


TANGLED = """
import dataclasses, enum, functools, logging, re, threading
import numpy as np, pandas as pd
from wekalike import Classifier

LOG, LOCK = logging.getLogger("mine"), threading.Lock()
WORD, TABLE = re.compile("a+"), pd.DataFrame({"a": [1]})
GRAPH = [[] for _ in range(60)]
for node in GRAPH:
    node.extend(GRAPH)
CHAIN = functools.reduce(lambda inner, _: [inner], range(5000), [])

class Kind(enum.Enum):
    ONE = 1

@dataclasses.dataclass
class Box:
    words: frozenset = frozenset("abcdef")

@functools.cache
def slow():
    return 1

class Tangled(Classifier):
    def buildClassifier(self, data):
        super().__init__()
        return LOG, LOCK, WORD, TABLE, GRAPH, CHAIN, Kind.ONE, Box(), slow(), np.pi
"""


def test_a_plug_in_with_all_kinds_of_globals_has_one_fingerprint(tmp_path):
    (tmp_path / "tangled.py").write_text(TANGLED)
    spec = f"{tmp_path / 'tangled.py'}:Tangled"
    assert fingerprints_elsewhere([spec]) == [SchemeTrace(from_spec(spec)).fingerprint]
