"""IBk and SMO beside scikit-learn and Weka. A slow peer runs once."""

import re
from functools import partial

import numpy as np

from benchmarks import generate
from benchmarks.harness import DATASETS, Row, Timing, ours, time_call, time_command, weka, workload
from wekalike.base.tokens import splitOptions
from wekalike.classifiers import SMO, IBk

# Our kernel, and the same for SVC.
KERNELS = {"linear": ("PolyKernel", {"kernel": "linear"}), "RBF": ("RBFKernel -G 1", {"gamma": 1})}


def scaled_pipeline(data, learner):
    """Return a scikit-learn pipeline that fills, encodes and scales as we do, with no needless step."""
    from sklearn.compose import ColumnTransformer
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, OneHotEncoder

    if data.is_sparse:
        return make_pipeline(MaxAbsScaler(), learner)
    has_gaps, nominal = len(data.store.missing_columns()) > 0, data.header.inputs("nominal")
    numbers = make_pipeline(*[SimpleImputer()] * has_gaps, MinMaxScaler())
    if not len(nominal):
        return make_pipeline(numbers, learner)
    encoder = OneHotEncoder(drop="if_binary", handle_unknown="ignore", sparse_output=False)
    labels = make_pipeline(*[SimpleImputer(strategy="most_frequent")] * has_gaps, encoder)
    return make_pipeline(ColumnTransformer([("labels", labels, nominal)], remainder=numbers), learner)


def _inputs(data):
    return (data.store.csr() if data.is_sparse else data.to_numpy())[:, :-1]


def _accuracy(predicted, test):
    return f"{np.mean(predicted == test.class_values()):.1%}"


def _fit_and_predict(model, train, test):
    model.buildClassifier(train)
    return model.distributionsForInstances(test).argmax(axis=1)


@workload
def neighbours(scale, seed):
    """Store 80,000 rows and predict 20,000 by five neighbours; a quarter of that for word counts."""
    from sklearn.neighbors import KNeighborsClassifier

    rows = round(100_000 * scale)
    shapes = {
        "24 columns": partial(generate.table, rows, 24, seed=seed),
        "3 columns": partial(generate.table, rows, 3, seed=seed),
        "10 nominal": partial(generate.table, rows, 0, (2, 3, 4, 5, 8, 12, 3, 4, 2, 6), seed=seed),
        "24 columns, 10% gaps": partial(generate.table, rows, 24, seed=seed, missing=0.1),
        "5,000 words": partial(generate.words, rows // 4, 5000, 50, seed=seed),
    }
    for name, make in shapes.items():
        data = make()
        train, test = data[: len(data) * 4 // 5], data[len(data) * 4 // 5 :]
        timing = time_call(partial(_fit_and_predict, IBk(k=5), train, test), 3, 3)
        peer, cells = (
            scaled_pipeline(train, KNeighborsClassifier(5, n_jobs=-1)),
            (_inputs(train), _inputs(test)),
        )
        theirs = time_call(lambda: peer.fit(cells[0], train.class_values()).predict(cells[1]), 3, 2)  # noqa: B023
        note = f"accuracy {_accuracy(timing.result, test)}, theirs {_accuracy(theirs.result, test)}"
        yield Row(
            f"IBk, {len(train):,} and {len(test):,} rows, {name}", timing, {"scikit-learn": theirs}, 2, note
        )


def _dual_objective(settings, vectors, multipliers):
    from sklearn.metrics.pairwise import pairwise_kernels

    settings = {"metric": "linear"} if "kernel" in settings else {"metric": "rbf", **settings}
    blocks = np.array_split(np.arange(len(vectors)), 20)
    square = sum(
        multipliers[at] @ pairwise_kernels(vectors[at], vectors, **settings) @ multipliers for at in blocks
    )
    return abs(multipliers).sum() - square / 2


def _objectives(model, peer, settings, train):
    """Compare primal objectives for the linear kernel, where less is better, and else dual ones."""
    machines, scale, theirs = model.learned, peer[:-1].transform, peer[-1]
    if "kernel" in settings:
        cells, signs = scale(_inputs(train)), 2 * train.class_values() - 1
        values = [
            weights @ weights / 2 + np.maximum(1 - signs * (cells @ weights + intercept), 0).sum()
            for (weights,), (intercept,) in (
                (machines.terms, machines.intercepts),
                (theirs.coef_, theirs.intercept_),
            )
        ]
        return "primal objective {:.3f}, theirs {:.3f}".format(*values)
    support = machines.terms
    own = _dual_objective(settings, scale(_inputs(support.rows)), support.multipliers.sum(axis=1))
    other = _dual_objective(settings, theirs.support_vectors_, theirs.dual_coef_[0])
    return f"dual objective {own:.3f}, theirs {other:.3f}"


def _svm_data(scale, seed):
    rows = round(20_000 * scale)
    data = generate.table(rows + rows // 4, 30, seed=seed, digits=7)
    return data[:rows], data[rows:]


@workload
def svm(scale, seed):
    """Train on 20,000 × 30, beside SVC with a cache of 2 GB."""
    from sklearn.svm import SVC

    train, test = _svm_data(scale, seed)
    for name, (kernel, settings) in KERNELS.items():
        model, peer = SMO(kernel=kernel), scaled_pipeline(train, SVC(cache_size=2000, **settings))
        timing = time_call(partial(model.buildClassifier, train), 3, 3)
        theirs = time_call(partial(peer.fit, _inputs(train), train.class_values()), 1)
        predicted = model.distributionsForInstances(test).argmax(axis=1), peer.predict(_inputs(test))
        accuracy = "accuracy {}, theirs {}".format(*(_accuracy(each, test) for each in predicted))
        note = f"{accuracy}; {_objectives(model, peer, settings, train)}"
        yield Row(f"SMO, {len(train):,} × 30, {name}", timing, {"SVC": theirs}, 2, note)


@workload
def svm_beside_weka(scale, seed):
    """The same beside Weka's own figure for its training. With RBF that takes many minutes at full scale."""
    train, _ = _svm_data(scale, seed)
    path = generate.cached_arff(f"svm-{len(train)}-{seed}", lambda: train)
    for name, (kernel, _) in KERNELS.items():
        model = SMO(kernel=kernel)
        timing = time_call(partial(model.buildClassifier, train), 3, 3)
        printed = time_command(weka(*splitOptions(model.spec()), "-t", path, "-no-cv", "-v"), 1).result
        theirs = Timing(float(re.search(r"build model: ([\d.]+)", printed)[1]))
        yield Row(f"SMO, {len(train):,} × 30, {name}", timing, {"Weka": theirs}, 5)


@workload
def neighbour_and_svm_commands(scale, seed):
    """Whole commands on sample sets, which may be at most 0.6 s behind Weka's."""
    for learner in (IBk(), SMO()):
        for name in ("iris", "credit-g", "soybean"):
            arguments = splitOptions(learner.spec())[0], "-t", DATASETS / f"{name}.arff"
            timing, theirs = time_command(ours(*arguments), 3), time_command(weka(*arguments), 3, 2)
            target = theirs.seconds / (theirs.seconds + 0.6)
            yield Row(f"{learner.title()} command, {name}", timing, {"Weka": theirs}, target)
