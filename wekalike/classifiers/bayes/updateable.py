"""Naive Bayes that goes on learning from rows as they come."""

from __future__ import annotations

from contextvars import ContextVar
from dataclasses import dataclass

import numpy as np

from wekalike.base.records import record, require, require_shape
from wekalike.classifiers.bayes.counting import class_moments, class_summaries, label_weights, with_precision
from wekalike.classifiers.bayes.densities import KernelDensities, Normals
from wekalike.classifiers.bayes.model import BayesModel
from wekalike.classifiers.bayes.naive_bayes import BayesLearner
from wekalike.classifiers.bayes.precision import DEFAULT_PRECISION
from wekalike.data.cells import codes_of, is_unseen
from wekalike.data.header import Header
from wekalike.data.instances import Instance, Instances
from wekalike.data.statistics.summary import pooled, summarize
from wekalike.runtime import trust
from wekalike.runtime.arrays import Floats
from wekalike.runtime.text import listing

# A precision is too coarse if it is wider than this, as far as so many rows can tell.
_MAX_STEP_IN_DEVIATIONS, _ROWS_TO_JUDGE = 2, 10

_row_by_row: ContextVar[bool] = ContextVar("training row by row", default=False)


@record("updateable-bayes", version=1)
@dataclass(frozen=True)
class RunningModel:
    """A naive Bayes ``model``, and the sums that it rounds off but that an update needs."""

    model: BayesModel
    class_weights: Floats
    deviations: Floats  # numeric attributes × classes, before narrow curves are widened

    @classmethod
    def empty(cls, header: Header, precision: Floats, kernel: bool) -> RunningModel:
        """Return the model of no rows. ``precision`` has an entry for each numeric attribute."""
        classes = header.class_attribute.numValues()
        zeros = np.zeros((len(precision), classes))
        normals = Normals.of((zeros, zeros, zeros), precision)
        kernels = KernelDensities(
            precision, normals.deviation, zeros.astype(np.intp), np.empty(0), np.empty(0)
        )
        prior, counts = np.ones(classes) / classes, np.ones((header.label_starts[-1], classes))
        model = BayesModel(header, None, prior, counts, kernels if kernel else normals)
        return cls(model, np.zeros(classes), zeros)

    def check(self, header: Header) -> None:
        """Require the model and the sums to fit ``header``."""
        require(self.model.discretizer is None, "an updateable model has no discretizer")
        self.model.check(header)
        require_shape(self.class_weights, self.model.prior.shape, "class_weights")
        require_shape(self.deviations, self.model.densities.deviation.shape, "deviations")

    def updated(self, scheme: str, data: Instances) -> RunningModel:
        """Return the model that has also seen the labelled rows of ``data``. ``scheme`` is for messages."""
        header, densities, deviations = self.model.header, self.model.densities, self.deviations
        numeric, precision = header.inputs("numeric", "date"), np.ones(len(header))
        precision[numeric] = densities.precision
        summaries = class_summaries(data, precision)
        moments = class_moments(scheme, summaries, precision)
        if isinstance(densities, Normals):
            moments = pooled((densities.weight, densities.mean, deviations), moments)
            densities, deviations = Normals.of(moments, densities.precision), moments[2]
        else:
            densities = KernelDensities.of(data, numeric, densities.precision, earlier=densities)
        added = np.bincount(codes_of(data.class_values()), data.weights, len(summaries))
        class_weights = self.class_weights + added
        prior = (class_weights + 1) / (class_weights + 1).sum()
        model = BayesModel(header, None, prior, self.model.counts + label_weights(summaries), densities)
        return RunningModel(model, class_weights, deviations)


class NaiveBayesUpdateable(BayesLearner):
    """NaiveBayes that can take more rows after training, with `updateClassifier`.

    `buildClassifier` gives the model of NaiveBayes, and fixes each number's precision from the rows that it
    gets: 0.01 if there are none. Updates round to that precision. As in Weka, the command line starts from no
    rows for the model that it prints, saves and tests with -T, unless -force-batch-training is given.

    Unlike Weka, it warns when a precision is too coarse for the rows that come later.

    >>> import wekalike
    >>> weather = wekalike.read("datasets/weather.nominal.arff")
    >>> model = NaiveBayesUpdateable()
    >>> model.buildClassifier(weather[:0])
    >>> for row in weather:
    ...     model.updateClassifier(row)
    >>> model.distributionForInstance(weather.instance(0)).round(3).tolist()
    [0.296, 0.704]
    """

    learned: RunningModel

    def buildClassifier(self, data: Instances) -> None:
        """Fix the precisions, and learn from ``data``, which may have no rows."""
        data, numeric = data.labelled(), data.header.inputs("numeric", "date")
        if _row_by_row.get():
            precision = np.full(len(data.header), DEFAULT_PRECISION)
        else:
            data, precision = with_precision(data)
        self.learned = RunningModel.empty(data.header, precision[numeric], self.kernel)
        self.learned = self.learned.updated(self.title(), data)
        if _row_by_row.get():
            self._check_precision(data)

    def build_row_by_row(self, data: Instances) -> None:
        """Learn the model that starting from no rows, and updating with each row of ``data``, would give."""
        token = _row_by_row.set(True)
        try:
            self.buildClassifier(data)
        finally:
            _row_by_row.reset(token)

    def updateClassifier(self, rows: Instance | Instances) -> None:
        """Learn from one more `Instance`, or from many rows at once, which is much quicker.

        The rows may also be a DataFrame. Those without a class, or with a new class label, are skipped.
        """
        data = self.matched(rows.as_instances() if isinstance(rows, Instance) else rows)
        self.capabilities.test_rows(data, self.title())
        if skipped := int(is_unseen(data.attributeToDoubleArray(data.classIndex())).sum()):
            trust.warn(
                "new class label",
                f"{self.title()} skipped {skipped:,} rows whose class label it was not built with. "
                "Declare every label in the data for buildClassifier.",
            )
        data = data.labelled()
        self.learned = self.learned.updated(self.title(), data)
        self.input_ranges = None  # They described the first rows only.
        if len(data) >= _ROWS_TO_JUDGE:
            self._check_precision(data)

    def _check_precision(self, data: Instances) -> None:
        numeric = data.header.inputs("numeric", "date")
        deviations, precision = summarize(data).deviation[numeric], self._model.densities.precision
        is_coarse = (deviations > 0) & (precision > _MAX_STEP_IN_DEVIATIONS * deviations)
        if names := [data.header.names[at] for at in numeric[is_coarse & (precision == DEFAULT_PRECISION)]]:
            trust.warn(
                "coarse precision",
                f"{self.title()} rounds numbers to {DEFAULT_PRECISION} when it starts from no rows, which "
                f"hides most of the variation in {listing(names)}. Rescale, or start from real rows "
                "(-force-batch-training).",
            )

    @property
    def _model(self) -> BayesModel:
        return self.learned.model
