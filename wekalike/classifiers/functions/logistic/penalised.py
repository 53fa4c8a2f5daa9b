"""The learners that minimise summed log loss + ridge·Σb² + l1·Σ|b|, with free intercepts."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal

import numpy as np

from wekalike.base.options import Option
from wekalike.classifiers.functions.logistic.design import Design
from wekalike.classifiers.functions.logistic.learner import LogisticLearner
from wekalike.data.instances import Instances
from wekalike.optim import Descent, ElasticNet, LineSearch, Objective, SmallDecrease
from wekalike.runtime import threads
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import OptionError

if TYPE_CHECKING:
    import pandas as pd


def ridge_option(default: float) -> Option[float | str]:
    """Declare the ridge, whose default differs between learners."""
    description = "The factor on the sum of squared weights; 'auto' chooses it from the training rows."
    return Option(default, "-R", description, minimum=0, choices=["auto"])


class PenalisedLearner(LogisticLearner):
    """A logistic learner with a ridge and an L1 penalty. ``fitted_ridge`` is the ridge that training used."""

    ridge: Option[float | str]
    l1 = Option(
        0.0, "-l1", "The factor on the sum of absolute weights, which makes some 0.", minimum=0, quiet=True
    )

    fitted_ridge: float

    def _setup(self, design: Design, objective: Objective) -> tuple[Objective, Floats | None]:
        ridge, start = self._ridge(objective)
        self.fitted_ridge = ridge
        return dataclasses.replace(objective, penalty=ElasticNet(ridge, self.l1)), start

    def _ridge(self, objective: Objective) -> tuple[float, Floats | None]:
        if not isinstance(self.ridge, str):
            return self.ridge, None
        if objective.problem.classes == 1:
            return 1.0, None
        from wekalike.optim.evidence import choose_ridge

        return choose_ridge(dataclasses.replace(objective, penalty=ElasticNet(l1=self.l1)))

    def regularization_path(
        self, data: Instances, vary: Literal["l1", "ridge"] = "l1", strengths: Iterable[float] | None = None
    ) -> pd.DataFrame:
        """Return `coefficients` for each strength of one penalty, from the strongest down.

        The other penalty keeps its setting, and this learner is not changed. By default there are 25
        strengths; for ``"l1"`` they start from the least that makes every weight 0.
        """
        import pandas as pd

        if vary not in ("l1", "ridge"):
            raise OptionError(f"vary must be 'l1' or 'ridge', not {vary!r}")
        self.getCapabilities().testWithFail(data, self.title())
        solver, tables, theta = Descent(LineSearch(), SmallDecrease(1e-10)), [], None
        with threads.single_blas:
            design, objective = self._design(data, self._filters())
            fixed = ElasticNet(self._ridge(objective)[0] if vary == "l1" else 0, self.l1)
            if strengths is None:
                strengths = _default_strengths(objective, vary)
            for strength in sorted(
                (self.declared["l1"].checked(self, value) for value in strengths), reverse=True
            ):
                penalty = dataclasses.replace(fixed, **{vary: strength})
                theta = solver.solve(dataclasses.replace(objective, penalty=penalty), theta).point.theta
                tables.append(design.model(theta).coefficients())
                tables[-1].insert(0, vary, strength)
        return pd.concat(tables, ignore_index=True)


def _default_strengths(objective: Objective, vary: str) -> Floats:
    if vary == "ridge":
        return np.geomspace(objective.problem.weight, 0.01, 25)
    steepest = abs(objective.evaluate(objective.intercepts_alone()).gradient[:, :-1]).max(initial=1e-12)
    return steepest * (1 + 1e-9) * np.geomspace(1, 1e-3, 25)  # type: ignore[no-any-return]
