"""SimpleLogistic, and how it chooses the number of boosting rounds."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from wekalike.base.capabilities import Capabilities
from wekalike.base.exhibits import COEFFICIENTS, BarChart, Exhibit, Facts, LineChart
from wekalike.base.filter import Filter
from wekalike.base.options import Option
from wekalike.base.records import record, require, require_shape
from wekalike.classifiers.functions.effects import RegressionTerms
from wekalike.classifiers.functions.logistic.log_odds import LogOddsClassifier
from wekalike.classifiers.functions.logistic.model.export import regression_terms
from wekalike.classifiers.functions.logistic.model.linear_model import LinearModel, option_label_position
from wekalike.classifiers.functions.simple_logistic.boosting import BoostingRows, Scores, SimpleRegressions
from wekalike.classifiers.label_options import positive_option
from wekalike.data.header import Header
from wekalike.data.instances import Instance, Instances
from wekalike.data.statistics.summary import summarize
from wekalike.evaluation.folds import inner_folds
from wekalike.filters.attribute.nominal_to_binary import NominalToBinary
from wekalike.filters.attribute.replace_missing import ReplaceMissingValues
from wekalike.filters.attribute.scaling import Standardize
from wekalike.filters.column_filter import learn_chain
from wekalike.filters.mapping import map_store
from wekalike.java.numbers import aligned
from wekalike.runtime import progress, trust
from wekalike.runtime.arrays import Floats
from wekalike.runtime.text import printable

_FOLDS = 5


@record("simple-logistic", version=1)
@dataclass(frozen=True)
class BoostedModel:
    """The sum of the lines of ``rounds`` rounds. ``criterion`` chose that number, unless it is empty."""

    model: LinearModel
    rounds: int
    criterion: Floats  # after 0, 1, 2 … rounds

    def check(self, header: Header) -> None:
        """Require the weights to fit ``header``."""
        require(self.model.header == header, "the modelled attributes are not those of the training data")
        self.model.check(header)
        require_shape(self.criterion, [None], "criterion")


class SimpleLogistic(LogOddsClassifier):
    """Logistic regression that adds one attribute's effect at a time, and stops before it overfits.

    Gaps are filled and labels become 0/1 columns. Each round of LogitBoost then adds, to each class's score,
    the straight line in one column that best fits what is still wrong. Columns that are never chosen stay out
    of the model. The number of rounds is the one with the least error in a five-fold cross-validation.

    Unlike in Weka, those folds keep groups together and follow time when the outer test does. Where rounding
    makes Weka choose among equally good columns, the earliest is taken here.

    >>> import wekalike
    >>> iris = wekalike.read("datasets/iris.arff")
    >>> model = SimpleLogistic(iterations=10)
    >>> model.buildClassifier(iris)
    >>> model.distributionForInstance(iris.instance(70)).round(2).tolist()
    [0.0, 0.34, 0.66]
    """

    capabilities = Capabilities(attributes=("numeric", "nominal", "date"))

    iterations = Option(0, "-I", "The number of rounds. With 0 it is chosen.", minimum=0)
    use_training_error = Option(False, "-S", "Choose by the error on the training rows, without folds.")
    error_on_probabilities = Option(False, "-P", "Choose by the probabilities' error, not the error rate.")
    max_iterations = Option(500, "-M", "The most rounds to choose from.", minimum=0)
    patience = Option(50, "-H", "Stop looking after this many rounds without a gain. 0: never.", minimum=0)
    weight_trimming = Option(
        0.0,
        "-W",
        "In each round, skip the lightest rows, up to this share of the weight.",
        minimum=0,
        below=1,
    )
    use_aic = Option(False, "-A", "Choose by Akaike's criterion, without folds.")
    positive = positive_option("The label that the odds ratios are for. Default: the second of two.")

    learned: BoostedModel

    @property
    def skipped_checks(self) -> tuple[tuple[str, str], ...]:
        """The conformance checks that do not apply with these options, and why."""
        if self.iterations:
            return ()
        return (("weights", "repeating rows changes the inner folds, and so the number of rounds"),)

    def buildClassifier(self, data: Instances) -> None:
        """Choose the number of rounds, and then boost on all the rows."""
        if self.positive is not None:
            option_label_position(data.header, self.positive)  # A wrong label is refused before the work.
        data = data.labelled()
        # A line fits the same at any scale, and standardised columns keep the sums accurate.
        before = summarize(data)
        columns, summary = learn_chain([ReplaceMissingValues(), NominalToBinary(), Standardize()], before)
        inputs = columns.header.inputs()
        columns, classes = columns.select(inputs), data.class_values().astype(np.intp)
        rows, origins = BoostingRows.of(map_store(columns, data.store), classes, data.weights)

        with progress.task("Boosting") as advance:
            criterion = np.empty(0) if self.iterations else self._criterion(data, rows, advance)
            rounds = self.iterations or int(criterion.argmin())
            steps = list(itertools.islice(self._boost(Scores(rows, data.numClasses()), advance), rounds))
        if not self.iterations and rounds == self.max_iterations > 0:
            trust.warn(
                "boosting limit",
                f"SimpleLogistic was still improving at its limit of {rounds} rounds. Raise that with -M.",
            )

        weights, intercepts = np.zeros((data.numClasses(), len(inputs))), np.zeros(data.numClasses())
        for lines in steps:
            weights[np.arange(len(weights)), lines.columns] += lines.slopes
            intercepts += lines.intercepts
        model = LinearModel(
            data.header,
            columns,
            weights,
            intercepts - weights @ origins,
            reference=-1,
            means=summary.mean[inputs],
            deviations=summary.deviation[inputs],
            used=np.ones(len(inputs), dtype=bool),
            averages_empty_labels=False,
            imputed=np.flatnonzero(before.known_rows < before.rows),
            separating_direction=None,
        )
        self.learned = BoostedModel(model, len(steps), criterion)

    def _boost(self, scores: Scores, advance: progress.Advance) -> Iterator[SimpleRegressions]:
        """Add round after round to ``scores``, for as long as there is a line to add."""
        while (lines := scores.next_lines(self.weight_trimming)) is not None:
            scores.add(lines)
            advance(1)
            yield lines

    def _criterion(self, data: Instances, rows: BoostingRows, advance: progress.Advance) -> Floats:
        """Return what the choice minimises, after 0, 1, 2 … rounds."""
        error: Callable[[Scores], float]
        error = Scores.probability_error if self.error_on_probabilities else Scores.error_rate
        class_count = data.numClasses()
        if self.use_aic or self.use_training_error or len(data) < 2:
            scores = Scores(rows, class_count)
            states = itertools.chain([None], self._boost(scores, advance))
            if self.use_aic:
                values = (2 * scores.log_loss() + 2 * done for done, _ in enumerate(states))
            else:
                values = (error(scores) for _ in states)
            return self._until_stale(values, self.max_iterations)

        def fold_errors(train: Scores, test: Scores) -> Iterator[float]:
            yield error(test)
            for lines in self._boost(train, advance):
                test.add(lines)
                yield error(test)

        # Each fold adds to the totals of those before it, and goes no further than they went.
        totals = None
        folds = inner_folds(data, _FOLDS, seed=None)
        for fold in folds:
            errors = fold_errors(*(Scores(rows.take(part), class_count) for part in fold))
            if totals is not None:
                errors = (total + added for total, added in zip(totals.tolist(), errors, strict=False))
            totals = self._until_stale(errors, self.max_iterations)
        assert totals is not None
        return totals / len(folds)

    def _until_stale(self, values: Iterator[float], limit: int) -> Floats:
        """Collect ``values`` up to round ``limit``, or until patience runs out. Round 0 sets no record."""
        seen, lowest, lowest_round = [], np.inf, 0
        for done, value in enumerate(itertools.islice(values, limit + 1)):
            seen.append(value)
            if self.patience and done >= lowest_round + self.patience + 2:
                break
            if done and value < lowest:
                lowest, lowest_round = value, done
        return np.array(seen)

    @property
    def linear_model(self) -> LinearModel:
        """The weights, for standardised columns."""
        self.trained_header()
        return self.learned.model

    def _reference_class(self, model: LinearModel) -> int:
        """Return the class that odds are against: the first, but never the positive one."""
        positive = None if self.positive is None else option_label_position(model.header, self.positive)
        return int(min(model.present.tolist(), key=lambda label: label == positive))

    @property
    def rounds(self) -> int:
        """The number of rounds in the model."""
        self.trained_header()
        return self.learned.rounds

    def distributionForInstance(self, instance: Instance) -> Floats:
        """Return one row's probabilities."""
        return self.learned.model.row_probabilities(instance.toDoubleArray())

    def distributionsForInstances(self, data: Instances) -> Floats:
        """Return rows × labels probabilities."""
        return self.learned.model.probabilities(data.store)

    def regression_terms(self, filters: Sequence[Filter] = ()) -> RegressionTerms:
        """Return the model by original attribute and label, for export.

        ``filters`` are trained filters that the data passed through before it reached this learner.
        """
        return regression_terms(self.linear_model, filters)

    def exhibits(self) -> list[Exhibit]:
        """Return the chosen columns' effects, the curve that chose the rounds, and the figures for JSON."""
        model, criterion = self.linear_model, self.learned.criterion
        shown: list[Exhibit] = []
        # The two scores of two classes mirror each other, and their difference is the log odds.
        is_pair = len(model.labels) == 2
        labels, effects = model.labels, model.weights
        if is_pair:
            positive = 1 - self._reference_class(model)
            labels, effects = (labels[positive],), effects[[positive]] - effects[[1 - positive]]
        if effects.any():
            names = [
                f"{labels[label]}: {model.columns.header.names[at]}" for label, at in np.argwhere(effects)
            ]
            axis = f"{'Log odds' if is_pair else 'Score'} per standard deviation"
            shown.append(BarChart(COEFFICIENTS, names, effects[effects != 0], axis))
        if len(criterion):
            axis, caption = "AIC" if self.use_aic else "Error", f"The model has {self.rounds} rounds."
            shown.append(
                LineChart("Choice of rounds", range(len(criterion)), criterion, "Round", axis, caption)
            )
        return [
            *shown,
            Facts({"rounds": self.rounds, "coefficients": self.coefficients().to_dict("records")}),
        ]

    def toString(self) -> str:
        """Write each class's score as Weka does."""
        model, text = self.linear_model, "SimpleLogistic:\n"
        names = model.columns.header.names
        for label, (*weights, intercept) in zip(model.labels, model.raw.tolist(), strict=True):
            terms = [f"[{printable(names[at])}] * {_field(weights[at])}" for at in np.flatnonzero(weights)]
            text += f"\nClass {printable(label)} :\n{_field(intercept)} + \n" + " +\n".join(terms) + "\n"
        return text


def _field(value: float) -> str:
    return aligned(value, 4, 2)
