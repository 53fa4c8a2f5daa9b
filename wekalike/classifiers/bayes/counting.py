"""Counting the labels and measuring the numbers of each class, for naive Bayes."""

import functools
import itertools
import operator

import numpy as np

from wekalike.classifiers.bayes.densities import Moments, rounded
from wekalike.classifiers.bayes.precision import measure_precision
from wekalike.data.cells import codes_of
from wekalike.data.instances import Instances
from wekalike.data.statistics.summary import Summary, summarize
from wekalike.data.storage import Dense, Sparse, make_csr
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.errors import CapabilityError
from wekalike.runtime.parallel.threads import BLOCK_CELLS, map_threads, row_blocks


def with_precision(data: Instances) -> tuple[Instances, Floats]:
    """Return ``data`` without its wild values, and the step to which each attribute is rounded."""
    numeric = data.header.inputs("numeric", "date")
    precision = np.ones(len(data.header))  # Rounding to 1 leaves a label's position as it is.
    data, precision[numeric] = measure_precision(data, numeric)
    return data, precision


def label_weights(summaries: list[Summary]) -> Floats:
    """Return labels × classes weights, for the labels of all nominal attributes one after another."""
    return np.column_stack([summary.label_weight for summary in summaries])


def class_moments(scheme: str, summaries: list[Summary], precision: Floats) -> Moments:
    """Return numeric attributes × classes moments, or have ``scheme`` refuse an infinite value."""
    header = summaries[0].header
    numeric = header.inputs("numeric", "date")
    weight = np.column_stack([summary.known_weight[numeric] for summary in summaries])
    mean = np.column_stack([summary.mean[numeric] for summary in summaries])
    deviation = np.column_stack([summary.deviation[numeric] for summary in summaries])
    # An infinite value makes a measured precision infinite, and rounding to that leaves no value at all.
    is_finite = np.isfinite(np.column_stack([precision[numeric], mean, deviation])).all(axis=1)
    infinite = numeric[~is_finite]
    if len(infinite):
        raise CapabilityError(
            f"{scheme} cannot take {header.names[infinite[0]]!r}: it has an infinite value. "
            "Replace that value, or make it missing."
        )
    return weight, mean, deviation


def class_summaries(data: Instances, precision: Floats) -> list[Summary]:
    """Summarise each class's rows, with every cell rounded to its attribute's precision."""

    def summarize_rows(rows: Ints) -> Summary:
        part = data.take(rows)
        store = part.store
        with np.errstate(invalid="ignore", over="ignore"):  # The caller refuses infinite values.
            if isinstance(store, Dense):
                return summarize(part.derive(store=Dense(rounded(store.matrix, precision))))
            stored = store.stored
            cells = rounded(stored.data, precision[stored.indices])
            stored = make_csr(cells, stored.indices, stored.indptr, len(precision))
            return summarize(part.derive(store=Sparse(stored, rounded(store.background, precision))))

    classes = codes_of(data.class_values())
    # numpy sorts the narrow integer types in linear time.
    by_class = classes.astype(np.min_scalar_type(data.numClasses())).argsort(kind="stable")
    class_rows = np.split(by_class, np.bincount(classes, minlength=data.numClasses()).cumsum()[:-1])
    # Each class goes in blocks, so that no rounded copy of all the data is ever made.
    row_cells, block_cells = data.store.cells_per_row, max(BLOCK_CELLS, 40 * len(data.header))
    class_blocks = [[rows[at] for at in row_blocks(len(rows), row_cells, block_cells)] for rows in class_rows]
    blocks = list(itertools.chain.from_iterable(class_blocks))
    is_large = len(data) * row_cells > block_cells
    parts = iter(map_threads(summarize_rows, blocks) if is_large else map(summarize_rows, blocks))
    return [functools.reduce(operator.add, itertools.islice(parts, len(own))) for own in class_blocks]
