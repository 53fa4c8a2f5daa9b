"""The ensembles, tuning and permutation importance, beside scikit-learn's and Weka's."""

import re
import tempfile
from pathlib import Path

import numpy as np

import wekalike
from benchmarks.harness import Row, Timing, time_call, time_command, weka, workload
from benchmarks.workloads.forests import curved
from wekalike.base.scheme import from_spec
from wekalike.runtime.parallel.threads import cores

ROWS = 50_000


def _peers():
    """Return each of our specs, the number of classes to run it on, and scikit-learn's nearest estimator."""
    from sklearn import ensemble
    from sklearn.linear_model import LinearRegression, LogisticRegression
    from sklearn.model_selection import GridSearchCV
    from sklearn.multiclass import OneVsRestClassifier
    from sklearn.naive_bayes import GaussianNB
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.tree import DecisionTreeClassifier as Tree

    jobs = {"n_jobs": cores()}
    logistic = make_pipeline(StandardScaler(), LogisticRegression(C=1e8, solver="newton-cholesky"))
    members = [("stump", Tree(max_depth=1)), ("bayes", GaussianNB()), ("logistic", logistic)]
    listed = "-B DecisionStump -B NaiveBayes -B Logistic"
    ridges = {"logisticregression__C": [0.01, 1, 100]}
    return {
        "DecisionStump": (2, Tree(max_depth=1)),
        "AdaBoostM1": (2, ensemble.AdaBoostClassifier(n_estimators=10)),
        # REPTree grows on two thirds of its bag.
        "Bagging": (2, ensemble.BaggingClassifier(Tree(min_samples_leaf=2), max_samples=2 / 3, **jobs)),
        f"Vote {listed}": (2, ensemble.VotingClassifier(members, voting="soft")),
        f"Stacking {listed} -M Logistic": (2, ensemble.StackingClassifier(members, logistic, cv=10, **jobs)),
        "MultiClassClassifier": (8, OneVsRestClassifier(logistic, **jobs)),
        "ClassificationViaRegression -W LinearRegression": (8, OneVsRestClassifier(LinearRegression())),
        'CVParameterSelection -P "R 1 99 3" -W Logistic': (2, GridSearchCV(logistic, ridges, cv=10, **jobs)),
    }


def _trained(spec, data):
    """Time a model, once a small run has compiled or loaded its kernels."""
    model = from_spec(spec)
    model.buildClassifier(data[:500])
    return model, time_call(lambda: model.buildClassifier(data), repeats=3, budget=2)


@workload
def ensembles(scale, seed):
    for spec, (classes, estimator) in _peers().items():
        data = curved(round(ROWS * scale), seed, classes)
        inputs, targets = np.ascontiguousarray(data.to_numpy()[:, :-1]), data.class_values().astype(int)
        peer = time_call(lambda: estimator.fit(inputs, targets), repeats=2, budget=2)  # noqa: B023
        yield Row(f"{spec.split()[0]}, {len(data):,} × 30", _trained(spec, data)[1], {"scikit-learn": peer})


@workload
def ensembles_beside_weka(scale, seed):
    data = curved(round(ROWS * scale), seed)
    with tempfile.TemporaryDirectory() as folder:
        wekalike.write(data, path := Path(folder, "data.arff"))
        for spec in ("DecisionStump", "AdaBoostM1", "Bagging"):
            model, own = _trained(spec, data)
            slots = ["-num-slots", cores()] if spec == "Bagging" else []
            printed = time_command(
                weka(model.spec().split()[0], "-t", path, "-no-cv", *slots), repeats=1
            ).result
            seconds = float(re.search(r"to build model: ([\d.]+)", printed)[1])
            yield Row(f"{spec}, {len(data):,} × 30", own, {"Weka": Timing(seconds)})


@workload
def permutation_importance(scale, seed):
    from sklearn import inspection
    from sklearn.tree import DecisionTreeClassifier

    data = curved(round(2 * ROWS * scale), seed)
    train, test = data[: len(data) // 2], data[len(data) // 2 :]
    model, tree = (
        _trained("RandomTree -depth 10", train)[0],
        DecisionTreeClassifier(max_depth=10, max_features=5),
    )
    tree.fit(train.to_numpy()[:, :-1], train.class_values())
    inputs, classes = test.to_numpy()[:, :-1].astype(np.float32), test.class_values()
    yield Row(
        f"Permutation importance of a tree, {len(test):,} × 30",
        time_call(lambda: wekalike.permutation_importance(model, test), repeats=2),
        {
            "scikit-learn": time_call(
                lambda: inspection.permutation_importance(tree, inputs, classes), repeats=1
            )
        },
    )
