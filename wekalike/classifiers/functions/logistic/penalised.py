"""The learners that minimise summed log loss + ridge·Σb² + l1·Σ|b|, with free intercepts."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal

import numpy as np

from wekalike.base.options import Option
from wekalike.classifiers.functions.logistic.learner import LogisticLearner
from wekalike.classifiers.functions.logistic.model.terms import Terms
from wekalike.classifiers.functions.logistic.training.training_set import TrainingSet
from wekalike.data.instances import Instances
from wekalike.optim import Descent, ElasticNet, LineSearch, LogLoss, Objective, SmallDecrease
from wekalike.runtime import trust
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import OptionError
from wekalike.runtime.parallel import threads

if TYPE_CHECKING:
    import pandas as pd


def ridge_option(default: float) -> Option[float | str]:
    """Declare the ridge, whose default differs between learners."""
    description = "The factor on the sum of squared weights; 'auto' chooses it from the training rows."
    return Option(default, "-R", description, minimum=0, choices=["auto"])


class PenalisedLearner(LogisticLearner):
    """A logistic learner with a ridge and an L1 penalty."""

    ridge: Option[float | str]
    max_iterations: Option[int]
    l1 = Option(
        0.0, "-l1", "The factor on the sum of absolute weights, which makes some 0.", minimum=0, quiet=True
    )

    @property
    def fitted_ridge(self) -> float:
        """The ridge that training used."""
        return self._fit().ridge

    def extreme_ratio(self) -> float:
        """Allow more, the weaker the ridge: the likelihood alone copes with an extreme value.

        Such a value inflates its column's deviation, and so the ridge on the slope by the square of that.
        """
        usual = super().extreme_ratio()
        if isinstance(self.ridge, str) or self.l1:
            return usual
        return max(usual, 100 / max(self.ridge, 1e-12) ** 0.5)

    def _chosen_ridge(self, training: TrainingSet) -> tuple[float, Floats | None]:
        """Return the ridge to use and, if it had to be searched for, weights near its optimum."""
        if not isinstance(self.ridge, str):
            return self.ridge, None
        if training.problem.classes == 1:
            return 1.0, None
        from wekalike.optim import evidence, validation

        objective = Objective(training.problem, ElasticNet(l1=self.l1), self.loss or LogLoss())
        with threads.single_blas:
            if validation.needs_validation(training.problem):
                return validation.validated_ridge(objective, training.rows.folds(validation.FOLDS))
            return evidence.choose_ridge(objective)

    def _notes(self) -> list[str]:
        notes = super()._notes()
        if self.ridge == "auto":
            notes.append(f"The ridge chosen from the training rows is {self.fitted_ridge:g}.")
        return notes

    def regularization_path(
        self, data: Instances, vary: Literal["l1", "ridge"] = "l1", strengths: Iterable[float] | None = None
    ) -> pd.DataFrame:
        """Return `coefficients` on ``data`` for each strength of the penalty ``vary``, strongest first.

        The other penalty keeps its setting, and this learner is not changed. By default there are 25
        ``strengths``; for ``"l1"`` they start from the least that makes every weight 0.
        """
        import pandas as pd

        if vary not in ("l1", "ridge"):
            raise OptionError(f"vary must be 'l1' or 'ridge', not {vary!r}")
        # A copy that takes no step checks the data, and shows which filters and ridge training would use.
        probe = self.makeCopy()
        probe.max_iterations = 0
        with trust.collecting():
            probe.buildClassifier(data)
        training = probe._filtered_rows(probe.matched(probe.prepared(data)), probe.trained_filters())
        objective = Objective(training.problem, loss=self.loss or LogLoss())
        if strengths is None:
            strengths = _default_strengths(objective, vary)
        checked = [self.declared["l1"].checked(self, strength) for strength in strengths]

        descent, tables, theta = Descent(LineSearch(), SmallDecrease(1e-10)), [], None
        for strength in sorted(checked, reverse=True):
            penalty = dataclasses.replace(ElasticNet(probe.fitted_ridge, self.l1), **{vary: strength})
            theta = descent.solve(dataclasses.replace(objective, penalty=penalty), theta).point.theta
            model = training.model(theta)
            table = Terms.of(model).table(self._reference_class(model)).drop(columns="separated")
            table.insert(0, vary, strength)
            tables.append(table)
        return pd.concat(tables, ignore_index=True)


def _default_strengths(objective: Objective, vary: str) -> Floats:
    if vary == "ridge":
        return np.geomspace(objective.problem.weight, 0.01, 25)
    # Every weight stays at 0 for as long as the L1 strength exceeds its gradient there.
    steepest = abs(objective.evaluate(objective.intercepts_alone()).gradient[:, :-1]).max(initial=1e-12)
    return steepest * (1 + 1e-9) * np.geomspace(1, 1e-3, 25)  # type: ignore[no-any-return]
