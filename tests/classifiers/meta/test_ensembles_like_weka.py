import numpy as np
import pytest

from ensemble_support import CASES, in_full, recorded
from forest_support import data_set, generated, our_run, weka_runs
from support import needs_weka


def assert_same(ours, wekas):
    assert ours[0] == wekas[0]
    np.testing.assert_allclose(ours[1], wekas[1], rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize(("name", "spec"), CASES)
def test_the_model_and_its_predictions_are_wekas(name, spec):
    assert_same(our_run(spec, data_set(name)), recorded()[f"{name}: {in_full(spec)}"])


@needs_weka
def test_against_the_running_weka():
    data = generated("gaps weights", rows=90, seed=11)
    specs = ["AdaBoostM1 -I 20", "Bagging -I 2 -O -print", "MultiClassClassifier -M 1 -W DecisionStump"]
    runs = weka_runs([in_full(spec) for spec in specs], {"new": data})
    for spec in specs:
        assert_same(our_run(spec, data), runs[f"new: {in_full(spec)}"])
