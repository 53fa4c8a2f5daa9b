"""RandomTree, RandomForest and REPTree beside Weka's."""

import numpy as np
import pytest

from wekalike.classifiers.trees.greedy import ties
from wekalike.evaluation.folds import ShuffledFolds

from forest_support import (
    FOLDS,
    NOMINAL_SETS,
    NUMERIC_SETS,
    SPECS,
    built,
    data_set,
    generated,
    our_run,
    recorded,
    weka_runs,
)
from support import needs_weka


def assert_same_run(ours, wekas):
    assert ours[0] == wekas[0]
    np.testing.assert_allclose(ours[1], wekas[1], rtol=0, atol=1e-9)


@pytest.mark.parametrize("name", NOMINAL_SETS)
@pytest.mark.parametrize("spec", SPECS)
def test_the_model_and_the_cross_validated_predictions_are_wekas(spec, name):
    assert_same_run(our_run(spec, data_set(name)), recorded()[f"{name}: {spec}"])


@pytest.mark.parametrize("spec", SPECS[:-2])  # After backfitting, Weka prints the growing rows' figures.
def test_a_numeric_class_prints_as_in_weka(spec):
    assert str(built(spec, data_set("cpu"))) == recorded()[f"cpu: {spec}"][0]


def test_the_error_on_a_numeric_class_is_no_worse_than_wekas_on_average():
    ratios = []
    for name in NUMERIC_SETS:
        classes = data_set(name).class_values()
        actual = classes[np.concatenate([fold.test for fold in ShuffledFolds(classes, False, FOLDS)])]
        for spec in SPECS:
            ours, wekas = our_run(spec, data_set(name))[1], recorded()[f"{name}: {spec}"][1]
            ratios.append(np.linalg.norm(ours[:, 0] - actual) / np.linalg.norm(np.ravel(wekas) - actual))
    assert np.mean(ratios) < 1.01


@pytest.mark.parametrize("name", ["labor", "gaps", "gaps weights", "sparse gaps weights"])
@pytest.mark.parametrize("spec", [SPECS[1], SPECS[3], "REPTree -P -L 3 -M 5"])
def test_the_quicker_order_of_large_data_gives_the_same_model_where_no_splits_tie(spec, name, monkeypatch):
    spec = spec.replace("-depth 5", "-depth 2").replace("-depth 4", "-depth 2")
    in_wekas_order = our_run(spec, data_set(name))[1]
    monkeypatch.setattr(ties, "MOST_CELLS", 0)
    np.testing.assert_allclose(our_run(spec, data_set(name))[1], in_wekas_order, rtol=0, atol=1e-9)


@needs_weka
def test_rows_of_no_weight_move_the_thresholds_as_in_weka():
    data, spec = generated("gaps weightless", 300), "RandomTree -M 5"
    assert_same_run(our_run(spec, data), weka_runs([spec], {"rows": data})[f"rows: {spec}"])


@needs_weka
def test_the_real_weka_agrees_on_data_that_is_not_recorded():
    sets = {
        "awkward": generated("gaps weights unlabelled", 300, seed=5),
        "whole": generated("", 2000, seed=6),
    }
    specs = ["RandomForest -I 3 -print -S 9", "REPTree -S 9"]
    runs = weka_runs(specs, sets)
    for name, data in sets.items():
        for spec in specs:
            assert_same_run(our_run(spec, data), runs[f"{name}: {spec}"])
