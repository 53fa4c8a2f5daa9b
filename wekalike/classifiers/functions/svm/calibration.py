"""Turning each pair's output f into a probability, with a classifier that is trained on f (Platt, 1999)."""

from collections.abc import Iterator, Sequence

import numpy as np

from wekalike.base.classifier import Classifier
from wekalike.base.guards import data_checks
from wekalike.classifiers.functions.svm.training import Trainer, kernel_outputs
from wekalike.classifiers.functions.svm.vectors import Vectors
from wekalike.data.attribute import Attribute
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.data.storage import Dense
from wekalike.evaluation.folds import inner_folds
from wekalike.java.random import Random
from wekalike.runtime import trust
from wekalike.runtime.arrays import Floats, Ints


def shuffled_pairs(class_rows: Ints, seed: int) -> Iterator[tuple[int, int, Ints]]:
    """Yield each pair's classes, and the order in which Weka takes the rows of the first and then the second.

    That order decides the folds for calibration, and the order in which support vectors are printed.
    """
    random = Random(seed)
    for first, second in zip(*np.triu_indices(len(class_rows), 1), strict=True):
        yield int(first), int(second), random.permutation(int(class_rows[first] + class_rows[second]))


def pair_table(data: Instances, rows: Ints, first: int, second: int, outputs: Floats) -> Instances:
    """Return what a calibrator trains on: ``outputs`` beside the class, for ``rows`` of two classes."""
    labels = data.classAttribute().labels
    header = Header([Attribute("pred"), Attribute("theClass", [labels[first], labels[second]])], 1)
    cells = np.column_stack([outputs, data.class_values()[rows] == second])
    table = Instances.from_store("data", header, Dense(cells), data.weights[rows])
    table.fold_keys = data.fold_keys and data.fold_keys.take(rows)
    return table


def held_out(
    table: Instances, vectors: Vectors, costs: Floats, trainer: Trainer, folds: int, seed: int
) -> Instances:
    """Return a `pair_table` in which each output comes from a machine that was not trained on its row."""
    classes, outputs, tested = table.class_values().astype(np.intp), np.empty(len(table)), []
    for train, test in inner_folds(table, folds, seed):
        solution = trainer.fit(vectors[train], classes[train], 2, costs[train])
        used = np.flatnonzero(solution.multipliers.any(axis=1))
        support, multipliers = train[used], solution.multipliers[used]
        sums = kernel_outputs(trainer.kernel, vectors[support], classes[support], multipliers, vectors[test])
        outputs[test] = sums[:, 0] + solution.intercepts[0]
        tested.append(test)
    return table.with_cells(table.header, {0: outputs}).take(np.concatenate(tested))


def trained_calibrator(untrained: Classifier, table: Instances) -> Classifier:
    """Return a copy of ``untrained`` that has learned from a `pair_table`."""
    calibrator = untrained.makeCopy()
    # A machine often separates its classes, and a calibrator's warning about that would only puzzle.
    with trust.collecting():
        calibrator.buildClassifier(table)
    return calibrator


def first_class_probabilities(calibrators: Sequence[Classifier | None], outputs: Floats) -> Floats:
    """Return each pair's probability of its first class for rows × pairs ``outputs``; 0 without a model."""
    probabilities, unknown = np.zeros(outputs.shape), np.full(len(outputs), np.nan)
    with data_checks.already_done():
        for pair, calibrator in enumerate(calibrators):
            if calibrator is not None:
                cells = Dense(np.column_stack([outputs[:, pair], unknown]))
                table = Instances.from_store(
                    "data", calibrator.trained_header(), cells, np.ones(len(outputs))
                )
                probabilities[:, pair] = calibrator.distributionsForInstances(table)[:, 0]
    return probabilities
