"""OneR, NaiveBayes and the meta classifiers, beyond the recorded runs."""

import itertools
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats

from wekalike import (
    Attribute,
    CapabilityError,
    DataError,
    Filter,
    Instances,
    OptionError,
    SchemeError,
    TrustWarning,
)
from wekalike.base.costs import read_costs
from wekalike.base.scheme import from_spec
from wekalike.classifiers import CostSensitiveClassifier, FilteredClassifier, Logistic, NaiveBayes, OneR
from wekalike.data.storage import Sparse

from support import reference, sample
from tables import as_sparse, tables
from toolbox_support import built, split

CLASS = Attribute("class", "abc")


def one_column(values, classes):
    return Instances.from_numpy(np.column_stack([values, classes]), [Attribute("x"), CLASS], target=1)


def plain_intervals(pairs, least):
    """Walk through the values one by one. Return the number of rows that the intervals get right."""
    intervals = []
    for _, group in itertools.groupby(sorted(pairs), key=lambda pair: pair[0]):
        counts = np.bincount([label for _, label in group], minlength=3)
        if intervals and (intervals[-1].max() < least or intervals[-1].argmax() == counts.argmax()):
            intervals[-1] += counts
        else:
            intervals.append(counts)
    return sum(counts.max() for counts in intervals)


@given(
    st.lists(st.tuples(st.integers(-9, 20), st.integers(0, 2)), min_size=1, max_size=60), st.integers(1, 7)
)
def test_one_r_equals_the_walk_through_the_values(pairs, least):
    data = one_column(*zip(*pairs, strict=True))
    for form in (data, as_sparse(data)):
        model = built(OneR(min_bucket_size=least), form)
        right = (model.distributionsForInstances(form).argmax(axis=1) == data.class_values()).sum()
        assert right == model.learned.rule.correct == plain_intervals(pairs, least)


def test_one_r_reports_a_branch_that_no_row_took():
    data = Instances("d", [Attribute("x", "pqr"), CLASS], [["p", "b"], ["q", "c"]], target=1)
    model = built(OneR(), data)
    data.add(["r", None])
    data.add([None, None])
    with pytest.warns(TrustWarning, match="'x' that no training row had, in 2 rows.*first class there, 'a'"):
        assert model.distributionsForInstances(data).argmax(axis=1).tolist() == [1, 2, 0, 0]


def two_files():
    """Return rows with a rare first class, and a row from elsewhere with a new label."""
    rows = [["p", "b"]] * 4 + [["q", "c"]] * 3 + [["r", "c"]] * 3 + [[None, "a"]]
    train = Instances("d", [Attribute("x", "pqrs"), CLASS], rows, target=1)
    return train, Instances("d", [Attribute("x", ["new"]), CLASS], [["new", None]], target=1)


def test_one_r_gives_an_unseen_label_the_commonest_class_from_one_file_as_from_two():
    train, test = two_files()
    with pytest.warns(TrustWarning, match="training data lacks"):
        assert built(OneR(), train).distributionsForInstances(test).tolist() == [[0, 0, 1]]
    train.add(["s", None])
    undeclared = train.derive(train.header.with_guessed(["x"]))
    assert built(OneR(), undeclared).distributionsForInstances(undeclared)[-1].tolist() == [0, 0, 1]


def test_naive_bayes_gives_an_unseen_label_the_prior():
    train, test = two_files()
    with pytest.warns(TrustWarning, match="training data lacks"):
        found = built(NaiveBayes(), train).distributionsForInstances(test)
    np.testing.assert_allclose(found, np.array([[2, 5, 7]]) / 14)


@pytest.mark.parametrize("spec", ["OneR", "NaiveBayes", "NaiveBayes -K"])
def test_training_on_many_labels_makes_no_table_of_rows_by_labels(spec):
    rows, labels = 20_000, 200
    cells = np.column_stack([np.random.default_rng(0).normal(size=rows), np.arange(rows) % labels])
    data = Instances.from_numpy(cells, [Attribute("x"), Attribute("y", map(str, range(labels)))], target=1)
    built(from_spec(spec), data[:1000])  # What this imports is not counted.
    tracemalloc.start()
    built(from_spec(spec), data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < rows * labels * 8 / 4


def test_naive_bayes_on_the_edge_cases():
    train, test = split("edge")
    golden = reference("weka/edge/classifiers")["weka.classifiers.bayes.NaiveBayes"]["probabilities"]
    np.testing.assert_allclose(built(NaiveBayes(), train).distributionsForInstances(test), golden, rtol=1e-9)


@given(tables(), st.sampled_from(["", "-K", "-D"]))
def test_naive_bayes_is_the_same_on_centred_sparse_data(data, flag):
    sparse = as_sparse(data)
    shift = np.where(data.header.mask("numeric"), 1.5, 0)
    stored = sparse.store.stored.copy()
    stored.data += shift[stored.indices]
    sparse = sparse.derive(store=Sparse(stored, shift))
    dense = Instances.from_numpy(
        sparse.to_numpy(), data.header.attributes, target=data.classIndex(), weights=data.weights
    )
    results = [
        built(from_spec(f"NaiveBayes {flag}"), form).distributionsForInstances(form)
        for form in (dense, sparse)
    ]
    np.testing.assert_allclose(*results, atol=1e-9)


def test_naive_bayes_is_not_spoilt_by_a_large_offset():
    data = sample("diabetes")
    moved = data.copy()
    moved.store.matrix[:, 1] += 1.7e12
    results = [built(NaiveBayes(), form).distributionsForInstances(form) for form in (data, moved)]
    np.testing.assert_allclose(*results, atol=0.03)  # The values round to other steps.


@pytest.mark.parametrize("scale", [1e-12, 1e12])
def test_naive_bayes_neither_overflows_nor_underflows(scale):
    rng = np.random.default_rng(0)
    classes = np.arange(60) % 2
    cells = np.column_stack([(rng.normal(size=(60, 200)) + classes[:, None]) * scale, classes])
    data = Instances.from_numpy(cells, [*(Attribute(f"x{j}") for j in range(200)), CLASS], target=200)
    assert (built(NaiveBayes(), data).distributionsForInstances(data).argmax(axis=1) == classes).all()


@pytest.mark.parametrize("rows", [70, 400, 20_000])
def test_naive_bayes_factors_are_the_normal_probability_of_a_step(rows):
    values = np.random.default_rng(rows).standard_t(6, rows)
    curves = built(NaiveBayes(), one_column(values, np.arange(rows) % 3)).learned.densities
    distinct = np.unique(values).tolist()
    step = 0.0
    for low, high in itertools.pairwise(distinct):
        step += high - low
    step /= len(distinct) - 1
    assert curves.precision[0] == step
    points = np.linspace(-4, 4, 50)
    middles = np.rint(points / step) * step
    for label, found in enumerate(curves.factors(np.array([0]), points[None])[0]):
        density = stats.norm(curves.mean[0, label], curves.deviation[0, label]).pdf
        expected = [integrate.fixed_quad(density, x - step / 2, x + step / 2, n=8)[0] / step for x in middles]
        # Weka's difference of two probabilities near 1 has their rounding.
        np.testing.assert_allclose(found, expected, rtol=1e-10, atol=np.finfo(float).eps / step)


def test_naive_bayes_names_an_infinite_attribute():
    with pytest.raises(CapabilityError, match="'x': it has an infinite value"):
        built(NaiveBayes(), one_column([1, 2, np.inf], [0, 1, 0]))


def test_a_filter_never_learns_from_test_rows_or_disturbs_the_original():
    train, test = split("diabetes")
    step = from_spec("Discretize -B 3")
    model = built(FilteredClassifier(filter=step), train)
    cuts = model.trained_filter.getCutPoints(1)
    test.instance(0).setValue(1, 1e9)
    model.distributionsForInstances(test)
    assert (model.trained_filter.getCutPoints(1) == cuts).all() and step.header is None


def test_text_stays_sparse():
    seen = []

    class Watcher(NaiveBayes):
        def distributionsForInstances(self, data):
            seen.append(data.is_sparse)
            return super().distributionsForInstances(data)

    train, test = split("text")
    built(
        FilteredClassifier(filter="StringToWordVector", classifier=Watcher()), train
    ).distributionsForInstances(test)
    assert seen == [True]


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ('FilteredClassifier -F "Remove -R last"', "removes or changes the class 'class'"),
        (
            "FilteredClassifier -F ClassBalancer -W OneR",
            "after the filter ClassBalancer: OneR cannot use row weights",
        ),
        ('CostSensitiveClassifier -cost-matrix "[0 1; 5 0]" -W OneR', "Add -M"),
        ('CostSensitiveClassifier -cost-matrix "[0 1 1; 5 0 1; 1 1 0]"', "has 2 labels"),
        ('CostSensitiveClassifier -cost-matrix "[2 1; 1 0]"', "below its column's diagonal"),
        ('CostSensitiveClassifier -cost-matrix "[0 0; 0 0]"', "some mistake must cost more"),
        ('CostSensitiveClassifier -cost-matrix "[0 1; 5]"', "a square matrix"),
        ("CostSensitiveClassifier", "needs its costs"),
        ("CostSensitiveClassifier -C nowhere.cost", "nowhere.cost: cannot read"),
        ("NaiveBayes -K -D", "not both"),
    ],
)
def test_refusals(spec, message):
    with pytest.raises((DataError, OptionError), match=message):
        built(from_spec(spec), sample("labor"))


def test_a_filter_may_not_drop_test_rows():
    class Halve(Filter):
        def apply(self, data):
            return data[::2]

    iris = sample("iris")
    with pytest.raises(SchemeError, match="Halve turned 150 test rows into 75"):
        built(FilteredClassifier(filter=Halve()), iris).distributionsForInstances(iris)


def test_the_seed_reaches_a_nested_filter():
    def sampled(outer, inner):
        spec = f'MultiFilter -F "Resample -S {inner}"'
        return str(built(FilteredClassifier(filter=spec, seed=outer), sample("iris")).model)

    assert sampled(1, 3) == sampled(3, 1) != sampled(1, 1)


def test_the_inner_threshold_decides():
    data, inner = sample("diabetes"), Logistic(ridge=1, threshold=0.9)
    for model in (
        FilteredClassifier(filter="Center", classifier=inner),
        CostSensitiveClassifier(cost_matrix=[[0, 1], [1, 0]], classifier=inner),
    ):
        distributions = built(model, data).distributionsForInstances(data)
        assert (model.decide(distributions) == built(inner, data).decide(distributions)).all()
        assert (model.decide(distributions) != distributions.argmax(axis=1)).any()


@pytest.mark.parametrize(
    "text", ["% Rows Columns\n2 2\n% Matrix\n0 1\n5 0\n", "\ufeff2\t2\r\n\r\n0.0, 1e0 % a note\r\n 5  0"]
)
def test_cost_files(text, tmp_path):
    path = tmp_path / "a.cost"
    path.write_bytes(text.encode())
    assert built(CostSensitiveClassifier(cost_file=str(path)), sample("labor")).costs.tolist() == [
        [0, 1],
        [5, 0],
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[0 1; 5 0]", "line 1: expected numbers"),
        ("0 1\n5 0", "do not match"),
        ("2 2\n0 1\n5", "do not match"),
        ("", "do not match"),
    ],
)
def test_broken_cost_files(text, message, tmp_path):
    (tmp_path / "a.cost").write_text(text)
    with pytest.raises(DataError, match=message):
        read_costs(tmp_path / "a.cost")


def test_the_quick_form_for_fine_steps_equals_the_plain_difference(monkeypatch):
    rng = np.random.default_rng(0)
    classes = rng.integers(0, 2, 60_000)
    cells = np.column_stack(
        [rng.normal(classes), rng.lognormal(classes / 3, 0.3), rng.poisson(3 + classes), classes]
    )
    data = Instances.from_numpy(cells, [*map(Attribute, "xyz"), CLASS], target=3)
    model, test = built(NaiveBayes(), data), data[:3000]
    test.store.matrix[:5, 0] = [np.nan, np.inf, 9, -9, 1e200]
    quick = model.distributionsForInstances(test)
    monkeypatch.setattr("wekalike.classifiers.bayes.densities._FINE_STEP", 0)
    np.testing.assert_allclose(quick, built(NaiveBayes(), data).distributionsForInstances(test), rtol=1e-8)
