"""Commands of attribute selection, and what Weka printed for them.

``python tests/selection_support.py`` records them again. It needs Java and WEKA_CLASSPATH.
"""

import functools
import gzip
import json
import re
import tempfile
from pathlib import Path

import numpy as np

import wekalike
from wekalike import Attribute, Instances
from wekalike.base.tokens import joinOptions, splitOptions
from wekalike.data.storage import Sparse

from support import REFERENCE, run_weka, sample_path

FOLDER = REFERENCE / "selection"


def generated(seed, numeric_class=False, gaps=0.1, sparse=False, weighted=False, dated=False, rows=120):
    """Return numbers with ties, labels, times and a constant, with the class in the third column."""
    rng = np.random.default_rng(seed)
    hidden = rng.normal(size=(rows, 3))
    numbers = (
        (hidden @ rng.normal(size=(3, 5)) + rng.normal(size=(rows, 5))).round(1).clip(0 if sparse else -9)
    )
    labels = [
        np.digitize(hidden[:, at] + rng.normal(size=rows), [-0.5, 0.5, 1.5][: at + 1]) for at in range(3)
    ]
    days = 1e12 + 86_400_000 * (30 * (hidden[:, 1] + rng.normal(size=rows))).round()
    cells = np.column_stack([numbers, *labels, days, np.full(rows, 7.0)])
    cells[rng.random(cells.shape) < gaps] = np.nan
    score = hidden[:, 0] + hidden[:, 1] + rng.normal(0, 0.5, rows)
    cells = np.insert(cells, 2, score.round(2) if numeric_class else np.digitize(score, [-0.7, 0.7]), axis=1)
    attributes = [Attribute(f"x{at}") for at in range(5)]
    attributes += [Attribute(f"n{at}", "abcde"[: 2 + at + at // 2]) for at in range(3)]
    attributes += [Attribute.date("day") if dated else Attribute("day"), Attribute("constant")]
    attributes.insert(2, Attribute("class") if numeric_class else Attribute("class", "pqr"))
    weights = rng.integers(1, 5, rows) / 2 if weighted else None
    data = Instances.from_numpy(cells, attributes, target="class", weights=weights)
    return data.derive(store=Sparse(data.store.csr())) if sparse else data


GENERATED = {
    "gaps": lambda: generated(1),
    "sparse": lambda: generated(2, sparse=True),
    "numbers": lambda: generated(3, numeric_class=True),
    "sparse-numbers": lambda: generated(4, numeric_class=True, sparse=True),
    "dated": lambda: generated(6, dated=True),
    "weighted": lambda: generated(5, weighted=True),
}

# (data set, evaluator, search, other flags)
CASES = [
    ("iris", "InfoGainAttributeEval -M -B", "Ranker -P 1,2 -T 0.1 -N 1", ""),
    ("iris", "GainRatioAttributeEval -M", "Ranker -N 2", "-x 3 -n 2"),
    ("labor", "InfoGainAttributeEval", "Ranker -T 0.01", ""),
    ("vote", "SymmetricalUncertAttributeEval", "Ranker", "-x 5"),
    ("credit-g", "InfoGainAttributeEval", "Ranker", ""),
    ("soybean", "GainRatioAttributeEval", "Ranker -N 10", ""),
    ("weather.numeric", "CorrelationAttributeEval -D", "Ranker", ""),
    ("glass", "CorrelationAttributeEval", "Ranker", "-x 3"),
    ("iris", "ReliefFAttributeEval -W -A 3 -M 20 -K 4", "Ranker", ""),
    ("vote", "ReliefFAttributeEval", "Ranker", ""),
    ("breast-cancer", "ReliefFAttributeEval -W -K 5", "Ranker", ""),
    ("cpu", "ReliefFAttributeEval", "Ranker", "-x 3"),
    ("iris", "CfsSubsetEval -M -L", "BestFirst -P 1,2 -D 2 -N 3", ""),
    ("labor", "CfsSubsetEval", "BestFirst -D 0", "-x 3"),
    ("soybean", "CfsSubsetEval", "BestFirst", ""),
    ("ionosphere", "CfsSubsetEval", "BestFirst -D 2 -S 2", ""),
    ("cpu", "CfsSubsetEval", "BestFirst", "-x 4"),
    ("glass", "CfsSubsetEval", "GreedyStepwise -R -N 4", "-x 3"),
    ("diabetes", "CfsSubsetEval", "GreedyStepwise -R -B", ""),
    ("credit-g", "CfsSubsetEval", "GreedyStepwise -B", ""),
    ("vote", "CfsSubsetEval -M", "GreedyStepwise -C -P 2", ""),
    ("iris", "WrapperSubsetEval -B weka.classifiers.rules.OneR -- -B 3", "BestFirst", ""),
    (
        "contact-lenses",
        "WrapperSubsetEval -F 3 -R 4 -B weka.classifiers.bayes.NaiveBayes",
        "GreedyStepwise -B",
        "",
    ),
    (
        "weather.nominal",
        "WrapperSubsetEval -E auc -B weka.classifiers.bayes.NaiveBayes",
        "GreedyStepwise",
        "",
    ),
    (
        "weather.nominal",
        "WrapperSubsetEval -E rmse -B weka.classifiers.bayes.NaiveBayes",
        "GreedyStepwise",
        "",
    ),
    *((name, "InfoGainAttributeEval", "Ranker -N 4", "-c 3") for name in ("gaps", "sparse", "dated")),
    ("dated", "CfsSubsetEval", "BestFirst", "-c 3"),
    ("weighted", "CorrelationAttributeEval", "Ranker", "-c 3"),
    *(
        (name, evaluator, search, "-c 3")
        for name in ("gaps", "sparse", "numbers", "sparse-numbers")
        for evaluator, search in [
            ("CfsSubsetEval", "BestFirst"),
            ("CfsSubsetEval -M", "GreedyStepwise -R -N 5"),
            ("CorrelationAttributeEval", "Ranker"),
        ]
    ),
    *((name, "ReliefFAttributeEval -K 3", "Ranker", "-c 3") for name in ("gaps", "numbers")),
]


def path_of(name, folder):
    """Return a data set's file, which is written to ``folder`` if the data is generated."""
    if name not in GENERATED:
        return sample_path(name)
    path = Path(folder) / f"{name}.arff"
    if not path.exists():
        wekalike.write(GENERATED[name](), path)
    return path


def tokens_of(case, folder):
    """Return a case's command line, which suits both programs."""
    name, evaluator, search, flags = case
    scheme, *options = splitOptions(f"weka.attributeSelection.{evaluator}")
    return [
        scheme,
        "-i",
        str(path_of(name, folder)),
        "-s",
        f"weka.attributeSelection.{search}",
        *flags.split(),
        *options,
    ]


def from_weka(cases, folder):
    """Return Weka's report and merits for each case, from one run of Java."""
    lines = "".join(f"{joinOptions(tokens_of(case, folder))}\n" for case in cases)
    printed = run_weka("-Duser.timezone=UTC", FOLDER / "Record.java", input=lines)
    results = [part.split("\f") for part in printed.split("\x1e")[:-1]]
    return [(report, [float(merit) for merit in merits.split()]) for report, merits in results]


@functools.cache
def recorded():
    """Return Weka's report and merits for each of `CASES`, by its words."""
    return json.loads(gzip.decompress((FOLDER / "reports.json.gz").read_bytes()))


def has_negative_correlation(case, report):
    """Tell whether Weka ranked by sign, where we rank by size."""
    return case[1].startswith("Correlation") and bool(re.search(r"^ *-\d", report, re.MULTILINE))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        found = dict(zip(map(" ".join, CASES), from_weka(CASES, scratch), strict=True))
    (FOLDER / "reports.json.gz").write_bytes(gzip.compress(json.dumps(found).encode(), mtime=0))
