from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import wekalike
from wekalike import Attribute, DataError, Instances, OptionError
from wekalike.base.scheme import from_spec
from wekalike.classifiers import GradientDescentLogistic, Logistic, LogisticRegressionWithSGD, ZeroR
from wekalike.io.pmml import write_pmml

from logistic_support import fitted
from support import REFERENCE, needs_java, sample

AWKWARD = Instances(
    "t",
    [Attribute('<a href="x">'), Attribute("b&c", ["1", "01", "<b>x</b>"]), Attribute("y", ["no", "]]>"])],
    [[row % 5, row % 3, row % 7 % 2] for row in range(40)] + [[None, None, 0]],
    target="y",
)


@pytest.fixture(scope="module")
def pypmml():
    library = pytest.importorskip("pypmml")
    yield library
    library.Model.close()


def cases():
    yield from ((GradientDescentLogistic(), sample(name)) for name in ("credit-g", "labor", "glass"))
    yield Logistic(ridge=1), sample("soybean")[::6]
    yield Logistic(ridge=1), wekalike.read(REFERENCE / "weka/edge/edge.arff")
    yield Logistic(l1=2), sample("vote")
    yield LogisticRegressionWithSGD(), AWKWARD


@needs_java
def test_pypmml_gives_our_probabilities(pypmml, tmp_path):
    for model, data in cases():
        write_pmml(fitted(model, data), tmp_path / "model.pmml")
        scorer, rows = pypmml.Model.load(str(tmp_path / "model.pmml")), data[-40:]
        for row, expected in zip(rows, model.distributionsForInstances(rows), strict=True):
            known = [attribute for attribute in data.enumerateAttributes() if not row.isMissing(attribute)]
            scored = scorer.predict(
                {a.name(): (row.stringValue if a.isNominal() else row.value)(a) for a in known}
            )
            theirs = [dict(scored).get(f"probability_{label}", 0) for label in data.classAttribute().labels]
            np.testing.assert_allclose(theirs, expected, rtol=0, atol=1e-9)


@needs_java
@pytest.mark.filterwarnings("ignore::wekalike.TrustWarning")
@pytest.mark.parametrize(
    "spec",
    [
        "Logistic",
        "GradientDescentLogistic",
        "FilteredClassifier -F Standardize -W Logistic",
        'FilteredClassifier -F "Reorder -R last,3-1" -W Logistic',
        "FilteredClassifier -F Randomize -W SimpleLogistic",
        'FilteredClassifier -F "SpreadSubsample -M 1" -W Logistic',
        'FilteredClassifier -F "AttributeSelection -E InfoGainAttributeEval -S Ranker" -W Logistic',
        'CostSensitiveClassifier -cost-matrix "[0 1; 4 0]" -W Logistic',
    ],
)
def test_real_booleans_numbers_and_unseen_labels_score_as_they_do_here(pypmml, tmp_path, spec):
    rng = np.random.default_rng(0)
    train = pd.DataFrame(
        {
            "member": rng.random(200) < 0.7,
            "grade": pd.Categorical(rng.choice([1, 2, 3], 200)),
            "town": rng.choice(["a", "b", "c"], 200, p=[0.6, 0.2, 0.2]),
            "age": rng.normal(40, 10, 200),
        }
    )
    train["y"] = pd.Categorical(
        np.where(rng.random(200) < 0.1 + 0.4 * train.member + 0.3 * (train.town == "a"), "p", "q")
    )
    test = pd.DataFrame(
        {
            "member": [False, True, False],
            "grade": [1.0, 3.0, 9.0],
            "town": ["b", "new", None],
            "age": [30, None, 50],
        }
    )
    model = fitted(from_spec(spec), Instances.from_pandas(train))
    write_pmml(model, tmp_path / "model.pmml")
    scored = pypmml.Model.load(str(tmp_path / "model.pmml")).predict(test)
    ours = model.distributionsForInstances(test.astype({"grade": "category"}))
    np.testing.assert_allclose(scored[["probability_p", "probability_q"]], ours, rtol=0, atol=1e-9)
    assert scored["predicted_y"].tolist() == [["p", "q"][at] for at in ours.argmax(axis=1)]


@pytest.mark.filterwarnings("ignore::wekalike.TrustWarning")
def test_unused_columns_are_absent_and_the_results_are_named(tmp_path):
    data = wekalike.read(REFERENCE / "faults/customers.csv")
    for spec in ("Logistic", 'FilteredClassifier -F "Remove -R customer" -W Logistic'):
        write_pmml(fitted(from_spec(spec), data), tmp_path / "model.pmml")
        assert "customer" not in (tmp_path / "model.pmml").read_text()
        results = ElementTree.parse(tmp_path / "model.pmml").findall(".//{*}Output/{*}OutputField")
        assert [field.get("feature") for field in results] == ["predictedValue", "probability", "probability"]


def test_names_stay_text(tmp_path):
    write_pmml(fitted(Logistic(), AWKWARD), tmp_path / "model.pmml")
    fields = ElementTree.parse(tmp_path / "model.pmml").findall(".//{*}DataField")
    assert [field.get("name") for field in fields] == AWKWARD.header.names
    assert [value.get("value") for value in fields[1]] == ["1", "01", "<b>x</b>"]


def test_what_cannot_be_exported_is_refused_and_leaves_no_file(tmp_path):
    with pytest.raises(OptionError, match="only the logistic learners"):
        write_pmml(fitted(ZeroR(), AWKWARD), tmp_path / "model.pmml")
    data = Instances("t", [Attribute("a\x01"), Attribute("y", "01")], [[0, 0], [1, 1]], target="y")
    with pytest.raises(DataError, match="XML cannot"):
        write_pmml(fitted(Logistic(), data), tmp_path / "model.pmml")
    assert list(tmp_path.iterdir()) == []
