"""One test's predictions, as an evaluation keeps them: in memory or, for data on a cluster, on disk.

A cluster's rows may have more predictions than this process has memory for. They are written to a temporary
file, a partition at a time. Unlike values on the workers, that outlasts the connection to the cluster.
"""

from __future__ import annotations

import tempfile
import weakref
from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

import numpy as np

from wekalike.base.classifier import Classifier
from wekalike.data.instances import Instances
from wekalike.evaluation.predictions import Data, Predictions, predict
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.errors import WekalikeError

# Fewer probabilities than this stay in memory, so that a thousand small folds do not hold a file each.
_LEAST_CELLS_ON_DISK = 50_000
# The lines of a stored piece. One for each label's probabilities follows them.
_LINES = _PLACES, _ROWS, _ACTUAL, _WEIGHTS, _PREDICTED = range(5)


class PredictionsOnDisk:
    """The `Predictions` for all the rows of some data, which came in ``pieces``.

    A piece's ``rows`` are positions in that data. ``file_rows`` gives each one's position in the file, if the
    data is a fold of it. Each piece is stored as a matrix of lines × rows, so a label can be read alone.
    """

    def __init__(
        self, pieces: Iterable[Predictions], file_rows: Ints | None, prior: Floats | None, fold: int, run: int
    ):
        self.prior, self.fold, self.run = prior, fold, run
        self._shapes: list[tuple[int, ...]] = []
        try:
            self._file = tempfile.TemporaryFile()  # noqa: SIM115  (it lives as long as this object)
            weakref.finalize(self, self._file.close)
            for piece in pieces:
                rows = piece.rows if file_rows is None else file_rows[piece.rows]
                lines = [piece.rows, rows, piece.actual, piece.weights, piece.predicted]
                matrix = np.array([*lines, *piece.distributions.T], np.float64)
                if matrix.size:
                    self._file.write(matrix.data)
                    self._shapes.append(matrix.shape)
            self._file.flush()
        except OSError as error:
            raise WekalikeError(
                f"cannot keep the predictions in {tempfile.gettempdir()}: {error.strerror or error}. "
                "Set TMPDIR to a folder that has room."
            ) from error

    def _matrices(self) -> Iterator[Floats]:
        """Yield each piece's matrix. It takes memory only while it is in use, and only where it is read."""
        offset = 0
        for shape in self._shapes:
            matrix = np.asarray(np.memmap(self._file, np.float64, "r", offset, shape))
            offset += matrix.nbytes
            yield matrix

    def _piece(self, matrix: Floats) -> Predictions:
        arrays = matrix[_ACTUAL], matrix[_WEIGHTS], matrix[len(_LINES) :].T, matrix[_PREDICTED]
        return Predictions(*arrays, matrix[_ROWS].astype(np.intp), self.prior, self.fold, self.run)

    def pieces(self) -> Iterator[Predictions]:
        """Yield the predictions a piece at a time, in no particular order."""
        return map(self._piece, self._matrices())

    def column(self, field: str) -> Any:
        """Return one array of `Predictions` for all the rows, in their order."""
        example = getattr(next(self.pieces()), field)
        joined = np.empty((sum(shape[1] for shape in self._shapes), *example.shape[1:]), example.dtype)
        for matrix in self._matrices():
            joined[matrix[_PLACES].astype(np.intp)] = getattr(self._piece(matrix), field)
        return joined

    def loaded(self) -> Predictions:
        """Bring all the predictions into memory."""
        arrays = {field: self.column(field) for field in Predictions._fields[:5]}
        return Predictions(**arrays, prior=self.prior, fold=self.fold, run=self.run)

    def __reduce__(self) -> tuple[Any, ...]:
        return Predictions, tuple(self.loaded())  # An open file can be neither pickled nor copied.


Batch: TypeAlias = Predictions | PredictionsOnDisk


def predict_batch(
    classifier: Classifier,
    data: Data,
    prior: Floats | None,
    file_rows: Ints | None = None,
    fold: int = 0,
    run: int = 0,
) -> Batch:
    """Predict every row. ``file_rows`` has their positions in the file, if ``data`` is a fold of it."""
    cells = len(data) * max(1, classifier.trained_header().class_attribute.numValues())
    if not isinstance(data, Instances) and cells >= _LEAST_CELLS_ON_DISK:
        return PredictionsOnDisk(data.predictions(classifier), file_rows, prior, fold, run)
    found = predict(classifier, data, prior)
    return found._replace(rows=found.rows if file_rows is None else file_rows, fold=fold, run=run)
