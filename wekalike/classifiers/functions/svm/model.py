"""What SMO learns: a machine for each pair of classes i < j, in the order of ``np.triu_indices``."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wekalike.base.classifier import Classifier
from wekalike.base.records import record, require, require_indices, require_shape
from wekalike.classifiers.coupling import couple
from wekalike.classifiers.functions.svm.calibration import first_class_probabilities
from wekalike.classifiers.functions.svm.kernel_functions import KERNEL_OPTION, KernelFunction
from wekalike.classifiers.functions.svm.training import kernel_outputs
from wekalike.classifiers.functions.svm.vectors import Vectors
from wekalike.data.cells import is_unseen
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.data.storage import Dense, Sparse, Store
from wekalike.filters.column_map import ColumnMap
from wekalike.filters.mapping import map_store, unseen_cells
from wekalike.java.random import LARGEST_BOUND
from wekalike.runtime import progress
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.parallel.threads import map_threads, row_blocks

# An output this close to 0 is 0 but for rounding, which must not decide a vote.
_ROUNDING = 1e-10
# Many classes have very many pairs, so only this many outputs are held at a time.
_MOST_OUTPUTS = 4_000_000


@record("smo-support", version=1)
@dataclass(frozen=True)
class Support:
    """The training ``rows`` that are a support vector of any pair, as they were before scaling."""

    rows: Instances
    multipliers: Floats  # as in `PairwiseMachines`
    places: Ints  # each row's place among the training rows of its class

    def check(self, header: Header) -> None:
        """Require rows of ``header`` that have a class, and their multipliers."""
        require(self.rows.header == header, "the support vectors have other attributes than the model")
        require(not np.isnan(self.rows.class_values()).any(), "a support vector lacks its class")
        require_shape(self.multipliers, [len(self.rows), self.rows.numClasses()], "multipliers")
        require_shape(self.places, [len(self.rows)], "places")

    @cached_property
    def classes(self) -> Ints:
        """The class of each row."""
        return self.rows.class_values().astype(np.intp)


@record("smo", version=1)
@dataclass(frozen=True)
class Machines:
    """The pairs' machines, on the numbers that ``columns`` makes of a row.

    ``terms`` is pairs × columns weights for a linear kernel, and otherwise the support vectors.
    """

    columns: ColumnMap
    averages: Floats  # of those numbers in training
    scaling: int  # SMO's -N
    kernel: str
    terms: Floats | Support
    intercepts: Floats
    class_rows: Ints
    class_weights: Floats
    calibrators: tuple[Classifier | None, ...] | None  # None within for a pair without rows
    evaluations: Ints
    seed: int

    def check(self, header: Header) -> None:
        """Require one machine for each pair of the classes of ``header``."""
        classes = header.class_attribute.numValues()
        pairs = classes * (classes - 1) // 2
        self.columns.check(header)
        require_shape(self.averages, [len(self.columns.source)], "averages")
        require_indices(self.scaling, 3, "scaling")
        require_shape(self.intercepts, [pairs], "intercepts")
        require_shape(self.evaluations, [pairs], "evaluations")
        require_shape(self.class_rows, [classes], "class_rows")
        # Printing shuffles the rows of two classes.
        require_indices(self.class_rows, LARGEST_BOUND // 2, "class_rows")
        require_shape(self.class_weights, [classes], "class_weights")
        if isinstance(self.terms, Support):
            self.terms.check(header)
            require_indices(self.terms.places, self.class_rows[self.terms.classes], "places")
        else:
            require_shape(self.terms, [pairs, len(self.columns.source)], "terms")
        require(self.calibrators is None or len(self.calibrators) == pairs, "a pair lacks its calibrator")

    @cached_property
    def kernel_function(self) -> KernelFunction:
        """The kernel."""
        return KERNEL_OPTION.parsed(self.kernel)

    @cached_property
    def pairs(self) -> tuple[Ints, Ints]:
        """The first and the second class of each pair."""
        return np.triu_indices(len(self.class_rows), 1)

    @cached_property
    def pair_weights(self) -> Floats:
        """The weight of each pair's training rows."""
        return self.class_weights[self.pairs[0]] + self.class_weights[self.pairs[1]]

    @cached_property
    def _support_vectors(self) -> Vectors:
        assert isinstance(self.terms, Support)
        return Vectors.of(map_store(self.columns, self.terms.rows.store))

    def outputs(self, store: Store) -> Floats:
        """Return f as rows × pairs. It is positive where a pair favours its second class."""
        cells_per_row = store.cells_per_row + len(self.intercepts)
        if isinstance(self.terms, Support):  # Their kernel values are made a part at a time.
            cells_per_row += min(len(self.terms.rows), 1000)

        def of_block(block: slice) -> Floats:
            outputs = self._outputs(map_store(self.columns, store.block(block)))
            advance(len(outputs))
            return outputs

        with progress.task("Predicting", store.shape[0]) as advance:
            outputs = np.concatenate(map_threads(of_block, row_blocks(store.shape[0], cells_per_row)))
        self._redo_unseen(store, outputs)
        return outputs

    def _redo_unseen(self, store: Store, outputs: Floats) -> None:
        """Give a label that training never saw the average indicators, and not the commonest label's."""
        source = self.columns.source
        rows = np.unique(unseen_cells(store, np.arange(store.shape[1]))[0])
        for block in row_blocks(len(rows), len(source)) if len(rows) else ():
            cells = store.take_rows(rows[block]).dense()
            numbers = np.where(is_unseen(cells[:, source]), self.averages, self.columns.cells(cells))
            outputs[rows[block]] = self._outputs(Dense(numbers))

    @np.errstate(over="ignore", invalid="ignore")  # A test row may hold an infinity.
    def _outputs(self, numbers: Store) -> Floats:
        terms = self.terms
        if isinstance(terms, Support):
            support = self._support_vectors
            vectors = Vectors.of(numbers, support.origin)
            sums = kernel_outputs(self.kernel_function, support, terms.classes, terms.multipliers, vectors)
        else:
            origin = numbers.background if isinstance(numbers, Sparse) else np.zeros(numbers.shape[1])
            sums = Vectors.of(numbers, origin).centred @ terms.T + terms @ origin
        return sums + self.intercepts

    def distributions(self, store: Store) -> Floats:
        """Return rows × classes shares of the votes or, with calibrators, probabilities."""
        if len(self.class_rows) == 1:
            return np.ones((store.shape[0], 1))
        blocks = row_blocks(store.shape[0], len(self.intercepts), _MOST_OUTPUTS)
        return np.concatenate([self._combined(self.outputs(store.block(block))) for block in blocks])

    def _combined(self, outputs: Floats) -> Floats:
        classes = len(self.class_rows)
        if self.calibrators is not None:
            first_wins = first_class_probabilities(self.calibrators, outputs)
            if classes == 2:
                return np.column_stack([first_wins, 1 - first_wins])
            return couple(first_wins, self.pair_weights)
        voting = np.flatnonzero(self.pair_weights)
        winners = np.where(outputs[:, voting] > _ROUNDING, self.pairs[1][voting], self.pairs[0][voting])
        cells = winners + classes * np.arange(len(winners))[:, None]
        return np.bincount(cells.ravel(), minlength=len(winners) * classes).reshape(-1, classes) / len(voting)
