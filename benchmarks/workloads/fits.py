"""Fitting a logistic model to data in memory, beside scikit-learn, glum and skglm.

Our time runs from `Instances` to a built model, filters included. Peers get their matrix ready made:
imputed, scaled and encoded. Each peer solver runs at the loosest of its tolerances that comes within 1e-6
of the best objective that anyone reached.
"""

import warnings
from functools import partial

import numpy as np
from scipy import sparse, special
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from benchmarks import generate
from benchmarks.harness import Row, time_call, workload
from wekalike import datasets
from wekalike.classifiers import GradientDescentLogistic, Logistic, LogisticRegressionWithSGD
from wekalike.data.storage import Sparse
from wekalike.filters.mapping import map_store

TOLERANCES = (1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8)
LABELS = (2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50, 70, 100, 150, 200, 250, 300)


class Task:
    """One objective, in the form that the peers take."""

    def __init__(self, data, model):
        self.data, self.ridge, self.l1 = data, model.ridge, model.l1
        self.y, self.classes = data.class_values().astype(int), data.numClasses()
        self.weights = None if (data.weights == 1).all() else data.weights
        store = map_store(model.linear_model.columns, data.store)
        if isinstance(store, Sparse):  # Centring changes only the free intercept, so sparse input skips it.
            self.x = sparse.csr_matrix(store.stored)
            self.x.data -= store.background[self.x.indices]
        else:
            self.x = store.matrix

    def objective(self, coefficients, intercepts):
        coefficients = np.atleast_2d(coefficients)
        scores = self.x @ coefficients.T + intercepts
        return self.objective_of(
            np.column_stack([0 * scores, scores]) if len(coefficients) == 1 else scores, coefficients
        )

    def objective_of(self, scores, coefficients):
        losses = -special.log_softmax(scores, axis=1)[np.arange(len(self.y)), self.y]
        return (
            self.data.weights @ losses
            + self.ridge * (coefficients**2).sum()
            + self.l1 * abs(coefficients).sum()
        )


def scikit_learn(solver):
    def prepare(task, tolerance):
        model = LogisticRegression(
            C=1 / (task.l1 or 2 * task.ridge),
            l1_ratio=float(task.l1 > 0),
            solver=solver,
            tol=tolerance,
            max_iter=2000,
        )
        if solver == "liblinear":  # It penalises the intercept, which this makes negligible.
            model.set_params(intercept_scaling=100)
        return lambda: model.fit(task.x, task.y, task.weights)

    return prepare


def glum(task, tolerance):
    from glum import GeneralizedLinearRegressor

    x, total = task.x, task.data.sumOfWeights()
    if task.data.header.mask("nominal").all():  # glum is quickest on label codes.
        x = task.data.to_pandas().drop(columns="class")
        x = x.assign(
            **{name: x[name].cat.codes.astype(float) for name in x if len(x[name].cat.categories) == 2}
        )
    elif sparse.issparse(x):
        x = x.tocsc()
    model = GeneralizedLinearRegressor(
        family="binomial",
        alpha=(task.l1 or 2 * task.ridge) / total,
        l1_ratio=float(task.l1 > 0),
        gradient_tol=tolerance,
    )
    return lambda: model.fit(x, task.y, task.weights)


def skglm(task, tolerance):
    from skglm import SparseLogisticRegression

    x, model = task.x.tocsc(), SparseLogisticRegression(task.l1 / len(task.y), tol=tolerance, max_iter=100)
    model.fit(x[:500], task.y[:500])  # Compiling is not timed.
    return lambda: model.fit(x, task.y)


PEERS = {solver: scikit_learn(solver) for solver in ("newton-cholesky", "newton-cg", "lbfgs", "liblinear")}
PEERS |= {"glum": glum, "skglm": skglm}


def compared(name, data, peers, target=2, **options):
    model = GradientDescentLogistic(**options)
    timing = time_call(lambda: model.buildClassifier(data), memory=True)
    task = Task(data, model)
    ours = best = task.objective_of(model.scores(data), model.linear_model.weights)
    timings, notes = {}, []
    for peer in peers:
        for tolerance in TOLERANCES:
            fit = PEERS[peer](task, tolerance)
            with warnings.catch_warnings(action="ignore"):
                first = time_call(fit, repeats=1)
                reached = task.objective(first.result.coef_, first.result.intercept_)
                best = min(best, reached)
                if reached <= best * (1 + 1e-6):
                    again = time_call(fit, repeats=3) if first.seconds < 3 else first
                    timings[peer] = min(first, again, key=lambda run: run.seconds)
                    break
            quickest = min((timing.seconds for timing in timings.values()), default=60)
            if tolerance == TOLERANCES[-1] or first.seconds > max(2 * quickest, 1):
                notes.append(f"{peer} not there after {first.seconds:.2g} s")
                break
    if ours > best * (1 + 1e-6):
        raise RuntimeError(f"{name}: our objective {ours} is not within 1e-6 of {best}")
    return Row(name, timing, timings, target, "; ".join([f"data {data.store.nbytes / 1e6:,.0f} MB", *notes]))


@workload
def dense_fit(scale, seed):
    rows = int(1_000_000 * scale)
    yield compared(
        f"Dense fit, {rows:,} × 50",
        generate.table(rows, 50, seed=seed),
        ["lbfgs", "newton-cholesky", "newton-cg", "glum"],
        5.5,
    )


@workload
def multiclass_fit(scale, seed):
    rows = int(200_000 * scale)
    data = generate.table(rows, 60, classes=8, seed=seed)
    yield compared(f"Dense fit, {rows:,} × 60, 8 classes", data, ["lbfgs", "newton-cg", "newton-cholesky"], 6)


@workload
def nominal_fit(scale, seed):
    rows = int(500_000 * scale)
    data = generate.table(rows, 0, LABELS, seed=seed)
    yield compared(
        f"Nominal fit, {rows:,} × 20, 1,300 labels",
        data,
        ["glum", "newton-cg", "newton-cholesky", "lbfgs"],
        4,
    )


@workload
def sparse_fit(scale, seed):
    rows = int(200_000 * scale)
    data = generate.words(rows, 50_000, 60, seed=seed)
    yield compared(f"Sparse fit, {rows:,} × 50,000, 60 a row", data, ["newton-cg", "lbfgs"], 4)
    yield compared("The same with L1", data, ["liblinear", "skglm"], 4, ridge=0, l1=rows**0.5 / 4)


@workload
def other_fits(scale, seed):
    shapes = {
        "150 × 4, 3 classes": (150, 4, {"classes": 3}),
        "50,000 × 30": (50_000, 30, {}),
        "2,000,000 × 30": (2_000_000, 30, {}),
        "50,000 × 16, 26 classes": (50_000, 16, {"classes": 26}),
        "20,000 × 5,000": (20_000, 5000, {}),
        "500,000 × 30, 1% positives": (500_000, 30, {"positives": 0.01}),
        "500,000 × 30, 30% missing": (500_000, 30, {"missing": 0.3}),
        "500,000 × 30, row weights": (500_000, 30, {"weighted": True}),
        "500,000 × 30, sorted by class": (500_000, 30, {"sort": True}),
        "500,000 × 30, correlation 0.9999": (500_000, 30, {"correlation": 0.9999}),
    }
    for name, (rows, columns, shape) in shapes.items():
        data = generate.table(max(int(rows * scale), 150), columns, seed=seed, **shape)
        peers = ["newton-cg", "lbfgs", "newton-cholesky"]
        yield compared(
            f"Fit, {name}" + f" (× {scale:g})" * (scale != 1), data, peers[: 2 if columns > 1000 else 3]
        )


@workload
def tenfold_fits(scale, seed):
    """The same rows ten times over, which should take ten times the time and memory."""
    makers = {
        "dense": lambda: generate.table(int(1_000_000 * scale), 50, seed=seed),
        "nominal": lambda: generate.table(int(500_000 * scale), 0, LABELS, seed=seed),
        "sparse": lambda: generate.words(int(200_000 * scale), 50_000, 60, seed=seed),
    }
    for name, make in makers.items():
        data, fit = make(), GradientDescentLogistic().buildClassifier
        usual = time_call(partial(fit, data), memory=True)
        data = data.take(np.tile(np.arange(len(data)), 10))
        timing = time_call(partial(fit, data), memory=True)
        growth = timing.seconds / usual.seconds, timing.megabytes / usual.megabytes
        note = "{:.1f}× the time, {:.1f}× the peak".format(*growth)
        yield Row(f"Fit, {name}, {len(data):,} rows", timing, note=note)


@workload
def learners(scale, seed):
    """What the other learners and options cost, beside one default fit."""
    rows = int(500_000 * scale)
    for name, data in {
        f"{rows:,} × 38": generate.mixed(rows, seed),
        "credit-g": datasets.load("credit-g"),
    }.items():
        plain = time_call(lambda data=data: GradientDescentLogistic().buildClassifier(data))
        calls = {
            "Logistic -inference": Logistic(report_inference=True).buildClassifier,
            "LogisticRegressionWithSGD": LogisticRegressionWithSGD().buildClassifier,
            "ridge='auto'": GradientDescentLogistic(ridge="auto").buildClassifier,
            "L1 path of 25": GradientDescentLogistic().regularization_path,
        }
        for what, call in calls.items():
            with warnings.catch_warnings(action="ignore"):
                timing = time_call(lambda call=call, data=data: call(data), memory=True)
            yield Row(f"{what}, {name}", timing, note=f"{timing.seconds / plain.seconds:.1f} default fits")


@workload
def one_prediction(scale, seed):
    data, model = datasets.load("credit-g"), GradientDescentLogistic()
    model.buildClassifier(data)
    frame = data.to_pandas()
    inputs = frame.drop(columns="class")
    columns = make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), make_column_selector(dtype_include="number")),
        (OneHotEncoder(sparse_output=False), make_column_selector(dtype_include="category")),
    )
    pipeline = make_pipeline(columns, LogisticRegression(max_iter=1000)).fit(inputs, frame["class"])

    def per_call(predict, rows):
        timing = time_call(lambda: [predict(row) for row in rows])
        timing.seconds /= len(rows)
        return timing

    theirs = per_call(pipeline.predict_proba, [inputs.iloc[[row]] for row in range(100)])
    ours = per_call(model.distributionForInstance, list(data))
    yield Row("One `distributionForInstance` call", ours, {"scikit-learn pipeline": theirs}, 100)
