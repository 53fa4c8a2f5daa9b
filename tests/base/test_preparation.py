import copy
import warnings

import numpy as np
import pandas as pd
import pytest

import wekalike
from wekalike import Attribute, CapabilityError, DataError, Instances, OptionError, TrustWarning
from wekalike.base.scheme import from_spec

from command_support import succeeds
from support import REFERENCE, sample

FAULTS = REFERENCE / "faults"
LEARNERS = ["GradientDescentLogistic", "Logistic", "NaiveBayes", "OneR", "FilteredClassifier"]
pytestmark = pytest.mark.filterwarnings("error::wekalike.TrustWarning")


def built(spec, data):
    model = from_spec(spec)
    model.buildClassifier(data)
    return model


def customers():
    """Return diabetes with a nominal id in front, as an ARFF file would declare it."""
    data = sample("diabetes")
    data.insertAttributeAt(Attribute("customer", [f"C-{row:04}" for row in range(len(data))]), 0)
    for row, instance in enumerate(data):
        instance.setValue(0, row)
    return data


@pytest.mark.parametrize("spec", LEARNERS)
@pytest.mark.parametrize("role", ["id", "ignore"])
def test_a_column_that_is_set_aside_is_neither_used_nor_stored_nor_needed(spec, role, tmp_path):
    plain = sample("diabetes")
    wekalike.save(built(spec, customers().with_roles(**{role: "customer"})), tmp_path / "m")
    assert b"C-0001" not in (tmp_path / "m").read_bytes()
    model = wekalike.load(tmp_path / "m")
    assert model.id_names == ("customer",) * (role == "id")
    expected = built(spec, plain).distributionsForInstances(plain)
    for test in (plain, customers()):
        assert np.allclose(model.distributionsForInstances(test), expected, rtol=0, atol=1e-9)
        assert np.allclose(model.distributionForInstance(test[3]), expected[3], rtol=0, atol=1e-9)


@pytest.mark.parametrize(
    "spec",
    [
        'FilteredClassifier -F "Remove -R 1"',
        'FilteredClassifier -F "MultiFilter -F ReplaceMissingValues -F \\"Remove -R customer\\""',
        'CostSensitiveClassifier -cost-matrix "[0 1; 1 0]" -W FilteredClassifier -- -F "Remove -R first"',
    ],
)
@pytest.mark.parametrize("ids", [(), "customer"])
def test_a_column_that_a_filter_removes_is_neither_stored_nor_needed(spec, ids, tmp_path):
    wekalike.save(built(spec, customers().with_roles(id=ids)), tmp_path / "m")
    assert b"C-0001" not in (tmp_path / "m").read_bytes()
    plain = sample("diabetes")
    expected = built("NaiveBayes", plain).distributionsForInstances(plain)
    assert np.allclose(wekalike.load(tmp_path / "m").distributionsForInstances(plain), expected)


def test_free_text_is_left_out_in_one_line_unless_a_filter_reads_it():
    data = wekalike.read(FAULTS / "messages.csv", target="type")
    with pytest.warns(TrustWarning, match="'text' .free text.*StringToWordVector -W NaiveBayes") as caught:
        assert built("NaiveBayes", data).concerns == ()
    assert len(caught) == 1
    with warnings.catch_warnings(action="ignore"):
        model = built("FilteredClassifier -F StringToWordVector", data)
    assert (model.distributionsForInstances(data).argmax(axis=1) == data.class_values()).mean() > 0.9
    with pytest.raises(DataError, match="lacks the attribute 'text'"):
        model.distributionsForInstances(data.select(["type"]))


def test_a_column_of_weights_becomes_the_row_weights():
    data = sample("diabetes")
    weighted = data.with_roles(weights="preg")
    assert (weighted.weights == data.attributeToDoubleArray("preg")).all() and (data.weights == 1).all()
    assert "preg" not in built("NaiveBayes", weighted).header.names


@pytest.mark.parametrize(
    ("roles", "message"),
    [
        ({"id": "class"}, "'class' is the class"),
        ({"ignore": ["pension", "pensoin"]}, "Did you mean 'pension'"),
        ({"weights": "pension"}, "must be numbers, but 'pension' is nominal"),
        ({"weights": "standby-pay"}, "row 1 has no value for 'standby-pay'"),
    ],
)
def test_roles_that_cannot_be(roles, message):
    with pytest.raises(DataError, match=message):
        sample("labor").with_roles(**roles)


@pytest.mark.parametrize("spec", LEARNERS)
@pytest.mark.parametrize("values", [(1, 2), (-1, 1), (2, 10, 30)])
def test_a_few_whole_numbers_are_labels_for_a_learner_that_needs_labels(spec, values):
    random = np.random.default_rng(0)
    codes = random.integers(len(values), size=120)
    frame = pd.DataFrame({"x": codes + random.normal(size=120), "y": np.take(values, codes)})
    numbered = Instances.from_pandas(frame)
    labelled = Instances.from_pandas(frame.astype({"y": "category"}))
    model = built(spec, numbered)
    assert model.header.class_attribute.labels == tuple(map(str, values))
    expected = built(spec, labelled).distributionsForInstances(labelled)
    assert np.allclose(model.distributionsForInstances(numbered), expected, rtol=0, atol=1e-12)
    assert built("ZeroR", numbered).header.class_attribute.isNumeric()


@pytest.mark.parametrize("classes", [np.arange(120) % 3 / 2, np.arange(120) * 7 % 59])
def test_other_numbers_stay_numbers(classes):
    data = Instances.from_pandas(pd.DataFrame({"x": np.sin(np.arange(120)), "y": classes}))
    with pytest.raises(CapabilityError, match="needs a nominal class"):
        built("NaiveBayes", data)


def test_a_declared_numeric_class_stays_numeric():
    data = Instances(
        "d", [Attribute("x"), Attribute("y")], [[row, 1 + row % 2] for row in range(20)], target=1
    )
    with pytest.raises(CapabilityError, match="needs a nominal class"):
        built("NaiveBayes", data)


@pytest.mark.parametrize("spec", [*LEARNERS, "ZeroR"])
def test_a_class_that_is_an_id_is_refused(spec):
    data = customers()
    data.setClass("customer")
    with pytest.raises(CapabilityError, match=r"the class 'customer' .* id.* -c"):
        built(spec, data)


@pytest.mark.parametrize("spec", [spec for spec in [*LEARNERS, "ZeroR"] if spec != "OneR"])
@pytest.mark.parametrize("total", [1, 1.001, 0.97, 0.01])
def test_shares_give_the_model_of_weights_that_average_one(spec, total):
    data = sample("diabetes")
    weights = np.random.default_rng(0).uniform(0.5, 2, len(data))
    shares, averaged = (data.derive(weights=weights * each / weights.sum()) for each in (total, len(data)))
    got, expected = (built(spec, each).distributionsForInstances(data) for each in (shares, averaged))
    assert np.allclose(got, expected, rtol=0, atol=1e-8)


@pytest.mark.parametrize("spec", LEARNERS)
@pytest.mark.filterwarnings("ignore::wekalike.TrustWarning")
def test_a_data_frame_can_be_scored(spec):
    data = sample("credit-g")
    model = built(spec, data)
    frame = data.to_pandas().drop(columns="class").iloc[:3, ::-1]
    frame = frame.astype(dict.fromkeys(frame.select_dtypes("category"), object))
    assert (model.distributionsForInstances(frame) == model.distributionsForInstances(data[:3])).all()


def test_a_shallow_copy_shares_no_rows():
    data = sample("weather.numeric")
    data.add(data[0])
    twin = copy.copy(data)
    data.add(data[1])
    twin.add(data[2])
    twin[0].setValue("humidity", 0)
    assert (str(data[-1]), data[0].value("humidity")) == (str(data[1]), 85)


@pytest.mark.parametrize(
    ("spec", "name", "hint"),
    [("OneR", "minBucketSize", "min_bucket"), ("Logistic", "rigde", "ridge"), ("Discretize", "bin", "bins")],
)
def test_setting_an_option_that_does_not_exist_is_refused(spec, name, hint):
    with pytest.raises(OptionError, match=f"has no option '{name}'. Did you mean '{hint}"):
        setattr(from_spec(spec), name, 1)


def test_a_plug_in_may_add_attributes_but_not_misspell_an_option():
    class Own(wekalike.Classifier):
        min_rows = wekalike.Option(1, "-M", "Rows.")

        def buildClassifier(self, data):
            self.min_rows_ = len(data)

    model = Own()
    model.note = "mine"
    model.buildClassifier(sample("iris"))
    assert (model.note, model.min_rows_) == ("mine", 150)
    with pytest.raises(OptionError, match="Did you mean 'min_rows'"):
        model.minRows = 3


@pytest.mark.filterwarnings("default::wekalike.TrustWarning")
def test_the_suggested_command_for_free_text_runs_as_it_is():
    warning = succeeds(["NaiveBayes", "-t", str(FAULTS / "messages.csv"), "-c", "type"]).err
    result = succeeds(warning.partition("run: wekalike ")[2])
    assert "Left out" not in result.err and "Incorrectly Classified Instances         0" in result.out


@pytest.mark.parametrize(
    ("spec", "path"),
    [("OneR", "min_bucket_size"), ("IBk", "k"), ("FilteredClassifier -W Logistic", "classifier.ridge")],
)
@pytest.mark.parametrize("use", ["batch", "row", "save", "loaded"])
def test_an_option_that_is_changed_after_training_is_not_ignored_in_silence(spec, path, use, tmp_path):
    data = sample("diabetes")
    model = built(spec, data)
    if use == "loaded":
        wekalike.save(model, tmp_path / "m")
        model = wekalike.load(tmp_path / "m")
    uses = {
        "row": lambda: model.distributionForInstance(data[0]),
        "save": lambda: wekalike.save(model, tmp_path / "m"),
    }
    work = uses.get(use, lambda: model.distributionsForInstances(data))
    model.set_option(path, 3)
    with pytest.warns(TrustWarning, match=f"'{path.split('.')[-1]}' changed after .* Call buildClassifier"):
        work()
    work()  # Once is enough.
    model.set_option(path, 4)
    model.buildClassifier(data)
    work()
