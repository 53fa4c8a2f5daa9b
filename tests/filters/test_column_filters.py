import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import wekalike
from wekalike import Attribute, CapabilityError, Filter, Instances, SchemeError
from wekalike.base.scheme import from_spec
from wekalike.data.statistics.summary import summarize
from wekalike.filters import (
    MultiFilter,
    NominalToBinary,
    Remove,
    RemoveUseless,
    ReplaceMissingValues,
    Standardize,
)
from wekalike.filters.column_filter import learn_chain
from wekalike.filters.mapping import map_store

from support import REFERENCE, reference, sample
from tables import as_sparse, tables

GOLDEN = reference("weka/edge/filters")
NAMES = ("Standardize", "Normalize", "ReplaceMissingValues", "NominalToBinary", "RemoveUseless", "Remove")
SPECS = [spec for spec in GOLDEN if ".unsupervised." in spec and spec.split()[0].endswith(NAMES)]


def run(step, data):
    step.setInputFormat(data)
    return Filter.useFilter(data, step)


@pytest.mark.parametrize("form", [lambda data: data, as_sparse], ids=["dense", "sparse"])
@pytest.mark.parametrize("spec", SPECS)
def test_equals_weka(spec, form):
    train, test = (
        form(wekalike.read(REFERENCE / f"weka/edge/{name}.arff")) for name in ("edge", "edge-test")
    )
    step, golden = from_spec(spec), GOLDEN[spec]
    first = run(step, train)
    described = [[a.name(), list(a.labels) if a.isNominal() else a.kind] for a in first.header.attributes]
    assert described == golden["attributes"]
    assert first.is_sparse == train.is_sparse
    assert first.weights.tolist() == golden["train_weights"]
    for result, rows in ((first, golden["train"]), (Filter.useFilter(test, step), golden["test"])):
        np.testing.assert_allclose(result.to_numpy(), np.array(rows, dtype=float), rtol=1e-12, atol=1e-12)


CHAINS = [
    ["ReplaceMissingValues", "Standardize", "NominalToBinary"],
    ["ReplaceMissingValues", "RemoveUseless", "NominalToBinary", "Standardize"],
    ["NominalToBinary -A", "Standardize"],
    ["Center", "RemoveUseless", "ReplaceMissingValues"],
]


@given(tables(), st.sampled_from(CHAINS))
def test_a_chain_learned_from_one_summary_equals_its_filters_in_turn(data, chain):
    expected = run(MultiFilter(filters=chain), data)
    joint, summary = learn_chain([from_spec(spec) for spec in chain], summarize(data))
    assert joint.header == expected.header
    for store in (data.store, as_sparse(data).store):
        np.testing.assert_allclose(map_store(joint, store).dense(), expected.to_numpy(), atol=1e-9)
    direct = summarize(expected)
    for field in ("known_rows", "known_weight", "mean", "deviation", "label_rows", "label_weight"):
        np.testing.assert_allclose(getattr(summary, field), getattr(direct, field), atol=1e-8, err_msg=field)


def test_many_labels_stay_sparse_through_centring():
    labels = 100_000
    codes = np.arange(labels, dtype=float)[:, None]
    data = Instances.from_numpy(codes, [Attribute("id", map(str, range(labels)))])
    result = run(MultiFilter(filters=[NominalToBinary(), Standardize()]), data)
    assert result.store.stored.nnz == labels
    assert result.instance(7).value("id=7") == pytest.approx((1 - 1 / labels) * labels**0.5)
    assert result.instance(7).value("id=8") == pytest.approx(-(labels**-0.5))


def test_a_large_offset_keeps_its_digits():
    steps = np.arange(1000.0)[:, None]
    for cells in (steps + 1.7e12, sparse.csr_array(steps + 1.7e12)):
        result = run(Standardize(), Instances.from_numpy(cells, [Attribute("t")]))
        np.testing.assert_allclose(result.to_numpy(), (steps - steps.mean()) / steps.std(ddof=1), atol=1e-12)


def test_rows_one_at_a_time_equal_batches():
    data = sample("labor")
    whole = run(ReplaceMissingValues(), data)
    step = ReplaceMissingValues()
    step.setInputFormat(data)
    assert not any(step.input(row) for row in data)
    assert step.batchFinished()
    assert [list(row) for row in iter(step.output, None)] == whole.to_numpy().tolist()
    assert step.input(data[3])
    assert list(step.output()) == list(whole[3])
    assert step.getOutputFormat().header == whole.header


def test_output_is_independent_of_input():
    data = sample("iris")
    result = run(MultiFilter(), data)
    result[0].setValue(0, 99)
    result[0].setWeight(5)
    assert (data[0].value(0), data[0].weight()) == (5.1, 1)


def test_equal_strings_are_useless():
    data = Instances("t", [Attribute.string("same"), Attribute.string("varies")], [["a", "x"], ["a", "y"]])
    assert str(run(RemoveUseless(), data)[1]) == "y"


def test_remove_keeps_the_listed_order_and_takes_names():
    result = run(Remove(attributes=["class", "sepalwidth"], invert=True), sample("iris"))
    assert (result.header.names, result.classIndex()) == (["class", "sepalwidth"], 0)


def test_an_indicator_name_that_is_taken_gets_a_suffix():
    data = Instances("t", [Attribute("a", "xy"), Attribute("a=y")], [["y", 3]])
    assert run(NominalToBinary(), data).header.names == ["a=y_", "a=y"]


@pytest.mark.parametrize("name", ["Standardize", "Normalize", "ReplaceMissingValues"])
def test_infinity_is_refused_by_name(name):
    with pytest.raises(CapabilityError, match=r"'x'.*infinite"):
        run(from_spec(name), Instances("t", [Attribute("x")], [[1], [np.inf]]))


def test_using_a_filter_before_set_input_format_says_so():
    with pytest.raises(SchemeError, match="setInputFormat"):
        Filter.useFilter(sample("iris"), Standardize())
