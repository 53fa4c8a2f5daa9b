from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from wekalike import Instances, OptionError
from wekalike.base.scheme import from_spec
from wekalike.classifiers.trees.views import export
from wekalike.cli import main
from wekalike.io.pmml import trees, write_pmml

from support import needs_java, sample, sample_path

pytestmark = pytest.mark.filterwarnings("ignore::wekalike.TrustWarning")


@pytest.fixture(scope="module")
def pypmml():
    library = pytest.importorskip("pypmml")
    yield library
    library.Model.close()


def fitted(spec, data):
    model = from_spec(spec, "classifier")
    model.buildClassifier(data)
    return model


def messy(rows, seed, is_numeric):
    """Rows with gaps, a date, booleans, numbered labels, a label with no rows, and awkward names."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            'node_1 <"x">': rng.integers(0, 9, rows) / 2,
            "when": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 900, rows), "D"),
            "member": pd.Categorical(rng.random(rows) < 0.6),
            "grade": pd.Categorical(rng.choice([1, 2, 3], rows)),
            "town": pd.Categorical(rng.choice(["a&b", "c", "d"], rows), ["a&b", "c", "d", "empty"]),
        }
    )
    score = frame.iloc[:, 0] / 2 + frame.when.dt.year - 2020 + rng.normal(size=rows) / 2
    score += frame.member.cat.codes + (frame.grade == 2) + 2 * (frame.town == "c")
    frame = frame.mask(rng.random(frame.shape) < 0.1)
    return frame.assign(y=score if is_numeric else pd.cut(score, 3, labels=["low", "]]>", "high"]))


def assert_scores_alike(pypmml, model, frame, path):
    write_pmml(model, path)
    scorer, labels = pypmml.Model.load(str(path)), model.header.class_attribute.labels
    name = model.header.class_attribute.name()
    for record, expected in zip(
        frame.to_dict("records"), model.distributionsForInstances(frame), strict=True
    ):
        known = {key: value for key, value in record.items() if not pd.isna(value) and key != name}
        known |= {
            key: value.timestamp() * 1000 for key, value in known.items() if isinstance(value, pd.Timestamp)
        }
        scored = dict(scorer.predict(known))
        theirs = [scored[f"probability_{label}"] for label in labels] or [scored[f"predicted_{name}"]]
        np.testing.assert_allclose(theirs, expected, rtol=1e-9, atol=1e-9, err_msg=str(record))
        if labels and np.diff(np.sort(expected))[-1] > 1e-9:
            assert scored[f"predicted_{name}"] == labels[expected.argmax()]


@needs_java
@pytest.mark.parametrize(
    ("spec", "is_numeric"),
    [
        ("J48 -B -A", False),
        ("DecisionStump", True),
        ("RandomTree", False),
        ("RandomTree -M 4", True),
        ("REPTree -I 1", False),
        ("REPTree -L 0", False),
        ("REPTree -L 0", True),
        ("RandomForest -I 3 -depth 4", False),
        ("RandomForest -I 3 -depth 4", True),
        ('FilteredClassifier -F "Remove -R 1" -W REPTree', False),
        ('FilteredClassifier -F "Discretize -B 3" -W RandomTree', False),
        ("FilteredClassifier -F Resample -W J48", False),
        ('FilteredClassifier -F "MultiFilter -F NominalToBinary -F Standardize" -W J48', False),
        (
            'FilteredClassifier -F "MultiFilter -F NominalToBinary -F ReplaceMissingValues" -W RandomTree',
            False,
        ),
        ('CostSensitiveClassifier -cost-matrix "[0 1 1; 3 0 1; 1 1 0]" -W REPTree', False),
    ],
)
def test_pypmml_gives_our_predictions(pypmml, tmp_path, spec, is_numeric):
    model = fitted(spec, Instances.from_pandas(messy(200, 0, is_numeric)))
    test = messy(30, 1, is_numeric).astype({"town": object})
    test.loc[:3, "town"] = ["unseen", "empty", "unseen", "empty"]
    test.iloc[-1, :-1] = None
    assert_scores_alike(pypmml, model, test, tmp_path / "model.pmml")


@needs_java
def test_a_tree_too_deep_to_nest_is_flat(pypmml, tmp_path, monkeypatch):
    monkeypatch.setattr(trees, "_DEEPEST_NESTING", 2)
    model = fitted("RandomTree", sample("iris"))
    assert_scores_alike(pypmml, model, sample("iris").to_pandas()[::10], tmp_path / "model.pmml")
    assert "<TreeModel" not in (tmp_path / "model.pmml").read_text()


def test_the_command_writes_a_tree_for_each_of_a_forests(tmp_path):
    path = tmp_path / "forest.pmml"
    assert (
        main(["RandomForest", "-I", "4", "-t", str(sample_path("iris")), "-no-cv", "-pmml", str(path)]) == 0
    )
    assert len(ElementTree.parse(path).findall(".//{*}TreeModel")) == 4


def test_a_filter_that_pmml_cannot_follow_is_named(tmp_path):
    model = fitted("FilteredClassifier -F NumericToNominal -W RandomTree", sample("iris"))
    with pytest.raises(OptionError, match=r"NumericToNominal.* does to 'sepal"):
        write_pmml(model, tmp_path / "model.pmml")


def test_a_model_too_large_to_score_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(export, "MOST_NODES", 10)
    with pytest.raises(OptionError, match="at most 10"):
        write_pmml(fitted("RandomForest -I 4", sample("iris")), tmp_path / "forest.pmml")
    assert not list(tmp_path.iterdir())
