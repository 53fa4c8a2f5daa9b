from xml.etree import ElementTree

import numpy as np
import pytest

import wekalike
from wekalike import Attribute, DataError, Instances, OptionError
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


def cases():
    yield from ((GradientDescentLogistic(), sample(name)) for name in ("credit-g", "labor", "glass"))
    yield Logistic(ridge=1), sample("soybean")[::6]
    yield Logistic(ridge=1), wekalike.read(REFERENCE / "weka/edge/edge.arff")
    yield Logistic(l1=2), sample("vote")
    yield LogisticRegressionWithSGD(), AWKWARD


@needs_java
def test_pypmml_gives_our_probabilities(tmp_path):
    pypmml = pytest.importorskip("pypmml")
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
    pypmml.Model.close()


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
