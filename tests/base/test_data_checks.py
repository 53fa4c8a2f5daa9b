import warnings

import numpy as np
import pytest
import scipy.sparse

import wekalike
from wekalike import Attribute, Evaluation, Instances, TrustWarning
from wekalike.base.scheme import from_spec
from wekalike.classifiers import FilteredClassifier, NaiveBayes, ZeroR

from support import REFERENCE, ROOT, sample

FAULTS = REFERENCE / "faults"
SAMPLES = sorted(path.stem for path in (ROOT / "datasets").glob("*.arff"))
YES_NO = Attribute("y", ["no", "yes"])


def said(work, *arguments):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        work(*arguments)
    return [str(each.message) for each in caught if each.category is TrustWarning]


def cross_validate(data):
    Evaluation(data).crossValidateModel(ZeroR(), data, 3, seed=1)


def noisy(rows=300, share=0.5, seed=0):
    """Return two weak inputs and a class."""
    random = np.random.default_rng(seed)
    classes = (random.random(rows) < share).astype(float)
    return random.normal(size=(rows, 2)) + classes[:, None], classes


def with_column(attribute, cells, inputs, classes, sparse=False):
    matrix = np.column_stack([inputs, cells, classes])
    attributes = [Attribute("a"), Attribute("b"), attribute, YES_NO]
    return Instances.from_numpy(scipy.sparse.csr_array(matrix) if sparse else matrix, attributes, target="y")


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("ending", ["arff", "csv"])
def test_sound_data_stays_quiet(name, ending, tmp_path):
    wekalike.write(sample(name), tmp_path / f"data.{ending}")
    data, model = wekalike.read(tmp_path / f"data.{ending}"), ZeroR()
    assert said(cross_validate, data) == []
    data.randomize(1)
    cut = 2 * len(data) // 3
    assert said(model.buildClassifier, data[:cut]) == []
    assert said(model.distributionsForInstances, data[cut:]) == []


GIVEAWAYS = {
    "a copy": (Attribute("leak"), lambda classes, noise: classes),
    "an amount": (Attribute("leak"), lambda classes, noise: classes * (1 + noise**2)),
    "a measurement": (Attribute("leak"), lambda classes, noise: 100 * classes + noise),
    "filled in for one class": (Attribute("leak"), lambda classes, noise: np.where(classes, noise, np.nan)),
    "a reason": (Attribute("leak", "abcd"), lambda classes, noise: classes + 2 * (noise > 0)),
    "a numbered reason": (Attribute("leak"), lambda classes, noise: classes + 2 * (noise > 0)),
    "a copy with slips": (Attribute("leak"), lambda classes, noise: classes * (noise < 2.7)),
}


@pytest.mark.parametrize("kind", GIVEAWAYS)
@pytest.mark.parametrize(
    ("rows", "share", "sparse"), [(200, 0.5, False), (30_000, 0.02, False), (900, 0.3, True)]
)
def test_an_attribute_that_gives_the_class_away_is_named(kind, rows, share, sparse):
    attribute, make = GIVEAWAYS[kind]
    inputs, classes = noisy(rows, share)
    cells = make(classes, np.random.default_rng(1).normal(size=rows))
    data = with_column(attribute, cells, inputs, classes, sparse)
    [message] = said(ZeroR().buildClassifier, data)
    assert message.startswith("'leak' gives the class 'y' away")
    assert said(ZeroR().buildClassifier, data.with_roles(ignore="leak")) == []


@pytest.mark.parametrize("kind", ["a copy", "an amount", "a measurement", "filled in for one class"])
@pytest.mark.parametrize(("rows", "share"), [(36, 0.5), (150, 0.06)])
def test_a_flawless_giveaway_is_named_in_a_small_file_too(kind, rows, share):
    attribute, make = GIVEAWAYS[kind]
    inputs, classes = noisy(rows, share)
    cells = make(classes, np.random.default_rng(1).normal(size=rows))
    [message] = said(ZeroR().buildClassifier, with_column(attribute, cells, inputs, classes))
    assert message.startswith("'leak' gives the class 'y' away")


def test_many_useless_inputs_give_no_small_class_away_by_chance():
    matrix = np.column_stack([np.random.default_rng(0).normal(size=(32, 3000)), np.arange(32) < 6])
    data = Instances.from_numpy(matrix, [*(Attribute(f"x{at}") for at in range(3000)), YES_NO], target="y")
    assert said(ZeroR().buildClassifier, data) == []


def test_a_class_with_hundreds_of_labels_can_be_given_away():
    classes = np.arange(3000) % 300
    matrix = np.column_stack([np.random.default_rng(0).normal(size=3000), 7.5 * classes, classes])
    attributes = [Attribute("x"), Attribute("leak"), Attribute("y", map(str, range(300)))]
    [message] = said(ZeroR().buildClassifier, Instances.from_numpy(matrix, attributes, target="y"))
    assert message.startswith("'leak' gives the class 'y' away")


def test_a_numeric_class_can_be_given_away_too():
    inputs, _ = noisy()
    matrix = np.column_stack([inputs, 1.19 * inputs[:, 0]])
    data = Instances.from_numpy(matrix, map(Attribute, ["net", "other", "gross"]), target="gross")
    [message] = said(ZeroR().buildClassifier, data)
    assert message.startswith("'net' gives the class 'gross' away")


@pytest.mark.parametrize(
    ("spec", "value", "is_told"),
    [
        ("GradientDescentLogistic", 1e12, True),
        ("IBk", -1e12, True),
        ("FilteredClassifier -F Standardize -W SimpleLogistic", 1e9, True),
        ("GradientDescentLogistic", 999_999, True),
        ("Logistic", 999_999, False),
        ("Logistic", 1e9, True),
        ("OneR", 1e12, False),
    ],
)
def test_an_extreme_value_is_named_where_it_hides_its_column(spec, value, is_told):
    cells = np.random.default_rng(1).normal(size=300)
    cells[:20], cells[150] = np.nan, value
    messages = said(from_spec(spec).buildClassifier, with_column(Attribute("c"), cells, *noisy()))
    assert any(f"'c' reaches {value:g}" in message for message in messages) == is_told


def test_a_column_that_is_either_near_zero_or_large_has_no_extreme_value():
    random = np.random.default_rng(0)
    watts = np.where(random.random(300) < 0.2, 2000, 0) + random.normal(0, 0.01, 300)
    assert said(from_spec("IBk").buildClassifier, with_column(Attribute("watts"), watts, *noisy())) == []


@pytest.mark.parametrize("name", SAMPLES)
def test_sound_data_has_no_extreme_value(name):
    class Scaling(ZeroR):
        extremes_matter = True

    data = sample(name)
    for seed in range(5):
        assert said(Scaling().buildClassifier, data) == []
        data.randomize(seed)


def test_a_giveaway_is_named_once_in_a_wrapper_and_in_folds():
    data = wekalike.read(FAULTS / "leak.csv")
    model = FilteredClassifier(filter="Standardize")
    assert len(said(model.buildClassifier, data)) == 1
    assert len(said(lambda: Evaluation(data).crossValidateModel(model, data, 10, seed=1))) == 1


def test_a_giveaway_that_a_filter_removes_is_no_concern():
    data = wekalike.read(FAULTS / "leak.csv")
    model = FilteredClassifier(filter="Remove -R churn_value")
    assert said(model.buildClassifier, data) == []
    assert said(lambda: Evaluation(data).crossValidateModel(model, data, 10, seed=1)) == []


@pytest.mark.parametrize("attribute", [Attribute("row"), Attribute("row", map(str, range(300)))], ids=repr)
def test_a_declared_id_is_used_with_a_warning(attribute):
    model = ZeroR()
    [message] = said(model.buildClassifier, with_column(attribute, np.arange(300), *noisy()))
    assert "'row' looks like an id" in message and "-id" in message
    assert "row" in model.header.names


@pytest.mark.parametrize("name", ["diabetes", "credit-g", "vote", "ionosphere"])
def test_copied_rows_are_reported_only_where_folds_would_leak(name):
    once = sample(name)
    twice = once.take(np.tile(np.arange(len(once)), 2))
    [message] = said(cross_validate, twice)
    assert f"of {len(twice):,} rows have an exact duplicate" in message
    assert said(ZeroR().buildClassifier, twice) == []


@pytest.mark.parametrize("sparse", [False, True])
def test_an_oversampled_class_is_reported_whatever_its_ids(sparse):
    inputs, classes = noisy(share=0.15)
    rows = np.concatenate([np.arange(300), *[np.flatnonzero(classes)] * 4])
    data = with_column(Attribute("n"), np.arange(len(rows)), inputs[rows], classes[rows], sparse)
    [message] = said(cross_validate, data.with_roles(id="n"))
    assert "exact duplicate" in message


def test_an_oversampled_class_is_reported_where_some_rows_coincide_anyway():
    random = np.random.default_rng(0)
    matrix = np.column_stack([random.integers(0, 40, (2000, 3)), random.random(2000) < 0.15])
    data = Instances.from_numpy(matrix, [*map(Attribute, "abc"), YES_NO], target="y")
    assert said(cross_validate, data) == []
    rows = np.concatenate([np.arange(2000), *[np.flatnonzero(matrix[:, -1])] * 4])
    [message] = said(cross_validate, data.take(rows))
    assert "exact duplicate" in message


def test_answers_that_coincide_by_chance_are_no_duplicates():
    assert said(cross_validate, wekalike.read(FAULTS / "smoking.csv")) == []


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda cells: cells * np.nan, "'c' has no value in any row"),
        (lambda cells: cells * 100, "'c' has values far outside the training range"),
        (lambda cells: cells / 100, "'c' has values far outside the training range"),
        (lambda cells: np.append(cells[1:], 999_999), "'c' reaches 999999"),
        (lambda cells: cells + 5, None),
    ],
)
@pytest.mark.parametrize("spec", [NaiveBayes(), FilteredClassifier(filter="Standardize")], ids=repr)
def test_scoring_warns_of_blank_and_far_columns_also_after_loading(spec, change, expected, tmp_path):
    heights = np.random.default_rng(2).normal(170, 8, 300)
    model = spec.makeCopy()
    model.buildClassifier(with_column(Attribute("c"), heights, *noisy()))
    wekalike.save(model, tmp_path / "m")
    test = with_column(Attribute("c"), change(heights[:20]), *noisy(20, seed=3))
    for each in (model, wekalike.load(tmp_path / "m")):
        messages = said(each.distributionsForInstances, test)
        assert [expected in message for message in messages] == [True] * bool(expected)


@pytest.mark.parametrize("labels", [20, 200, 2000])
def test_noise_gives_no_class_away_however_many_labels_it_has(labels):
    matrix = np.column_stack([noisy(3 * labels)[0], np.arange(3 * labels) % labels])
    attributes = [Attribute("a"), Attribute("b"), Attribute("y", map(str, range(labels)))]
    assert said(ZeroR().buildClassifier, Instances.from_numpy(matrix, attributes, target="y")) == []
