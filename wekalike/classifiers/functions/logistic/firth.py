"""Firth's correction as an option of the penalised learners. `wekalike.optim.firth` has the formulas."""

import dataclasses

from wekalike.base.options import Option
from wekalike.classifiers.functions.logistic.penalised import PenalisedLearner
from wekalike.classifiers.functions.logistic.training.training_set import TrainingSet
from wekalike.optim import Descent, LineSearch, Objective, SmallDecrease, Solution
from wekalike.optim.firth import FirthPenalty, FirthStep
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import CapabilityError, OptionError
from wekalike.runtime.parallel import threads

MAX_FIRTH_WEIGHTS = 2000


class FirthLearner(PenalisedLearner):
    """A penalised learner that can use Firth's penalty in place of its ridge."""

    firth = Option(
        False,
        "-firth",
        "Firth's correction in place of the ridge, for rare events and separated classes. Two classes only.",
        quiet=True,
    )

    def _firth_objective(self, training: TrainingSet) -> Objective:
        """Return log loss plus Firth's penalty, if the data and the other options allow it."""
        problem = training.problem
        if self.ridge not in (0, self.declared["ridge"].default) or self.l1 or self.penalty or self.loss:
            raise OptionError(
                f"{self.title()}: firth (-firth) is a penalty of its own on log loss. Leave out the ridge "
                "(-R), l1 (-l1), penalty and loss."
            )
        if problem.classes == 1:  # There is no weight to fit.
            return Objective(problem)
        if problem.shape[0] > 1:
            target = training.summary.header.class_attribute
            raise CapabilityError(
                f"{self.title()}: firth (-firth) needs a class of two labels, but {target.name()!r} has "
                f"{target.numValues()}. Merge or remove labels, or use a ridge (-R 1)."
            )
        if problem.shape[1] > MAX_FIRTH_WEIGHTS:
            raise CapabilityError(
                f"{self.title()}: firth (-firth) takes at most {MAX_FIRTH_WEIGHTS:,} weights, but this model "
                f"has {problem.shape[1]:,}. Choose some with -terms, or use a ridge (-R 1)."
            )
        with threads.single_blas:
            return Objective(problem, FirthPenalty(problem), intercept="penalised")

    def _notes(self) -> list[str]:
        notes = super()._notes()
        if self.learned.analysis and self.learned.analysis.is_firth:
            notes.append("Firth's penalty took the place of the ridge.")
        return notes

    def _minimise(self, objective: Objective, descent: Descent, start: Floats | None) -> Solution:
        """With Firth's penalty, the automatic step is `FirthStep`, and it runs to the optimum."""
        if isinstance(objective.penalty, FirthPenalty) and isinstance(descent.step_rule, LineSearch):
            descent = dataclasses.replace(descent, step_rule=FirthStep(), stop_rule=SmallDecrease(1e-14))
        return super()._minimise(objective, descent, start)
