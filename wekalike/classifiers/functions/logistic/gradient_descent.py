"""Logistic regression by full-batch gradient descent. docs/tutorials/gradient-descent.md derives it."""

import numpy as np

from wekalike.base.filter import Filter
from wekalike.base.options import Option
from wekalike.classifiers.functions.logistic.firth import FirthLearner
from wekalike.classifiers.functions.logistic.penalised import ridge_option
from wekalike.data.instances import Instances
from wekalike.filters.attribute.nominal_to_binary import NominalToBinary
from wekalike.filters.attribute.replace_missing import ReplaceMissingValues
from wekalike.filters.attribute.scaling import Center, Standardize
from wekalike.optim import Descent, ElasticNet, FixedStep, LineSearch, LogLoss, Objective, SquaredChange


class GradientDescentLogistic(FirthLearner):
    """Logistic regression by full-batch gradient descent, stopped when the weights barely change.

    The data first goes through ReplaceMissingValues, Standardize and NominalToBinary. Training then
    minimises Σ log loss + ridge·Σb² + l1·Σ|b|, where b are the coefficients. The intercepts are not
    penalised. With two classes, the model gives the log odds of the second. With more, it is a softmax that
    treats all classes alike.

    By default the step size is chosen for you, from the curvature of the objective and a line search.

    Weka has no such learner. Its Logistic has a far weaker ridge, and also standardises the 0/1 columns.

    >>> import wekalike
    >>> model = GradientDescentLogistic()
    >>> model.buildClassifier(wekalike.read("datasets/diabetes.arff"))
    >>> model.stop_reason
    'delta'
    """

    ridge = ridge_option(0.1)
    step = Option[float | str](
        "auto",
        "-step",
        "The factor on the summed gradient, or 'auto'.",
        kind=float,
        above=0,
        choices=["auto"],
    )
    delta = Option(1e-7, "-delta", "Stop when the squared change of the weights is below this.", minimum=0)
    max_iterations = Option(1000, "-M", "Stop after this many updates.", minimum=0)
    start = Option[float | None](
        None,
        "-start",
        "Every weight's first value. Default: 0, or a good guess if step is 'auto'.",
        kind=float,
    )
    standardize = Option(True, "-S", "Do not standardise the numeric attributes.", quiet=True)

    def buildClassifier(self, data: Instances) -> None:
        """Filter the rows that have a class, and then move the weights downhill until they settle."""
        # 1. The filters turn each row into numbers x, with no gaps and on a common scale.
        filters: list[Filter] = [ReplaceMissingValues()]
        if self.standardize:
            filters.append(Standardize())
        elif self.step == "auto" and self.step_rule is None:
            # Centring changes the path but not the optimum, and it keeps the digits of a large offset.
            filters.append(Center())
        filters.append(NominalToBinary())
        training = self._filtered_rows(data, self.filters or filters)

        # 2. The objective. With p = sigmoid(b·x + b₀) and a class y of 0 or 1, it is
        #        Σ weight·(−y·log p − (1 − y)·log(1 − p)) + ridge·Σb² + l1·Σ|b|,
        #    and its gradient, apart from the L1 term, is Σ weight·(p − y)·x + 2·ridge·b.
        if self.firth:  # Firth's penalty takes the place of the ridge.
            ridge, guess, objective = 0.0, None, self._firth_objective(training)
        else:
            ridge, guess = self._chosen_ridge(training)
            penalty = self.penalty or ElasticNet(ridge, self.l1)
            objective = Objective(training.problem, penalty, self.loss or LogLoss())

        # 3. The update. A number gives plain descent, b ← b − step·gradient, from weights of 0.
        step_rule = LineSearch() if isinstance(self.step, str) else FixedStep(self.step)
        start = guess if self.step == "auto" else None
        if self.start is not None:
            start = np.full(training.problem.shape, self.start)  # scored classes × (columns + 1)

        # 4. The descent repeats the update until Σ(new b − old b)² < delta.
        descent = Descent(step_rule, SquaredChange(self.delta), self.max_iterations)
        solution = self._minimise(objective, descent, start)

        # 5. A small change does not prove an optimum, so the fit is checked before it is kept.
        remedy = "Use step='auto', a smaller delta, or more iterations."
        self.learned = self._checked_fit(training, objective, solution, remedy, ridge=ridge)
