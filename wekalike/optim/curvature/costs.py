"""What a pass and each measure of curvature cost, estimated from the shape of the data.

The estimates are in microseconds on one core. Only their ratios matter. No clock is read, so the same
data always takes the same path.
"""

from typing import NamedTuple

from wekalike.optim.curvature.hessian import FACTORS, Detail, measure
from wekalike.optim.curvature.preconditioners import Preconditioner
from wekalike.optim.losses import LogLoss
from wekalike.optim.objective import Objective
from wekalike.optim.penalties import ElasticNet
from wekalike.optim.problem import Problem
from wekalike.runtime.arrays import Floats

# No matrix of curvature has more cells than this (288 MB): 6,000 weights, squared.
MAX_CURVATURE_CELLS = 36_000_000
_MAX_MINIATURE_CELLS = 150_000  # Beyond this, its copies leave the cache.


class Plan(NamedTuple):
    """One way to measure curvature. ``fractions`` picks a sample; None means all rows."""

    detail: Detail
    fractions: Floats | None
    cost: float

    @property
    def is_exact(self) -> bool:
        """Whether this is the Hessian itself."""
        return self.detail == "full" and self.fractions is None

    def measure(self, objective: Objective, theta: Floats) -> Preconditioner:
        """Carry the plan out."""
        detail = self.detail
        if self.fractions is None:
            return measure(objective, theta, detail)
        return objective.on_sample(self.fractions, lambda sample: measure(sample, theta, detail))


def pass_cost(problem: Problem, probes: int = 1) -> float:
    """Return the cost of a value, a gradient and a direction, for ``probes`` sets of weights."""
    scored, width = probes * problem.shape[0], problem.shape[1]
    _, _, dense_cells, sparse_cells = problem.census
    nanoseconds = dense_cells * (0.3 + 0.06 * scored) + sparse_cells * (0.8 + 0.7 * scored)
    return 120 + (nanoseconds + 6 * scored * problem.row_count + 25 * scored * width) / 1e3


def plans(problem: Problem) -> list[Plan]:
    """Return the ways to measure curvature that fit in memory, from the roughest to the best."""
    scored, width = problem.shape
    one_pass, fractions = pass_cost(problem), problem.sample_fractions()

    def planned(detail: Detail, fractions: Floats | None) -> Plan:
        rows = problem.row_count if fractions is None else float(fractions @ problem.census[0])
        count, side = (1, scored * width) if detail == "full" else (scored, width)
        nanoseconds = count * (rows * side * (1.5 + side / 70) + side**2 * (15 + side / 60))
        return Plan(detail, fractions, 100 + one_pass * rows / problem.row_count + nanoseconds / 1e3)

    found = [Plan("diagonal", None, 2 * one_pass)]
    if width > 20 * FACTORS and 10 * FACTORS * scored * width <= MAX_CURVATURE_CELLS:
        found.append(Plan("factors", None, 2 * one_pass + 2 * pass_cost(problem, FACTORS)))
    if scored > 1 and scored * width**2 <= MAX_CURVATURE_CELLS:
        found.append(planned("classes", fractions))
    if (scored * width) ** 2 <= MAX_CURVATURE_CELLS:
        found += [] if fractions is None else [planned("full", fractions)]
        found.append(planned("full", None))
    return found


def suits_miniature(objective: Objective, first: Plan) -> bool:
    """Tell whether steps from a `Miniature` should replace the many rough updates of the ``first`` plan.

    They suit small data with several classes, whose ridge dwarfs the rounding of single precision.
    """
    problem, penalty = objective.problem, objective.penalty
    if first.is_exact or first.fractions is not None or problem.shape[0] == 1:
        return False
    is_plain = type(objective.loss) is LogLoss and objective.intercept == "free" and not objective.average
    if not is_plain or type(penalty) is not ElasticNet or penalty.l1:
        return False
    stiffest = problem.weight * (problem.units[:-1] ** 2 + problem.means**2).max(initial=1)
    is_small = problem.row_count * max(problem.shape) <= _MAX_MINIATURE_CELLS
    return is_small and bool(1 <= stiffest < 2e5 * penalty.ridge < 1e15)


def best_within(choices: list[Plan], budget: float) -> Plan:
    """Return the best plan that costs no more than the budget, or else the roughest."""
    return next((plan for plan in reversed(choices) if plan.cost <= budget), choices[0])
