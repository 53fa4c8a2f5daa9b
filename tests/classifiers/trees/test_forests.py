"""What RandomTree, RandomForest and REPTree do beyond giving Weka's results."""

import contextlib
import dataclasses
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wekalike
from wekalike import Attribute, Instances
from wekalike.base.exhibits import BarChart
from wekalike.base.records import RecordError
from wekalike.classifiers import RandomForest, ZeroR
from wekalike.classifiers.trees.greedy import growing
from wekalike.data.storage import Dense, Sparse
from wekalike.runtime import progress
from wekalike.runtime.errors import CapabilityError, OptionError, SchemeError
from wekalike.runtime.parallel.threads import limited

from forest_support import built, generated
from support import sample

LEARNERS = ["RandomTree", "RandomForest -I 5", "REPTree"]


def numbers(cells, classes, labels="ab", weights=None):
    cells = np.column_stack([cells, classes]).astype(float)
    attributes = [Attribute(f"x{at}") for at in range(cells.shape[1] - 1)]
    attributes.append(Attribute("class", labels) if labels else Attribute("class"))
    return Instances.from_numpy(cells, attributes, target="class", weights=weights)


def test_a_tree_5000_levels_deep_trains_prints_saves_and_loads(tmp_path):
    data = numbers(np.arange(5001), np.arange(5001) % 2)
    model = built("RandomTree", data)
    assert max(visit.depth for visit in model.trees.walk()) == 5000
    wekalike.save(model, tmp_path / "deep.model")
    loaded = wekalike.load(tmp_path / "deep.model")
    assert str(loaded).endswith("Size of the tree : 10001")
    assert (loaded.distributionsForInstances(data).argmax(axis=1) == data.class_values()).all()


@pytest.mark.parametrize("traits", ["gaps", "numeric sparse"])
def test_a_forest_does_not_depend_on_the_number_of_threads(traits):
    data, texts = generated(traits, 400), set()
    for threads in (1, 2, 5):
        with limited(threads):
            texts.add(str(built("RandomForest -I 12 -print -O -attribute-importance", data)))
    assert len(texts) == 1


def test_a_forest_reports_each_tree_and_stops_at_ctrl_c():
    done = []

    @contextlib.contextmanager
    def display(description, total):
        def advance(amount):
            done.append((amount, total))
            if len(done) == 3:
                raise KeyboardInterrupt

        yield advance

    model, data = RandomForest(), sample("iris")
    with progress.showing(display), limited(1), pytest.raises(KeyboardInterrupt):
        model.buildClassifier(data)
    assert done == [(1, 100)] * 3
    assert model.header is None


def test_ctrl_c_also_stops_the_trees_that_other_threads_are_growing(monkeypatch):
    data, growers = sample("iris"), []

    def interrupted(self, rows, weights, random):
        growers.append((self, rows, weights, random))
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(growing.Grower, "grow", interrupted)
        RandomForest().buildClassifier(data)
    with pytest.raises(KeyboardInterrupt):
        growing.Grower.grow(*growers[0])


def test_growing_goes_on_after_its_rows_outgrow_their_stack(monkeypatch):
    rng = np.random.default_rng(0)
    cells = np.where(rng.random((300, 3)) < 0.7, np.nan, rng.integers(0, 12, (300, 3)))
    attributes = [*(Attribute(name, "abcdefghijkl") for name in "pqr"), Attribute("class", "xy")]
    data = Instances.from_numpy(np.column_stack([cells, rng.integers(0, 2, 300)]), attributes, target="class")
    cramped = str(built("RandomTree", data))
    resize = growing.resize

    def with_roomy_stack(arrays, length):
        resize(arrays, 100 * length if isinstance(arrays, growing._Rows) else length)

    monkeypatch.setattr(growing, "resize", with_roomy_stack)
    assert str(built("RandomTree", data)) == cramped


@pytest.mark.parametrize("spec", ["REPTree", "REPTree -P -L 4"])
@pytest.mark.parametrize(("scale", "offset"), [(2.0**-30, 0), (1, 1.7e12), (2.0**100, 0)])
def test_the_scale_and_offset_of_a_numeric_class_do_not_matter(spec, scale, offset):
    data = sample("cpu")
    moved = data.with_cells(data.header, {data.classIndex(): data.class_values() * scale + offset})
    found = (built(spec, moved).distributionsForInstances(moved) - offset) / scale
    np.testing.assert_allclose(found, built(spec, data).distributionsForInstances(data), atol=1e-3)


def test_no_row_counts_twice_when_a_nominal_value_is_missing():
    rows = [[None, 5], ["a", 0], ["a", 0], ["b", 10], ["b", 10]]
    data = Instances("gap", [Attribute("x", "ab"), Attribute("y")], rows, target="y")
    assert "x = a : 1 (2.5/4)\nx = b : 9 (2.5/4)" in str(built("RandomTree", data))


@pytest.mark.parametrize("traits", ["sparse", "sparse gaps", "sparse weights"])
def test_sparse_and_dense_cells_give_the_same_rep_tree_and_predictions(traits):
    sparse = generated(traits, 600)
    dense = sparse.derive(store=Dense(np.asfortranarray(sparse.to_numpy())))
    model = built("REPTree -P", sparse)
    assert str(model) == str(built("REPTree -P", dense))
    np.testing.assert_array_equal(
        model.distributionsForInstances(sparse), model.distributionsForInstances(dense)
    )


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.integers(0, 10**6),
    st.sampled_from([3, 20, 10**6]),
    st.sampled_from(["", "ab", "abcdef"]),
    st.booleans(),
)
def test_the_root_takes_the_best_of_all_cuts(seed, values, labels, is_sparse):
    rng = np.random.default_rng(seed)
    cells = rng.integers(-values, values, (150, 3)) * (rng.random((150, 3)) < rng.uniform(0.2, 1.5))
    classes, weights = rng.integers(0, len(labels) or 50, 150), rng.integers(1, 4, 150) / rng.choice([1, 3])
    data = numbers(cells, classes, labels, weights)

    def impurity(rows):
        if not labels:
            return weights[rows] @ (classes[rows] - np.average(classes[rows], weights=weights[rows])) ** 2
        counts = np.bincount(classes[rows], weights[rows])
        return -counts[counts > 0] @ np.log(counts[counts > 0] / counts.sum())

    def after(column, threshold):
        return impurity(cells[:, column] < threshold) + impurity(cells[:, column] >= threshold)

    model = built(
        "RandomTree -K 3 -depth 1", data.derive(store=Sparse(data.store.csr())) if is_sparse else data
    )
    best = min(after(column, value) for column in range(3) for value in np.unique(cells[:, column])[1:])
    assert after(model.trees.column[0], model.trees.threshold[0]) == pytest.approx(best, rel=1e-10)


@pytest.mark.parametrize("pair", [(1.0, np.nextafter(1.0, 2)), (1e308, 1.7e308), (-1.7e308, -1e308)])
def test_a_cut_parts_any_two_numbers(pair):
    data = numbers(pair, [0, 1])
    assert built("RandomTree", data).distributionsForInstances(data).tolist() == [[1, 0], [0, 1]]


@pytest.mark.parametrize("spec", ["RandomTree", "REPTree"])
def test_with_no_inputs_a_tree_predicts_as_zero_r(spec):
    data, baseline = sample("weather.nominal").select(["play"]), ZeroR()
    baseline.buildClassifier(data)
    model = built(spec, data)
    np.testing.assert_allclose(
        model.distributionsForInstances(data), baseline.distributionsForInstances(data)
    )
    assert "no-attributes" in dict(model.concerns)


@pytest.mark.parametrize("spec", LEARNERS)
def test_rows_that_weigh_nothing_are_refused(spec):
    with pytest.raises(CapabilityError, match="weight"):
        built(spec, numbers(np.arange(6), np.arange(6) % 2, weights=np.zeros(6)))


def test_rep_tree_names_the_remedy_for_too_few_rows():
    with pytest.raises(CapabilityError, match="-P"):
        built("REPTree", numbers([0, 1], [0, 1]))
    assert built("REPTree -P -M 1", numbers([0, 1], [0, 1])).trees.size() == 3


def test_backfitting_needs_two_parts_and_a_row_for_each():
    with pytest.raises(OptionError, match="0, or 2 or more"):
        built("RandomTree -N 1", sample("iris"))
    with pytest.raises(CapabilityError, match="lower -N"):
        built("RandomTree -N 3", numbers([0, 1], [0, 1]))


@pytest.mark.parametrize("spec", ["RandomTree -K 2", "RandomForest -I 5", "REPTree -P"])
@pytest.mark.parametrize("is_needed", [False, True])
def test_an_attribute_with_many_labels_is_doubted_when_it_splits_the_rows(spec, is_needed):
    rng = np.random.default_rng(0)
    towns, x = rng.integers(0, 60, 600), rng.random(600)
    attributes = [Attribute("town", [f"t{at}" for at in range(60)]), Attribute("x"), Attribute("class", "ab")]
    cells = np.column_stack([towns, x, towns % 2 if is_needed else x > 0.5])
    model = built(spec, Instances.from_numpy(cells, attributes, target="class"))
    assert ("many-labels" in dict(model.concerns)) == is_needed


@pytest.mark.parametrize(
    "spec",
    [
        "REPTree -M 2 -V 0.001 -N 3 -S 1 -L -1 -P -I 0.0 -R",
        "RandomTree -K 0 -M 1.0 -V 0.001 -S 1 -depth 2 -N 2 -B",
    ],
)
def test_options_are_written_in_wekas_order(spec):
    assert built(spec, sample("iris")).getOptions() == spec.split()[1:]


def test_a_bag_that_misses_every_class_does_not_pull_the_mean_to_zero():
    data = numbers(np.arange(20), [7.0, *[np.nan] * 19], labels="")
    np.testing.assert_allclose(built("RandomForest -I 20", data).distributionsForInstances(data), 7)


def test_weighted_importance_finds_the_attribute_that_matters():
    cells = np.random.default_rng(0).standard_normal((500, 4))
    model = built("RandomForest -I 20", numbers(cells, cells[:, 2] > 0))
    table = model.importance()
    assert table.index[0] == "x2"
    assert table["weighted_gain"].sum() == pytest.approx(1)
    assert table["nodes"].sum() == np.count_nonzero(model.trees.branches)
    [bars] = [exhibit for exhibit in model.exhibits() if isinstance(exhibit, BarChart)]
    assert (list(bars.names), list(bars.values)) == (list(table.index), list(table["weighted_gain"]))


def test_the_out_of_bag_error_must_be_asked_for():
    with pytest.raises(SchemeError, match="out_of_bag=True"):
        built("RandomForest -I 2", sample("iris")).measureOutOfBagError()


def test_a_forest_needs_at_most_twice_the_data_beside_its_model():
    cells = np.random.default_rng(0).standard_normal((30_000, 30))
    data = numbers(cells, cells[:, 0] * cells[:, 1] + cells[:, 2] > 0)
    built("RandomForest -I 1", data[:100])
    tracemalloc.start()
    with limited(2):
        model = built("RandomForest -I 8", data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak - sum(array.nbytes for array in model.trees.nodes) < 2 * data.store.nbytes


@pytest.mark.parametrize(
    ("field", "value"),
    [("first_child", 0), ("first_child", 10**6), ("column", 99), ("column", 1), ("test", 9), ("branches", 4)],
)
def test_a_damaged_tree_is_refused(field, value):
    data = sample("weather.numeric")
    trees = built("REPTree -P -M 1", data).trees
    trees.check(data.header)
    damaged = getattr(trees, field).copy()
    damaged[0] = value
    with pytest.raises(RecordError):
        dataclasses.replace(trees, **{field: damaged}).check(data.header)
