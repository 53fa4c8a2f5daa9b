"""The statistics against Weka's, and the curves against scikit-learn's."""

import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import calibration, metrics

import wekalike
from wekalike import Attribute, DataError, Evaluation, Instances
from wekalike.base.scheme import from_spec
from wekalike.classifiers import NaiveBayes, ZeroR
from wekalike.evaluation.baseline import prior_of
from wekalike.evaluation.predictions import Predictions
from wekalike.report.json_view import statistics

from support import GOLDEN_SETS, REFERENCE, reference, sample

pytestmark = pytest.mark.filterwarnings("ignore::wekalike.TrustWarning")


def recorded(actual, distributions, weights=None, costs=None):
    actual, distributions = np.array(actual, dtype=float), np.array(distributions, dtype=float)
    target = Attribute("class", "abc"[: distributions.shape[1]])
    data = Instances.from_numpy(actual[:, None], [target], target=0, weights=weights)
    predicted = np.where(distributions.any(axis=1), distributions.argmax(axis=1), math.nan)
    evaluation = Evaluation(data, costs)
    evaluation.record(
        Predictions(actual, data.weights, distributions, predicted, np.arange(len(data)), prior_of(data))
    )
    return evaluation


def assert_figures(evaluation, golden, tolerance, leave_out=()):
    found = statistics(evaluation)
    np.testing.assert_allclose(found["confusion"], golden["confusion"])
    for group in ("summary", "per_class", "weighted"):
        for name in golden[group].keys() - set(leave_out):
            expected = np.array(golden[group][name], dtype=float)
            assert found[group][name] == pytest.approx(expected, rel=tolerance, abs=tolerance, nan_ok=True), (
                name
            )


@pytest.mark.parametrize("name", GOLDEN_SETS)
@pytest.mark.parametrize(
    ("spec", "tolerance"), [("ZeroR", 1e-9), ("OneR", 1e-9), ("NaiveBayes", 1e-9), ("Logistic -R 1", 1e-4)]
)
def test_cross_validation_equals_wekas(name, spec, tolerance):
    data, golden = sample(name), reference(f"weka/{name}")["cv"][spec]
    evaluation = Evaluation(data)
    evaluation.crossValidateModel(from_spec(spec), data, 10, seed=1, jobs=1)
    assert evaluation.predictions().sort_values("row")["predicted"].cat.codes.tolist() == golden["predicted"]
    assert_figures(evaluation, golden, tolerance)


@pytest.mark.parametrize("scheme", [ZeroR, NaiveBayes])
def test_weights_unused_labels_and_unknown_classes(scheme):
    train, test = (
        wekalike.read(REFERENCE / "weka" / "edge" / f"{name}.arff") for name in ("edge", "edge-test")
    )
    model, evaluation, labelled = scheme(), Evaluation(train), Evaluation(train)
    model.buildClassifier(train)
    evaluation.evaluateModel(model, test)
    golden = reference("weka/edge/classifiers")[model.spec()]
    # Weka's areas count the row with no class as a negative. Ours are those of the labelled rows.
    assert_figures(evaluation, golden, 1e-9, leave_out=["roc_area", "prc_area"])
    labelled.evaluateModel(model, test.labelled())
    assert evaluation.toClassDetailsString() == labelled.toClassDetailsString()
    assert (evaluation.missingClass(), labelled.missingClass()) == (1, 0)


def test_unclassified_rows_and_costs_equal_wekas():
    case = json.loads((REFERENCE / "weka" / "commands" / "abstaining.json").read_text())
    evaluation = recorded(case["actual"], case["distributions"], case["weights"], case["costs"])
    found = {name: getattr(evaluation, name)() for name in case["statistics"]}
    assert found == pytest.approx(case["statistics"], rel=1e-12)
    assert case["text"] == (
        evaluation.toSummaryString(True)
        + evaluation.toClassDetailsString()
        + evaluation.toMatrixString()
        + evaluation.toSummaryString()
        + evaluation.toCumulativeMarginDistributionString()
    )


# Rows of class, probability of the first label, and weight. Both classes occur, and scores often tie.
rows = st.lists(
    st.tuples(
        st.integers(0, 1), st.sampled_from([0, 0.05, 0.33, 0.52, 0.77, 1]), st.sampled_from([1, 1, 0.5, 3])
    )
).map(lambda more: np.array([(0, 0.52, 1), (1, 0.33, 1), *more]).T)


@given(rows)
def test_areas_and_curves_equal_scikit_learns(columns):
    actual, scores, weights = columns
    evaluation, positive = recorded(actual, np.c_[scores, 1 - scores], weights), actual == 0
    given = {"y_true": positive, "y_score": scores, "sample_weight": weights}
    assert evaluation.areaUnderROC("a") == pytest.approx(metrics.roc_auc_score(**given))
    assert evaluation.areaUnderPRC(0) == pytest.approx(metrics.average_precision_score(**given))
    np.testing.assert_allclose(
        evaluation.roc_curve()[:2], metrics.roc_curve(**given, drop_intermediate=False)[:2]
    )
    precision, recall, thresholds = metrics.precision_recall_curve(positive, scores, sample_weight=weights)
    expected = recall[-2::-1], precision[-2::-1], thresholds[::-1]
    np.testing.assert_allclose(evaluation.precision_recall_curve(), expected)
    observed, predicted = calibration.calibration_curve(positive, scores, n_bins=10)
    unweighted = recorded(actual, np.c_[scores, 1 - scores])
    np.testing.assert_allclose(unweighted.calibration_curve()[:2], (predicted, observed))


@given(rows)
def test_a_weight_of_two_is_a_repeated_row_and_one_of_zero_no_row(columns):
    actual, scores, _ = columns
    counts = (np.arange(len(actual)) + 1) % 3
    weighted = recorded(actual, np.c_[scores, 1 - scores], counts)
    repeated = recorded(actual.repeat(counts), np.c_[scores, 1 - scores].repeat(counts, axis=0))
    for group in ("summary", "weighted"):
        assert statistics(weighted)[group] == pytest.approx(
            statistics(repeated)[group], nan_ok=True, abs=1e-9
        )


def test_many_rows_take_the_same_path_in_threads():
    random = np.random.default_rng(0)
    distributions, actual = random.dirichlet([1, 1, 1], 60_000), random.integers(0, 3, 60_000)
    expected = metrics.roc_auc_score(actual, distributions, multi_class="ovr", average="weighted")
    assert recorded(actual, distributions).weightedAreaUnderROC() == pytest.approx(expected, rel=1e-12)


def test_an_empty_evaluation_is_undefined_without_failing():
    evaluation = Evaluation(sample("iris"))
    assert np.isnan([evaluation.pctCorrect(), evaluation.kappa(), evaluation.areaUnderROC(0)]).all()
    assert "Total Number of Instances                0" in str(evaluation)
    assert len(evaluation.roc_curve().x) == len(evaluation.threshold_curve()) == 0


def test_a_statistic_of_the_wrong_kind_or_label_is_refused():
    with pytest.raises(DataError, match="needs a nominal class"):
        Evaluation(sample("cpu")).kappa()
    with pytest.raises(DataError, match="needs a numeric class"):
        Evaluation(sample("iris")).correlationCoefficient()
    with pytest.raises(DataError, match="Did you mean 'Iris-setosa'"):
        Evaluation(sample("iris")).precision("iris-setos")
    with pytest.raises(DataError, match="no label -1"):
        Evaluation(sample("iris")).precision(-1)
