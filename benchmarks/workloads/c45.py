"""J48 and PART beside Weka's, and beside scikit-learn's entropy tree."""

import os
import re
import tempfile

import numpy as np

from benchmarks import generate
from benchmarks.harness import DATASETS, Row, Timing, ours, time_call, time_command, weka, workload
from wekalike.base.scheme import from_spec

J48, PART = "weka.classifiers.trees.J48", "weka.classifiers.rules.PART"
SHAPES = {
    "numeric": lambda rows, seed: generate.table(rows, 24, seed=seed, digits=5),
    "nominal": lambda rows, seed: generate.table(rows, 0, (2, 3, 4, 5, 8, 12) * 4, seed=seed),
    "30% missing": lambda rows, seed: generate.table(
        rows, 18, (3, 5, 8) * 2, seed=seed, digits=5, missing=0.3
    ),
    "26 classes": lambda rows, seed: generate.table(rows, 16, classes=26, seed=seed, digits=3),
    "sparse": lambda rows, seed: generate.words(rows, 2000, 20, seed=seed),
}


def _file(shape, rows, seed):
    name = f"c45-{re.sub('[^a-z0-9]', '', shape)}-{rows}-{seed}"
    return generate.cached_arff(name, lambda: SHAPES[shape](rows, seed))


def _results(timing):
    """Return a report's model and counts of correct rows."""
    model = re.search(r"-{18}\n.*?\n(?=Time taken)", timing.result, re.DOTALL)[0].strip()
    return model, re.findall(r"Correctly Classified Instances +([\d.]+)", timing.result)


def _command(name, arguments, target, repeats):
    mine, theirs = time_command(ours(*arguments), repeats=3), time_command(weka(*arguments), repeats=repeats)
    note = "the same model and counts" if _results(mine) == _results(theirs) else "**the results differ**"
    return Row(f"Command: {name}", mine, {"Weka": theirs}, target, note)


@workload
def j48_command(scale, seed):
    rows = round(60_000 * scale)
    arguments = [J48, "-x", "3", "-t", _file("numeric", rows, seed)]
    yield _command(f"`J48`, 3 folds of {rows:,} × 24", arguments, 10, repeats=1)


@workload
def j48_small_commands(scale, seed):
    """The aim is to be at most 0.6 s behind Weka."""
    for name in ("glass", "credit-g", "segment-challenge"):
        yield _command(f"`J48`, 10 folds of {name}", [J48, "-t", DATASETS / f"{name}.arff"], None, repeats=3)


@workload
def j48_first_command(scale, seed):
    """The aim is 20 s."""
    with tempfile.TemporaryDirectory() as empty_cache:
        command = ["env", f"NUMBA_CACHE_DIR={empty_cache}", *ours(J48, "-t", DATASETS / "glass.arff")]
        yield Row("The first `J48` command, which compiles", time_command(command, repeats=1), target=None)


def _fit(spec, data):
    model = from_spec(spec)
    model.buildClassifier(data[:100])  # This loads the kernels.
    return time_call(lambda: model.buildClassifier(data), repeats=3, budget=2), model


def _weka_fit(spec, path):
    report = time_command(weka(spec, "-t", path, "-no-cv"), repeats=1).result
    return Timing(float(re.search(r"Time taken to build model: ([\d.]+)", report)[1]))


@workload
def j48_fits(scale, seed):
    """Weka takes minutes on some shapes, so it runs only if the variable WITH_WEKA is set."""
    from sklearn.tree import DecisionTreeClassifier

    rows = round(50_000 * scale)
    for shape, make in SHAPES.items():
        data = make(rows, seed)
        timing, model = _fit(J48, data)
        cells = data.store.csr()[:, :-1].tocsc() if data.is_sparse else data.to_numpy()[:, :-1]
        peer = DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2, random_state=seed)
        cells, classes = cells.astype(np.float32), data.class_values()
        peers = {"scikit-learn": time_call(lambda: peer.fit(cells, classes), repeats=1)}  # noqa: B023
        if os.environ.get("WITH_WEKA"):
            peers["Weka"] = _weka_fit(J48, _file(shape, rows, seed))
        yield Row(f"J48: {rows:,} rows, {shape}", timing, peers, note=f"{model.measureTreeSize():,} nodes")


@workload
def part_fits(scale, seed):
    """Each rule searches all the rows left, so Weka needs minutes for the 50,000 rows of the scale 10."""
    rows = round(5_000 * scale)
    for shape, make in SHAPES.items():
        timing, model = _fit(PART, make(rows, seed))
        peers = {"Weka": _weka_fit(PART, _file(shape, rows, seed))}
        yield Row(f"PART: {rows:,} rows, {shape}", timing, peers, note=f"{model.measureNumRules():,} rules")
