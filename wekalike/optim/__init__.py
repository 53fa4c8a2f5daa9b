"""Objectives and solvers. They see arrays, never Instances.

Loss, penalty, step rule, stop rule and solver are protocols: any object with the right methods will do.
"""

from wekalike.optim.descent import Descent, Solution, Solver
from wekalike.optim.line_search import LineSearch
from wekalike.optim.losses import LogLoss, Loss
from wekalike.optim.objective import Objective, Point
from wekalike.optim.penalties import ElasticNet, Penalty
from wekalike.optim.steps import DecayingStep, FixedStep, StepRule
from wekalike.optim.stops import RelativeChange, SmallDecrease, SquaredChange, StopRule

__all__ = [
    "DecayingStep",
    "Descent",
    "ElasticNet",
    "FixedStep",
    "LineSearch",
    "LogLoss",
    "Loss",
    "Objective",
    "Penalty",
    "Point",
    "RelativeChange",
    "SmallDecrease",
    "Solution",
    "Solver",
    "SquaredChange",
    "StepRule",
    "StopRule",
]
