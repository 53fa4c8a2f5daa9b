"""IBk and SMO runs recorded from Weka. ``python tests/neighbour_support.py`` records them again."""

import functools
import gzip
import json
import tempfile
from pathlib import Path

import numpy as np

import wekalike
from wekalike import Attribute, Instances
from wekalike.data.storage import Sparse

from support import REFERENCE, run_weka, sample

RECORDED = REFERENCE / "toolbox" / "neighbours-and-svms.json.gz"
_IBK, _SMO = "weka.classifiers.lazy.IBk", "weka.classifiers.functions.SMO"


def search(distance, name="LinearNNSearch"):
    return f'-A "weka.core.neighboursearch.{name} -A \\"weka.core.{distance}\\""'


def kernel(spec):
    return f'-K "weka.classifiers.functions.supportVector.{spec}"'


IBK_OPTIONS = [
    "",
    "-K 5 -I",
    "-K 4 -F",
    "-K 12 -X",
    "-K 9 -X -E -I",
    "-K 3 -W 40",
    "-K 3 " + search("ManhattanDistance"),
    "-K 3 -I " + search("EuclideanDistance -D"),
    "-K 2 -I " + search("EuclideanDistance -R 2-3"),
    "-K 2 " + search("ManhattanDistance -R 1 -V", "LinearNNSearch -S"),
]
SMO_OPTIONS = [
    "",
    "-N 1 -C 0.1",
    "-M",
    "-M -V 3 -W 7",
    kernel("RBFKernel -G 0.5") + " -C 10",
    kernel("PolyKernel -E 2 -L"),
    kernel("NormalizedPolyKernel -E 3"),
    kernel("Puk -O 2 -S 1.5"),
]


def cases(learner, options, *sets):
    # Weka's SMO can be compared closely only if it is told to go on to the optimum.
    name = _IBK if learner == "IBk" else f"{_SMO} -L 1e-7"
    return [(f"{name} {option}".strip(), data) for option in options for data in sets]


IBK_CASES = [
    *cases("IBk", IBK_OPTIONS, "iris", "labor", "vote", "cpu", "mixed", "mixed-numeric"),
    *cases("IBk", IBK_OPTIONS[:4], "soybean", "mixed-sparse"),
    *cases("IBk", ["-K 3 " + search("EuclideanDistance", name) for name in ("KDTree", "BallTree")], "glass"),
]
SMO_CASES = [
    *cases("SMO", SMO_OPTIONS, "weather.numeric", "labor", "mixed"),
    *cases("SMO", SMO_OPTIONS[:2] + SMO_OPTIONS[4:5], "iris", "diabetes", "mixed-sparse"),
]


def generated(name):
    """Return rows with gaps, weights and ties. The name may end in -numeric, -sparse or a seed."""
    rng = np.random.default_rng(sum(name.encode()))
    numbers, labels = rng.normal(size=(150, 4)).round(1), rng.integers(0, [2, 4], (150, 2))
    if "sparse" in name:
        numbers = abs(numbers) * (rng.random(numbers.shape) < 0.4)
    score = numbers[:, 0] - numbers[:, 1] ** 2 + labels[:, 1] / 2 + rng.normal(size=150)
    target = score.round(2) if "numeric" in name else np.digitize(score, np.quantile(score, [0.3, 0.6]))
    cells = np.column_stack([numbers[:, :2], labels, numbers[:, 2:], target])
    cells[rng.random(cells.shape) < 0.08] = np.nan
    attributes = [*map(Attribute, "ab"), Attribute("c", "ny"), Attribute("d", "pqrs"), *map(Attribute, "ef")]
    attributes.append(Attribute("class") if "numeric" in name else Attribute("class", "xyz"))
    data = Instances.from_numpy(cells, attributes, target="class", weights=rng.integers(1, 9, 150) / 4)
    return data.derive(store=Sparse(data.store.csr())) if "sparse" in name else data


def split(spec, name):
    """Return training and test rows. IBk's test rows lie within the ranges, which Weka would widen."""
    data = generated(name) if name.startswith("mixed") else sample(name)
    is_test = np.arange(len(data)) % 5 == 4
    train, test = data[~is_test], data[is_test]
    if "IBk" in spec:
        inputs = data.header.inputs("numeric")
        kept = train.labelled().to_numpy()[-40 if "-W 40" in spec else 0 :, inputs]
        cells = test.to_numpy()[:, inputs]
        test = test[~((cells < np.fmin.reduce(kept)) | (cells > np.fmax.reduce(kept))).any(axis=1)]
    return train, test[:60]


def record(runs):
    """Run cases through Weka. Return {"data: spec": [options, model text, distributions]}."""
    with tempfile.TemporaryDirectory() as folder:
        lines = []
        for number, (spec, name) in enumerate(runs):
            paths = [Path(folder, f"{number}{end}.arff") for end in ("", "-test")]
            for data, path in zip(split(spec, name), paths, strict=True):
                wekalike.write(data, path)
            lines.append(f"{spec}\t{paths[0]}\t{paths[1]}\n")
        printed = run_weka(REFERENCE / "toolbox" / "Record.java", input="".join(lines))
    results = {}
    for (spec, name), run in zip(runs, printed.split("\0")[:-1], strict=True):
        options, text, rows = run.split("\f")
        distributions = np.round([json.loads(row) for row in rows.splitlines()], 11).tolist()
        results[f"{name}: {spec}"] = [options, text, distributions]
    return results


@functools.cache
def recorded():
    return json.loads(gzip.decompress(RECORDED.read_bytes()))


if __name__ == "__main__":
    RECORDED.write_bytes(gzip.compress(json.dumps(record(IBK_CASES + SMO_CASES)).encode(), mtime=0))
