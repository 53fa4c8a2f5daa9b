"""The sections of a classifier's report, in Weka's layout.

Scripts that read Weka's report already allow its ``Time taken`` lines to vary. So that is where we add
what Weka leaves unsaid: the name of the class, and how far to trust each test.
"""

import numpy as np

from wekalike.base.classifier import Classifier
from wekalike.base.costs import table_text
from wekalike.data.header import Header
from wekalike.evaluation.evaluation import Evaluation
from wekalike.java.numbers import trimmed
from wekalike.runtime.text import table_lines
from wekalike.workflow.methods import Kind

PLACES = {"training": "training data", "test": "test data", "split": "test split"}


def model(classifier: Classifier, seconds: float) -> str:
    """Write the model of all the training data."""
    return (
        f"\n=== Classifier model (full training set) ===\n\n{classifier.toString()}\n"
        f"\nTime taken to build model: {trimmed(seconds, 2)} seconds{_class(classifier.trained_header())}\n"
    )


def cost_matrix(evaluation: Evaluation) -> str:
    """Write the costs that price the predictions, if there are any."""
    if evaluation.costs is None:
        return ""
    return f"\n=== Evaluation Cost Matrix ===\n\n{table_text(evaluation.costs)}"


def fold_models(kind: Kind, evaluation: Evaluation) -> str:
    """Write the model of a split, or of each fold."""
    if kind == "split":
        return f"\n=== Classifier model (training split) ===\n\n{evaluation.models[0].toString()}\n"
    return "".join(
        f"\n=== Classifier model (training fold {number}) ===\n\n{classifier.toString()}"
        for number, classifier in enumerate(evaluation.models, 1)
    )


def time_of_test(kind: Kind, evaluation: Evaluation, seconds: float, names_the_class: bool) -> str:
    """Write the line that opens a test."""
    taken = f"{trimmed(seconds, 2)} seconds{_class(evaluation.header) if names_the_class else ''}"
    if kind == "cross_validation":
        last = evaluation.recorded[-1]
        folds = f"{last.run} runs of {last.fold} folds" if last.run > 1 else f"{last.fold} folds"
        return f"\nTime taken to perform cross-validation: {taken} (figures are pooled over {folds})\n\n\n"
    caution = " (optimistic: the model has seen these rows)" if kind == "training" else ""
    return f"\nTime taken to test model on {PLACES[kind]}: {taken}{caution}\n\n"


def figures(evaluation: Evaluation, complexity: bool, per_class: bool) -> str:
    """Write a test's statistics or, if no row has a class to compare with, what was predicted."""
    if evaluation.numInstances():
        return evaluation.report(complexity, per_class=per_class)
    predicted = np.concatenate([batch.column("predicted") for batch in evaluation.recorded])
    answered, target = predicted[~np.isnan(predicted)], evaluation.header.class_attribute
    rows = [["Rows", str(len(predicted))]]
    if target.isNominal():
        for code, count in zip(*np.unique(answered, return_counts=True), strict=True):
            share = f"{100 * count / len(predicted):.1f} %"
            rows.append([f"Predicted {target.name()} = {target.labels[int(code)]}", str(count), share])
    elif len(answered):
        spread = {"Lowest": answered.min(), "Mean": answered.mean(), "Highest": answered.max()}
        rows += [[f"{word} predicted {target.name()}", trimmed(value, 4)] for word, value in spread.items()]
    return "=== Summary of the predictions ===\n\n" + "".join(f"{line}\n" for line in table_lines(rows))


def _class(header: Header) -> str:
    return f" (predicting the class {header.class_attribute.name()!r})"
