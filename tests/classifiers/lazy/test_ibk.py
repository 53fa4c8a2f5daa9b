import dataclasses
import math

import numpy as np
import pytest

import wekalike
from wekalike import Attribute, Evaluation, Instances, TrustWarning
from wekalike.base.records import RecordError
from wekalike.base.scheme import from_spec
from wekalike.base.tokens import splitOptions
from wekalike.classifiers import IBk
from wekalike.runtime.errors import CapabilityError, OptionError

from neighbour_support import IBK_CASES, generated, record, recorded, split
from support import needs_weka, sample
from toolbox_support import built


def line(*rows, target="ab"):
    """Return rows of one number and the class, which is numeric if ``target`` is None."""
    return Instances("line", [Attribute("x"), Attribute("y", target)], rows, target="y")


def assert_as_weka(spec, name, run):
    _, text, distributions = run
    train, test = split(spec, name)
    model = built(from_spec(spec), train)
    assert str(model) == text
    np.testing.assert_allclose(model.distributionsForInstances(test), distributions, rtol=1e-10, atol=1e-10)


@pytest.mark.parametrize(("spec", "name"), IBK_CASES)
def test_it_equals_weka(spec, name):
    assert_as_weka(spec, name, recorded()[f"{name}: {spec}"])


@needs_weka
def test_it_equals_a_live_weka_given_our_own_options():
    spec = IBk(k=7, choose_k=True, inverse_distance=True, search="LinearNNSearch -A ManhattanDistance").spec()
    assert_as_weka(spec, "mixed-live", *record([(spec, "mixed-live")]).values())


def test_the_options_are_wekas():
    for spec, name in IBK_CASES:
        wekas = recorded()[f"{name}: {spec}"][0]
        model = IBk()
        model.setOptions(wekas)
        assert model.getOptions() == from_spec(spec).getOptions()
    assert IBk().getOptions() == splitOptions(recorded()["iris: weka.classifiers.lazy.IBk"][0])


def test_an_outlier_leaves_later_predictions_alone():
    data = sample("iris")
    model = built(IBk(k=3, inverse_distance=True), data[::2])
    before = model.distributionsForInstances(data[1::2])
    outlier = data[:1]
    outlier[0].setValue(2, 40.0)
    model.distributionForInstance(outlier[0])
    assert (model.distributionsForInstances(data[1::2]) == before).all()


@pytest.mark.parametrize("name", ["mixed", "mixed-sparse", "mixed-numeric"])
@pytest.mark.parametrize("options", ["-K 3", "-K 6 -X -I -W 30"])
def test_updates_give_the_model_of_all_rows(name, options):
    data = generated(name)
    train, test = data[:100], data[100:]
    model = built(from_spec(f"IBk {options}"), train[:0])
    for row in train[:60]:
        model.updateClassifier(row)
        model.distributionForInstance(test[0])
    model.updateClassifier(train[60:])
    whole = built(from_spec(f"IBk {options}"), train)
    assert str(model) == str(whole)
    assert (model.distributionsForInstances(test) == whole.distributionsForInstances(test)).all()


def test_the_model_keeps_its_own_rows():
    data = line([0, "a"], [10, "b"])
    model = built(IBk(), data)
    model.updateClassifier(line([4, "b"])[0])
    data[1].setValue(1, "a")
    assert len(data) == 2
    assert [model.classifyInstance(row) for row in line([1, None], [3, None], [9, None])] == [0, 1, 1]


def test_a_refused_update_changes_nothing():
    model = built(IBk(), line([0, "a"], [10, "b"]))
    with pytest.raises(CapabilityError, match="'x': it has an infinite value"):
        model.updateClassifier(line([math.inf, "a"])[0])
    assert len(model.learned.rows) == 2


def test_an_updated_model_is_saved_with_its_new_rows(tmp_path):
    data = sample("iris")
    model = built(IBk(k=9, choose_k=True), data[:60])
    model.updateClassifier(data[60:])
    wekalike.save(model, tmp_path / "m")
    assert str(wekalike.load(tmp_path / "m")) == str(built(IBk(k=9, choose_k=True), data))


def test_no_rows_give_no_preference_but_unlabelled_rows_are_refused():
    assert built(IBk(), line()).distributionForInstance(line([1, None])[0]).tolist() == [0.5, 0.5]
    assert math.isnan(built(IBk(), line(target=None)).classifyInstance(line([1, None], target=None)[0]))
    with pytest.raises(CapabilityError, match="at least 1 training row with a known class"):
        built(IBk(), line([1, None]))


def test_dates_count_as_numbers():
    attributes = [Attribute.date("day", "yyyy-MM-dd"), Attribute("y", "ab")]
    data = Instances("d", attributes, [["2020-01-01", "a"], ["2024-01-01", "b"]], target="y")
    test = Instances("d", attributes, [["2021-01-01", None], ["2023-01-01", None]], target="y")
    assert built(IBk(), data).distributionsForInstances(test).argmax(axis=1).tolist() == [0, 1]


def test_far_neighbours_never_vote_against_their_class():
    model = built(IBk(k=2, similarity=True), line([0, 5], [1, 7], target=None))
    with pytest.warns(TrustWarning, match="some distances are above 1"):
        predictions = model.distributionsForInstances(line([1.5, None], [2.5, None], target=None))
    assert predictions.tolist() == [[7], [6]]


def test_the_range_counts_columns_as_the_file_has_them():
    iris = sample("iris")
    with_id = iris.with_roles(id="sepallength")
    model = built(IBk(k=3, search='LinearNNSearch -A "EuclideanDistance -R 3-4"'), with_id)
    petals = iris.select([2, 3, 4])
    expected = built(IBk(k=3), petals).distributionsForInstances(petals)
    assert (model.distributionsForInstances(iris) == expected).all()
    assert (model.distributionsForInstances(petals) == expected).all()


def test_cross_validation_counts_what_weka_counts():
    data = sample("soybean")
    evaluation = Evaluation(data)
    evaluation.crossValidateModel(IBk(), data, 10, seed=1)
    assert evaluation.correct() == 623


def test_a_path_reaches_the_distance():
    model = IBk()
    model.set_option("search.distance.normalize", False)
    assert "EuclideanDistance -D" in model.search
    assert model.get_option("search.distance.normalize") is False


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-I -F", "but not both"),
        ("-K 0", "at least 1"),
        ("-A Annoy", "must be LinearNNSearch, KDTree, BallTree or CoverTree"),
        ('-A "KDTree -A weka.core.ChebyshevDistance"', "must be EuclideanDistance or ManhattanDistance"),
        ('-A "KDTree -A \\"EuclideanDistance -R 9\\""', "'9' is not an attribute"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(OptionError, match=message):
        built(from_spec(f"IBk {options}"), sample("iris"))


def test_a_damaged_record_is_refused():
    model = built(IBk(), sample("iris"))
    for damage in ({"chosen_k": 2}, {"rows": sample("glass")}, {"window": -1}):
        with pytest.raises(RecordError):
            dataclasses.replace(model.learned, **damage).check(model.header)
