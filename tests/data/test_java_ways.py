"""What a Java program that is ported line by line calls."""

import math

import pytest

import wekalike
from wekalike import Attribute, Classifier, DataError, DenseInstance, Filter, Instances, OptionError

from support import REFERENCE, ROOT, needs_weka, run_weka, sample

ODD = REFERENCE / "weka" / "edge" / "summary.arff"


def test_rows_are_copied_by_first_and_count():
    data = sample("iris")
    part = Instances(data, 49, 2)
    assert [row.stringValue(4) for row in part.enumerateInstances()] == ["Iris-setosa", "Iris-versicolor"]
    part.instance(0).setValue(0, -1)
    assert data.instance(49).value(0) == 5 and len(Instances(data, 10)) == 0
    with pytest.raises(DataError, match="cannot copy 2 rows from row 149"):
        Instances(data, 149, 2)


def test_a_data_set_is_built_row_by_row():
    size, colour = Attribute("size"), Attribute("colour", ["red", "blue"])
    data = Instances("things", [size, colour, Attribute.string("note"), Attribute("day", "yyyy-MM-dd")], 10)
    first = DenseInstance(4)
    first.setValue(size, 5.3)
    first.setValue(colour, "blue")
    first.setValue(data.attribute(2), "new")
    first.setValue(3, "2020-02-29")
    data.add(first)
    data.add(DenseInstance(2.0, [1, 0, 0, math.nan]))
    third = DenseInstance(data.instance(0))
    third.setMissing(0)
    data.add(third)
    assert list(map(str, data)) == ["5.3,blue,new,2020-02-29", "1,red,new,?,{2}", "?,blue,new,2020-02-29"]
    with pytest.raises(DataError, match="the row has 3 values, but the data 4"):
        data.add(DenseInstance(3))


def test_a_new_row_is_classified_once_it_has_a_data_set():
    data, model = sample("iris"), Classifier.forName("weka.classifiers.bayes.NaiveBayes", ["-K"])
    model.buildClassifier(data)
    row = DenseInstance(1.0, [6.5, 3, 5.8, 2.2, math.nan])
    with pytest.raises(DataError, match="call setDataset"):
        model.classifyInstance(row)
    row.setDataset(data)
    row.setClassValue(model.classifyInstance(row))
    assert (row.stringValue(row.classIndex()), len(data)) == ("Iris-virginica", 150)


def test_schemes_are_made_by_name_and_have_accessors():
    assert Filter.forName("weka.filters.unsupervised.attribute.Discretize", "-B 3").getBins() == 3
    model = Classifier.forName("Logistic", None)
    model.setRidge(2)
    assert model.ridge == model.getRidge() == 2
    with pytest.raises(AttributeError, match=r"Its options are: .*ridge"):
        model.setNonsense(1)
    with pytest.raises(OptionError, match="is a filter"):
        Classifier.forName("Center")


def test_attribute_statistics_are_wekas():
    data = wekalike.read(ODD)
    whole, real, nominal, text, _, blank, _ = map(data.attributeStats, range(7))
    numbers = whole.numericStats
    assert (numbers.count, numbers.min, numbers.max, numbers.sum, numbers.sumSq) == (8.5, 1, 9, 43.5, 326.5)
    assert (numbers.mean, numbers.stdDev) == pytest.approx((5.11764706, 3.72169053), abs=1e-8)
    assert (real.intCount, real.realCount, real.missingCount, real.distinctCount, real.uniqueCount) == (
        3,
        4,
        1,
        6,
        5,
    )
    assert (nominal.nominalCounts, nominal.nominalWeights, nominal.numericStats) == (
        [6, 1, 0],
        [7, 1, 0],
        None,
    )
    assert (text.distinctCount, text.uniqueCount, blank.missingCount) == (3, 1, 8)


def test_the_summary_has_wekas_layout():
    lines = wekalike.read(ODD).toSummaryString().split("\n")
    assert lines[4:7] == [
        "     Name                      Type  Nom  Int Real     Missing      Unique  Dist",
        "1 a_very_long_attribute_nam  Num   0% 100%   0%     0 /  0%     1 / 13%     4 ",
        "2 r                          Num   0%  38%  50%     1 / 13%     5 / 63%     6 ",
    ]


@needs_weka
@pytest.mark.parametrize("path", [ODD, ROOT / "datasets" / "labor.arff"], ids=lambda path: path.stem)
def test_the_summary_equals_wekas(path):
    assert wekalike.read(path).toSummaryString().strip() == run_weka("weka.core.Instances", path).strip()
