import datetime
import math
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wekalike import Attribute, DataError, Instance, Instances, Random
from wekalike.data.statistics.summary import summarize
from wekalike.data.storage import Dense, Sparse

from support import reference, sample
from tables import as_sparse, tables


@pytest.fixture
def people():
    attributes = [
        Attribute("age"),
        Attribute.string("note"),
        Attribute.date("seen", "yyyy-MM-dd"),
        Attribute("ok", ["no", "yes"]),
    ]
    return Instances("people", attributes, [[30, "a", "1970-01-02", "yes"], {"ok": "no"}], target="ok")


def test_wekas_accessors(people):
    assert (people.numInstances(), people.numAttributes(), people.numClasses(), people.classIndex()) == (
        2,
        4,
        2,
        3,
    )
    assert [attribute.index() for attribute in people.enumerateAttributes()] == [0, 1, 2]
    row = people.instance(0)
    assert (row.value(0), row.value(people.attribute("seen")), row.classValue(), row.weight()) == (
        30,
        86_400_000,
        1,
        1,
    )
    assert [row.stringValue(j) for j in range(4)] == ["30", "a", "1970-01-02", "yes"]
    assert people[1].isMissing("age") and people[1].hasMissingValue() and not people[1].classIsMissing()
    people.setClassIndex(-1)
    with pytest.raises(DataError, match="setClassIndex"):
        people.classAttribute()


def test_a_row_is_a_view_and_a_slice_a_copy(people):
    part, row = people[:1], people[0]
    row.setValue("note", "b")
    row.setValue("seen", datetime.datetime(1970, 1, 3))
    row.setWeight(2)
    assert (str(people[0]), str(part[0])) == ("30,b,1970-01-03,yes,{2}", "30,a,1970-01-02,yes")


def test_wekas_copy_constructors(people):
    copy, blank = Instances(people), Instances(people, 0)
    copy[0].setValue("age", 1)
    assert (people[0].value("age"), len(copy), len(blank), blank.equalHeaders(people)) == (30, 2, 0, True)
    with pytest.raises(DataError, match="from_pandas"):
        Instances(people.to_pandas())


def test_adding_rows_leaves_views_and_copies_right(people):
    first, copy = people[0], people.copy()
    for age in range(50):
        people.add(Instance(people, {"age": age, "note": str(age)}, weight=3))
    first.setValue("age", 1)
    assert (len(people), people[0].value(0), str(people[-1]), copy[0].value(0)) == (
        52,
        1,
        "49,49,?,?,{3}",
        30,
    )
    assert str(pickle.loads(pickle.dumps(people))[-1]) == "49,49,?,?,{3}"


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ([1], "needs 4 values"),
        ({"ok": "yse"}, "Did you mean 'yes'"),
        ({"ok": 2}, "position from 0 to 1"),
        ({"age": "old"}, "takes a number"),
        ({"note": 3}, "string attribute"),
        ({"agee": 3}, "Did you mean 'age'"),
    ],
)
def test_a_bad_row_is_refused_and_adds_nothing(people, row, message):
    with pytest.raises(DataError, match=message):
        people.add(row)
    assert len(people) == 2


def test_attributes_come_and_go_with_the_class_and_strings_in_place(people):
    people.insertAttributeAt(Attribute.string("id"), 0)
    people.deleteAttributeAt("age")
    people[0].setValue("id", "p1")
    assert (str(people[0]), people.classAttribute().name()) == ("p1,a,1970-01-02,yes", "ok")
    with pytest.raises(DataError, match="class attribute cannot be deleted"):
        people.deleteAttributeAt("ok")


def test_wekas_own_cross_validation_loop_gives_its_folds():
    data, random = sample("iris"), Random(1)
    golden = reference("weka/iris")["order_seed1"]
    data.weights[:] = np.arange(150)
    data.randomize(random)
    data.stratify(10)
    assert data.testCV(10, 0).weights.tolist() == golden["test_fold1"]
    assert data.trainCV(10, 0, random).weights[:10].tolist() == golden["train_fold1_head"]


def test_repr_and_html_show_a_corner(people):
    assert repr(sample("credit-g")).startswith(
        "Instances 'german_credit': 1,000 rows × 21 attributes, class 'class'"
    )
    people[0].setValue("note", "<b>x</b>")
    assert "<td>&lt;b&gt;x&lt;/b&gt;</td>" in people._repr_html_()


def test_from_numpy_checks_labels_and_shapes():
    with pytest.raises(DataError, match="row 1 has 2 for 'c'"):
        Instances.from_numpy([[0], [2]], [Attribute("c", "ab")])
    with pytest.raises(DataError, match="2 weights"):
        Instances.from_numpy([[0], [1]], [Attribute("c")], weights=[1])


@given(tables(), st.integers(0, 2**16))
def test_every_store_acts_like_its_matrix(data, seed):
    rng, matrix = np.random.default_rng(seed), data.to_numpy().copy()
    rows, columns = rng.integers(0, len(matrix), 5), rng.permutation(matrix.shape[1])[:2]
    background = rng.integers(0, 2, matrix.shape[1]) * 7.0
    stores = [
        Dense(np.asfortranarray(matrix)),
        as_sparse(data).store,
        Sparse(as_sparse(data).store.stored, background),
    ]
    for store, cells in zip(stores, [matrix, matrix, np.where(matrix == 0, background, matrix)], strict=True):
        store, cells = store.copy(), cells.copy()
        store.set(rows[0], columns[0], 9)
        cells[rows[0], columns[0]] = 9
        np.testing.assert_array_equal(store.csr().toarray(), cells)
        np.testing.assert_array_equal(
            store.take_rows(rows).take_columns(columns).dense(), cells[rows][:, columns]
        )
        np.testing.assert_array_equal(store.block(slice(1, 3)).dense(), cells[1:3])
        np.testing.assert_array_equal(store.column(columns[1]), cells[:, columns[1]])
        np.testing.assert_array_equal([store.get(rows[1], j) for j in columns], store.row(rows[1])[columns])


@given(tables(), st.integers(0, 40), st.booleans())
def test_summaries_merge_to_the_plain_statistics(data, cut, is_sparse):
    form = as_sparse(data) if is_sparse else data
    summary = summarize(form[:cut]) + summarize(form[cut:])
    for column, cells in enumerate(data.to_numpy().T):
        values, weights = cells[~np.isnan(cells)], data.weights[~np.isnan(cells)]
        mean = np.average(values, weights=weights) if len(values) else 0
        assert summary.mean[column] == pytest.approx(mean, abs=1e-12)
        assert summary.deviation[column] ** 2 * weights.sum() == pytest.approx(
            weights @ (values - mean) ** 2, abs=1e-10
        )
        assert summary.varies()[column] == (len(set(values)) > 1)
        if count := data.attribute(column).numValues():
            assert summary.label_weight[summary.labels_of(column)] == pytest.approx(
                np.bincount(values.astype(int), weights, count)
            )


def test_statistics_of_one_attribute():
    data = sample("weather.numeric")
    assert data.variance("temperature") == pytest.approx(data.attributeToDoubleArray(1).var(ddof=1))
    assert (data.meanOrMode("outlook"), data.numDistinctValues("outlook")) == (0, 3)
    assert math.isnan(data[:1].variance(1))
