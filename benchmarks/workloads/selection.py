"""Attribute selection beside Weka and scikit-learn.

Both programs select inside AttributeSelectedClassifier with ZeroR, since Weka prints the time for that.
Weka runs once, and its time includes warming up the JVM.
"""

import re

import wekalike
from benchmarks import generate
from benchmarks.harness import Row, Timing, time_call, time_command, weka, workload
from wekalike.classifiers import AttributeSelectedClassifier

RANKER, BEST_FIRST = "Ranker -N 10", "BestFirst"


def _row(name, path, evaluator, search, peer=None):
    """Time one selection. ``peer`` is scikit-learn's nearest function of inputs and classes."""
    data = wekalike.read(path)
    model = AttributeSelectedClassifier(evaluator=evaluator, search=search, classifier="ZeroR")
    timing = time_call(lambda: model.buildClassifier(data), repeats=3, budget=8, memory=data.is_sparse)
    flags = ["-E", f"weka.attributeSelection.{evaluator}", "-S", f"weka.attributeSelection.{search}"]
    line = [model.spec().split()[0], "-t", path, "-no-cv", "-v", *flags, "-W", "weka.classifiers.rules.ZeroR"]
    report = time_command(weka(*line), repeats=1).result
    peers = {"Weka": Timing(float(re.search(r"Time taken to build model: ([\d.]+)", report)[1]))}
    if peer:
        cells = data.store.csr() if data.is_sparse else data.to_numpy()
        inputs, classes = cells[:, :-1], data.class_values()
        peers["scikit-learn"] = time_call(lambda: peer(inputs, classes), repeats=1)
    selected = re.search(r"Selected attributes: .*", report)[0]
    note = "the same attributes as Weka" if selected in str(model) else "**other attributes than Weka**"
    return Row(f"{evaluator.split()[0]}, {name}", timing, peers, note=note)


def _table(rows, seed):
    def make():
        return generate.table(rows, 20, (2, 3, 5, 12), classes=3, seed=seed, digits=7)

    return f"{rows:,} × 24", generate.cached_arff(f"selection-{rows}-{seed}", make)


@workload
def selection(scale, seed):
    """The evaluators that take a few passes over the rows."""
    from sklearn.feature_selection import f_classif, mutual_info_classif

    name, path = _table(round(50_000 * scale), seed)
    yield _row(name, path, "InfoGainAttributeEval", RANKER, mutual_info_classif)
    yield _row(name, path, "GainRatioAttributeEval", RANKER)
    yield _row(name, path, "SymmetricalUncertAttributeEval", RANKER)
    yield _row(name, path, "CorrelationAttributeEval", RANKER, f_classif)
    yield _row(name, path, "CfsSubsetEval", BEST_FIRST)


@workload
def selection_relief(scale, seed):
    """ReliefF with 1,000 probes, since Weka needs minutes for all of them."""
    yield _row(*_table(round(50_000 * scale), seed), "ReliefFAttributeEval -M 1000", RANKER)


@workload
def selection_wrapper(scale, seed):
    """A forward search around NaiveBayes, on eight attributes so that Weka ends soon."""
    rows = round(50_000 * scale)
    path = generate.cached_arff(
        f"selection-narrow-{rows}-{seed}", lambda: generate.table(rows, 6, (3, 5), seed=seed, digits=7)
    )
    yield _row(
        f"{rows:,} × 8", path, "WrapperSubsetEval -B weka.classifiers.bayes.NaiveBayes", "GreedyStepwise"
    )


@workload
def selection_words(scale, seed):
    """Sparse word counts."""
    rows = round(2000 * scale)
    path = generate.cached_arff(
        f"selection-words-{rows}-{seed}", lambda: generate.words(rows, 5000, 60, seed=seed)
    )
    for evaluator, search in [("InfoGainAttributeEval", RANKER), ("CfsSubsetEval", BEST_FIRST)]:
        yield _row(f"{rows:,} × 5,000 words", path, evaluator, search)
