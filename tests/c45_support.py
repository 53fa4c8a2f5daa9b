"""Runs of J48 and PART recorded from Weka.

``python tests/c45_support.py`` records them again. Weka 3.9.7 fails under -R, so for that, WEKA_CLASSPATH
must name Weka 3.9.6, whose other results are the same.
"""

import functools
import gzip
import json
import tempfile
from pathlib import Path

import numpy as np

import wekalike
from wekalike import Attribute, Instances

from support import REFERENCE, run_weka, sample

FOLDER = REFERENCE / "c45"
J48, PART = "weka.classifiers.trees.J48", "weka.classifiers.rules.PART"
_SHARED = ["", "-U", "-B", "-J -M 1", "-C 0.05", "-C 0.6 -M 30", "-doNotMakeSplitPointActualValue", "-R"]
_SHARED += ["-R -N 4 -Q 7 -B", "-M 0"]
SPECS = [f"{J48} {flags}".strip() for flags in [*_SHARED, "-S", "-A -L", "-U -O", "-O -B -J -C 0.4"]]
SPECS += [f"{PART} {flags}".strip() for flags in _SHARED]
CASES = [(spec, name) for spec in SPECS for name in ("labor", "messy-1", "messy-2")]
CASES += [(spec, name) for spec in (J48, PART) for name in ("glass", "breast-cancer", "vote", "messy-3")]


def messy(seed, rows=150):
    """Return noisy data with ties, near ties, dates and rare labels. Most seeds add gaps or weights."""
    rng = np.random.default_rng(seed)
    classes = rng.integers(0, 2 + seed % 3, rows)
    label_counts = [2, 3, 7, rows // 2]
    signal = [classes * rng.uniform(0, 1.5) + rng.standard_normal(rows) for _ in range(10)]
    columns = [
        signal[0].round(3),
        signal[1].round(),
        np.where(rng.random(rows) < 0.7, 0, signal[2].round(1)),
        (signal[3].round() + rng.integers(0, 8, rows) * 4e-6).round(6),
        1e12 + signal[4].round(1) * 1e7,
        np.full(rows, 3.0),
        *(
            abs(values * count / 4) // 1 % count
            for values, count in zip(signal[6:], label_counts, strict=True)
        ),
        classes,
    ]
    cells = np.column_stack(columns) + 0.0  # This turns -0 into 0.
    cells[:, 4] = cells[:, 4].round(-3)
    cells[rng.random(cells.shape) < [0, 0.05, 0.3, 0.15][seed % 4]] = np.nan
    attributes = [Attribute.date("when") if at == 4 else Attribute(f"x{at}") for at in range(6)]
    attributes += [Attribute(f"n{count}", [f"v{v}" for v in range(count)]) for count in label_counts]
    weights = [np.ones(rows), rng.integers(0, 4, rows), rng.uniform(0.05, 3, rows).round(6)][seed // 2 % 3]
    attributes.append(Attribute("class", "abcde"))
    return Instances.from_numpy(cells, attributes, target="class", weights=weights)


def data_named(name):
    return messy(int(name.removeprefix("messy-"))) if name.startswith("messy-") else sample(name)


def fold_probabilities(model, data):
    """Return what Record.java prints: the probabilities of the rows in three folds, without a shuffle."""
    parts = []
    for fold in range(3):
        model.buildClassifier(data.trainCV(3, fold))
        parts.append(model.distributionsForInstances(data.testCV(3, fold)))
    return np.vstack(parts)


def record(cases, data_of=data_named):
    """Run each (spec, data name) through Weka. Return {"data: spec": [options, model, probabilities]}."""
    with tempfile.TemporaryDirectory() as folder:
        for name in {name for _, name in cases}:
            wekalike.write(data_of(name), Path(folder, f"{name}.arff"))
        lines = "".join(f"{spec}\t{Path(folder, name)}.arff\n" for spec, name in cases)
        printed = run_weka(FOLDER / "Record.java", input=lines, encoding="utf-8")
    runs = {}
    for (spec, name), run in zip(cases, printed.split("\0")[:-1], strict=True):
        options, model, rows = run.split("\f")
        probabilities = np.array([json.loads(row) for row in rows.splitlines()])
        runs[f"{name}: {spec}"] = [options, model, probabilities.round(10).tolist()]
    return runs


@functools.cache
def recorded():
    return json.loads(gzip.decompress((FOLDER / "runs.json.gz").read_bytes()))


if __name__ == "__main__":
    (FOLDER / "runs.json.gz").write_bytes(gzip.compress(json.dumps(record(CASES)).encode(), mtime=0))
