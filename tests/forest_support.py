"""Data for RandomTree, RandomForest and REPTree, and what Weka makes of it.

``python tests/forest_support.py`` records Weka's results again.
"""

import functools
import gzip
import json
import tempfile
import warnings
from pathlib import Path

import numpy as np

import wekalike
from wekalike import Attribute, Instances
from wekalike.base.scheme import from_spec
from wekalike.data.storage import Sparse
from wekalike.evaluation.folds import ShuffledFolds

from support import REFERENCE, run_weka, sample

FOLDER = REFERENCE / "forests"
FOLDS = 3
SPECS = [
    "RandomTree",
    "RandomTree -K 2 -M 2.5 -S 7 -B -depth 5 -num-decimal-places 4",
    "RandomForest -I 4 -print -O -attribute-importance",
    "RandomForest -I 5 -P 60 -K 1 -S 42 -depth 4 -B -M 2",
    "REPTree",
    "REPTree -P -M 1 -I 1",
    "REPTree -N 4 -S 3 -L 3 -I 2 -R",
    "RandomTree -N 3",
    "RandomForest -I 2 -N 2 -depth 3 -B -print",
]
NOMINAL_SETS = ["weather.numeric", "glass", "labor", "vote", "gaps", "gaps weights", "sparse", "unlabelled"]
NUMERIC_SETS = ["cpu", "numeric gaps weights", "numeric sparse"]


def generated(traits="", rows=150, seed=0):
    """Return numbers with and without ties, awkward labels and a date. ``traits`` names further troubles."""
    rng, traits = np.random.default_rng(seed), traits.split()
    labels = ["plain", "two words", "it's", "5%", "{é,😀}", "never"]
    numbers = rng.standard_normal((rows, 4))
    codes, days = rng.integers(0, 5, (rows, 2)), rng.integers(0, 400, rows)
    cells = np.column_stack(
        [
            numbers[:, :2].round(7),
            numbers[:, 2].round(),
            (numbers[:, 3] * 1e12).round(-11) * (1 + 1e-13),
            codes,
            days * 864e5,
        ]
    )
    if "sparse" in traits:
        cells[rng.random(cells.shape) < 0.7] = 0
    score = cells[:, 0] - cells[:, 1] * cells[:, 2] + cells[:, 4] % 2 + rng.standard_normal(rows) / 2
    classes = (score * 10).round(3) if "numeric" in traits else np.digitize(score, [0, 1]).astype(float)
    if "gaps" in traits:
        cells[rng.random(cells.shape) < 0.15] = np.nan
    if "unlabelled" in traits:
        classes[rng.random(rows) < 0.1] = np.nan
    attributes = [Attribute(name) for name in ("a", "b", "few", "huge")]
    attributes += [Attribute("odd", labels), Attribute("even", "pqrst"), Attribute.date("day")]
    attributes.append(Attribute("class") if "numeric" in traits else Attribute("class", "xyz"))
    weights = rng.integers(1, 30, rows) / 10 if "weights" in traits else None
    if "weightless" in traits:
        weights = (rng.random(rows) < 0.9).astype(float)
    data = Instances.from_numpy(
        np.column_stack([cells, classes + 0]) + 0, attributes, target="class", weights=weights
    )
    return data.derive(store=Sparse(data.store.csr())) if "sparse" in traits else data


@functools.cache
def data_set(name):
    is_sample = name in ("weather.numeric", "glass", "labor", "vote", "cpu")
    return sample(name) if is_sample else generated(name)


def built(spec, data):
    model = from_spec(spec)
    with warnings.catch_warnings(action="ignore", category=wekalike.TrustWarning):
        model.buildClassifier(data)
    return model


def our_run(spec, data, folds=FOLDS):
    """Return the printed model, and the cross-validated distributions in the order of the folds."""
    parts = ShuffledFolds(data.class_values(), data.classAttribute().isNominal(), folds)
    with warnings.catch_warnings(action="ignore", category=wekalike.TrustWarning):
        found = [built(spec, data[train]).distributionsForInstances(data[test]) for train, test in parts]
    return str(built(spec, data)), np.concatenate(found)


def weka_runs(specs, sets, folds=FOLDS):
    """Run each spec on each of the named data sets. Return {"name: spec": what `our_run` returns}."""
    cases = [(spec, name) for name in sets for spec in specs]
    with tempfile.TemporaryDirectory() as folder:
        for name, data in sets.items():
            wekalike.write(data, Path(folder, f"{name}.arff"))
        lines = "".join(f"{spec}\t{folder}/{name}.arff\t{folds}\n" for spec, name in cases)
        settings = "-Dfile.encoding=UTF-8", "-Duser.timezone=UTC"
        printed = run_weka(*settings, FOLDER / "Record.java", input=lines, encoding="utf-8")
    runs = {}
    for (spec, name), run in zip(cases, printed.split("\0")[:-1], strict=True):
        text, distributions = run.split("\f")
        runs[f"{name}: {spec}"] = (
            text,
            [np.round(json.loads(line), 10).tolist() for line in distributions.splitlines()],
        )
    return runs


@functools.cache
def recorded():
    return json.loads(gzip.decompress((FOLDER / "runs.json.gz").read_bytes()))


if __name__ == "__main__":
    results = weka_runs(SPECS, {name: data_set(name) for name in NOMINAL_SETS + NUMERIC_SETS})
    (FOLDER / "runs.json.gz").write_bytes(gzip.compress(json.dumps(results).encode(), mtime=0))
