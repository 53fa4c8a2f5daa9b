"""Whole classifier commands beside Weka's, and evaluation alone beside scikit-learn's."""

import re

import numpy as np

from benchmarks import generate
from benchmarks.harness import DATASETS, Row, ours, time_call, time_command, weka, workload
from wekalike import Evaluation
from wekalike.classifiers import ZeroR
from wekalike.evaluation.baseline import prior_of
from wekalike.evaluation.predictions import Predictions

LOGISTIC = "weka.classifiers.functions.Logistic"
SAMPLE_TARGETS = {"iris": 1.2, "credit-g": 2, "segment-challenge": 3, "soybean": 20}


def _correct(timing):
    """Return the last count of correct rows in a report."""
    return float(re.findall(r"Correctly Classified Instances +([\d.]+)", timing.result)[-1])


def _our_command(*arguments):
    return time_command(ours(*arguments))


def _beside_weka(name, arguments, target):
    mine, theirs = _our_command(*arguments), time_command(weka(*arguments))
    return Row(
        name, mine, {"Weka": theirs}, target, f"{_correct(mine):,.0f} correct; Weka {_correct(theirs):,.0f}"
    )


def _large_file(scale, seed):
    path = generate.mixed_file(scale, seed)
    return path, f"{path.stat().st_size / 1e6:.0f} MB"


@workload
def small_commands(scale, seed):
    for name, target in SAMPLE_TARGETS.items():
        arguments = [LOGISTIC, "-R", "1", "-t", DATASETS / f"{name}.arff"]
        yield _beside_weka(f"Command: `Logistic -R 1`, 10 folds of {name}", arguments, target)
    iris = DATASETS / "iris.arff"
    yield Row(
        "Command: `GradientDescentLogistic`, 10 folds of iris",
        _our_command("GradientDescentLogistic", "-t", iris),
        {"Weka's Logistic": time_command(weka(LOGISTIC, "-t", iris))},
        1,
    )


@workload
def large_command(scale, seed):
    path, size = _large_file(scale, seed)
    yield _beside_weka(
        f"Command: `Logistic -R 1 -no-cv`, {size}", [LOGISTIC, "-R", "1", "-no-cv", "-t", path], 50
    )


@workload
def large_cross_validation(scale, seed):
    path, size = _large_file(scale, seed)
    timing = _our_command(LOGISTIC, "-R", "1", "-t", path)
    yield Row(
        f"Command: `Logistic -R 1`, 10 folds of {size}",
        timing,
        note="Weka is not run: it would train eleven times",
    )


@workload
def listed_predictions(scale, seed):
    path, size = _large_file(scale / 5, seed)
    arguments = ["weka.classifiers.rules.OneR", "-t", path, "-no-cv", "-p", "1,31", "-distribution"]
    mine, theirs = _our_command(*arguments), time_command(weka(*arguments))
    note = "the same text" if mine.result == theirs.result else "**the texts differ**"
    yield Row(f"Command: `OneR -p`, {size}", mine, {"Weka": theirs}, note=note)


def _statistics(rows, classes, weighted, seed):
    """Time the figures of the report, from predictions that are already made."""
    from sklearn import metrics

    data = generate.table(rows, 2, classes=classes, seed=seed, weighted=weighted)
    actual, weights = data.class_values(), data.weights if weighted else None
    labels, truth = np.arange(classes), np.eye(classes)[actual.astype(int)]
    odds = np.exp(truth + np.random.default_rng(seed).standard_normal(truth.shape))
    distributions = odds / odds.sum(axis=1, keepdims=True)
    codes, chosen = actual.astype(int), distributions.argmax(axis=1)
    predictions = Predictions(
        actual, data.weights, distributions, chosen * 1.0, np.arange(rows), prior_of(data)
    )

    def mine():
        evaluation = Evaluation(data.header)
        evaluation.record(predictions)
        evaluation.report()
        return evaluation.weightedAreaUnderROC()

    def theirs():
        for score in (
            metrics.cohen_kappa_score,
            metrics.confusion_matrix,
            metrics.precision_recall_fscore_support,
        ):
            score(codes, chosen, labels=labels, sample_weight=weights)
        for error in (metrics.mean_absolute_error, metrics.root_mean_squared_error):
            error(truth, distributions, sample_weight=weights)
        metrics.average_precision_score(truth, distributions, average=None, sample_weight=weights)
        return metrics.roc_auc_score(truth, distributions, average="weighted", sample_weight=weights)

    ours_timing, peer = time_call(mine, memory=True), time_call(theirs)
    assert abs(ours_timing.result - peer.result) < 1e-9
    name = f"Statistics: {rows:,} {'weighted ' * weighted}rows, {classes} classes"
    return Row(name, ours_timing, {"scikit-learn": peer})


@workload
def evaluation(scale, seed):
    from sklearn.dummy import DummyClassifier
    from sklearn.model_selection import StratifiedKFold, cross_val_predict

    large = round(2_000_000 * scale)
    for shape in [(150, 3, False), (round(50_000 * scale), 26, False), (large, 2, False), (large, 2, True)]:
        yield _statistics(*shape, seed)
    data = generate.table(large, 10, seed=seed, sort=True)
    cells, classes = data.to_numpy()[:, :-1].copy(), data.class_values().astype(int)
    folds = StratifiedKFold(10, shuffle=True, random_state=seed)
    yield Row(
        f"Folds alone: 10 folds of ZeroR, {large:,} × 10",
        time_call(lambda: Evaluation(data).crossValidateModel(ZeroR(), data), memory=True),
        {
            "scikit-learn": time_call(
                lambda: cross_val_predict(DummyClassifier(), cells, classes, cv=folds, method="predict_proba")
            )
        },
    )
