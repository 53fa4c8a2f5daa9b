"""Logistic regression by full-batch gradient descent."""

import numpy as np

from wekalike.base.options import Option
from wekalike.classifiers.functions.logistic.design import Design
from wekalike.classifiers.functions.logistic.penalised import PenalisedLearner, ridge_option
from wekalike.filters.attribute.scaling import Center, Standardize
from wekalike.filters.column_filter import ColumnFilter
from wekalike.optim import Descent, FixedStep, LineSearch, Objective, SquaredChange
from wekalike.runtime.arrays import Floats


class GradientDescentLogistic(PenalisedLearner):
    """Logistic regression by full-batch gradient descent, stopped when the weights barely change.

    ReplaceMissingValues, Standardize and NominalToBinary come first. The objective is summed log loss +
    ridge·Σb² + l1·Σ|b|, with free intercepts. Two classes get the log odds of the second; more get a
    softmax that treats all alike. The automatic step divides the gradient by measured curvature and
    searches along the result, so there is nothing to tune.
    """

    _remedy = "Use step='auto', a smaller delta, or more iterations."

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

    def _scaling(self) -> list[ColumnFilter]:
        if self.standardize:
            return [Standardize()]
        # Centring changes the path but not the optimum, and it keeps the digits of a large offset.
        return [Center()] if self.step == "auto" and self.step_rule is None else []

    def _setup(self, design: Design, objective: Objective) -> tuple[Objective, Floats | None]:
        objective, start = super()._setup(design, objective)
        if self.start is not None:
            return objective, np.full(design.problem.shape, self.start)
        return objective, start if self.step == "auto" else None

    def _descent(self) -> Descent:
        rule = LineSearch() if isinstance(self.step, str) else FixedStep(self.step)
        return Descent(rule, SquaredChange(self.delta), self.max_iterations)

    def _description(self) -> str:
        chosen = f"The ridge chosen from the training rows is {self.fitted_ridge:g}.\n" * (
            self.ridge == "auto"
        )
        title, rest = super()._description().split("\n", 1)
        return f"{title}\n{chosen}{rest}"
