"""Spark MLlib's LogisticRegressionWithSGD."""

import dataclasses

import numpy as np

from wekalike.base.options import Option
from wekalike.classifiers.functions.logistic.learner import LogisticLearner
from wekalike.classifiers.functions.logistic.options import NumbersOption
from wekalike.data.instances import Instances
from wekalike.filters.attribute.nominal_to_binary import NominalToBinary
from wekalike.filters.attribute.replace_missing import ReplaceMissingValues
from wekalike.filters.attribute.scaling import Standardize
from wekalike.optim import DecayingStep, Descent, ElasticNet, LogLoss, Objective, RelativeChange
from wekalike.optim.rows import MiniBatches
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import OptionError


class LogisticRegressionWithSGD(LogisticLearner):
    """Spark MLlib's mini-batch gradient descent for logistic regression, with the step/√t schedule.

    ReplaceMissingValues, Standardize and NominalToBinary come first. The objective is mean log loss +
    reg_param·Σb²/2 (or reg_param·Σ|b|). As in Spark, the intercept starts at 1 and is penalised like a
    weight. Unlike Spark, it standardises and fits an intercept by default, takes row weights and many
    classes, and draws its mini-batches with a generator of its own. Weka has no such learner.

    >>> import wekalike
    >>> model = LogisticRegressionWithSGD(max_iterations=20, convergence_tol=0)
    >>> model.buildClassifier(wekalike.read("datasets/diabetes.arff"))
    >>> model.iterations
    20
    """

    step = Option(1.0, "-step", "The first step; update t uses step/√t.", above=0)
    max_iterations = Option(100, "-M", "Stop after this many updates.", minimum=0)
    reg_param = Option(0.01, "-reg-param", "The strength of the penalty.", minimum=0)
    reg_type = Option("l2", "-reg-type", "The kind of penalty.", choices=["l2", "l1", "none"])
    mini_batch_fraction = Option(
        1.0, "-mini-batch-fraction", "Each row's chance of being in an update's batch.", above=0, maximum=1
    )
    convergence_tol = Option(
        0.001,
        "-convergence-tol",
        "Stop when the weights change by less than this share of their norm.",
        minimum=0,
    )
    intercept = Option(True, "-no-intercept", "Fit no intercept.", quiet=True)
    standardize = Option(True, "-S", "Do not standardise the numeric attributes.", quiet=True)
    initial_weights = NumbersOption(
        "-initial-weights", "The first weights, one per filtered column. Default: 0."
    )
    seed = Option(42, "-seed", "The seed of the mini-batches.", quiet=True)

    def buildClassifier(self, data: Instances) -> None:
        """Filter the rows that have a class, and take ever smaller steps down a mini-batch's gradient."""
        scaling = [Standardize()] if self.standardize else []
        filters = [ReplaceMissingValues(), *scaling, NominalToBinary()]
        training = self._filtered_rows(data, self.filters or filters, self.mini_batch_fraction)

        penalties = {
            "l2": ElasticNet(self.reg_param / 2),
            "l1": ElasticNet(l1=self.reg_param),
            "none": ElasticNet(),
        }
        batches = MiniBatches(self.mini_batch_fraction, self.seed) if self.mini_batch_fraction < 1 else None
        objective = Objective(
            training.problem,
            self.penalty or penalties[self.reg_type],
            self.loss or LogLoss(),
            intercept="penalised" if self.intercept else "none",
            average=True,
            batches=batches,
        )

        descent = Descent(DecayingStep(self.step), RelativeChange(self.convergence_tol), self.max_iterations)
        start = training.layout.arranged(self._first_weights(objective))
        solution = self._minimise(objective, descent, start)

        remedy = (
            "Use a larger step or more iterations, or use GradientDescentLogistic, which needs no tuning."
        )
        fit = self._checked_fit(training, objective, solution, remedy, limit_is_usual=True)
        if fit.stop_reason == "tolerance":  # As in Spark, a run that converges does not list its final point.
            fit = dataclasses.replace(fit, loss_history=fit.loss_history[:-1])
        self.learned = fit

    def _first_weights(self, objective: Objective) -> Floats:
        """Return scored classes × (filtered columns + 1) weights, with the intercepts last."""
        start = objective.zeros()
        start[:, -1] = self.intercept
        if self.initial_weights is not None:
            if len(self.initial_weights) != start[:, :-1].size:
                raise OptionError(
                    f"{self.title()}: initial_weights has {len(self.initial_weights)} numbers, but the "
                    f"model has {start[:, :-1].size}: one per filtered column, for each scored class in turn"
                )
            start[:, :-1] = np.reshape(self.initial_weights, start[:, :-1].shape)
        return start
