import collections
import dataclasses
import json
import os
import pickle
import subprocess
import sys

import model_samples
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wekalike
from wekalike import Attribute, Classifier, DataError, Instances, SchemeError
from wekalike.base.scheme import from_spec
from wekalike.base.storable import storable
from wekalike.classifiers import FilteredClassifier, Logistic, NaiveBayes, ZeroR
from wekalike.conformance import samples
from wekalike.filters import Standardize
from wekalike.io.models.file import check_savable

from model_support import rewritten
from support import sample
from tables import as_sparse
from toolbox_support import built, filtered

STORED = sorted(model_samples.FOLDER.glob("**/version-*/*.model"))


class Keeper(Classifier):
    """Holds whatever it is given."""

    def buildClassifier(self, data):
        pass


@storable("test-point")
@dataclasses.dataclass(frozen=True)
class Point:
    x: float
    tags: tuple = ()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.model"


@pytest.fixture(scope="module")
def good(tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "good.model"
    wekalike.save(built(FilteredClassifier(), sample("weather.numeric")), path)
    return path


def kept(value, path):
    keeper = built(Keeper(), sample("weather.nominal"))
    keeper.value = value
    wekalike.save(keeper, path)
    return wekalike.load(path).value


@pytest.mark.parametrize("stored", STORED, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_stored_models_give_what_they_gave_also_when_saved_again(stored, path):
    wekalike.save(wekalike.load(stored), path)
    expected = np.array(json.loads(stored.with_suffix(".json").read_text()), dtype=float)
    for scheme in map(wekalike.load, (stored, path)):
        found = model_samples.results(scheme, model_samples.rows(stored.stem)[1])
        np.testing.assert_allclose(found, expected, 1e-12)
    assert str(scheme)
    assert from_spec(scheme.spec()).spec() == scheme.makeCopy().spec()


def test_every_built_in_has_a_stored_model():
    assert set(model_samples.current_samples()) <= set(STORED), "run python tests/model_samples.py"


def test_each_stored_model_loads_with_nothing_imported_before():
    script = """if True:
        import os, sys, wekalike.io.models.file
        for path in sys.argv[1:]:
            if not (child := os.fork()):
                wekalike.load(path)
                os._exit(0)
            assert os.waitpid(child, 0)[1] == 0, path
    """
    subprocess.run(
        [sys.executable, "-c", script, *model_samples.FOLDER.glob("version-*/*.model")], check=True
    )


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: (
        st.lists(inner)
        | st.tuples(inner, inner)
        | st.dictionaries(st.text() | st.integers() | st.tuples(st.integers()), inner)
        | st.builds(Point, inner)
    ),
    max_leaves=10,
)


@given(values)
def test_plain_values_come_back(good, value):
    assert repr(kept(value, good.with_name("kept.model"))) == repr(value)


@pytest.mark.parametrize(
    "value",
    [
        float("nan"),
        -0.0,
        {1, 2},
        collections.Counter("aab"),
        collections.defaultdict(collections.Counter, {1: collections.Counter("x")}),
        np.float32(0.1),
        np.bool_(True),
        np.array(3),
        np.array([["a", "bc"]]),
        np.array([None, [1], "x"], dtype=object),
        np.arange(12.0).reshape(3, 4)[::2, ::-1],
        np.empty((0, 3), dtype=np.int8),
        Attribute.date("when", "yyyy"),
    ],
    ids=repr,
)
def test_other_values_come_back(value, path):
    assert repr(kept(value, path)) == repr(value)


def test_arrays_keep_their_memory_order_and_can_be_written_to(path):
    loaded = kept(np.ones((3, 4), order="F"), path)
    assert loaded.flags.f_contiguous and loaded.flags.writeable and loaded.flags.aligned


@pytest.mark.parametrize("form", [Instances.copy, as_sparse])
def test_a_kept_data_set_holds_only_its_own_text(form, path):
    data = samples.with_gaps(samples.example(["numeric", "string", "relational", "date"]))
    data.instance(0).setValue("string1", "secret")
    part = form(data[5:20])
    assert list(map(str, kept(part, path))) == list(map(str, part))
    assert b"secret" not in path.read_bytes()


def test_built_in_models_hold_no_rows_or_text(path):
    data = samples.example(["numeric", "string"])
    data.instance(0).setValue("string1", "secret")
    data.instance(0).setValue("numeric1", 1.23456789)
    step = Standardize()
    filtered(step, data)
    step.input(data.instance(0))
    text = FilteredClassifier(filter="StringToWordVector -M 2", classifier="Logistic -R 1")
    for scheme in (step, built(ZeroR(), data), built(text, data)):
        wekalike.save(scheme, path)
        assert (
            b"secret" not in path.read_bytes() and np.float64(1.23456789).tobytes() not in path.read_bytes()
        )


def test_a_loaded_model_can_be_trained_again(good):
    model, iris = wekalike.load(good), sample("iris")
    assert model.makeCopy().header is None
    assert str(built(model, iris)) == str(built(FilteredClassifier(), iris))


@given(st.data())
def test_any_changed_byte_or_cut_is_noticed(good, draws):
    content = bytearray(good.read_bytes())
    at = draws.draw(st.integers(0, len(content) - 1))
    if draws.draw(st.booleans()):
        content[at] ^= draws.draw(st.integers(1, 255))
    else:
        del content[at:]
    good.with_name("bad.model").write_bytes(content)
    with pytest.raises(DataError, match=r"damaged|not a wekalike model|Upgrade"):
        wekalike.load(good.with_name("bad.model"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"wekalike model 3\n", "format 3.*Upgrade"),
        (b"\xac\xed\x00\x05sr", "from Weka"),
        (pickle.dumps({}), "not a wekalike model"),
        (b"@relation x\n", "not a wekalike model"),
    ],
)
def test_other_files_are_named(content, message, path):
    path.write_bytes(content)
    with pytest.raises(DataError, match=message) as caught:
        wekalike.load(path)
    assert caught.value.path == str(path)


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "[" * 100_000,
        lambda text: "3",
        lambda text: text.replace("<f8", "|O8"),
        lambda text: text.replace('"<f8",[', '"<f8",[999999999999,'),
        lambda text: text.replace('"header",', '"pickle",'),
        lambda text: text.replace('"header",', '"header",9'),
        lambda text: text.replace('"headers":[[[', '"headers":[[["one more",'),
    ],
)
def test_a_senseless_document_is_refused(change, good, path):
    with pytest.raises(DataError, match="damaged"):
        wekalike.load(rewritten(good, path, change))


@pytest.mark.parametrize("search", ["7.5", '"NoSuchSearch"'])
def test_a_mistyped_helper_is_refused_on_loading(search, path):
    model = built(from_spec("IBk"), sample("weather.numeric"))
    wekalike.save(model, good := path.with_name("good"))
    with pytest.raises(DataError, match="option search has a value that it does not take"):
        wekalike.load(rewritten(good, path, lambda text: text.replace(json.dumps(model.search), search)))


@pytest.mark.parametrize(
    "name", ["marker:Learner", "{folder}/marker.py:Learner", "marker.Learner", "os:system"]
)
def test_a_name_in_the_file_is_never_imported(name, good, path, monkeypatch):
    (path.parent / "marker.py").write_text("raise AssertionError('imported')")
    monkeypatch.syspath_prepend(path.parent)
    name = json.dumps(name.format(folder=path.parent))
    with pytest.raises(DataError, match="the model needs"):
        wekalike.load(rewritten(good, path, lambda text: text.replace('"NaiveBayes"', name)))
    # Nor is it when it stands as an option's value.
    with pytest.raises(DataError, match="option filter has a value that it does not take"):
        wekalike.load(
            rewritten(good, path, lambda text: text.replace('"seed":1', f'"seed":1,"filter":{name}'))
        )


def test_a_plug_in_loads_once_its_class_is_named(tmp_path, path):
    source = "from wekalike.classifiers import ZeroR\nclass Mine(ZeroR): pass\n"
    (tmp_path / "first_home.py").write_text(source)
    wekalike.save(built(from_spec(f"{tmp_path}/first_home.py:Mine"), sample("iris")), path)
    assert str(tmp_path).encode() not in path.read_bytes()
    assert wekalike.load(path).title() == "Mine"
    rewritten(path, path, lambda text: text.replace("first_home", "lost_home"))
    with pytest.raises(DataError, match="plug-in 'lost_home:Mine'"):
        wekalike.load(path)
    moved = type("Mine", (ZeroR,), {})
    assert type(wekalike.load(path, classes=[moved])) is moved


def test_what_cannot_be_saved_is_named_and_the_old_file_stays(path):
    path.write_bytes(b"old")
    with pytest.raises(SchemeError, match=r"Keeper.value cannot be saved: it holds a function"):
        kept({"f": lambda: 0}, path)
    loop = []
    loop.append(loop)
    with pytest.raises(SchemeError, match="refers to itself"):
        kept(loop, path)
    with pytest.raises(SchemeError, match="not been trained"):
        wekalike.save(NaiveBayes(), path)
    assert path.read_bytes() == b"old"


def test_a_crash_while_writing_leaves_the_old_file(good, path):
    path.write_bytes(b"old")
    script = "import os, sys, wekalike; os.fsync = lambda _: os._exit(9); "
    script += "wekalike.save(wekalike.load(sys.argv[1]), sys.argv[2])"
    assert subprocess.run([sys.executable, "-c", script, good, path], env=os.environ).returncode == 9
    assert path.read_bytes() == b"old"


def test_options_that_hold_code_are_refused_before_training():
    from wekalike.optim.steps import FixedStep

    class OwnStep(FixedStep):
        pass

    check_savable(FilteredClassifier(classifier=Logistic(ridge=1)))
    learner = from_spec("GradientDescentLogistic")
    learner.step_rule = OwnStep(0.1)
    with pytest.raises(SchemeError, match=r"step_rule cannot be saved: it holds a OwnStep"):
        check_savable(FilteredClassifier(classifier=learner))
