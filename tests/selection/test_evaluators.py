"""What the evaluators and searches promise beyond Weka's numbers."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from wekalike import Attribute, CapabilityError, Instances, OptionError, TrustWarning, select_attributes
from wekalike.base.scheme import from_spec
from wekalike.data.storage import Dense
from wekalike.evaluation.folds import with_fold_keys
from wekalike.selection import CfsSubsetEval, SubsetEvaluator, WrapperSubsetEval

from selection_support import generated
from support import sample


def built(spec, data):
    evaluator = from_spec(spec)
    evaluator.buildEvaluator(data)
    return evaluator


def merits(spec, data):
    evaluator = built(spec, data)
    if isinstance(evaluator, SubsetEvaluator):
        return evaluator.evaluate_neighbours([0, 1, 6], data.header.inputs())
    return evaluator.merits[data.header.inputs()]


SEEDS = st.integers(0, 10_000)
quick = settings(max_examples=8, deadline=None, derandomize=True)


@quick
@given(SEEDS, st.booleans())
def test_sparse_rows_score_as_dense_ones(seed, numeric_class):
    data = generated(seed, numeric_class, sparse=True)
    dense = data.derive(store=Dense(data.store.dense()))
    specs = ["CfsSubsetEval", "CfsSubsetEval -M", "CorrelationAttributeEval", "ReliefFAttributeEval -W"]
    for spec in specs + ["GainRatioAttributeEval", "InfoGainAttributeEval -B"] * (not numeric_class):
        np.testing.assert_allclose(merits(spec, data), merits(spec, dense), atol=1e-6)


@quick
@given(SEEDS, st.booleans())
def test_a_weight_counts_as_repeated_rows(seed, numeric_class):
    data, counts = generated(seed, numeric_class), np.random.default_rng(seed).integers(1, 4, 120)
    weighted, repeated = data.derive(weights=counts.astype(float)), data[np.repeat(np.arange(120), counts)]
    for spec in ["CfsSubsetEval", *["SymmetricalUncertAttributeEval"] * (not numeric_class)]:
        np.testing.assert_allclose(merits(spec, weighted), merits(spec, repeated), atol=1e-6)


@quick
@given(SEEDS, st.booleans(), st.sets(st.sampled_from([0, 1, 3, 6, 8, 9, 10])))
def test_the_neighbours_of_a_cfs_subset_have_their_own_merits(seed, numeric_class, subset):
    data = generated(seed, numeric_class, dated=True)  # The date's deviation dwarfs all others.
    evaluator, inputs = built("CfsSubsetEval", data), data.header.inputs()
    one_by_one = SubsetEvaluator.evaluate_neighbours(evaluator, sorted(subset), inputs)
    np.testing.assert_allclose(evaluator.evaluate_neighbours(sorted(subset), inputs), one_by_one, rtol=1e-9)


def words(rows, width):
    rng = np.random.default_rng(1)
    cells = sparse.random_array(
        (rows, width), density=0.01, rng=rng, format="lil", data_sampler=lambda size: np.ones(size)
    )
    classes = rng.integers(0, 2, rows)
    cells[:, 0], cells[:, width - 1] = (classes * (rng.random(rows) < 0.8))[:, None], classes[:, None]
    attributes = [*(Attribute(f"w{at}") for at in range(width - 1)), Attribute("class", "ab")]
    return Instances.from_numpy(cells.tocsr(), attributes, target="class")


def test_relief_on_very_sparse_rows_settles_ties_as_on_dense_ones():
    data = words(150, 200)
    dense = data.derive(store=Dense(data.store.dense()))
    np.testing.assert_allclose(*(merits("ReliefFAttributeEval", each) for each in (data, dense)), atol=1e-12)


def test_cfs_on_many_attributes_holds_no_table_of_all_pairs():
    data = words(200, 2000)
    tracemalloc.start()
    names = select_attributes("CfsSubsetEval", data).names
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "w0" in names
    assert peak < 2000**2 * 2  # half of that table, in single precision


def test_a_strong_negative_correlation_is_kept_with_its_sign():
    rng = np.random.default_rng(1)
    x = rng.normal(size=(200, 3))
    cells = np.column_stack([x, x @ [1, -2, 0] + rng.normal(size=200)])
    data = Instances.from_numpy(cells, map(Attribute, "abcy"), target="y")
    result = select_attributes("CorrelationAttributeEval", data, "Ranker -T 0.2")
    assert result.names == ["b", "a"]
    assert result.to_pandas()["merit"][0] == pytest.approx(np.corrcoef(cells.T)[1, 3])


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_correlations_of_huge_and_tiny_numbers(scale):
    data = generated(1, numeric_class=True).select([0, 1, 2, 3, 4, 5, 9])
    scaled = data.derive(store=Dense(data.to_numpy() * scale))
    for spec in ("CorrelationAttributeEval", "CfsSubsetEval"):
        np.testing.assert_allclose(merits(spec, scaled), merits(spec, data), rtol=1e-6)


def test_rows_without_a_class_are_left_out():
    data = generated(1)
    data.store.matrix[::5, data.classIndex()] = np.nan
    np.testing.assert_array_equal(
        *(merits("InfoGainAttributeEval", each) for each in (data, data.labelled()))
    )


def test_relief_takes_a_date_as_a_number():
    np.testing.assert_array_equal(
        *(merits("ReliefFAttributeEval", generated(1, dated=each)) for each in (True, False))
    )


def test_a_backward_ranking_keeps_what_was_removed_last():
    assert select_attributes("CfsSubsetEval", sample("iris"), "GreedyStepwise -R -B -N 2").names == [
        "petallength",
        "petalwidth",
    ]


def test_the_wrapper_can_start_from_an_undefined_f_measure():
    result = select_attributes("WrapperSubsetEval -E F-MEAS -B OneR", sample("iris"), "GreedyStepwise")
    assert result.names == ["petalwidth"]


def test_the_wrapper_takes_a_label_by_name_or_number():
    by_name, by_number, other = (
        built(f"WrapperSubsetEval -E f-meas -IRclass {label} -B OneR", sample("iris")).evaluateSubset([3])
        for label in ("Iris-setosa", 1, 2)
    )
    assert by_name == by_number == 1 > other


def test_the_wrapper_keeps_groups_together():
    rng = np.random.default_rng(1)
    patients = np.repeat(np.arange(40), 8)
    cells = np.column_stack([patients, rng.normal(size=40)[patients], rng.integers(0, 2, 40)[patients]])
    attributes = [Attribute("patient"), Attribute("height"), Attribute("class", "ab")]
    data = Instances.from_numpy(cells, attributes, target="class")
    shuffled, grouped = (
        built("WrapperSubsetEval -B OneR -- -B 1", each).evaluateSubset([1])
        for each in (data, with_fold_keys(data, group="patient"))
    )
    assert shuffled > 0.95 and grouped < 0.7


def test_warnings_about_settings_that_do_nothing():
    with pytest.warns(TrustWarning, match="Name a classifier with -B"):
        WrapperSubsetEval().buildEvaluator(sample("iris"))
    with pytest.warns(TrustWarning, match="counts every row once"):
        built("CorrelationAttributeEval", generated(1, weighted=True))


def test_refusals():
    with pytest.raises(CapabilityError, match="needs a nominal class"):
        built("InfoGainAttributeEval", sample("cpu"))
    with pytest.raises(CapabilityError, match="cannot use row weights"):
        built("ReliefFAttributeEval", generated(1, weighted=True))
    with pytest.raises(OptionError, match="-E auc does not suit the numeric class"):
        built("WrapperSubsetEval -E auc", sample("cpu"))
    data = sample("cpu")
    data[0].setValue(0, np.inf)
    with pytest.raises(CapabilityError, match="'MYCT' has an infinite value"):
        CfsSubsetEval().buildEvaluator(data)
