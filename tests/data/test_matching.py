import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wekalike
from wekalike import Attribute, DataError, Evaluation, Instances, TrustWarning
from wekalike.classifiers import NaiveBayes
from wekalike.data.matching import match

from files_support import contents, data_sets, sparsely, values
from support import sample

pytestmark = pytest.mark.filterwarnings("error")

X, COLOUR, CLASS = Attribute("x"), Attribute("colour", ["red", "blue"]), Attribute("class", ["y", "n"])
HEADER = Instances("r", [X, COLOUR, CLASS], target=2).header


def test_data_that_fits_is_passed_on():
    data = sample("iris")
    assert match(data, sample("iris").header) is data


@given(data_sets(), st.randoms(use_true_random=False))
def test_order_and_extras_do_not_matter(data, random):
    order = random.sample(range(data.numAttributes()), data.numAttributes())
    attributes = [data.header.attributes[at] for at in order]
    attributes = [
        Attribute(a.name(), ["unused", *a.labels[::-1]]) if a.isNominal() else a for a in attributes
    ]
    other = Instances("r", [Attribute("an extra"), *attributes])
    for row, cells in zip(data, values(data), strict=True):
        cells = [row.relationalValue(at) if data.attribute(at).inner else cells[at] for at in order]
        other.add([1, *cells], row.weight())
    before = contents(other)
    for each in (other, sparsely(other)):
        matched = match(each, data.header)
        assert (contents(matched), matched.is_sparse) == (contents(data), each.is_sparse)
    assert contents(other) == before


def test_the_class_may_be_absent_and_unknown_columns_may_have_any_type():
    data = Instances("r", [Attribute("colour"), Attribute("x", ["a"])], [[None, None]])
    assert values(match(data, HEADER)) == values(match(sparsely(data), HEADER)) == [[None] * 3]


def test_unseen_labels_are_missing_and_counted_once():
    attributes = [X, Attribute.string("colour"), Attribute("class", ["n", "maybe"])]
    data = Instances("r", attributes, [[1, "pink", "n"], [2, "pink", "maybe"], [3, "blue", "n"]])
    with pytest.warns(TrustWarning) as caught:
        assert values(match(data, HEADER)) == [[1, None, "n"], [2, None, None], [3, "blue", "n"]]
    (message,) = (str(warning.message) for warning in caught)
    assert "3 values" in message
    assert "2 in 'colour' ('pink'), 1 in 'class' ('maybe')" in message
    assert "leaves those rows out (1 here)" in message


@pytest.mark.parametrize(
    ("attributes", "cause"),
    [
        ([X, COLOUR.copy("Color")], "lacks the attribute 'colour'.*Did you mean 'Color'"),
        ([Attribute("x", "01"), COLOUR], "'x' is nominal here, but numeric"),
        ([Attribute.date("x"), COLOUR], "'x' is date here"),
        ([X, Attribute("colour")], "'colour' is numeric here, but nominal"),
        ([X, COLOUR, Attribute("class")], "'class' is numeric here"),
    ],
)
def test_faults_name_the_attribute(attributes, cause):
    with pytest.raises(DataError, match=cause):
        match(Instances("r", attributes, [[0] * len(attributes)]), HEADER)


def test_names_and_labels_match_in_any_letter_case():
    data = Instances(
        "r", [Attribute("COLOUR", ["Blue", "RED", "red"]), Attribute("X")], [[0, 1], [1, 2], [2, 3]]
    )
    assert values(match(data, HEADER)) == [[1, "blue", None], [2, "red", None], [3, "red", None]]


def test_letter_case_is_not_guessed_where_it_could_matter():
    twins = [X, COLOUR.copy("Colour"), COLOUR.copy("COLOUR")]
    with pytest.raises(DataError, match="lacks the attribute 'colour'"):
        match(Instances("r", twins), HEADER)
    both = Instances("r", [X, X.copy("X")]).header
    with pytest.raises(DataError, match="lacks the attribute 'X'"):
        match(Instances("r", [X]), both)
    trained = Instances("r", [Attribute("unit", ["mW", "MW", "a"])]).header
    data = Instances("r", [Attribute("unit", ["MW", "mw", "A"])], [[0], [1], [2]])
    with pytest.warns(TrustWarning, match="'mw', 'A'"):
        assert values(match(data, trained)) == [["MW"], [None], [None]]


def test_a_test_file_in_capitals_is_read_with_the_training_types(tmp_path):
    train = Instances("r", [Attribute("zip", ["01", "02"]), Attribute("paid", ["no", "yes"])], target=1)
    (tmp_path / "test.csv").write_text("PAID,ZIP\nYES,01\nNo,02\n")
    test = wekalike.read(tmp_path / "test.csv", like=train.header)
    assert test.classIndex() == 0
    assert values(match(test, train.header)) == [["01", "yes"], ["02", "no"]]


def test_a_frames_last_column_need_not_be_the_class():
    frame = pd.DataFrame({"x": [0, 1], "y": [1, 0]})
    train = Instances.from_pandas(frame)
    assert values(match(Instances.from_pandas(frame[["y", "x"]]), train.header)) == values(train)


def test_models_and_evaluation_match_their_test_data():
    data, model = sample("credit-g"), NaiveBayes()
    model.buildClassifier(data)
    other = Instances.from_pandas(pd.DataFrame(values(data), columns=data.header.names).iloc[:, ::-1])
    expected = model.distributionsForInstances(data)
    assert np.array_equal(model.distributionsForInstances(other), expected)
    assert model.distributionForInstance(other.instance(5)) == pytest.approx(expected[5], abs=1e-12)
    evaluation = Evaluation(data)
    evaluation.evaluateModel(model, other)
    assert evaluation.correct() == (expected.argmax(axis=1) == data.class_values()).sum()
