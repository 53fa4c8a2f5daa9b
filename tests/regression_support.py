"""Weka's regressions and Bayes learners. ``python tests/regression_support.py`` records them again."""

import functools
import gzip
import itertools
import json
import tempfile
import warnings
from pathlib import Path

import numpy as np

import wekalike
from wekalike import Attribute, Instances
from wekalike.base.scheme import from_spec
from wekalike.data.storage import Sparse

from support import REFERENCE, run_weka, sample

FOLDER = REFERENCE / "regression"
LINEAR = "weka.classifiers.functions.LinearRegression"


def cases(name, options, sets):
    return [(f"{name} {option}".strip(), data) for option, data in itertools.product(options, sets)]


LINEAR_CASES = [
    *cases(
        LINEAR,
        ["", "-S 1", "-S 2", "-S 1 -C -R 5"],
        ["cpu", "labor/wage-increase-first-year", "iris/petalwidth", "diabetes/mass", "numbers-1 weighted"],
    ),
    *cases(LINEAR, ["-additional-stats"], ["cpu", "weather.numeric/temperature", "numbers-2"]),
    *cases(LINEAR, ["", "-minimal"], ["numbers-3 sparse weighted"]),
]
# A label without rows makes two identical columns, and rounding decides how the formula shares them out.
TWIN_COLUMN_CASES = cases(LINEAR, ["", "-S 1", "-S 2"], ["credit-g/credit_amount", "glass/RI"])
SIMPLE_CASES = [
    *cases(
        "weka.classifiers.functions.SimpleLogistic",
        ["", "-I 7", "-S -H 5", "-P -M 30", "-A", "-H 2"],
        ["iris", "labor", "labels-1", "labels-2 weighted", "labels-3 sparse weighted"],
    ),
    *cases("weka.classifiers.functions.SimpleLogistic", ["-I 6 -W 0.1"], ["diabetes", "labels-2 weighted"]),
]
BAYES_CASES = [
    *cases(
        "weka.classifiers.bayes.NaiveBayesMultinomial", [""], ["iris", "diabetes", "glass sparse weighted"]
    ),
    *cases(
        "weka.classifiers.bayes.NaiveBayesUpdateable",
        [""],
        ["labor", "glass", "vote", "labels-1 weighted", "labels-2 sparse"],
    ),
]


def generated(seed, labels=0, rows=150):
    """Return correlated and skewed numbers, labels, gaps, a constant, and a class with ``labels`` labels."""
    rng = np.random.default_rng(seed)
    numbers = rng.normal(size=(rows, 5)) + rng.normal(size=(rows, 1))
    numbers[:, 1] = np.exp(numbers[:, 1])
    numbers[:, 2] *= rng.random(rows) < 0.3
    codes = rng.integers(0, [2, 3, 5], (rows, 3))
    target = numbers @ rng.normal(size=5) * 0.5 + (codes == 1) @ rng.normal(size=3) + rng.normal(size=rows)
    if labels:
        target = np.argsort(np.argsort(target)) * labels // rows
    numbers[:, 0] += 1000
    cells = np.column_stack([numbers, codes, np.full(rows, 7), target]).round(4)
    cells[rng.random(cells.shape) < 0.05] = np.nan
    attributes = [Attribute(f"x{at}") for at in range(5)]
    attributes += [Attribute(f"n{count}", "abcde"[:count]) for count in (2, 3, 5)]
    attributes += [Attribute("constant"), Attribute("y", "pqrst"[:labels] or None)]
    return Instances.from_numpy(cells, attributes, target="y")


def split(name):
    """Return the training and test rows of "SAMPLE[/CLASS]", "numbers-SEED" or "labels-SEED".

    The words "sparse" and "weighted" may follow.
    """
    source, *variants = name.split()
    kind, _, seed = source.partition("-")
    if kind in ("numbers", "labels"):
        data = generated(int(seed), 2 + int(seed) % 3 if kind == "labels" else 0)
    else:
        source, _, target = source.partition("/")
        data = sample(source)
        if target:
            data = data.select([*(other for other in data.header.names if other != target), target])
            data.setClass(target)
    if "weighted" in variants:
        data.weights = np.arange(len(data)) % 7 / 2 + 0.25
    if "sparse" in variants:
        data = data.derive(store=Sparse(data.store.csr()))
    is_test = np.arange(len(data)) % 5 == 4
    return data[~is_test], data[is_test][:30]


def ask_weka(runs, rows_of=split):
    """Return Weka's [model text, distributions] for each (spec, data name). A refusal has None for those."""
    with tempfile.TemporaryDirectory() as folder:
        files = {}
        for number, name in enumerate(dict.fromkeys(name for _, name in runs)):
            files[name] = [str(Path(folder, f"{number}-{part}.arff")) for part in ("train", "test")]
            for data, path in zip(rows_of(name), files[name], strict=True):
                wekalike.write(data, path)
        lines = "".join("\t".join([spec, *files[name]]) + "\n" for spec, name in runs)
        printed = run_weka(FOLDER / "Record.java", input=lines)
    answers = [answer.split("\f") for answer in printed.split("\0")[:-1]]
    return [[text, json.loads(distributions)] for text, distributions in answers]


def trained(spec, data):
    """Train as Record.java does, without warnings."""
    model = from_spec(spec)
    with warnings.catch_warnings(action="ignore", category=wekalike.TrustWarning):
        if hasattr(model, "updateClassifier"):
            model.buildClassifier(data[:0])
            model.updateClassifier(data)
        else:
            model.buildClassifier(data)
    return model


@functools.cache
def recorded():
    return json.loads(gzip.decompress((FOLDER / "runs.json.gz").read_bytes()))


def assert_as_recorded(spec, name, same_text=True):
    train, test = split(name)
    text, distributions = recorded()[f"{name}: {spec}"]
    model = trained(spec, train)
    if same_text:
        assert str(model) == text
    with warnings.catch_warnings(action="ignore", category=wekalike.TrustWarning):
        np.testing.assert_allclose(model.distributionsForInstances(test), distributions, 1e-7, 1e-7)


if __name__ == "__main__":
    runs = [*LINEAR_CASES, *TWIN_COLUMN_CASES, *SIMPLE_CASES, *BAYES_CASES]
    answers = {f"{name}: {spec}": answer for (spec, name), answer in zip(runs, ask_weka(runs), strict=True)}
    (FOLDER / "runs.json.gz").write_bytes(gzip.compress(json.dumps(answers, indent=0).encode(), mtime=0))
