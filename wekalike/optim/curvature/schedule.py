"""When to compute which approximation of the Hessian.

Rough ones are cheap but need many updates, so a better or fresher one is computed once slow progress has
cost as much. Costs are microseconds, estimated from the data's shape: the same data takes the same path.
"""

from typing import Literal, NamedTuple, TypeAlias

from wekalike.optim.curvature.hessian import RANK, Form, approximate
from wekalike.optim.curvature.preconditioners import Preconditioner
from wekalike.optim.objective import Objective
from wekalike.optim.problem import Problem
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import OptionError

Method: TypeAlias = Literal["auto", "newton", "quasi-newton"]

_FIRST_BUDGET = 12  # in passes over the rows
MAX_HESSIAN_CELLS = 36_000_000  # 6,000 weights squared, or 288 MB


class Approximation(NamedTuple):
    """A form of the Hessian, summed over a sample with these ``fractions`` of each class or over all rows."""

    form: Form
    fractions: Floats | None
    cost: float

    @property
    def is_exact(self) -> bool:
        """Whether this is the Hessian itself."""
        return self.form == "full" and self.fractions is None

    def compute(self, objective: Objective, theta: Floats) -> Preconditioner:
        """Compute it at the weights ``theta``."""
        if self.fractions is None:
            return approximate(objective, theta, self.form)
        return objective.on_sample(self.fractions, lambda sample: approximate(sample, theta, self.form))


def pass_cost(problem: Problem, probes: int = 1) -> float:
    """Return the cost of a value, a gradient and a direction, for ``probes`` sets of weights."""
    scored, width, counts = probes * problem.shape[0], problem.shape[1], problem.counts
    nanoseconds = counts.dense_cells * (0.3 + 0.06 * scored) + counts.sparse_cells * (0.8 + 0.7 * scored)
    return 120 + (nanoseconds + 6 * scored * problem.row_count + 25 * scored * width) / 1e3


def approximations(problem: Problem) -> list[Approximation]:
    """Return the approximations that fit in memory, from the roughest to the best."""
    scored, width = problem.shape
    one_pass, sample = pass_cost(problem), problem.sample_fractions()

    def in_blocks(form: Form, fractions: Floats | None) -> Approximation:
        rows = problem.row_count if fractions is None else float(fractions @ problem.counts.class_rows)
        count, side = (1, scored * width) if form == "full" else (scored, width)
        nanoseconds = count * (rows * side * (1.5 + side / 70) + side**2 * (15 + side / 60))
        return Approximation(form, fractions, 100 + one_pass * rows / problem.row_count + nanoseconds / 1e3)

    found = [Approximation("diagonal", None, 2 * one_pass)]
    if width > 20 * RANK and 10 * RANK * scored * width <= MAX_HESSIAN_CELLS:
        found.append(Approximation("low-rank", None, 2 * one_pass + 2 * pass_cost(problem, RANK)))
    if scored > 1 and scored * width**2 <= MAX_HESSIAN_CELLS:
        found.append(in_blocks("class-blocks", sample))
    if (scored * width) ** 2 <= MAX_HESSIAN_CELLS:
        if sample is not None:
            found.append(in_blocks("full", sample))
        found.append(in_blocks("full", None))
    return found


def best_within(choices: list[Approximation], budget: float) -> Approximation:
    """Return the last of ``choices`` that costs no more than ``budget``, or else the first."""
    return next((choice for choice in reversed(choices) if choice.cost <= budget), choices[0])


class Schedule:
    """Counts the work of one run. ``current`` is the approximation in use."""

    def __init__(self, problem: Problem, method: Method):
        choices, self._pass_cost, (scored, width) = approximations(problem), pass_cost(problem), problem.shape
        if self._pass_cost < 1000:  # On so little data, more updates are cheaper than a block per class.
            choices = [choice for choice in choices if choice.form != "class-blocks"]
        if method != "auto":
            choices = [choice for choice in choices if choice.is_exact == (method == "newton")]
        if not choices:
            raise OptionError(
                f"Newton's method cannot hold the Hessian of {scored * width:,} weights; "
                f"the limit is {MAX_HESSIAN_CELLS**0.5:,.0f}. Use the method 'auto'."
            )
        self._choices, self._budget = choices, _FIRST_BUDGET * self._pass_cost
        sampled = [choice for choice in choices if choice.fractions is not None]
        self.current = best_within([choices[0], *sampled] if sampled else choices, self._budget)
        is_cheap = method == "newton" or self.current.cost <= 4 * self._pass_cost
        self._is_newton = self.current.is_exact and is_cheap  # Then every update computes the Hessian.
        self._is_multiclass = scored > 1
        self._work = self._work_at_renewal = 0.0

    def count_pass(self) -> None:
        """Add the work of one pass over the rows."""
        self._work += self._pass_cost

    def is_due(self, is_slow: bool, has_moved_far: bool) -> bool:
        """Tell whether to renew: always for Newton, and otherwise once slow updates have cost enough."""
        best, patience = best_within(self._choices, max(self._budget, self._work)), 2
        if best is self.current and best.is_exact:
            patience = 1 if self._is_multiclass else 2  # The Hessian of several classes goes stale soonest.
        elif best is self.current and not has_moved_far:
            patience = 8  # The same rough form changes little until the objective has changed much.
        return self._is_newton or (is_slow and self._work - self._work_at_renewal >= patience * best.cost)

    def renew(self) -> Approximation:
        """Move on to the best approximation that the work so far has paid for, and return it."""
        if self._work:
            self.current = best_within(self._choices, max(self._budget, self._work))
        self._work += self.current.cost
        self._work_at_renewal = self._work
        return self.current
