"""Filters that choose or add rows: what they do to later batches, weights, ids and fold keys."""

import io

import numpy as np
import pytest

import wekalike
from wekalike import Attribute, Instances, OptionError, Random, TrustWarning
from wekalike.base.scheme import from_spec
from wekalike.classifiers import FilteredClassifier
from wekalike.data.table import FoldKey, FoldKeys
from wekalike.evaluation.folds import ShuffledFolds
from wekalike.filters import SMOTE, SpreadSubsample, StratifiedRemoveFolds

from support import sample
from tables import as_sparse
from toolbox_support import built, filtered, mixed

ROW_FILTERS = [
    "Randomize",
    "RemovePercentage -P 30",
    "RemoveRange -R 3-9",
    "RemoveFolds -V -S 2",
    "StratifiedRemoveFolds -V",
    "SpreadSubsample -M 1",
    "RemoveWithValues -C y -S 2",
    "RemoveWithValues -C shape -L p -H",
    'MultiFilter -F "RemoveWithValues -C y -S 2" -F "Remove -R y"',
]


def numbered(data):
    """Give each row its number as its weight, group and time."""
    rows = np.arange(len(data))
    data = data.derive(weights=rows + 1.0)
    data.fold_keys = FoldKeys(FoldKey("group", rows), FoldKey("time", rows))
    return data


@pytest.mark.parametrize("spec", ROW_FILTERS)
def test_weights_and_fold_keys_follow_the_rows(spec):
    data = numbered(mixed())
    result = filtered(from_spec(spec), data)
    rows = result.fold_keys.group.codes
    assert rows.tolist() != list(range(len(data))) and (result.weights == rows + 1).all()
    np.testing.assert_array_equal(result.attributeToDoubleArray("x"), data.attributeToDoubleArray("x")[rows])


@pytest.mark.parametrize("spec", [*ROW_FILTERS, "SMOTE"])
def test_a_classifier_predicts_every_test_row(spec):
    data = mixed().select(["x", "y", "shape", "class"])
    model = built(FilteredClassifier(filter=spec, classifier="NaiveBayes"), data)
    assert model.distributionsForInstances(data).shape == (len(data), 4)


@pytest.mark.parametrize(
    "spec", ["RemoveWithValues -C x -S 2", 'MultiFilter -F "RemoveWithValues -C x -S 2"']
)
def test_a_later_batch_loses_rows_but_not_their_ids(spec):
    def table(prefix):
        ids = Attribute("id", [f"{prefix}{row}" for row in range(4)]).with_role("id")
        return Instances("t", [ids, Attribute("x")], [[row, row] for row in range(4)])

    _, later = filtered(from_spec(spec), table("a"), table("b"))
    assert [str(row) for row in later] == ["b2,2", "b3,3"]


def test_an_unseen_label_is_no_listed_label_and_no_gap():
    def table(labels):
        return Instances("t", [Attribute("c", labels)], [[label] for label in (*labels, None)])

    with pytest.warns(TrustWarning, match="label"):
        _, later = filtered(from_spec("RemoveWithValues -L a -V"), table("ab"), table("az"))
    assert [str(row) for row in later] == ["a", "?"]


def test_label_positions_in_a_csv_file_are_spelt_out():
    data = wekalike.read(io.StringIO("x,c\n1,yes\n2,no\n3,yes\n"), format="csv")
    assert len(filtered(from_spec("RemoveWithValues -L yes"), data)) == 1
    with pytest.warns(TrustWarning, match="took -L 1 for 'no'"):
        filtered(from_spec("RemoveWithValues -L 1"), data)


@pytest.mark.parametrize("spec", ["RemoveWithValues", "RemoveRange", "RemovePercentage -P 100"])
def test_an_empty_result_is_reported(spec):
    with pytest.warns(TrustWarning, match="removed all 150 rows"):
        assert len(filtered(from_spec(spec), sample("iris"))) == 0


@pytest.mark.parametrize(
    ("spec", "fault"),
    [
        ("RemoveRange -R 140-151", "from 1 to 150"),
        ("RemoveRange -R 0", "from 1 to 150"),
        ("RemoveRange -R 1-", "no row or span"),
        ("RemoveFolds -N 3 -F 4", "at most the number of folds"),
        ("RemoveFolds -N 151", r"number of rows \(150\)"),
        ("RemoveWithValues -L 4", "positions from 1 to 3"),
        ("RemoveWithValues -C petal", "not an attribute"),
        ("SMOTE -C setosa", "Iris-setosa"),
        ("SMOTE -P 1e15", "more than"),
    ],
)
def test_options_that_do_not_fit_the_data(spec, fault):
    with pytest.raises(OptionError, match=fault):
        filtered(from_spec(spec), sample("iris"))


def test_a_stratified_fold_is_that_of_the_cross_validation():
    data = sample("glass")
    fold = ShuffledFolds(data.class_values(), True, 10, seed=7)[2].test
    result = filtered(StratifiedRemoveFolds(seed=7, fold=3), data)
    np.testing.assert_array_equal(result.to_numpy(), data.to_numpy()[fold])


@pytest.mark.parametrize("most", [0, 700])
def test_a_large_subsample_is_what_drawing_one_by_one_gives(most):
    data = Instances.from_numpy(
        np.repeat([[0.0], [1.0]], [1500, 1024], axis=0), [Attribute("c", "ab")], target=0
    )
    random, expected = Random(1), {}
    for first, size in ((0, 1500), (1500, 1024)):
        wanted = len(expected) + (most or size)
        while len(expected) < wanted:
            expected[first + random.nextInt(size)] = None
    assert filtered(SpreadSubsample(max_count=most), numbered(data)).fold_keys.group.codes.tolist() == [
        *expected
    ]


def test_a_reweighted_subsample_keeps_each_classes_weight():
    data = mixed(weighted=True)
    result = filtered(SpreadSubsample(max_spread=1, adjust_weights=True), data)
    before, after = (np.bincount(each.class_values().astype(int), each.weights) for each in (data, result))
    np.testing.assert_allclose(after, before)


@pytest.mark.parametrize(("percent", "added"), [(0, 0), (50, 134), (100, 268), (230, 616)])
def test_smote_adds_points_between_a_row_and_a_near_neighbour(percent, added):
    data = sample("diabetes")
    result = filtered(SMOTE(percent=percent, neighbours=3), numbered(data))
    np.testing.assert_array_equal(result.to_numpy()[: len(data)], data.to_numpy())
    assert len(result) == len(data) + added and (result.class_values()[len(data) :] == 1).all()
    cells = data.to_numpy()[:, :-1]
    ranges, members = np.ptp(cells, axis=0), np.flatnonzero(data.class_values() == 1)
    origins, times = (key.codes[len(data) :] for key in result.fold_keys)
    assert np.ptp(np.bincount(origins, minlength=len(data))[members]) <= 1
    assert (result.weights[len(data) :] == origins + 1).all()
    for new, origin, time in zip(result.to_numpy()[len(data) :, :-1], origins, times, strict=True):
        near = members[np.linalg.norm((cells[members] - cells[origin]) / ranges, axis=1).argsort()[1:4]]
        ways, moved = cells[near] - cells[origin], new - cells[origin]
        steps = ways @ moved / (ways**2).sum(axis=1)
        partner = abs(ways * steps[:, None] - moved).sum(axis=1).argmin()
        np.testing.assert_allclose(ways[partner] * steps[partner], moved, atol=1e-9)
        assert 0 <= steps[partner] < 1 and time == max(origin, near[partner])


def test_smote_votes_on_labels_and_invents_no_id():
    attributes = [
        Attribute("id").with_role("id"),
        Attribute("x"),
        Attribute("colour", "rgb"),
        Attribute("c", "ab"),
    ]
    minority = [[1, 0, "r", "b"], [2, 1, "g", "b"], [3, None, "g", "b"], [4, 1, None, "b"]]
    data = Instances("t", attributes, minority + [[5, 9, "b", "a"]] * 5, target="c")
    new = filtered(SMOTE(), data)[len(data) :]
    assert [row.stringValue(2) for row in new] == ["g"] * 4
    assert np.isnan(new.to_numpy()[:, :2]).tolist() == [
        [True, False],
        [True, False],
        [True, True],
        [True, False],
    ]


def test_smote_gives_the_same_sparse_rows_and_other_rows_for_another_seed():
    data = mixed(rows=80)
    dense, sparse = filtered(SMOTE(label="b"), data), filtered(SMOTE(label=2), as_sparse(data))
    assert sparse.is_sparse and len(dense) == 80 + (data.class_values() == 1).sum()
    np.testing.assert_allclose(sparse.to_numpy(), dense.to_numpy())
    assert not np.array_equal(
        filtered(SMOTE(label=2, seed=2), data).to_numpy(), dense.to_numpy(), equal_nan=True
    )


def test_smote_says_when_the_class_is_too_small():
    with pytest.warns(TrustWarning, match="'Iris-versicolor', which has 1"):
        assert len(filtered(SMOTE(), sample("iris")[:51])) == 51
