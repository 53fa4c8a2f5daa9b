"""Weka's functions.SMO."""

from dataclasses import replace
from typing import ClassVar

import numpy as np

from wekalike.base.capabilities import Capabilities
from wekalike.base.classifier import Classifier
from wekalike.base.exhibits import Exhibit
from wekalike.base.options import Option
from wekalike.base.scheme import SchemeOption
from wekalike.classifiers.functions.svm import calibration, printing
from wekalike.classifiers.functions.svm.kernel_functions import KERNEL_OPTION
from wekalike.classifiers.functions.svm.model import Machines, Support
from wekalike.classifiers.functions.svm.training import PairwiseMachines, Trainer, linear_weights
from wekalike.classifiers.functions.svm.vectors import Vectors
from wekalike.data.instances import Instances
from wekalike.data.statistics.summary import extremes, summarize
from wekalike.data.storage import Dense
from wekalike.filters.attribute.nominal_to_binary import NominalToBinary
from wekalike.filters.attribute.replace_missing import ReplaceMissingValues
from wekalike.filters.attribute.scaling import Normalize, Standardize
from wekalike.filters.column_filter import learn_chain
from wekalike.filters.column_map import ColumnMap
from wekalike.filters.mapping import map_store
from wekalike.runtime import progress
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.errors import CapabilityError, OptionError

_NORMALIZE, _STANDARDIZE = 0, 1


class SMO(Classifier):
    """A support vector machine for each pair of classes, trained by sequential minimal optimisation.

    Gaps are filled with means and modes, labels become indicators, and all columns are scaled. Each machine
    f minimises ½‖β‖² + C·Σ weight·max(0, 1 − y·f(x)), with a free intercept. A class's "probability" is its
    share of the pairs' votes; -M gives real probabilities, by calibrating each f and coupling the pairs.

    Except with the linear kernel, the model holds the training rows that are its support vectors. Unlike
    Weka's, the solver always reaches the optimum within the tolerance, or warns, so a row that lies very near
    a boundary may get another class than in Weka. Dates count as numbers.

    >>> import wekalike
    >>> model = SMO(kernel="RBFKernel -G 0.5")
    >>> model.buildClassifier(wekalike.read("datasets/weather.numeric.arff"))
    >>> [line for line in str(model).splitlines() if "support" in line]
    ['Number of support vectors: 13']
    """

    capabilities = Capabilities(attributes=("numeric", "nominal", "date"))
    extremes_matter = True
    idle_flags: ClassVar[dict[str, int]] = {**Classifier.idle_flags, "-no-checks": 0}

    c = Option(1.0, "-C", "The complexity: the cost of a row on the wrong side of the margin.", above=0)
    tolerance = Option(1e-3, "-L", "How far from optimal a row's output may stay.", minimum=1e-12, below=1)
    epsilon = Option(1e-12, "-P", "The allowance for rounding error.", minimum=0, below=1)
    scaling = Option(
        _NORMALIZE, "-N", "0 to normalise, 1 to standardise, 2 for neither.", minimum=0, maximum=2
    )
    calibrate = Option(False, "-M", "Give probabilities, by fitting the calibrator to each machine's output.")
    calibration_folds = Option(
        -1,
        "-V",
        "With -M, the folds whose test outputs are calibrated; -1 uses training outputs.",
        minimum=-1,
    )
    random_seed = Option(1, "-W", "The seed for those folds.")
    kernel = KERNEL_OPTION
    calibrator = SchemeOption[Classifier](
        "Logistic", "-calibrator", "With -M, the classifier that turns outputs into probabilities.",
        role="classifier",
    )  # fmt: skip

    learned: Machines

    def buildClassifier(self, data: Instances) -> None:
        """Fit a machine to each pair of classes, on the rows that have a class and a weight."""
        if self.calibrate and self.calibration_folds == 1:
            raise OptionError("SMO: calibration_folds (-V) must be 2 or more, or -1 for no folds, not 1")
        data = data.labelled()
        data = data if data.weights.all() else data.take(data.weights > 0)
        if not len(data):
            raise CapabilityError("SMO needs a training row whose weight is above 0, but all weights are 0.")
        columns, averages = self._column_map(data)
        vectors = Vectors.of(map_store(columns, data.store))
        classes, class_count = data.class_values().astype(np.intp), data.numClasses()
        trainer = Trainer(KERNEL_OPTION.parsed(self.kernel), self.tolerance, self.epsilon)
        solution = trainer.fit(vectors, classes, class_count, self.c * data.weights)

        terms: Floats | Support
        if trainer.kernel.is_linear():
            terms, intercepts = linear_weights(vectors, classes, solution)
        else:
            terms, intercepts = _support(data, classes, solution), solution.intercepts
        machines = Machines(
            columns=columns,
            averages=averages,
            scaling=self.scaling,
            kernel=self.kernel,
            terms=terms,
            intercepts=intercepts,
            class_rows=np.bincount(classes, minlength=class_count),
            class_weights=np.bincount(classes, data.weights, class_count).astype(float),
            calibrators=None,
            evaluations=solution.evaluations,
            seed=self.random_seed,
        )
        if self.calibrate:
            machines = replace(machines, calibrators=self._calibrators(machines, data, vectors, trainer))
        self.learned = machines

    def _column_map(self, data: Instances) -> tuple[ColumnMap, Floats]:
        """Learn the map from a row to its scaled numbers, without the class. Return it and their means."""
        filters = [
            ReplaceMissingValues(),
            NominalToBinary(),
            *[Standardize()] * (self.scaling == _STANDARDIZE),
        ]
        columns, summary = learn_chain(filters, summarize(data))
        if self.scaling == _NORMALIZE:
            # Normalize needs only two rows, the least and greatest values. An indicator's are 0 and 1.
            ends = np.array(extremes(data.store))[:, columns.source]
            ends[:, columns.is_indicator] = [[0], [1]]
            ends = np.where(np.isnan(summary.only), ends, summary.only)
            normalize = Normalize()
            normalize.learn(Instances.from_store("ends", columns.header, Dense(ends), np.ones(2)))
            columns, summary = columns.then(normalize.learned), normalize.learned.summarize(summary)
        inputs = columns.header.inputs()
        return columns.select(inputs), summary.mean[inputs]

    def _calibrators(
        self, machines: Machines, data: Instances, vectors: Vectors, trainer: Trainer
    ) -> tuple[Classifier | None, ...]:
        """Train a calibrator for each pair that has rows."""
        classes, outputs = data.class_values(), machines.outputs(data.store)
        calibrators: list[Classifier | None] = []
        pairs = calibration.shuffled_pairs(machines.class_rows, self.random_seed)
        with progress.task("Calibrating", outputs.shape[1]) as advance, progress.showing(None):
            for pair, (first, second, order) in enumerate(pairs):
                rows = np.concatenate([np.flatnonzero(classes == label) for label in (first, second)])[order]
                table = calibration.pair_table(data, rows, first, second, outputs[rows, pair])
                if self.calibration_folds > 0 and machines.class_rows[[first, second]].all():
                    costs, folds = self.c * table.weights, self.calibration_folds
                    table = calibration.held_out(
                        table, vectors[rows], costs, trainer, folds, self.random_seed
                    )
                calibrators.append(
                    calibration.trained_calibrator(self.calibrator, table) if len(rows) else None
                )
                advance(1)
        return tuple(calibrators)

    def distributionsForInstances(self, data: Instances) -> Floats:
        """Return each class's share of the votes or, with -M, its probability."""
        return self.learned.distributions(data.store)

    def exhibits(self) -> list[Exhibit]:
        """Return a table of the machines and, for two classes and the linear kernel, the weights."""
        return printing.model_exhibits(self.learned, self.trained_header().class_attribute)

    def toString(self) -> str:
        """List each machine's weights or support vectors, as Weka does."""
        return printing.model_text(self.learned, self.trained_header().class_attribute)


def _support(data: Instances, classes: Ints, solution: PairwiseMachines) -> Support:
    """Return the rows of ``data`` that have a multiplier in any pair."""
    by_class = np.argsort(classes, kind="stable")
    places = np.empty(len(classes), np.intp)
    places[by_class] = np.arange(len(classes)) - classes[by_class].searchsorted(classes[by_class])
    used = np.flatnonzero(solution.multipliers.any(axis=1))
    return Support(data.take(used), solution.multipliers[used], places[used])
