"""The classifiers give what Weka gave."""

import json

import numpy as np
import pytest

from wekalike import Evaluation
from wekalike.base.scheme import from_spec
from wekalike.base.tokens import splitOptions

from support import GOLDEN_SETS, reference, sample
from tables import as_sparse
from toolbox_support import CLASSIFIER_CASES, built, recorded, split

pytestmark = pytest.mark.filterwarnings("ignore::wekalike.TrustWarning")


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize(("spec", "name"), CLASSIFIER_CASES)
def test_probabilities_and_options(spec, name, sparse):
    options, _, rows = recorded()[f"{name}: {spec}"]
    train, test = (as_sparse(data) if sparse else data for data in split(name))
    model = built(from_spec(spec), train)
    assert model.getOptions() == splitOptions(options)
    # Weka stops adding kernels once the rest is below 1% of the sum; we add them all.
    tolerance = 0.001 if "-K" in spec else 1e-9
    expected = [json.loads(row) for row in rows.splitlines()]
    np.testing.assert_allclose(model.distributionsForInstances(test), expected, rtol=0, atol=tolerance)


@pytest.mark.parametrize(("spec", "name"), CLASSIFIER_CASES)
def test_printed_model(spec, name):
    printed = recorded()[f"{name}: {spec}"][1].replace("misclasification", "misclassification")
    printed = printed.replace("-R 1,3", "-R first-last")  # Weka's filter rewrites its own option.
    ours = str(built(from_spec(spec), split(name)[0]))
    # With -K Weka also lists every kernel, and it pads some tables more than they need.
    lines = [line.split() for line in printed.splitlines() if "mean (weight)" not in line]
    assert [line.split() for line in ours.splitlines() if line.strip("=")] == [
        line for line in lines if "".join(line).strip("=")
    ]
    if "meta" not in spec and "-K" not in spec and name in ("iris", "diabetes", "vote", "glass"):
        assert ours == printed


@pytest.mark.parametrize("scheme", ["OneR", "NaiveBayes"])
@pytest.mark.parametrize("name", GOLDEN_SETS)
def test_cross_validation(name, scheme):
    golden, data = reference(f"weka/{name}")["cv"][scheme], sample(name)
    evaluation = Evaluation(data)
    evaluation.crossValidateModel(from_spec(scheme), data, 10, seed=1)
    np.testing.assert_array_equal(evaluation.confusionMatrix(), golden["confusion"])
    assert evaluation.rootMeanSquaredError() == pytest.approx(golden["summary"]["rmse"], abs=1e-9)
    assert evaluation.KBInformation() == pytest.approx(golden["summary"]["kb_information"], rel=1e-9)
    for key, area in {"roc_area": evaluation.areaUnderROC, "prc_area": evaluation.areaUnderPRC}.items():
        areas = [area(label) for label in range(data.numClasses())]
        np.testing.assert_allclose(areas, np.array(golden["per_class"][key], dtype=float), atol=1e-9)
