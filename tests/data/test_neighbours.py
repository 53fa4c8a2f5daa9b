"""Every way of searching must give the neighbours that the definition of the distance gives."""

import numpy as np
import pytest

from wekalike import Attribute, Instances
from wekalike.data.neighbours import Distance, NeighbourSearch, search
from wekalike.data.storage import Sparse
from wekalike.runtime.errors import CapabilityError


def table(rng, rows, numeric, labels, gaps, zeros=0.0):
    """Return rows of few distinct values, so that ties are common."""
    numbers = rng.integers(-2, 4, (rows, numeric)) * 10.0 ** rng.integers(-3, 4, numeric)
    cells = np.column_stack([numbers, *(rng.integers(0, count, rows) for count in labels)])
    cells[rng.random(cells.shape) < gaps] = np.nan
    cells[rng.random(cells.shape) < zeros] = 0
    attributes = [Attribute(f"x{at}") for at in range(numeric)]
    attributes += [Attribute(f"n{at}", list(map(str, range(count)))) for at, count in enumerate(labels)]
    return Instances.from_numpy(cells, attributes)


def sums_by_definition(stored, queries, squared, normalize, label_gap=1.0):
    total = np.zeros((len(queries), len(stored)))
    for column in range(stored.numAttributes()):
        x, q = stored.to_numpy()[None, :, column], queries.to_numpy()[:, None, column]
        low, high = np.nanmin(x), np.nanmax(x)
        if stored.attribute(column).isNominal():
            size = np.where(np.isnan(q - x), label_gap, q != x)
        else:
            if normalize:
                x, q, low, high = (x - low) / (high - low), (q - low) / (high - low), 0, 1
            known = np.fmax(q, x)
            size = np.where(np.isnan(q - x), np.maximum(high - known, known - low), abs(q - x))
            size[np.isnan(size)] = high - low
        total += size**2 if squared else size
    return total


def assert_neighbours(found, sums, k):
    for query, row_sums in enumerate(sums):
        order = np.argsort(row_sums, kind="stable")
        expected = order[row_sums[order] <= row_sums[order[k - 1]]]
        own = slice(*found.starts[query : query + 2])
        assert found.rows[own].tolist() == expected.tolist()
        assert found.sums[own].tolist() == row_sums[expected].tolist()


@pytest.fixture(params=["scan", "tree", "products", "inverted index"])
def stored_as(request, monkeypatch):
    """Force one way of searching, and return the function that gives the store for it."""
    monkeypatch.setattr(search, "_FEW_CELLS", np.inf if request.param == "scan" else 0)
    monkeypatch.setattr(search, "_TREE_COLUMNS", 99 if request.param == "tree" else 0)
    monkeypatch.setattr(search, "_DENSE_SHARE", 2)
    return lambda data: Sparse(data.store.csr()) if request.param == "inverted index" else data.store


@pytest.mark.parametrize("seed", range(12))
def test_neighbours_and_ties_are_exact(stored_as, seed):
    rng = np.random.default_rng(seed)
    numeric, labels = [(3, ()), (0, (2, 3, 50)), (9, (2, 4))][seed % 3]
    data = table(rng, 1200, numeric, labels, gaps=0.15 * (seed % 2), zeros=0.5 * (seed > 7))
    stored, queries = data[:900], data[900:]
    queries.store.matrix[::7, :numeric] *= 3  # outside the training range
    squared, normalize, k = seed % 4 != 3, seed % 5 != 4, [1, 2, 7, 30][seed % 4]
    distance = Distance.of(stored, squared=squared, normalize=normalize)
    found = NeighbourSearch(distance, stored_as(stored)).nearest(queries.store, k)
    assert_neighbours(found, sums_by_definition(stored, queries, squared, normalize), k)


def test_excluded_and_identical_rows_are_passed_over(stored_as):
    data = table(np.random.default_rng(0), 300, 3, (3,), gaps=0.1)
    distance = Distance.of(data, squared=False, label_gaps=np.full(4, 0.5))
    sums = sums_by_definition(data, data, False, True, label_gap=0.5)
    others = NeighbourSearch(distance, stored_as(data)).nearest(stored_as(data), 3, np.arange(300))
    assert_neighbours(others, np.where(np.eye(300), np.inf, sums), 3)
    different = NeighbourSearch(distance, stored_as(data), skip_identical=True).nearest(data.store, 3)
    assert_neighbours(different, np.where(sums == 0, np.inf, sums), 3)


def test_rows_that_single_precision_cannot_tell_apart(stored_as):
    rng = np.random.default_rng(1)
    cells = rng.integers(0, 2, (400, 1)) + rng.random((400, 10)) * 1e-9
    cells[-1, 0], cells[-2, 1] = 1e30, np.inf
    data = Instances.from_numpy(cells, [Attribute(f"x{at}") for at in range(10)])
    stored, queries = data[:300], data[300:]
    found = NeighbourSearch(Distance.of(stored), stored_as(stored)).nearest(queries.store, 2)
    assert_neighbours(found, sums_by_definition(stored, queries, True, True), 2)


def test_differences_are_given_cell_by_cell():
    data = Instances(
        "d", [Attribute("x"), Attribute("n", "ab")], [[0, "a"], [8, "b"], [2, None], [None, "a"]]
    )
    distance = Distance.of(data)
    cells = distance.scaled(data.store)
    assert distance.differences(cells, cells[[1, 2, 3, 3]]).tolist() == [[1, 1], [0.75, 1], [0.75, 1], [1, 0]]


def test_an_infinite_training_value_is_refused():
    with pytest.raises(CapabilityError, match="'x': it has an infinite value"):
        Distance.of(Instances("d", [Attribute("x")], [[0], [np.inf]]))
