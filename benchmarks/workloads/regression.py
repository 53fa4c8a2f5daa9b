"""LinearRegression, SimpleLogistic and the Bayes learners for counts and updates, beside their peers."""

import re
import tempfile
from pathlib import Path

import numpy as np

import wekalike
from benchmarks import generate
from benchmarks.harness import DATASETS, Row, Timing, ours, time_call, time_command, weka, workload
from wekalike import Attribute, Instances
from wekalike.base.scheme import from_spec
from wekalike.base.tokens import splitOptions


def _with_numeric_class(data):
    """Return the data with its class positions taken as numbers."""
    attributes = [*data.header.attributes[:-1], Attribute("class")]
    cells = data.store.csr() if data.is_sparse else data.to_numpy()
    return Instances.from_numpy(cells, attributes, target="class")


def _inputs(data):
    return data.store.csr()[:, :-1] if data.is_sparse else np.ascontiguousarray(data.to_numpy()[:, :-1])


def _weka_fit(spec, data):
    """Return the time that Weka reports for building the model, without reading the file."""
    with tempfile.TemporaryDirectory() as folder:
        wekalike.write(data, path := Path(folder, "data.arff"))
        name, *options = splitOptions(from_spec(spec).spec())
        command = weka(name, "-t", path, "-no-cv", "-v", "-force-batch-training", *options)
        report = time_command(command, repeats=1).result
    return Timing(float(re.search(r"Time taken to build model: ([\d.]+)", report)[1]))


def _fit(spec, shape, data, peers=None, with_weka=False):
    timing = time_call(lambda: from_spec(spec).buildClassifier(data), budget=2)
    timings = {name: time_call(fit, budget=1) for name, fit in (peers or {}).items()}
    if with_weka:
        timings["Weka"] = _weka_fit(spec, data)
    return Row(f"Fit: `{spec}`, {len(data):,} rows, {shape}", timing, timings)


@workload
def linear_regression_fits(scale, seed):
    """Ridge is scikit-learn's quickest way to the same fit. Weka runs up to scale 1."""
    from sklearn import compose, impute, linear_model, pipeline, preprocessing

    rows, ridge = round(50_000 * scale), linear_model.Ridge(1e-8)
    fill = impute.SimpleImputer()
    encode = compose.make_column_transformer(
        (preprocessing.OneHotEncoder(drop="first", sparse_output=False), slice(30, None)), remainder=fill
    )
    shapes = {
        "30 numbers": (generate.table(rows, 30, seed=seed), ridge),
        "mixed, with gaps": (
            generate.table(rows, 30, (3, 5, 8, 12), seed=seed, missing=0.05),
            pipeline.make_pipeline(encode, ridge),
        ),
        "300 words": (generate.words(rows, 300, 20, seed=seed), linear_model.Ridge(1e-8, tol=1e-6)),
    }
    for shape, (labelled, peer) in shapes.items():
        data = _with_numeric_class(labelled)
        x, y = _inputs(data), data.class_values()
        peers = {"scikit-learn": lambda: peer.fit(x, y)}  # noqa: B023
        yield _fit("LinearRegression", shape, data, peers, with_weka=scale <= 1 and not data.is_sparse)


@workload
def simple_logistic_fits(scale, seed):
    """scikit-learn has no LogitBoost. The rounds are capped so that Weka ends soon; it runs up to scale 1."""
    rows = round(50_000 * scale)
    shapes = {
        "30 numbers": generate.table(rows, 30, seed=seed),
        "mixed, 4 classes": generate.table(rows, 12, (3, 5, 8), classes=4, seed=seed, missing=0.05),
    }
    for shape, data in shapes.items():
        yield _fit("SimpleLogistic -M 10", shape, data, with_weka=scale <= 1)


@workload
def bayes_fits(scale, seed):
    from sklearn import naive_bayes

    rows = round(50_000 * scale)
    for spec, shape, data, peer in [
        ("NaiveBayesMultinomial", "5,000 words", generate.words(rows, 5000, 50, 4, seed), "MultinomialNB"),
        ("NaiveBayesUpdateable", "30 numbers", generate.table(rows, 30, seed=seed), "GaussianNB"),
    ]:
        x, y = _inputs(data), data.class_values().astype(int)
        peers = {"scikit-learn": lambda: getattr(naive_bayes, peer)().fit(x, y)}  # noqa: B023
        yield _fit(spec, shape, data, peers, with_weka=scale <= 1)


@workload
def regression_small_commands(scale, seed):
    for scheme, name in [
        ("functions.LinearRegression", "cpu"),
        ("functions.SimpleLogistic", "iris"),
        ("functions.SimpleLogistic", "credit-g"),
        ("bayes.NaiveBayesMultinomial", "diabetes"),
        ("bayes.NaiveBayesUpdateable", "credit-g"),
    ]:
        line = [f"weka.classifiers.{scheme}", "-t", DATASETS / f"{name}.arff"]
        title = f"Command: `{scheme.partition('.')[2]}`, 10 folds of {name}"
        yield Row(title, time_command(ours(*line), 3), {"Weka": time_command(weka(*line), 2)}, target=1)
